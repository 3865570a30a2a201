/* A context's life, and the one place that a failed compilation unwinds to. */
#include "support/context.h"

#include <fenv.h>
#include <locale.h>

void context_initialize(Context *context) {
    *context = (Context){.phase = "the driver"};
    context->arena.recovery = context->scratch.recovery = &context->recovery;
    context->diagnostics.arena = &context->arena;
}

void context_release(Context *context) {
    FOR_EACH (Context *, worker, &context->workers) context_release(worker);
    arena_release(&context->arena);
    arena_release(&context->scratch);
}

/* The arena has nothing more to give, so this message replaces the others instead of joining them. */
static void report_exhausted_memory(Context *context) {
    static const char message[] = "kcc: error: out of memory\n";
    context->diagnostics = (Buffer){&context->arena, (char *)message, sizeof message - 1, 0};
    context->error_count++;
    context->out_of_memory = true;
}

static bool run_with_recovery(Context *context, void (*work)(void *argument), void *argument) {
    jmp_buf recovery;
    jmp_buf *const outer = context->recovery;
    const uint32_t errors_before = context->error_count;
    context->recovery = &recovery;
    switch (setjmp(recovery)) {
    case 0: work(argument); break;
    case UNWIND_OUT_OF_MEMORY:
        context->recovery = outer;
        if (outer) longjmp(*outer, UNWIND_OUT_OF_MEMORY);
        report_exhausted_memory(context);
        return false;
    default: context->recovery = outer; return false;
    }
    context->recovery = outer;
    return context->error_count == errors_before;
}

/* A program that embeds kcc may round differently, flush denormals or write numbers with a comma. */
bool context_run(Context *context, void (*work)(void *argument), void *argument) {
    if (context->recovery) return run_with_recovery(context, work, argument);
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), host_locale = uselocale(plain);
    bool succeeded = run_with_recovery(context, work, argument);
    uselocale(host_locale);
    freelocale(plain);
    fesetenv(&host_environment);
    return succeeded;
}

void context_take_diagnostics(Context *context, Context *from) {
    buffer_bytes(&context->diagnostics, from->diagnostics.items, from->diagnostics.count);
    from->diagnostics.count = 0;
    context->error_count += from->error_count;
    context->unsupported |= from->unsupported;
    context->internal_error |= from->internal_error;
    context->out_of_memory |= from->out_of_memory;
}

void unwind(Context *context) {
    longjmp(*context->recovery, UNWIND_FAILED);
}
