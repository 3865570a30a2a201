/* The device side of an input: what each phase makes of it. */
#include "codegen/binary/fatbin.h"
#include "driver/files/outputs.h"
#include "driver/source/output.h"
#include "driver/steps/job.h"
#include "ir/text/text.h"

static Buffer make_fat_binary(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    VECTOR(FatImage) images = {0};
    VECTOR(PendingCubin) cubins = {0};
    FOR_EACH (Target, target, &driver->targets) {
        Job *job = job_compile(unit, target, target_index == 0);
        FOR_EACH (Architecture, architecture, &target.cubins)
            vector_push(arena, &cubins, cubin_start(job, architecture));
        if (!target.embeds_ptx) continue;
        job_make_ptx(job);
        vector_push(arena, &images,
                    (FatImage){true, target.architecture.number, target.architecture.suffix, job->ptx.text.items,
                               job->ptx.text.count});
    }
    FOR_EACH (PendingCubin, pending, &cubins) {
        Buffer cubin = cubin_finish(pending);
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

static Target only_target(Driver *driver, Phase phase) {
    Target target = vector_last(&driver->targets);
    if (phase != PHASE_CHECK && (driver->targets.count > 1 || (phase >= PHASE_SASS && target.cubins.count > 1)))
        fail(&driver->context, 0, "this output holds one architecture, but the options name several");
    if (phase < PHASE_SASS) return (Target){.architecture = target.architecture};
    target.embeds_ptx = false;
    if (!target.cubins.count) vector_push(driver_arena(driver), &target.cubins, target.architecture);
    return target;
}

static void write_ir(void *argument) {
    Job *job = argument;
    ir_print_module(&job->result, job->ptx.module);
}

static void write_source(void *argument) {
    Job *job = argument;
    if (job->unit->kind != FILE_CUDA)
        fail(job->stage, 0, "--emit=cu needs CUDA source, which '%s' is not", job->unit->path);
    write_optimized_source(&job->result, job->ptx.module, &job->input.unit, &job->options);
}

static void write_explanation(void *argument) {
    Job *job = argument;
    explain_write(job->input.explanation, &job->result);
}

Buffer device_side_make(Unit *unit, Phase phase) {
    Driver *driver = unit->driver;
    if (unit->kind == FILE_SASS) return cubin_from_listing(unit);
    if (phase == PHASE_FATBIN) return make_fat_binary(unit);
    if (phase == PHASE_SASS && option_is(&driver->options, OPTION_BACKEND, "ptxas"))
        fail(&driver->context, 0,
             "--emit=sass lists the built-in backend's code; for that of ptxas, run nvdisasm on the cubin");
    Job *job = job_compile(unit, only_target(driver, phase), true);
    if (phase == PHASE_IR) return job_write(job, write_ir);
    if (phase == PHASE_SOURCE) return job_write(job, write_source);
    if (phase == PHASE_PTX || unit->wants_ptx) job_make_ptx(job);
    unit->ptx = job->ptx.text;
    unit->lowered_names = job->input.lowered_names;
    if (phase < PHASE_SASS) return unit->ptx;
    Buffer cubin = cubin_finish(cubin_start(job, job->target.cubins.items[0]));
    if (job->input.explanation) unit->explanation = job_write(job, write_explanation);
    return phase == PHASE_EXPLANATION ? unit->explanation : cubin;
}
