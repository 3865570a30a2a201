/* Loads a module: gives its variables their memory and initial values, and translates a kernel when it is first asked
 * for. */
#include "codegen/ptx/ptx.h"
#include "emulator/execute/code.h"
#include "emulator/link.h"

static char *allocate_variable(Program *program, uint64_t size, Location location) {
    char *memory = device_allocate(program->device, size, MEMORY_VARIABLE);
    if (!memory) fail(program->device->context, location, "the emulator has no memory for this variable");
    return memory;
}

static bool has_memory(const Global *global) {
    return global->is_defined && global->space != SPACE_SHARED;
}

static void place_variables(Program *program) {
    FOR_EACH (Global *, global, &program->module->globals) {
        uint64_t *address = &program->addresses[global->index];
        if (!has_memory(global)) continue;
        if (global->space == SPACE_CONSTANT) {
            *address = add_region(program->module->arena, &program->constant_regions, &program->constant_size, global);
        } else {
            uint64_t slack = global->alignment > 256 ? global->alignment : 0;
            *address = align_up((uintptr_t)allocate_variable(program, global->size + slack, global->location),
                                global->alignment);
        }
    }
    program->constants = allocate_variable(program, program->constant_size, 0);
    FOR_EACH (Global *, global, &program->module->globals)
        if (global->space == SPACE_CONSTANT) program->addresses[global->index] += (uintptr_t)program->constants;
}

static void initialize_variable(const Program *program, const Global *global) {
    char *memory = (char *)program->addresses[global->index];
    if (global->data) memcpy(memory, global->data, global->size);
    FOR_EACH (DataAddress, item, &global->addresses) {
        uint64_t address = item.function ? function_address(item.function)
                                         : program->addresses[item.global->index] + (uint64_t)item.addend;
        memcpy(memory + item.offset, &address, sizeof address);
    }
}

static void link_programs(void *argument) {
    Device *device = argument;
    Arena *arena = &device->context->arena;
    ModuleList modules = {0};
    FOR_EACH (Program *, program, &device->unlinked) vector_push(arena, &modules, program->own_module);
    Program whole = {.device = device, .module = link_modules(device->context, &modules)};
    whole.addresses = NEW_ARRAY(arena, uint64_t, whole.module->global_count);
    whole.kernels = NEW_ARRAY(arena, const Kernel *, whole.module->function_count);
    place_variables(&whole);
    FOR_EACH (Global *, global, &whole.module->globals)
        if (has_memory(global)) initialize_variable(&whole, global);
    FOR_EACH (Program *, program, &device->unlinked) {
        whole.own_module = program->own_module;
        *program = whole;
    }
    device->unlinked.count = 0;
}

static bool ensure_linked(Program *program) {
    return program->module || context_run(program->device->context, link_programs, program->device);
}

typedef struct Loading {
    Module *module;
    const Source *text; /* NULL if the module is complete */
} Loading;

static void load(void *argument) {
    const Loading *loading = argument;
    if (loading->text) ptx_read(loading->module, loading->text);
    ptx_expand_assembly(loading->module, true);
}

static Program *new_program(Device *device, Module *module, const Source *text) {
    if (!context_run(device->context, load, &(Loading){module, text})) return NULL;
    Program *program = NEW(module->arena, Program);
    *program = (Program){.device = device, .own_module = module};
    vector_push(module->arena, &device->unlinked, program);
    return program;
}

Program *program_load(Device *device, Module *module) {
    return new_program(device, module, NULL);
}

Program *program_read(Device *device, const Source *ptx) {
    Module *module = module_new(device->context, 0);
    module->simplifies = false; /* a wrong folding rule must not hide itself */
    return new_program(device, module, ptx);
}

const Kernel *program_find_kernel(Program *program, const char *name) {
    Function *function = module_find_function(program->own_module, intern_string(program->device->context, name));
    if (!function || !function->is_kernel || !function_is_defined(function) || !ensure_linked(program)) return NULL;
    const Kernel **kernel = &program->kernels[function->index];
    if (!*kernel) *kernel = translate_kernel(program, function);
    return *kernel;
}

void *program_find_variable(Program *program, const char *name, size_t *size) {
    const Global *global = module_find_global(program->own_module, intern_string(program->device->context, name));
    if (!global || !has_memory(global) || !ensure_linked(program)) return NULL;
    *size = global->size;
    return (void *)program->addresses[global->index];
}
