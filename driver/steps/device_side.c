/* The device side of an input: compiled once for each target, and made into PTX, cubins and the fat binary. */
#include <errno.h>

#include "codegen/binary/fatbin.h"
#include "codegen/sm90/machine.h"
#include "driver/steps/unit.h"
#include "driver/tools/files.h"
#include "driver/tools/host_compiler.h"
#include "driver/tools/toolkit.h"
#include "ir/text/text.h"
#include "support/file.h"

/* One target's compilation. */
typedef struct {
    CompileInput input; /* first, so that find_instances finds the job */
    Unit *unit;
    Target target;
    CompileOptions options;
    Context *stage;
    Ptx ptx;
    bool uses_builtin;
    Buffer result; /* of the built-in backend, or the IR */
    bool wants_listing;
} Job;

/* A cubin, which ptxas may still be working on. */
typedef struct {
    Job *job;
    Architecture architecture;
    Tool *ptxas;
} PendingCubin;

static Strings find_instances(CompileInput *input) {
    Unit *unit = ((Job *)input)->unit;
    host_side_finish(unit);
    return unit->host.assembly.instances;
}

/* The built-in backend has no use for the options of ptxas, so it stands aside for all but those that only ask for
 * talk. */
static bool may_use_builtin(const Driver *driver, Architecture architecture) {
    if (given(driver, OPTION_BACKEND)) return option_is(&driver->options, OPTION_BACKEND, "builtin");
    if (driver->phase == PHASE_SASS) return true;
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XPTXAS])
        if (strcmp(option, "-v") != 0 && strcmp(option, "--verbose") != 0 && strcmp(option, "-O3") != 0) return false;
    return false && architecture.number == BUILTIN_ARCHITECTURE && !driver->compile.debug &&
           !driver->compile.relocatable;
}

/* Static names get the module's id, since the device link puts those of all files side by side. */
static void list_symbol(Job *job, DeviceSymbol symbol, const Name **name) {
    Unit *unit = job->unit;
    symbol.symbol = (*name)->text;
    if (unit->module_id && !symbol.is_external)
        *name = intern_string(job->stage,
                              arena_format(&job->stage->arena, "__kcc_static%s_%s", unit->module_id, symbol.symbol));
    symbol.device_name = (*name)->text;
    vector_push(driver_arena(unit->driver), &unit->symbols, symbol);
}

static void list_symbols(Job *job) {
    job->unit->symbols.count = 0;
    FOR_EACH (Function *, function, &job->ptx.module->functions) {
        if (!function->is_kernel || !function_is_defined(function)) continue;
        DeviceSymbol kernel = {.kind = SYMBOL_KERNEL, .is_external = function->linkage != LINKAGE_INTERNAL};
        FOR_EACH (Parameter, parameter, &function->signature.parameters) kernel.size += parameter.size;
        list_symbol(job, kernel, &function->name);
    }
    FOR_EACH (Global *, global, &job->ptx.module->globals) {
        if (!global->is_host_visible || !global->is_defined || global->space == SPACE_SHARED) continue;
        DeviceSymbolKind kind = global->is_managed                ? SYMBOL_MANAGED
                                : global->space == SPACE_CONSTANT ? SYMBOL_CONSTANT
                                                                  : SYMBOL_VARIABLE;
        list_symbol(
            job, (DeviceSymbol){.kind = kind, .size = global->size, .is_external = global->linkage != LINKAGE_INTERNAL},
            &global->name);
    }
}

static void run_compiler(void *argument) {
    Job *job = argument;
    job->ptx.module = compile_module(job->stage, &job->options, &job->input);
    list_symbols(job);
}

static void try_compiling(Job *job, bool is_first) {
    job->stage = driver_new_stage(job->unit->driver);
    job->stage->hide_warnings |= !is_first;
    context_run(job->stage, run_compiler, job);
}

/* Whether the front end failed, in a way that a more thorough preprocessing could mend. */
static bool may_retry(const Job *job) {
    return job->stage->error_count && job->input.unit.library && !job->ptx.module && !job->stage->internal_error &&
           !job->unit->driver->context.error_count;
}

/* The first try skips host functions. The last asks the host compiler for all of the system's macros, one of which may
 * be the name that nothing declares. */
static void compile(Job *job, bool is_first) {
    Driver *driver = job->unit->driver;
    Arena *arena = driver_arena(driver);
    show_step(driver, "(built in) compile -arch %s %s", architecture_name(arena, "compute_", job->target.architecture),
              job->unit->path);
    job->input.skip_host_bodies = true;
    try_compiling(job, is_first);
    job->input.skip_host_bodies = false;
    if (may_retry(job)) try_compiling(job, is_first);
    job->input.expand_system_macros = true;
    if (may_retry(job) && !job->stage->unsupported && has_host_compiler(driver)) try_compiling(job, is_first);
    driver_collect_diagnostics(driver, job->stage);
    add_dependencies(job->unit, job->input.unit.files);
}

