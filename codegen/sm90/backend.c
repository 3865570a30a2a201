/* The built-in backend's pipeline:
 *
 *   expand/   rewrites the operations that the machine lacks        once for the module
 *   banks.h   places data, addresses and literals                   once for the module
 *   flow/     flattens branches and plans reconvergence             once for each function
 *   select/   chooses instructions                                  for each kernel, and again for each function
 *   finish/   orders them, allocates registers and lays them out    that it may call, callees first
 *   machine.h schedules, sets control codes and encodes             for each kernel
 *
 * The kernels are compiled side by side, so the last three steps only read the IR of the functions that they call.
 */
#include "codegen/sm90/backend.h"

#include "codegen/regalloc/liveness.h"
#include "codegen/sm90/expand/expand.h"
#include "codegen/sm90/finish/finish.h"
#include "codegen/sm90/schedule/hazards.h"
#include "ir/parallel.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16, MOST_STACK = 512 * 1024 };

/* What the kernels share. Each changes only its own entries. */
typedef struct Backend {
    const BackendOptions *options;
    BackendOutput output;
    Banks banks;
    Convergence *convergences; /* by function index */
} Backend;

/* The kernel at hand, on its thread. */
typedef struct KernelJob {
    const Backend *backend;
    Context *context;
    Placement placement;
    VECTOR(Routine *) routines; /* callees first */
    VECTOR(const Global *) shared_globals;
} KernelJob;

/* Callees come first. One that is still being prepared closes a cycle of calls, and says so meanwhile. */
static const Convergence *prepare_function(const Backend *backend, Function *function) {
    static const Convergence of_driver = {.end_barrier = DRIVER_BARRIERS};
    if (!function_is_defined(function)) return &of_driver;
    Convergence *convergence = &backend->convergences[function->index];
    if (convergence->saves_barriers || convergence->order.count) return convergence;
    convergence->saves_barriers = true;
    uint32_t first_barrier = 0;
    bool recurses = false;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!value_is(value, OP_CALL)) continue;
            const Convergence *callee = prepare_function(backend, value->function);
            if (callee->end_barrier > first_barrier) first_barrier = callee->end_barrier;
            recurses |= callee->saves_barriers;
        }
    Arena *arena = &function->module->context->scratch;
    shape_returns(function);
    flatten_branches(function);
    sink_invariants(function, arena);
    shape_edges(function, arena);
    *convergence = plan_convergence(function, first_barrier, arena);
    convergence->saves_barriers = recurses;
    convergence->every_lane = value_constant(function, IR_I32, UINT32_MAX);
    return convergence;
}

static void set_shared_address(KernelJob *job, const Global *global, uintptr_t address) {
    map_put_pointer(&job->context->scratch, &job->placement.shared_addresses, global, (void *)address);
}

static void note_shared_global(KernelJob *job, const Value *value) {
    if (!value_is(value, OP_GLOBAL_ADDRESS) || value->global->space != SPACE_SHARED) return;
    if (shared_address(&job->placement, value->global)) return;
    vector_push(&job->context->scratch, &job->shared_globals, value->global);
    set_shared_address(job, value->global, CUBIN_SHARED_START);
}

static void find_routines(KernelJob *job, Function *function) {
    if (!function_is_defined(function) || routine_of(&job->placement, function)) return;
    Arena *scratch = &job->context->scratch;
    Routine *routine = NEW(scratch, Routine);
    *routine = (Routine){.function = function,
                         .convergence = &job->backend->convergences[function->index],
                         .label = job->placement.kernel->label_count++,
                         .clobbers = {CLOBBERS_ALL, PREDICATE_COUNT, UNIFORM_COUNT}};
    map_put_pointer(scratch, &job->placement.routines, function, routine);
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (value_is(value, OP_CALL)) find_routines(job, value->function);
            for (uint32_t i = 0; function->module->globals.count && i < value->operand_count; i++)
                note_shared_global(job, operand(value, i));
        }
    vector_push(scratch, &job->routines, routine);
}

