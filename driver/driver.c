/* Stages. Each has a context of its own, because names remember their macros and declarations. */
#include "driver/driver.h"

#include <unistd.h>

#include "support/system/file.h"
#include "support/system/process.h"

Context *driver_new_stage(Driver *driver) {
    Context *stage = NEW(driver_arena(driver), Context);
    vector_push(driver_arena(driver), &driver->stages, stage);
    context_initialize(stage);
    context_use_pool(stage, driver_arena(driver)->pool);
    stage->colour = driver->context.colour;
    stage->hide_warnings = driver->context.hide_warnings;
    stage->warnings_are_errors = driver->context.warnings_are_errors;
    return stage;
}

void driver_abandon_tools(Driver *driver) {
    while (driver->running.count) process_wait(vector_pop(&driver->running));
}

void driver_release_stages(Driver *driver) {
    while (driver->stages.count) context_release(vector_pop(&driver->stages));
}

void driver_end_stages(Driver *driver) {
    driver_abandon_tools(driver);
    driver_release_stages(driver);
}

void driver_collect_diagnostics(Driver *driver, Context *stage) {
    context_take_diagnostics(&driver->context, stage);
    if (stage->error_count) unwind(&driver->context);
}

void driver_run_stage(Driver *driver, Context *stage, void (*work)(void *argument), void *argument) {
    context_run(stage, work, argument);
    driver_collect_diagnostics(driver, stage);
}

void driver_forget_errors(Driver *driver) {
    driver->context.diagnostics.count = driver->context.error_count = 0;
    driver->context.unsupported = false;
}

void driver_flush(Driver *driver) {
    Buffer *diagnostics = &driver->context.diagnostics;
    file_write_descriptor(STDERR_FILENO, driver->printed_ir.items, driver->printed_ir.count);
    file_write_descriptor(STDERR_FILENO, diagnostics->items, diagnostics->count);
    diagnostics->count = driver->printed_ir.count = 0;
}
