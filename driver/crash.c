/* The handler only writes, and then lets the signal end the process. */
#include "driver/crash.h"

#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "support/system/file.h"

static void say(const char *text) {
    file_write_descriptor(STDERR_FILENO, text, strlen(text));
}

static void report_crash(int number, siginfo_t *information, void *interrupted) {
    (void)information;
    const CrashStack *stack = ((ucontext_t *)interrupted)->uc_stack.ss_sp; /* NULL on a worker's thread */
    const Driver *driver = stack ? stack->driver : NULL;
    say("kcc: error: internal error in ");
    say(!driver                ? "a worker thread"
        : driver->stages.count ? vector_last(&driver->stages)->phase
                               : driver->context.phase);
    say(": it crashed\nkcc: note: this is a fault in kcc: please report it with the command and the input file\n");
    raise(number);
}

void report_crashes(CrashStack *stack, const Driver *driver) {
    static const int signals[] = {SIGSEGV, SIGFPE, SIGILL};
    stack->driver = driver;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof *stack}, NULL);
    struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &action, NULL);
}