/* The dynamic shared memory follows the variables. */
static void place_shared_globals(KernelJob *job, const Function *kernel) {
    CubinKernel *description = &job->placement.kernel->description;
    uint64_t size = 0, dynamic_alignment = 0;
    FOR_EACH (const Global *, global, &job->shared_globals) {
        if (global->alignment > description->shared_alignment) description->shared_alignment = global->alignment;
        if (!global->is_defined) {
            if (!dynamic_alignment) dynamic_alignment = DYNAMIC_SHARED_ALIGNMENT;
            if (global->alignment > dynamic_alignment) dynamic_alignment = global->alignment;
            continue;
        }
        size = align_up(CUBIN_SHARED_START + size, global->alignment) - CUBIN_SHARED_START;
        set_shared_address(job, global, CUBIN_SHARED_START + size);
        size += global->size;
    }
    if (size > MOST_STATIC_SHARED)
        fail(job->context, kernel->location, "'%s' has %llu bytes of shared variables; the limit is %d",
             kernel->source_name, (unsigned long long)size, MOST_STATIC_SHARED);
    if (dynamic_alignment) size = align_up(CUBIN_SHARED_START + size, dynamic_alignment) - CUBIN_SHARED_START;
    description->shared_size = size;
    FOR_EACH (const Global *, global, &job->shared_globals)
        if (!global->is_defined) set_shared_address(job, global, CUBIN_SHARED_START + size);
}

static void raise_clobbers(uint8_t *clobbers, unsigned file, unsigned count) {
    if (count > clobbers[file]) clobbers[file] = count;
}

/* What the routine's callers must know. */
static void summarize(const KernelJob *job, Routine *routine) {
    uint8_t clobbers[FILE_COUNT] = {FIRST_ARGUMENT};
    uint32_t callee_stack = 0;
    FOR_EACH (Block *, block, &routine->function->blocks)
        for (const Value *value = block->first; job->routines.count > 1 && value; value = value->next) {
            const Routine *callee = value_is(value, OP_CALL) ? routine_of(&job->placement, value->function) : NULL;
            if (callee && callee->stack_size > callee_stack) callee_stack = callee->stack_size;
        }
    FOR_EACH (CodeBlock *, block, &routine->code.blocks)
        FOR_EACH (Node *, node, &block->nodes) {
            for (unsigned file = 0; node->kind == NODE_FIXED && file < FILE_COUNT; file++)
                raise_clobbers(clobbers, file, node->clobbers[file]);
            if (routine->function->is_kernel) continue;
            for (const Reference *at = node->references; at < node_uses(node) + node->use_count; at++) {
                unsigned file = value_info(&routine->code, at->value)->file;
                raise_clobbers(clobbers, file, at->place + 1 - routine->registers.files[file].first);
            }
        }
    memcpy(routine->clobbers, clobbers, sizeof clobbers);
    routine->stack_size = routine->frame_size + callee_stack;
    if (routine->stack_size > MOST_STACK)
        fail(job->context, routine->function->location, "'%s' needs %u bytes of local memory; the limit is %d",
             routine->function->source_name, routine->stack_size, MOST_STACK);
}

static void describe_kernel(KernelJob *job, const Function *function) {
    CubinKernel *description = &job->placement.kernel->description;
    uint32_t offset = 0;
    FOR_EACH (Parameter, parameter, &function->signature.parameters) {
        offset = align_up(offset, parameter.alignment);
        vector_push(&job->context->arena, &description->parameters, (CubinParameter){offset, parameter.size});
        offset += parameter.size;
    }
    if (function->max_threads)
        memcpy(description->max_threads, (uint32_t[]){function->max_threads, 1, 1}, sizeof description->max_threads);
}

static void compile_routine(KernelJob *job, Routine *routine, uint32_t ceiling, Tracker *tracker) {
    Context *context = job->context;
    context->phase = "instruction selection";
    select_routine(routine, &job->placement, context);
    context->phase = "register allocation";
    prepare_allocation(routine, ceiling);
    if (job->backend->options->track_variables) record_lifetimes(routine, tracker);
    allocate_registers(&routine->code, &routine->registers);
    if (job->backend->options->check) check_allocation(&routine->code, &routine->registers);
    if (job->backend->options->track_variables) record_places(routine, tracker);
    routine->variable_size = align_up(routine->variable_size, 4);
    routine->frame_size = align_up(routine->variable_size + 4 * routine->code.stack_slot_count, STACK_ALIGNMENT);
    summarize(job, routine);
}

