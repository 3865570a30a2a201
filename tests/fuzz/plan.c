/* Reads launch plans, and fills and compares their memory. */
#include "tests/fuzz/plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "support/bits.h"
#include "tests/fuzz/random.h"

static bool accept(const char **at, const char *text) {
    bool found = strncmp(*at, text, strlen(text)) == 0;
    if (found) *at += strlen(text);
    return found;
}

static uint64_t number_after(Context *context, const char **at, const char *text) {
    if (!accept(at, text) || !isdigit((unsigned char)**at)) fail(context, 0, "bad launch comment at '%.20s'", *at);
    return strtoull(*at, (char **)at, 10);
}

static void read_buffers(Context *context, const char **at, Plan *plan, PlannedLaunch *launch) {
    for (const char *before = " buffers="; launch->buffer_count < MAX_BUFFERS && accept(at, before); before = ",") {
        char fill = **at;
        uint64_t size = number_after(context, at, (char[]){fill, 0});
        if (size > MAX_MEMORY_SIZE - plan->memory_size) fail(context, 0, "the launches need too much memory");
        launch->buffers[launch->buffer_count++] = (PlannedBuffer){fill, plan->memory_size, size};
        plan->memory_size += align_up(size, 256);
    }
}

static void read_arguments(Context *context, const char **at, PlannedLaunch *launch) {
    const char *before = " arguments=";
    do {
        PlannedArgument argument = {.buffer = -1, .bits = number_after(context, at, before)};
        argument.size = accept(at, "l") ? 8 : 4;
        if (**at == '+' && argument.bits < launch->buffer_count)
            argument = (PlannedArgument){(int32_t)argument.bits, 8, number_after(context, at, "+")};
        launch->arguments[launch->argument_count++] = argument;
        before = ",";
    } while (**at != '\n' && launch->argument_count < MAX_ARGUMENTS);
}

void plan_read(Context *context, const char *program, Plan *plan) {
    *plan = (Plan){.has_checksum = accept(&program, CHECKSUM_COMMENT)};
    if (plan->has_checksum) {
        plan->checksum = strtoull(program, NULL, 16);
        program = ONE_THREAD_COMMENT "\n";
    }
    while (plan->launch_count < MAX_LAUNCHES && accept(&program, "// launch")) {
        PlannedLaunch *launch = &plan->launches[plan->launch_count++];
        for (int i = 0; i < 3; i++) launch->grid[i] = number_after(context, &program, i ? "," : " grid=");
        for (int i = 0; i < 3; i++) launch->block[i] = number_after(context, &program, i ? "," : " block=");
        read_buffers(context, &program, plan, launch);
        read_arguments(context, &program, launch);
        accept(&program, "\n");
    }
    if (!plan->launch_count) fail(context, 0, "the program starts with neither a launch nor a checksum comment");
}

static unsigned element_size(const PlannedBuffer *buffer) {
    return tolower(buffer->fill) == 'd' ? 8 : 4;
}

static bool holds_floats(const PlannedBuffer *buffer) {
    return strchr("fFdD", buffer->fill);
}

uint8_t *plan_initial_memory(Arena *arena, const Plan *plan) {
    uint8_t *memory = arena_allocate(arena, plan->memory_size);
    for (const PlannedLaunch *launch = plan->launches; launch < plan->launches + plan->launch_count; launch++) {
        for (uint32_t i = 0; i < launch->buffer_count; i++) {
            const PlannedBuffer *buffer = &launch->buffers[i];
            /* Not seeded by its place, so that a launch keeps its data when the reducer removes another. */
            Random random = {(uint64_t)buffer->size << 8 | i};
            unsigned size = element_size(buffer);
            for (uint32_t at = 0; buffer->fill != 'z' && at < buffer->size; at += size) {
                uint64_t bits = holds_floats(buffer) ? random_float(&random, 8 * size, isupper(buffer->fill))
                                                     : random_integer(&random, 32);
                memcpy(memory + buffer->offset + at, &bits, size);
            }
        }
    }
    return memory;
}

size_t plan_pack_arguments(const PlannedLaunch *launch, const uint64_t *addresses, uint64_t packed[MAX_ARGUMENTS]) {
    size_t size = 0;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const PlannedArgument *argument = &launch->arguments[i];
        uint64_t bits = argument->bits + (argument->buffer < 0 ? 0 : addresses[argument->buffer]);
        size = align_up(size, argument->size);
        memcpy((char *)packed + size, &bits, argument->size);
        size += argument->size;
    }
    return size;
}

static bool is_nan(const PlannedBuffer *buffer, uint64_t bits) {
    if (!holds_floats(buffer)) return false;
    return element_size(buffer) == 8 ? isnan(double_from_bits(bits)) : isnan(float_from_bits(bits));
}

const char *plan_compare_memory(Arena *arena, const Plan *plan, const uint8_t *got, const uint8_t *wanted) {
    if (memcmp(got, wanted, plan->memory_size) == 0) return NULL;
    for (uint32_t launch = 0; launch < plan->launch_count; launch++) {
        for (uint32_t i = 0; i < plan->launches[launch].buffer_count; i++) {
            const PlannedBuffer *buffer = &plan->launches[launch].buffers[i];
            unsigned size = element_size(buffer);
            /* The padding counts too: only there does a store out of bounds show on a GPU. */
            for (uint32_t at = 0; at < align_up(buffer->size, 256); at += size) {
                uint64_t a = 0, b = 0;
                memcpy(&a, got + buffer->offset + at, size);
                memcpy(&b, wanted + buffer->offset + at, size);
                if (a != b && !(is_nan(buffer, a) && is_nan(buffer, b)))
                    return arena_format(arena, "launch %u, buffer %u, byte %u: %#" PRIx64 " instead of %#" PRIx64,
                                        launch, i, at, a, b);
            }
        }
    }
    return NULL;
}
