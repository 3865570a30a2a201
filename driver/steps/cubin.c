/* Cubins, from the built-in backend where it serves and from ptxas elsewhere. */
#include "codegen/sm90/machine.h"
#include "driver/steps/job.h"
#include "driver/tools/toolkit.h"

/* Where the toolkit is CUDA 12, the driver may be too. */
static void write_cubin(Job *job, Cubin *cubin) {
    cubin->is_for_cuda_12 = toolkit_runtime_version(job->unit->driver) < 13000;
    cubin->virtual_architecture = job->target.architecture.number;
    cubin_write(job->stage, cubin, &job->result);
}

static void run_builtin(void *argument) {
    Job *job = argument;
    const Driver *driver = job->unit->driver;
    job->stage->phase = "the backend";
    BackendOutput output = backend_compile(job->ptx.module, &job->options.backend);
    if (job->input.explanation) explain_backend(job->input.explanation, &output);
    if (driver->phase == PHASE_SASS)
        backend_print_listing(job->stage, &output, &job->result);
    else
        write_cubin(job, &output.machine->cubin);
    if (wants_resource_usage(driver)) backend_print_usage(&output, &job->stage->diagnostics);
}

/* Returns whether the built-in backend made the cubin. It uses the module up, so any PTX is printed first. */
static bool try_builtin(Job *job, Architecture architecture) {
    Driver *driver = job->unit->driver;
    if (job->used_builtin || !may_use_builtin(driver, architecture)) return false;
    if (job->target.embeds_ptx || job->target.cubins.count > 1 || given(driver, OPTION_KEEP)) job_make_ptx(job);
    Module *module = job->ptx.module;
    uint32_t virtual_architecture = module->architecture;
    module->architecture = architecture.number;
    bool is_demanded = given(driver, OPTION_BACKEND) || driver->phase == PHASE_SASS;
    job->used_builtin = is_demanded || !backend_find_unsupported(module, &(Location){0});
    if (job->used_builtin) job_write(job, run_builtin);
    module->architecture = virtual_architecture;
    return job->used_builtin;
}

PendingCubin cubin_start(Job *job, Architecture architecture) {
    PendingCubin cubin = {job, architecture, NULL};
    if (job->ptx.module && try_builtin(job, architecture)) return cubin;
    job_make_ptx(job);
    cubin.ptxas = ptxas_start(job->unit->driver, &job->ptx, architecture);
    return cubin;
}

static void read_ptxas_log(void *argument) {
    const PendingCubin *cubin = argument;
    explain_ptxas(cubin->job->input.explanation, cubin->architecture.number, buffer_string(&cubin->ptxas->errors));
}

Buffer cubin_finish(PendingCubin cubin) {
    Job *job = cubin.job;
    Driver *driver = job->unit->driver;
    if (!cubin.ptxas) return job->result;
    if (job->input.explanation && tool_wait(driver, cubin.ptxas)) {
        driver_run_stage(driver, job->stage, read_ptxas_log, &cubin);
        if (!wants_resource_usage(driver)) cubin.ptxas->errors.count = 0;
    }
    return ptxas_finish(driver, &job->ptx, cubin.ptxas);
}

static void assemble_listing(void *argument) {
    Job *job = argument;
    Buffer text = read_input(job->unit);
    const char *string = buffer_string(&text);
    MachineModule machine = {0};
    machine_assemble(job->stage, source_add(job->stage, job->unit->path, string, text.count), &machine);
    if (job->unit->driver->phase == PHASE_SASS)
        machine_print(job->stage, &machine, &job->result);
    else
        write_cubin(job, &machine.cubin);
}

Buffer cubin_from_listing(Unit *unit) {
    Driver *driver = unit->driver;
    if (driver->phase != PHASE_CUBIN && driver->phase != PHASE_SASS)
        fail(&driver->context, 0, "only a cubin or a listing can be made from '%s'", unit->path);
    return job_write(&(Job){.unit = unit, .stage = driver_new_stage(driver)}, assemble_listing);
}
