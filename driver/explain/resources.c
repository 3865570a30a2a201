/* Adds what a backend knows: totals from either one, and from the built-in one each variable's registers. */
#include <stdlib.h>

#include "driver/explain/report.h"
#include "support/bits.h"
#include "support/text/scanner.h"

/* Where the source gives no launch bounds, occupancy is worked out for this common size. */
enum { USUAL_BLOCK_SIZE = 256 };

static void find_occupancy(const Explanation *explanation, KernelReport *report) {
    uint32_t bound = report->kernel->max_threads;
    report->occupancy = occupancy_of(explanation->architecture, bound ? bound : USUAL_BLOCK_SIZE, report->registers,
                                     report->shared_size);
}

static void list_registers(Buffer *out, const char *prefix, const uint64_t *set, uint32_t count) {
    FOR_EACH_BIT (first, set, count) {
        uint32_t last = first;
        while (last + 1 < count && bits_test(set, last + 1)) last++;
        buffer_format(out, "%s%s%u", out->count ? " " : "", prefix, first);
        if (last > first) buffer_format(out, "-%s%u", prefix, last);
        first = last;
    }
}

static void place_variable(Arena *arena, const KernelReport *report, VariableRow *row, const VariablePlace *place) {
    Buffer list = {.arena = arena};
    list_registers(&list, "R", place->registers, 64 * COUNT_OF(place->registers));
    list_registers(&list, "UR", &place->uniform_registers, 64);
    list_registers(&list, "P", &(uint64_t){place->predicates}, 8);
    row->place = place;
    if (list.count) row->registers = buffer_string(&list);
    if (!place->is_spilled || row->home == HOME_LOCAL) return;
    row->home = HOME_SPILLED;
    row->cause = report->usage->peak ? report->usage->peak : row->cause;
    row->reason = arena_format(arena, "more is live than %u registers hold", report->registers);
    row->remedy = "keep fewer values live there, or allow more registers (-maxrregcount, __launch_bounds__)";
}

static void find_sharing(Arena *arena, KernelReport *report) {
    enum { WORDS = COUNT_OF(((VariablePlace *)NULL)->registers) };
    uint64_t earlier[WORDS] = {0};
    FOR_EACH (const Function *, function, &report->inlined) {
        uint64_t own[WORDS] = {0};
        FOR_EACH (const Variable *, variable, &function->variables) {
            const VariableRow *row = map_get_pointer(&report->row_of, variable);
            for (int word = 0; row && row->place && word < WORDS; word++) own[word] |= row->place->registers[word];
        }
        for (int word = 0; word < WORDS; word++) {
            uint64_t common = own[word] & earlier[word];
            earlier[word] |= own[word];
            own[word] = common;
        }
        Buffer list = {.arena = arena};
        list_registers(&list, "R", own, 64 * WORDS);
        if (list.count)
            vector_push(arena, &report->sharing, (SharedRegisters){function->source_name, buffer_string(&list)});
    }
}

static void explain_usage(Explanation *explanation, KernelReport *report, const KernelUsage *usage) {
    report->usage = usage;
    report->registers = usage->registers;
    report->shared_size = usage->shared_size;
    report->local_size = usage->stack_size;
    report->spill_stores = usage->spill_stores;
    report->spill_loads = usage->spill_loads;
    FOR_EACH (VariablePlace, place, &usage->places) {
        VariableRow *row = map_get_pointer(&report->row_of, place.variable);
        if (row) place_variable(explanation->arena, report, row, &usage->places.items[place_index]);
    }
    FOR_EACH (VariableRow *, row, &report->rows) {
        if (row->home != HOME_REGISTERS || row->registers) continue;
        row->home = HOME_NONE;
        row->reason = "computed within the instructions that use it";
    }
    find_sharing(explanation->arena, report);
    find_occupancy(explanation, report);
}

void explain_backend(Explanation *explanation, const BackendOutput *output) {
    Map usage_of = {0};
    FOR_EACH (KernelUsage, usage, &output->kernels)
        map_put_pointer(explanation->arena, &usage_of, usage.kernel, &output->kernels.items[usage_index]);
    explanation->architecture = explanation->module->architecture;
    FOR_EACH (KernelReport *, report, &explanation->kernels) {
        report->constant_size = (uint32_t)output->constant_size;
        explain_usage(explanation, report, map_get_pointer(&usage_of, report->kernel));
    }
    if (explanation->format != EXPLAIN_HTML) return;
    explanation->machine.origins =
        backend_print_listing(explanation->module->context, output, &explanation->machine.text);
}

/* The number in front of the first `label` between `text` and `end`, or 0. */
static uint32_t number_before(const char *text, const char *end, const char *label) {
    const char *at = memmem(text, (size_t)(end - text), label, strlen(label));
    if (!at) return 0;
    while (at > text && is_digit(at[-1])) at--;
    return (uint32_t)strtoul(at, NULL, 10);
}

static void read_totals(KernelReport *report, const char *text, const char *end) {
    uint32_t frame = number_before(text, end, " bytes stack frame"),
             stack = number_before(text, end, " bytes cumulative stack size");
    report->registers = number_before(text, end, " registers");
    report->shared_size = number_before(text, end, " bytes smem");
    report->local_size = stack > frame ? stack : frame;
    report->spill_stores = number_before(text, end, " bytes spill stores");
    report->spill_loads = number_before(text, end, " bytes spill loads");
}

void explain_ptxas(Explanation *explanation, uint32_t architecture, const char *log) {
    static const char heading[] = "Compiling entry function '";
    Map report_of = {0};
    explanation->architecture = architecture;
    explanation->by_ptxas = true;
    uint32_t constant_size = number_before(log, log + strlen(log), " bytes cmem[3]");
    FOR_EACH (KernelReport *, report, &explanation->kernels)
        map_put_pointer(explanation->arena, &report_of, report->kernel->name, report);
    for (const char *at = strstr(log, heading), *next; at; at = next) {
        at += strlen(heading);
        next = strstr(at, heading);
        KernelReport *report = map_get_pointer(&report_of, intern(explanation->module->context, at, strcspn(at, "'")));
        if (report) read_totals(report, at, next ? next : at + strlen(at));
    }
    FOR_EACH (KernelReport *, report, &explanation->kernels) {
        report->constant_size = constant_size;
        find_occupancy(explanation, report);
    }
}
