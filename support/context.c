/* A context's life, and the one place that a failed compilation unwinds to. */
#include "support/context.h"

void context_initialize(Context *context) {
    *context = (Context){.phase = "the driver"};
    context->arena.recovery = context->scratch.recovery = &context->recovery;
    context->diagnostics.arena = &context->arena;
}

void context_release(Context *context) {
    arena_release(&context->arena);
    arena_release(&context->scratch);
}

/* The arena has nothing more to give, so this message replaces the others instead of joining them. */
static void report_exhausted_memory(Context *context) {
    static const char message[] = "kcc: error: out of memory\n";
    context->diagnostics = (Buffer){&context->arena, (char *)message, sizeof message - 1, 0};
    context->error_count++;
}

bool context_run(Context *context, void (*work)(void *argument), void *argument) {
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

void unwind(Context *context) {
    longjmp(*context->recovery, UNWIND_FAILED);
}
