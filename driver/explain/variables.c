/* Follows each kernel's variables from the source through the optimizer, and attaches the passes' remarks to them. */
#include <stdlib.h>

#include "codegen/ptx/ptx.h"
#include "driver/explain/report.h"
#include "ir/text/text.h"

static bool is_users(const Explanation *explanation, Location location) {
    const Source *source = source_at(explanation->module->context, location);
    return source && !source->built_in;
}

static void add_row(Explanation *explanation, KernelReport *report, const Variable *variable, bool is_own) {
    if (!variable || !variable->name || !is_users(explanation, variable->location) ||
        map_get_pointer(&report->row_of, variable))
        return;
    VariableRow *row = NEW(explanation->arena, VariableRow);
    *row = (VariableRow){.variable = variable, .cause = variable->location};
    row->label = is_own || !variable->function
                     ? variable->name->text
                     : arena_format(explanation->arena, "%s.%s", variable->function, variable->name->text);
    vector_push(explanation->arena, &report->rows, row);
    map_put_pointer(explanation->arena, &report->row_of, variable, row);
}

static VariableRow *row_of(const KernelReport *report, const Variable *variable) {
    return variable ? map_get_pointer(&report->row_of, variable) : NULL;
}

static void add_rows(Explanation *explanation, KernelReport *report, const Function *function) {
    FOR_EACH (const Variable *, variable, &function->variables)
        add_row(explanation, report, variable, function == report->kernel);
    VariableRow *row;
    FOR_EACH (Value *, parameter, &function->parameters)
        if (parameter->uses && (row = row_of(report, parameter->variable))) row->is_argument = !function->is_kernel;
    FOR_EACH (Slot *, slot, &function->slots)
        if (slot->address->uses && (row = row_of(report, slot->variable))) row->had_value = true;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value->uses && (row = row_of(report, value->variable))) row->had_value = true;
}

Explanation *explain_source(Module *module, ExplainFormat format) {
    Explanation *explanation = NEW(module->arena, Explanation);
    *explanation =
        (Explanation){.module = module, .arena = module->arena, .format = format, .architecture = module->architecture};
    FOR_EACH (Function *, kernel, &module->functions) {
        if (!kernel->is_kernel || !function_is_defined(kernel)) continue;
        KernelReport *report = NEW(module->arena, KernelReport);
        *report = (KernelReport){.kernel = kernel, .as_written = function_reach(kernel, module->arena)};
        FOR_EACH (Function *, function, &report->as_written.functions) add_rows(explanation, report, function);
        FOR_EACH (Global *, global, &report->as_written.globals) add_row(explanation, report, global->variable, false);
        vector_push(module->arena, &explanation->kernels, report);
    }
    return explanation;
}

/* A variable with several copies is shown in the dearest place that any of them has. */
static void settle(const KernelReport *report, const Variable *variable, Home home, uint64_t size) {
    VariableRow *row = row_of(report, variable);
    if (!row || row->home >= home) return;
    row->home = home;
    row->size = size;
}

static void settle_parameters(const KernelReport *report, const Function *function) {
    FOR_EACH (Value *, value, &function->parameters) {
        const Parameter *parameter =
            &function->signature.parameters.items[function->signature.pieces.items[value_index].parameter];
        const VariableRow *row = row_of(report, parameter->variable);
        if (value->uses && row && row->home == HOME_NONE)
            settle(report, parameter->variable, function->is_kernel ? HOME_PARAMETER : HOME_REGISTERS, parameter->size);
    }
}

static void settle_function(const KernelReport *report, const Function *function) {
    FOR_EACH (Slot *, slot, &function->slots)
        if (slot->address->uses) settle(report, slot->variable, HOME_LOCAL, slot->size);
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value->uses) settle(report, value->variable, HOME_REGISTERS, 0);
    settle_parameters(report, function);
}

static void settle_global(KernelReport *report, const Global *global) {
    Home home = global->space == SPACE_SHARED     ? HOME_SHARED
                : global->space == SPACE_CONSTANT ? HOME_CONSTANT
                                                  : HOME_GLOBAL;
    settle(report, global->variable, home, global->size);
    report->has_dynamic_shared |= home == HOME_SHARED && !global->is_defined;
}