static Buffer read_input(Unit *unit) {
    Buffer contents = {.arena = driver_arena(unit->driver)};
    size_t size;
    const char *data = unit->text ? unit->text : file_read(contents.arena, unit->path, &size);
    if (!data) fail(&unit->driver->context, 0, "cannot read '%s': %s", unit->path, strerror(errno));
    buffer_bytes(&contents, data, unit->text ? strlen(data) : size);
    return contents;
}

static Job *new_job(Unit *unit, Target target) {
    Driver *driver = unit->driver;
    Job *job = NEW(driver_arena(driver), Job);
    InputLanguage language = unit->kind == FILE_PTX ? INPUT_PTX : unit->kind == FILE_IR ? INPUT_IR : INPUT_CUDA;
    *job = (Job){.input = {.language = language,
                           .path = unit->path,
                           .text = unit->text,
                           .oracle = &driver->oracle,
                           .find_instances = driver->is_embedded ? NULL : find_instances},
                 .unit = unit,
                 .target = target,
                 .options = driver->compile,
                 .ptx.path = unit->path};
    job->options.architecture = target.architecture;
    if (language == INPUT_PTX && !driver->names_architecture) job->options.architecture.number = 0;
    FOR_EACH (Architecture, cubin, &target.cubins) job->input.for_builtin_backend |= may_use_builtin(driver, cubin);
    return job;
}

static void print_ir(void *argument) {
    Job *job = argument;
    job->result.arena = &job->stage->arena;
    ir_print_module(&job->result, job->ptx.module);
}

static void print_ptx(void *argument) {
    Job *job = argument;
    job->ptx.text.arena = &job->stage->arena;
    job->ptx.origins = compile_write_ptx(job->ptx.module, &job->options, &job->ptx.text);
}

static bool has_inline_assembly(const Module *module) {
    FOR_EACH (Function *, function, &module->functions)
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block)
                if (value_is(value, OP_ASSEMBLY)) return true;
    return false;
}

static void make_ptx(Job *job) {
    if (job->ptx.text.arena) return;
    Driver *driver = job->unit->driver;
    /* An early version suits more drivers, but the user's own instructions may need the toolkit's. */
    if (has_inline_assembly(job->ptx.module)) job->options.ptx_version = toolkit_ptx_version(driver);
    driver_run_stage(driver, job->stage, print_ptx, job);
    const char *infix =
        driver->targets.count > 1 ? architecture_name(driver_arena(driver), ".compute_", job->target.architecture) : "";
    if (driver->phase != PHASE_PTX)
        keep(driver, job->unit->path, arena_format(driver_arena(driver), "%s.ptx", infix), &job->ptx.text);
}

static void run_builtin(void *argument) {
    Job *job = argument;
    const Driver *driver = job->unit->driver;
    job->stage->phase = "the backend";
    job->result.arena = &job->stage->arena;
    BackendOutput output = backend_compile(job->ptx.module, &job->options.backend);
    if (job->wants_listing)
        backend_print_listing(job->stage, &output, &job->result);
    else
        backend_write_cubin(job->stage, &output, &job->result);
    Strings words = driver->options.values[OPTION_XPTXAS];
    if (given(driver, OPTION_RESOURCE_USAGE) || strings_contain(words, "-v") || strings_contain(words, "--verbose"))
        backend_print_usage(&output, &job->stage->diagnostics);
}

/* Returns whether the built-in backend made the cubin. It uses the module up, so any PTX is printed first. */
static bool try_builtin(Job *job, Architecture architecture) {
    Driver *driver = job->unit->driver;
    if (job->uses_builtin || !may_use_builtin(driver, architecture)) return false;
    if (job->target.embeds_ptx || job->target.cubins.count > 1 || given(driver, OPTION_KEEP)) make_ptx(job);
    Module *module = job->ptx.module;
    uint32_t virtual_architecture = module->architecture;
    module->architecture = architecture.number;
    bool is_demanded = given(driver, OPTION_BACKEND) || job->wants_listing;
    job->uses_builtin = is_demanded || !backend_find_unsupported(module, &(Location){0});
    if (job->uses_builtin) driver_run_stage(driver, job->stage, run_builtin, job);
    module->architecture = virtual_architecture;
    return job->uses_builtin;
}

