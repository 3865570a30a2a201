/* Loads a module: gives its variables their memory and initial values, and translates a kernel when it is first asked
 * for. */
#include "codegen/ptx/ptx.h"
#include "emulator/execute/code.h"

uint32_t add_region(Arena *arena, RegionList *regions, uint32_t *end, const Global *global) {
    enum { GAP = 128 };
    Region region = {(uint32_t)align_up(*end, global->alignment), (uint32_t)global->size, global};
    vector_push(arena, regions, region);
    *end = (uint32_t)align_up(region.start + region.size + GAP, GAP);
    return region.start;
}

static char *allocate_variable(Program *program, uint64_t size, Location location) {
    char *memory = device_allocate(program->device, size, MEMORY_VARIABLE);
    if (!memory) fail(program->device->context, location, "the emulator has no memory for this variable");
    return memory;
}

static void place_variables(Program *program) {
    FOR_EACH (Global *, global, &program->module->globals) {
        uint64_t *address = &program->addresses[global->index];
        if (global->space == SPACE_SHARED) continue;
        if (!global->is_defined)
            fail_unsupported(program->device->context, global->location,
                             "the emulator cannot link to '%s', which another file defines", global->name->text);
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

typedef struct Loading {
    Program program;
    const Source *text; /* NULL if the module is complete */
} Loading;

static void load(void *argument) {
    Loading *loading = argument;
    Program *program = &loading->program;
    Module *module = program->module;
    if (loading->text) ptx_read(module, loading->text);
    ptx_expand_assembly(module, true);
    program->addresses = NEW_ARRAY(module->arena, uint64_t, module->global_count);
    program->kernels = NEW_ARRAY(module->arena, const Kernel *, module->function_count);
    place_variables(program);
    FOR_EACH (Global *, global, &module->globals)
        if (global->space != SPACE_SHARED) initialize_variable(program, global);
}

static Program *new_program(Device *device, Module *module, const Source *text) {
    Loading loading = {{.device = device, .module = module}, text};
    if (!context_run(device->context, load, &loading)) return NULL;
    return arena_copy(module->arena, &loading.program, sizeof loading.program);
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
    Function *function = module_find_function(program->module, intern_string(program->device->context, name));
    if (!function || !function->is_kernel || !function_is_defined(function)) return NULL;
    const Kernel **kernel = &program->kernels[function->index];
    if (!*kernel) *kernel = translate_kernel(program, function);
    return *kernel;
}

void *program_find_variable(const Program *program, const char *name, size_t *size) {
    const Global *global = module_find_global(program->module, intern_string(program->device->context, name));
    if (!global) return NULL;
    *size = global->size;
    return (void *)program->addresses[global->index];
}
