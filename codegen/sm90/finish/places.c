/* For reports: when each source variable is live, and where it has ended up. */
#include "codegen/sm90/finish/finish.h"
#include "support/bits.h"

static VariablePlace *place_of(const Code *code, Tracker *tracker, const Variable *variable) {
    uintptr_t index = (uintptr_t)map_get_pointer(&tracker->indices, variable);
    if (!index) {
        vector_push(&code->context->arena, &tracker->usage->places, (VariablePlace){.variable = variable});
        index = tracker->usage->places.count;
        map_put_pointer(code->arena, &tracker->indices, variable, (void *)index);
    }
    return &tracker->usage->places.items[index - 1];
}

/* A point stands just after a node, or at the start of a block: there is one for every other position. */
static void add_points(const Routine *routine, KernelUsage *usage) {
    Arena *arena = &routine->code.context->arena;
    Location location = routine->function->location;
    FOR_EACH (CodeBlock *, block, &routine->code.blocks) {
        if (block->nodes.count) location = instruction_of(block->nodes.items[0])->machine.location;
        vector_push(arena, &usage->pressure, (PressurePoint){location, 0});
        FOR_EACH (Node *, node, &block->nodes) {
            if (instruction_of(node)->machine.location) location = instruction_of(node)->machine.location;
            vector_push(arena, &usage->pressure, (PressurePoint){location, 0});
        }
    }
}

static void mark_peak(KernelUsage *usage, uint32_t peak) {
    usage->peak = usage->pressure.items[peak].location;
    usage->peak_registers = usage->pressure.items[peak].registers;
    for (uint32_t i = 0; i < usage->places.count; i++) {
        VariablePlace *place = &usage->places.items[i];
        place->is_live_at_peak = false;
        FOR_EACH (LiveSpan, span, &place->live) place->is_live_at_peak |= span.first <= peak && peak < span.end;
    }
}

void record_lifetimes(const Routine *routine, Tracker *tracker) {
    const Code *code = &routine->code;
    KernelUsage *usage = tracker->usage;
    uint32_t base = usage->pressure.count;
    add_points(routine, usage);
    int32_t *changes = NEW_ARRAY(code->arena, int32_t, usage->pressure.count - base + 1);
    for (Virtual value = 1; value < code->values.count; value++) {
        const VirtualInfo *info = value_info(code, value);
        for (const Segment *segment = info->segments; segment; segment = segment->next) {
            LiveSpan span = {base + segment->start / 2, base + segment->end / 2};
            if (info->variable) {
                VariablePlace *place = place_of(code, tracker, info->variable);
                vector_push(&code->context->arena, &place->live, span);
            }
            changes[span.first - base] += info->file == FILE_GENERAL;
            changes[span.end - base] -= info->file == FILE_GENERAL;
        }
    }
    uint32_t live = 0, peak = base;
    for (uint32_t i = base; i < usage->pressure.count; i++) {
        usage->pressure.items[i].registers = live += changes[i - base];
        if (live > usage->pressure.items[peak].registers) peak = i;
    }
    if (usage->pressure.items[peak].registers > usage->peak_registers) mark_peak(usage, peak);
}

static void record_results(const Code *code, Tracker *tracker, const Node *node) {
    FOR_EACH_DEFINITION (result, node) {
        const VirtualInfo *info = value_info(code, result->value);
        if (!info->variable) continue;
        VariablePlace *place = place_of(code, tracker, info->variable);
        place->is_spilled |= info->is_spilled;
        if (result->place == NO_PLACE) continue;
        if (info->file == FILE_GENERAL) bits_set(place->registers, result->place - FIRST_GENERAL);
        if (info->file == FILE_UNIFORM) bits_set(&place->uniform_registers, result->place - FIRST_UNIFORM);
        if (info->file == FILE_PREDICATE) place->predicates |= 1U << (result->place - FIRST_PREDICATE);
    }
}

void record_places(const Routine *routine, Tracker *tracker) {
    FOR_EACH (CodeBlock *, block, &routine->code.blocks) {
        FOR_EACH (Node *, phi, &block->phis) record_results(&routine->code, tracker, phi);
        FOR_EACH (Node *, node, &block->nodes) record_results(&routine->code, tracker, node);
    }
}
