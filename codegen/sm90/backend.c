/* The built-in backend's pipeline:
 *
 *   expand/   rewrites the operations that the machine lacks        once for the module
 *   flow/     flattens branches and plans reconvergence             once for each function
 *   select/   chooses instructions                                  for each kernel, and again for each function
 *   finish/   orders them, allocates registers and lays them out    that it may call, callees first
 *   machine.h schedules, sets control codes and encodes             for each kernel
 */
#include "codegen/sm90/backend.h"

#include "codegen/regalloc/liveness.h"
#include "codegen/sm90/expand/expand.h"
#include "codegen/sm90/finish/finish.h"
#include "codegen/sm90/schedule/hazards.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16, MOST_STACK = 512 * 1024 };

typedef struct Backend {
    Module *module;
    Context *context;
    const BackendOptions *options;
    BackendOutput output;
    Convergence *convergences; /* by function index */
    Placement placement;

    /* Of the kernel at hand. */
    VECTOR(Routine *) routines; /* callees first */
    VECTOR(const Global *) shared_globals;
} Backend;

static void set_data(Backend *backend, const Global *global) {
    Arena *arena = &backend->context->arena;
    CubinSymbol *symbol = &backend->output.machine->cubin.symbols.items[backend->placement.symbols[global->index]];
    uint8_t *bytes = global->data ? arena_copy(arena, global->data, global->size) : arena_allocate(arena, global->size);
    symbol->bytes = bytes;
    FOR_EACH (DataAddress, address, &global->addresses) {
        if (address.function)
            memcpy(bytes + address.offset, &(uint64_t){function_number(address.function)}, sizeof(uint64_t));
        else
            vector_push(
                arena, &symbol->pointers,
                (CubinPointer){address.offset, backend->placement.symbols[address.global->index], address.addend});
    }
}

static void add_globals(Backend *backend) {
    uint32_t *symbols = NEW_ARRAY(&backend->context->scratch, uint32_t, backend->module->global_count);
    backend->placement.symbols = symbols;
    FOR_EACH (Global *, global, &backend->module->globals) {
        if (global->space == SPACE_SHARED) continue;
        bool is_constant = global->space == SPACE_CONSTANT;
        CubinSymbol symbol = {.name = global->name->text,
                              .kind = is_constant ? CUBIN_CONSTANT : CUBIN_GLOBAL,
                              .size = global->size,
                              .alignment = global->alignment,
                              .managed = global->is_managed,
                              .bytes = global->data};
        symbols[global->index] =
            cubin_add_symbol(backend->context, &backend->output.machine->cubin, symbol, global->location);
        if (!is_constant) backend->output.global_size += global->size;
    }
    FOR_EACH (Global *, global, &backend->module->globals)
        if (global->addresses.count) set_data(backend, global);
}

static void add_literals(Backend *backend) {
    Cubin *cubin = &backend->output.machine->cubin;
    CubinSymbol symbol = {.name = "__kcc_literals",
                          .kind = CUBIN_CONSTANT,
                          .size = backend->placement.literals.count * sizeof(uint64_t),
                          .alignment = sizeof(uint64_t),
                          .bytes = (const uint8_t *)backend->placement.literals.items};
    if (symbol.size) cubin_add_symbol(backend->context, cubin, symbol, 0);
    backend->output.constant_size = cubin->data_bank_size;
}

/* Callees come first. One that is still being prepared closes a cycle of calls, and says so meanwhile. */
static const Convergence *prepare_function(Backend *backend, Function *function) {
    Convergence *convergence = &backend->convergences[function->index];
    if (!function_is_defined(function)) convergence->end_barrier = DRIVER_BARRIERS;
    if (!function_is_defined(function) || convergence->saves_barriers || convergence->order.count) return convergence;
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
    Arena *arena = &backend->context->scratch;
    shape_returns(function);
    flatten_branches(function);
    shape_edges(function, arena);
    *convergence = plan_convergence(function, first_barrier, arena);
    convergence->saves_barriers = recurses;
    return convergence;
}

static void note_shared_global(Backend *backend, const Value *value) {
    if (!value_is(value, OP_GLOBAL_ADDRESS) || value->global->space != SPACE_SHARED) return;
    uint32_t *address = &backend->placement.shared_addresses[value->global->index];
    if (!*address) vector_push(&backend->context->scratch, &backend->shared_globals, value->global);
    *address = CUBIN_SHARED_START;
}

static void find_routines(Backend *backend, Function *function) {
    if (!function_is_defined(function) || backend->placement.routines[function->index]) return;
    Routine *routine = backend->placement.routines[function->index] = NEW(&backend->context->scratch, Routine);
    *routine = (Routine){.function = function,
                         .convergence = &backend->convergences[function->index],
                         .label = backend->placement.kernel->label_count++,
                         .clobbers = {CLOBBERS_ALL, PREDICATE_COUNT, UNIFORM_COUNT}};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (value_is(value, OP_CALL)) find_routines(backend, value->function);
            for (uint32_t i = 0; backend->module->globals.count && i < value->operand_count; i++)
                note_shared_global(backend, operand(value, i));
        }
    vector_push(&backend->context->scratch, &backend->routines, routine);
}

