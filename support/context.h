/* One compilation's memory, names, sources and diagnostics. Nothing here prints or exits. */
#pragma once

#include "support/buffer.h"
#include "support/name.h"
#include "support/text/source.h"

struct Context {
    Arena arena;   /* lives as long as the compilation */
    Arena scratch; /* for one step's temporaries: take a mark, and rewind to it when done */
    NameTable names;
    VECTOR(Source *) sources;
    VECTOR(Location) source_starts; /* of each, side by side for searching */
    VECTOR(Context *) workers;      /* those of other threads, which are released with this one */

    Buffer diagnostics; /* the rendered messages, for the caller to show */
    uint32_t error_count, warning_count;
    bool unsupported;    /* some error is about a valid program that kcc cannot compile */
    bool internal_error; /* some error is kcc's own fault */
    bool out_of_memory;
    bool colour, hide_warnings, warnings_are_errors;
    bool hiding_notes; /* the latest message was a hidden warning */
    const char *phase; /* named in internal errors */
    jmp_buf *recovery;
};

/* The context must not move afterwards. */
void context_initialize(Context *context);

static inline void context_use_pool(Context *context, ArenaPool *pool) {
    context->arena.pool = context->scratch.pool = pool;
}

void context_release(Context *context);

/* Runs `work` in the "C" locale and the default floating-point environment, catching `fail` and exhausted memory.
 * Returns whether it added no error. Calls may nest. */
bool context_run(Context *context, void (*work)(void *argument), void *argument);

/* Moves the messages of another context to this one, with what they count for. */
void context_take_diagnostics(Context *context, Context *from);

static inline Name *intern(Context *context, const char *text, size_t length) {
    return name_intern(&context->arena, &context->names, text, length);
}
static inline Name *intern_string(Context *context, const char *text) {
    return intern(context, text, strlen(text));
}

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* Adds `file:line:column: error: message`, the source line and a caret. */
void report(Context *context, Severity severity, Location location, const char *format, ...) PRINTF_LIKE(4, 5);
void report_list(Context *context, Severity severity, Location location, const char *format, va_list arguments);

/* Unwinds to the innermost context_run. The first is for errors that have been reported already. */
_Noreturn void unwind(Context *context);
_Noreturn void fail(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void fail_unsupported(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void fail_internal(Context *context, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
