/* Stages. Each has a context of its own, because names remember their macros and declarations. */
#include "driver/session.h"

#include <unistd.h>

#include "driver/tools/tool.h"
#include "support/file.h"

Context *session_new_stage(Session *session) {
    Context *stage = NEW(session_arena(session), Context);
    vector_push(session_arena(session), &session->stages, stage);
    context_initialize(stage);
    stage->colour = session->context.colour;
    stage->hide_warnings = session->context.hide_warnings;
    stage->warnings_are_errors = session->context.warnings_are_errors;
    return stage;
}

void session_end_stages(Session *session) {
    tools_abandon(session);
    while (session->stages.count) context_release(vector_pop(&session->stages));
}

void session_collect_diagnostics(Session *session, Context *stage) {
    Context *context = &session->context;
    buffer_bytes(&context->diagnostics, stage->diagnostics.items, stage->diagnostics.count);
    stage->diagnostics.count = 0;
    context->unsupported |= stage->unsupported;
    context->error_count += stage->error_count;
    if (stage->error_count) unwind(context);
}

void session_run_stage(Session *session, Context *stage, void (*work)(void *argument), void *argument) {
    context_run(stage, work, argument);
    session_collect_diagnostics(session, stage);
}

void session_flush(Session *session) {
    Buffer *diagnostics = &session->context.diagnostics;
    file_write_descriptor(STDERR_FILENO, session->printed_ir.items, session->printed_ir.count);
    file_write_descriptor(STDERR_FILENO, diagnostics->items, diagnostics->count);
    diagnostics->count = session->printed_ir.count = 0;
}
