/* The table of passes, and the loop that runs it.
 *
 * Every function first goes through the early rows, callees before callers, so that what gets inlined is small already.
 * The functions that are still used then go through the rest. In both stages the kernels come last, and side by side.
 */
#include "ir/analysis/flow/dominance.h"
#include "ir/parallel.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "passes/edit/edges.h"
#include "passes/memory/shared_arrays.h"
#include "passes/scalar/calls.h"

typedef enum PassId {
#define PASS(id, name, run, level, traits, follower) PASS_##id,
#include "passes/passes.def"
#undef PASS
    PASS_COUNT,
    PASS_NONE
} PassId;

enum {
    REQUIRED = 1 << 0, /* runs even when it is not enabled, to do what code generation depends on */
    REPEATS = 1 << 1,  /* runs again for as long as it finds something to do */
    UNTIDY = 1 << 2,   /* leaves work for `simplify` */
    LITTERS = 1 << 3,  /* leaves work for `sweep` */
    ON_LOOPS = 1 << 4, /* has nothing to do without them */
    ON_SLOTS = 1 << 5, /* likewise */
};

enum { MAX_REPEATS = 12 };

typedef struct PassInfo {
    char name[16];
    bool (*run)(Pass *pass);
    uint8_t level, traits, follower;
} PassInfo;

static const PassInfo pass_table[PASS_COUNT] = {
#define PASS(id, name, run, level, traits, follower) {name, run, level, traits, PASS_##follower},
#include "passes/passes.def"
#undef PASS
};

static const uint8_t early_order[] = {PASS_CALLS, PASS_INLINE, PASS_SIMPLIFY, PASS_BRANCHES};

/* A pass is skipped when nothing has changed since it last ran, so a second mention costs little. */
static const uint8_t main_order[] = {
    /* Locals out of memory. Freeing one may reveal where a pointer kept in it points, and so free another. */
    PASS_PARAMETERS, PASS_COPIES, PASS_SPACES, PASS_SCALARIZE, PASS_INLINE, PASS_COPIES, PASS_SPACES, PASS_SCALARIZE,
    /* Unrolling makes indices constant, and a freed array may hold the bound of another loop. */
    PASS_BRANCHES, PASS_UNROLL, PASS_SIMPLIFY, PASS_SPACES, PASS_SCALARIZE, PASS_UNROLL, PASS_SIMPLIFY,
    PASS_SMALL_ARRAYS,
    /* Redundancy. */
    PASS_ROTATE, PASS_NARROWINGS, PASS_READ_ONLY, PASS_ADDRESSES, PASS_ACCESSES, PASS_BRANCHES, PASS_PRESSURE,
    PASS_HOIST,
    /* Before any loop is copied, so that all its copies round alike. */
    PASS_CONTRACT,
    /* Versions of kernels and loops. */
    PASS_MERGE_BLOCKS, PASS_SPECIALIZE, PASS_ADDRESSES, PASS_HOIST, PASS_UNSWITCH, PASS_RELOADS, PASS_JAM, PASS_PROMOTE,
    PASS_ACCESSES, PASS_IDLE_LOOPS, PASS_CARRY, PASS_ATOMICS, PASS_NARROW, PASS_INTERIOR, PASS_HOIST, PASS_DIVIDE,
    PASS_BATCH, PASS_UNROLL_ASKED,
    /* Towards the machine. */
    PASS_ADDRESSES, PASS_HOIST, PASS_DIVIDE, PASS_VECTORIZE, PASS_EQUALITIES, PASS_SIMPLIFY, PASS_WIDEN, PASS_SWEEP,
    PASS_SINK, PASS_RESCALE, PASS_OCCUPANCY};

/* A run of rows, and what all the functions that go through it share. */
typedef struct Stage {
    const uint8_t *order;
    size_t count;
    const PassOptions *options;
    Summary *summaries;
    bool is_enabled[PASS_COUNT], is_printed[PASS_COUNT];
} Stage;

typedef struct Pipeline {
    const Stage *stage;
    Function *function;
    uint32_t version;               /* counts the changes to the function */
    uint32_t last_seen[PASS_COUNT]; /* the version that each pass left behind */
} Pipeline;

const char *pass_name(uint32_t index) {
    return index < PASS_COUNT ? pass_table[index].name : NULL;
}

static bool is_named(PassNames names, const char *name) {
    for (uint32_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0) return true;
    return false;
}

static bool has_cycle(Function *function) {
    function_order_blocks(function);
    FOR_EACH (Block *, block, &function->blocks)
        if (closes_cycle(block)) return true;
    return false;
}