/* The dynamic shared memory follows the variables. */
static void place_shared_globals(Backend *backend, const Function *kernel) {
    CubinKernel *description = &backend->placement.kernel->description;
    uint64_t size = 0, dynamic_alignment = 0;
    FOR_EACH (const Global *, global, &backend->shared_globals) {
        if (global->alignment > description->shared_alignment) description->shared_alignment = global->alignment;
        if (!global->is_defined) {
            if (!dynamic_alignment) dynamic_alignment = DYNAMIC_SHARED_ALIGNMENT;
            if (global->alignment > dynamic_alignment) dynamic_alignment = global->alignment;
            continue;
        }
        size = align_up(CUBIN_SHARED_START + size, global->alignment) - CUBIN_SHARED_START;
        backend->placement.shared_addresses[global->index] = CUBIN_SHARED_START + size;
        size += global->size;
    }
    if (size > MOST_STATIC_SHARED)
        fail(backend->context, kernel->location, "'%s' has %llu bytes of shared variables; the limit is %d",
             kernel->source_name, (unsigned long long)size, MOST_STATIC_SHARED);
    if (dynamic_alignment) size = align_up(CUBIN_SHARED_START + size, dynamic_alignment) - CUBIN_SHARED_START;
    description->shared_size = size;
    FOR_EACH (const Global *, global, &backend->shared_globals)
        if (!global->is_defined) backend->placement.shared_addresses[global->index] = CUBIN_SHARED_START + size;
}

static void raise_clobbers(uint8_t *clobbers, unsigned file, unsigned count) {
    if (count > clobbers[file]) clobbers[file] = count;
}

/* What the routine's callers must know. */
static void summarize(const Backend *backend, Routine *routine) {
    uint8_t clobbers[FILE_COUNT] = {FIRST_ARGUMENT};
    uint32_t callee_stack = 0;
    FOR_EACH (Block *, block, &routine->function->blocks)
        for (const Value *value = block->first; backend->routines.count > 1 && value; value = value->next) {
            const Routine *callee =
                value_is(value, OP_CALL) ? backend->placement.routines[value->function->index] : NULL;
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
        fail(backend->context, routine->function->location, "'%s' needs %u bytes of local memory; the limit is %d",
             routine->function->source_name, routine->stack_size, MOST_STACK);
}

static void describe_kernel(Backend *backend, const Function *function) {
    CubinKernel *description = &backend->placement.kernel->description;
    uint32_t offset = 0;
    FOR_EACH (Parameter, parameter, &function->signature.parameters) {
        offset = align_up(offset, parameter.alignment);
        vector_push(&backend->context->arena, &description->parameters, (CubinParameter){offset, parameter.size});
        offset += parameter.size;
    }
    if (function->max_threads)
        memcpy(description->max_threads, (uint32_t[]){function->max_threads, 1, 1}, sizeof description->max_threads);
}

static void compile_routine(Backend *backend, Routine *routine, uint32_t ceiling, Tracker *tracker) {
    Context *context = backend->context;
    context->phase = "instruction selection";
    select_routine(routine, &backend->placement, &context->scratch);
    context->phase = "register allocation";
    prepare_allocation(routine, ceiling);
    if (backend->options->track_variables) record_lifetimes(routine, tracker);
    allocate_registers(&routine->code, &routine->registers);
    if (backend->options->check) check_allocation(&routine->code, &routine->registers);
    if (backend->options->track_variables) record_places(routine, tracker);
    routine->variable_size = align_up(routine->variable_size, 4);
    routine->frame_size = align_up(routine->variable_size + 4 * routine->code.stack_slot_count, STACK_ALIGNMENT);
    summarize(backend, routine);
}

static void compile_kernel(Backend *backend, Function *function) {
    Context *context = backend->context;
    ArenaMark mark = arena_mark(&context->scratch);
    MachineKernel *kernel = backend->placement.kernel =
        machine_add_kernel(context, backend->output.machine, function->name->text);
    memset(&backend->routines, 0, sizeof backend->routines);
    memset(&backend->shared_globals, 0, sizeof backend->shared_globals);
    describe_kernel(backend, function);
    find_routines(backend, function);
    place_shared_globals(backend, function);

    KernelUsage usage = {.kernel = function};
    Tracker tracker = {.usage = &usage};
    FOR_EACH (Routine *, routine, &backend->routines)
        compile_routine(backend, routine, register_ceiling(function, backend->options), &tracker);
    kernel->description.stack_size = vector_last(&backend->routines)->stack_size;
    uint32_t length = 0;
    FOR_EACH (Routine *, routine, &backend->routines) length += estimate_length(routine);
    vector_reserve(&context->arena, &kernel->code, length);
    for (uint32_t i = backend->routines.count; i--;) lay_out_routine(backend->routines.items[i], kernel, &usage);
    FOR_EACH (Routine *, routine, &backend->routines) backend->placement.routines[routine->function->index] = NULL;
    FOR_EACH (const Global *, global, &backend->shared_globals) backend->placement.shared_addresses[global->index] = 0;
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
    vector_push(&context->arena, &backend->output.kernels, usage);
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

    MachineModule *machine = NEW(&context->arena, MachineModule);
    machine->cubin = (Cubin){.specific = module->architecture_suffix == 'a', .line_table = options->line_table};
    Backend backend = {.module = module,
                       .context = context,
                       .options = options,
                       .output.machine = machine,
                       .convergences = NEW_ARRAY(&context->scratch, Convergence, module->function_count),
                       .placement = {.module = machine,
                                     .driver_symbols = NEW_ARRAY(&context->scratch, uint32_t, module->function_count),
                                     .shared_addresses = NEW_ARRAY(&context->scratch, uint32_t, module->global_count),
                                     .routines = NEW_ARRAY(&context->scratch, Routine *, module->function_count)}};
    add_globals(&backend);
    context->phase = "reconvergence";
    FOR_EACH (Function *, function, &module->functions)
        if (function->is_kernel) prepare_function(&backend, function);
    FOR_EACH (Function *, function, &module->functions)
        if (function->is_kernel && function_is_defined(function)) compile_kernel(&backend, function);
    add_literals(&backend);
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
