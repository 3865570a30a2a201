/* From an input to its optimized module, and on to PTX. */
#include "driver/steps/job.h"

#include "driver/files/outputs.h"
#include "driver/files/workspace.h"
#include "driver/tools/emulation.h"
#include "driver/tools/host_compiler.h"
#include "driver/tools/toolkit.h"

static void finish_host_side(void *unit) {
    host_side_finish(unit);
}

static Strings find_instances(CompileInput *input) {
    Unit *unit = ((Job *)input)->unit;
    if (uses_emulator_headers(unit->driver))
        borrow_workspace(unit->driver, finish_host_side, unit);
    else
        host_side_finish(unit);
    return unit->host.assembly.instances;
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
    job->stage->hide_warnings |= !job->gives_warnings;
    job->ptx.module = compile_module(job->stage, &job->options, &job->input);
    if (job->unit->driver->phase >= PHASE_FATBIN) list_symbols(job);
}

static void try_compiling(Job *job) {
    run_reading(job->unit, &job->stage, run_compiler, job);
}

/* Whether the front end failed, in a way that a more thorough preprocessing could mend. */
static bool may_retry(const Job *job) {
    return job->stage->error_count && job->input.unit.library && !job->ptx.module && !job->stage->internal_error &&
           !job->unit->driver->context.error_count;
}

/* The first try takes shortcuts. The last asks the host compiler for all of the system's macros, one of which may
 * be the name that nothing declares. CCCL always needs that. */
static void compile(Job *job) {
    Driver *driver = job->unit->driver;
    Arena *arena = driver_arena(driver);
    show_step(driver, "(built in) compile -arch %s %s", architecture_name(arena, "compute_", job->target.architecture),
              job->unit->path);
    job->input.takes_shortcuts = !job->unit->reads_cccl;
    job->input.expand_system_macros = job->unit->reads_cccl && !driver->is_embedded;
    job->input.has_instances_anyway = job->unit->host.compiler;
    try_compiling(job);
    job->input.takes_shortcuts = false;
    if (may_retry(job) && !job->unit->reads_cccl) try_compiling(job);
    if (may_retry(job) && !job->input.expand_system_macros && has_host_compiler(driver)) {
        job->input.expand_system_macros = true;
        try_compiling(job);
    }
    driver_collect_diagnostics(driver, job->stage);
    add_dependencies(job->unit, job->input.unit.files);
}

/* The built-in backend has no use for the options of ptxas, so it stands aside for all that would change the code. */
bool may_use_builtin(const Driver *driver, Architecture architecture) {
    if (given(driver, OPTION_BACKEND)) return option_is(&driver->options, OPTION_BACKEND, "builtin");
    if (driver->phase == PHASE_SASS) return true;
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XPTXAS])
        if (strcmp(option, "-v") != 0 && strcmp(option, "--verbose") != 0 && strcmp(option, "-O3") != 0) return false;
    return architecture.number == BUILTIN_ARCHITECTURE && !driver->compile.debug && !driver->compile.relocatable;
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

/* PTX that goes to ptxas goes as it was written. */
Job *job_compile(Unit *unit, Target target, bool is_first) {
    Job *job = new_job(unit, target);
    job->gives_warnings = is_first;
    if (unit->kind == FILE_PTX && unit->driver->phase >= PHASE_CUBIN && !unit->driver->compile.explains &&
        !given(unit->driver, OPTION_BACKEND))
        job->ptx.text = read_input(unit);
    else
        compile(job);
    return job;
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

void job_make_ptx(Job *job) {
    if (job->ptx.text.arena) return;
    Driver *driver = job->unit->driver;
    /* An early version suits more drivers, but the user's own instructions may need the toolkit's. */
    bool is_toolkit_earlier = driver->phase > PHASE_PTX && toolkit_runtime_version(driver) < 12010;
    if (is_toolkit_earlier || has_inline_assembly(job->ptx.module))
        job->options.ptx_version = toolkit_ptx_version(driver);
    driver_run_stage(driver, job->stage, print_ptx, job);
    const char *infix =
        driver->targets.count > 1 ? architecture_name(driver_arena(driver), ".compute_", job->target.architecture) : "";
    if (driver->phase != PHASE_PTX)
        keep(driver, job->unit->path, arena_format(driver_arena(driver), "%s.ptx", infix), &job->ptx.text);
}

Buffer job_write(Job *job, void (*step)(void *job)) {
    job->result = (Buffer){.arena = &job->stage->arena};
    driver_run_stage(job->unit->driver, job->stage, step, job);
    return job->result;
}