static bool has_work(const Pipeline *pipeline, PassId id) {
    unsigned traits = pass_table[id].traits;
    if (!(pipeline->stage->is_enabled[id] || traits & REQUIRED) || pipeline->last_seen[id] == pipeline->version)
        return false;
    if (traits & ON_SLOTS && !pipeline->function->slots.count) return false;
    return !(traits & ON_LOOPS) || has_cycle(pipeline->function);
}

/* Returns whether it changed anything, and adds to `traits` what this run turned out to need. */
static bool run_once(Pipeline *pipeline, PassId id, unsigned *traits) {
    Function *function = pipeline->function;
    Context *context = function->module->context;
    context->phase = pass_table[id].name;
    ArenaMark mark = arena_mark(&context->scratch);
    Pass pass = {.function = function,
                 .options = pipeline->stage->options,
                 .summaries = pipeline->stage->summaries,
                 .arena = &context->scratch,
                 .is_enabled = pipeline->stage->is_enabled[id]};
    builder_initialize(&pass.builder, function, pass.arena);
    function_order_blocks(function);
    uint32_t block_count = function->blocks.count;
    bool changed = pass_table[id].run(&pass);
    /* A pass that found nothing to do may still have added empty blocks around loops. */
    if (function->blocks.count != block_count) pipeline->last_seen[PASS_SWEEP] = 0;
    arena_rewind(&context->scratch, mark);

    if (pass.is_untidy) *traits |= UNTIDY;
    pipeline->version += changed;
    pipeline->last_seen[id] = pipeline->version;
    if (id == PASS_SIMPLIFY) pipeline->last_seen[PASS_SWEEP] = pipeline->version;
    if (pipeline->stage->options->verify_each) verify_function(function);
    if (pipeline->stage->is_printed[id]) {
        function_order_blocks(function);
        buffer_format(pipeline->stage->options->printed, "// after %s\n", pass_table[id].name);
        ir_print_function(pipeline->stage->options->printed, function);
    }
    return changed;
}

static void run_pass(Pipeline *pipeline, PassId id) {
    unsigned traits = pass_table[id].traits;
    for (unsigned round = 0; round < MAX_REPEATS && has_work(pipeline, id); round++) {
        if (!run_once(pipeline, id, &traits)) return;
        if (traits & (UNTIDY | LITTERS)) run_pass(pipeline, traits & UNTIDY ? PASS_SIMPLIFY : PASS_SWEEP);
        if (pass_table[id].follower != PASS_NONE) run_pass(pipeline, pass_table[id].follower);
        if (!(traits & REPEATS)) return;
        pipeline->last_seen[id] = 0;
    }
}

static void run_stage(const Stage *stage, Function *function) {
    Pipeline pipeline = {.stage = stage, .function = function, .version = 1};
    for (size_t i = 0; i < stage->count; i++) run_pass(&pipeline, stage->order[i]);
    function_order_blocks(function);
    summarize_function(stage->summaries, function);
}

static void run_stage_on_kernel(Function *kernel, uint32_t number, void *stage) {
    (void)number;
    run_stage(stage, kernel);
}

static void run_stage_on_module(Stage *stage, Module *module, const CallGraph *calls) {
    FOR_EACH (Function *, function, &calls->order) {
        if (function->is_kernel || module_find_function(module, function->name) != function) continue;
        run_stage(stage, function);
        function_find_dominators(function); /* now, since those who inline it may only read it */
    }
    for_each_kernel(module, run_stage_on_kernel, stage);
    module_remove_unused(module);
}

void passes_run(Module *module, const PassOptions *options) {
    const char *outer_phase = module->context->phase;
    Stage stage = {.options = options, .order = early_order, .count = COUNT_OF(early_order)};
    for (PassId id = 0; id < PASS_COUNT; id++) {
        const PassInfo *info = &pass_table[id];
        stage.is_enabled[id] = options->level >= info->level && !is_named(options->disabled, info->name);
        stage.is_printed[id] = is_named(options->print_after, info->name) || is_named(options->print_after, "all");
    }
    if (options->print_after.count) module->thread_limit = 1;

    module_remove_unused(module);
    CallGraph calls = module_find_calls(module, module->arena);
    stage.summaries = begin_summaries(module, &calls);
    run_stage_on_module(&stage, module, &calls);

    if (stage.is_enabled[PASS_VECTORIZE]) align_shared_arrays(module);
    stage.order = main_order;
    stage.count = COUNT_OF(main_order);
    run_stage_on_module(&stage, module, &calls);
    module->context->phase = outer_phase;
}