static void compile_kernel(Function *function, uint32_t number, void *argument) {
    const Backend *backend = argument;
    Context *context = function->module->context;
    ArenaMark mark = arena_mark(&context->scratch);
    MachineKernel *kernel = backend->output.machine->kernels.items[number];
    KernelJob job = {.backend = backend, .context = context, .placement = {.banks = &backend->banks, .kernel = kernel}};
    context->phase = "reconvergence";
    prepare_function(backend, function);
    describe_kernel(&job, function);
    find_routines(&job, function);
    place_shared_globals(&job, function);

    KernelUsage usage = {.kernel = function};
    Tracker tracker = {.usage = &usage};
    FOR_EACH (Routine *, routine, &job.routines)
        compile_routine(&job, routine, register_ceiling(function, backend->options), &tracker);
    kernel->description.stack_size = vector_last(&job.routines)->stack_size;
    uint32_t length = 0;
    FOR_EACH (Routine *, routine, &job.routines) length += estimate_length(routine);
    vector_reserve(&context->arena, &kernel->code, length);
    for (uint32_t i = job.routines.count; i--;) lay_out_routine(job.routines.items[i], kernel, &usage);
    arena_rewind(&context->scratch, mark);

    context->phase = "scheduling";
    machine_finish(context, backend->output.machine, kernel,
                   backend->options->serialize ? TIMING_SERIAL : TIMING_SCHEDULED);
    if (backend->options->check) check_hazards(context, kernel);
    const CubinKernel *description = &kernel->description;
    usage.registers = description->register_count;
    usage.barriers = description->barrier_count;
    usage.stack_size = description->stack_size;
    usage.shared_size = description->shared_size;
    usage.parameter_bank_size = CUBIN_PARAMETERS + cubin_parameter_size(description);
    usage.code_size = description->code_size;
    backend->output.kernels.items[number] = usage;
}

/* The kernels' entries are still to be filled in. */
static BackendOutput begin_output(const Module *module, const BackendOptions *options) {
    BackendOutput output = {.machine = NEW(module->arena, MachineModule)};
    output.machine->cubin = (Cubin){.specific = module->architecture_suffix == 'a', .line_table = options->line_table};
    FOR_EACH (Function *, function, &module->functions) {
        if (!function->is_kernel || !function_is_defined(function)) continue;
        machine_add_kernel(module->context, output.machine, function->name->text);
        vector_push(module->arena, &output.kernels, (KernelUsage){0});
    }
    FOR_EACH (Global *, global, &module->globals)
        if (global->space == SPACE_GLOBAL) output.global_size += global->size;
    return output;
}

BackendOutput backend_compile(Module *module, const BackendOptions *options) {
    Context *context = module->context;
    Location location = 0;
    const char *unsupported = backend_find_unsupported(module, &location);
    if (unsupported) fail_unsupported(context, location, "the built-in backend does not cover %s", unsupported);
    ArenaMark mark = arena_mark(&context->scratch);
    context->phase = "expansion";
    expand_operations(module);
    FOR_EACH (Function *, function, &module->functions)
        if (function_is_defined(function)) guard_collectives(function, &context->scratch);

    Backend backend = {.options = options,
                       .output = begin_output(module, options),
                       .convergences = NEW_ARRAY(&context->scratch, Convergence, module->function_count)};
    backend.banks = lay_out_banks(module, &backend.output.machine->cubin);
    backend.output.constant_size = backend.output.machine->cubin.data_bank_size;
    context->phase = "reconvergence";
    FOR_EACH (Function *, function, &module->functions)
        if (!function->is_kernel) prepare_function(&backend, function);
    for_each_kernel(module, compile_kernel, &backend);
    arena_rewind(&context->scratch, mark);
    return backend.output;
}

void backend_write_cubin(Context *context, const BackendOutput *output, Buffer *out) {
    cubin_write(context, &output->machine->cubin, out);
}

OriginList backend_print_listing(Context *context, const BackendOutput *output, Buffer *out) {
    return machine_print(context, output->machine, out);
}

void backend_print_usage(const BackendOutput *output, Buffer *out) {
    const char *prefix = "ptxas info    : ";
    buffer_format(out, "%s%llu bytes gmem", prefix, (unsigned long long)output->global_size);
    if (output->constant_size) buffer_format(out, ", %llu bytes cmem[3]", (unsigned long long)output->constant_size);
    buffer_char(out, '\n');
    FOR_EACH (KernelUsage, usage, &output->kernels) {
        const char *name = usage.kernel->name->text;
        buffer_format(out, "%sCompiling entry function '%s' for 'sm_90%s'\n", prefix, name,
                      output->machine->cubin.specific ? "a" : "");
        buffer_format(out, "%sFunction properties for %s\n", prefix, name);
        buffer_format(out, "    %u bytes stack frame, %u bytes spill stores, %u bytes spill loads\n", usage.stack_size,
                      usage.spill_stores, usage.spill_loads);
        buffer_format(out, "%sUsed %u registers, used %u barriers", prefix, usage.registers, usage.barriers);
        if (usage.stack_size) buffer_format(out, ", %u bytes cumulative stack size", usage.stack_size);
        if (usage.shared_size) buffer_format(out, ", %u bytes smem", usage.shared_size);
        buffer_char(out, '\n');
    }
}