/* A remark's text is "reason" or "reason; remedy". */
static void take_reason(Arena *arena, VariableRow *row, const Remark *remark) {
    const char *split = strstr(remark->text, "; ");
    row->reason = split ? arena_string(arena, remark->text, (size_t)(split - remark->text)) : remark->text;
    row->remedy = split ? split + 2 : NULL;
    if (remark->location) row->cause = remark->location;
}

/* Remarks come in the order of the pipeline, so the last refusal is the one that stood. */
static void attach(Explanation *explanation, KernelReport *report, const Remark *remark) {
    VariableRow *row = row_of(report, remark->variable);
    if (!remark->variable && is_users(explanation, remark->location))
        vector_push(explanation->arena, &report->decisions, *remark);
    if (!row) return;
    bool fits = row->home == HOME_LOCAL  ? !remark->done
                : row->home == HOME_NONE ? remark->leaves_no_value && !row->had_value
                                         : remark->done && !remark->leaves_no_value;
    if (fits) take_reason(explanation->arena, row, remark);
}

static void give_usual_reason(VariableRow *row, const Function *kernel) {
    static const char *const reasons[] = {
        [HOME_NONE] = "its value is never used",
        [HOME_REGISTERS] = "it never needs an address",
        [HOME_LOCAL] = "the optimizer did not try to move it at this level",
        [HOME_SHARED] = "declared __shared__",
        [HOME_CONSTANT] = "declared __constant__",
        [HOME_GLOBAL] = "it outlives the launch",
        [HOME_PARAMETER] = "read from the launch's constant bank",
    };
    if (row->home == HOME_NONE && row->had_value) row->reason = "replaced by constants or by other values";
    if (row->home == HOME_NONE && row->is_argument) row->reason = "inlined, so it is the caller's argument";
    if (row->home == HOME_REGISTERS && row->variable->is_register) row->reason = "declared register";
    if (row->home == HOME_LOCAL && !row->reason && !kernel->module->simplifies)
        row->remedy = "compile with -O1 or above";
    if (!row->reason) row->reason = reasons[row->home];
}

static int compare_decisions(const void *a, const void *b) {
    const Remark *left = a, *right = b;
    return left->location != right->location ? (left->location > right->location) - (left->location < right->location)
                                             : strcmp(left->text, right->text);
}

/* Copies of one loop give the same remark many times. */
static void sort_decisions(RemarkList *decisions) {
    if (decisions->count) qsort(decisions->items, decisions->count, sizeof(Remark), compare_decisions);
    uint32_t kept = 0;
    FOR_EACH (Remark, decision, decisions)
        if (!kept || compare_decisions(&decision, &decisions->items[kept - 1])) decisions->items[kept++] = decision;
    decisions->count = kept;
}

static void explain_kernel(Explanation *explanation, KernelReport *report, const RemarkList *remarks) {
    Reach reach = function_reach(report->kernel, explanation->arena);
    Map is_called = {0};
    FOR_EACH (Function *, function, &reach.functions) {
        settle_function(report, function);
        map_put_pointer(explanation->arena, &is_called, function, function);
    }
    FOR_EACH (Global *, global, &reach.globals) settle_global(report, global);
    FOR_EACH (Function *, function, &report->as_written.functions) {
        if (!map_get_pointer(&is_called, function) && is_users(explanation, function->location))
            vector_push(explanation->arena, &report->inlined, function);
        FOR_EACH (Remark, remark, &remarks[function->index]) attach(explanation, report, &remark);
    }
    FOR_EACH (VariableRow *, row, &report->rows) give_usual_reason(row, report->kernel);
    sort_decisions(&report->decisions);
}

void explain_optimized(Explanation *explanation) {
    Module *module = explanation->module;
    const RemarkList *remarks = remarks_by_function(module, explanation->arena);
    FOR_EACH (KernelReport *, report, &explanation->kernels) explain_kernel(explanation, report, remarks);
    if (explanation->format != EXPLAIN_HTML) return;

    explanation->ir.text.arena = explanation->ptx.text.arena = explanation->machine.text.arena = explanation->arena;
    explanation->ir.origins = ir_print_traced(&explanation->ir.text, module);
    PtxPrintOptions options = {0};
    ptx_print(&explanation->ptx.text, module, &options);
    explanation->ptx.origins = options.origins;
}