static PendingCubin start_cubin(Job *job, Architecture architecture) {
    PendingCubin cubin = {job, architecture, NULL};
    if (job->ptx.module && try_builtin(job, architecture)) return cubin;
    make_ptx(job);
    cubin.ptxas = ptxas_start(job->unit->driver, &job->ptx, architecture);
    return cubin;
}

static Buffer finish_cubin(PendingCubin cubin) {
    return cubin.ptxas ? ptxas_finish(cubin.job->unit->driver, &cubin.job->ptx, cubin.ptxas) : cubin.job->result;
}

/* PTX that goes to ptxas goes as it was written. */
static Job *start_job(Unit *unit, Target target, bool is_first) {
    Job *job = new_job(unit, target);
    if (unit->kind == FILE_PTX && unit->driver->phase >= PHASE_CUBIN && !given(unit->driver, OPTION_BACKEND))
        job->ptx.text = read_input(unit);
    else
        compile(job, is_first);
    return job;
}

static Buffer make_fat_binary(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    VECTOR(FatImage) images = {0};
    VECTOR(PendingCubin) cubins = {0};
    FOR_EACH (Target, target, &driver->targets) {
        Job *job = start_job(unit, target, target_index == 0);
        FOR_EACH (Architecture, architecture, &target.cubins)
            vector_push(arena, &cubins, start_cubin(job, architecture));
        if (!target.embeds_ptx) continue;
        make_ptx(job);
        vector_push(arena, &images,
                    (FatImage){true, target.architecture.number, target.architecture.suffix, job->ptx.text.items,
                               job->ptx.text.count});
    }
    FOR_EACH (PendingCubin, pending, &cubins) {
        Buffer cubin = finish_cubin(pending);
        keep(driver, unit->path,
             arena_format(arena, "%s.cubin", architecture_name(arena, ".sm_", pending.architecture)), &cubin);
        vector_push(
            arena, &images,
            (FatImage){false, pending.architecture.number, pending.architecture.suffix, cubin.items, cubin.count});
    }
    Buffer fat_binary = {.arena = arena};
    fatbin_write(&fat_binary, images.items, images.count, quote_command(arena, ptxas_options(driver)),
                 driver->compile.debug);
    return fat_binary;
}

static void assemble_listing(void *argument) {
    Job *job = argument;
    Buffer text = read_input(job->unit);
    const char *string = buffer_string(&text);
    MachineModule machine = {0};
    machine_assemble(job->stage, source_add(job->stage, job->unit->path, string, text.count), &machine);
    job->result.arena = &job->stage->arena;
    if (job->wants_listing)
        machine_print(job->stage, &machine, &job->result);
    else
        cubin_write(job->stage, &machine.cubin, &job->result);
}

static Buffer make_from_listing(Unit *unit, Phase phase) {
    if (phase != PHASE_CUBIN && phase != PHASE_SASS)
        fail(&unit->driver->context, 0, "only a cubin or a listing can be made from '%s'", unit->path);
    Job job = {.unit = unit, .stage = driver_new_stage(unit->driver), .wants_listing = phase == PHASE_SASS};
    driver_run_stage(unit->driver, job.stage, assemble_listing, &job);
    return job.result;
}

static Target only_target(Driver *driver, Phase phase) {
    Target target = vector_last(&driver->targets);
    if (phase != PHASE_CHECK && (driver->targets.count > 1 || (phase >= PHASE_SASS && target.cubins.count > 1)))
        fail(&driver->context, 0, "this output holds one architecture, but the options name several");
    if (phase < PHASE_SASS) return (Target){.architecture = target.architecture};
    target.embeds_ptx = false;
    if (!target.cubins.count) vector_push(driver_arena(driver), &target.cubins, target.architecture);
    return target;
}

Buffer device_side_make(Unit *unit, Phase phase) {
    Driver *driver = unit->driver;
    if (unit->kind == FILE_SASS) return make_from_listing(unit, phase);
    if (phase == PHASE_FATBIN) return make_fat_binary(unit);
    if (phase == PHASE_SASS && option_is(&driver->options, OPTION_BACKEND, "ptxas"))
        fail(&driver->context, 0,
             "--emit=sass lists the built-in backend's code; for that of ptxas, run nvdisasm on the cubin");
    Job *job = start_job(unit, only_target(driver, phase), true);
    job->wants_listing = phase == PHASE_SASS;
    if (phase == PHASE_IR) driver_run_stage(driver, job->stage, print_ir, job);
    if (phase == PHASE_PTX || unit->wants_ptx) make_ptx(job);
    unit->ptx = job->ptx.text;
    unit->lowered_names = job->input.lowered_names;
    if (phase >= PHASE_SASS) return finish_cubin(start_cubin(job, job->target.cubins.items[0]));
    return phase == PHASE_PTX ? job->ptx.text : job->result;
}
