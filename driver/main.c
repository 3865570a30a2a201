/* The kcc program. */
#include <stdlib.h>
#include <unistd.h>

#include "driver/steps/build.h"
#include "driver/tools/files.h"
#include "driver/tools/tool.h"
#include "driver/tools/toolkit.h"

typedef struct {
    Session session;
    Strings arguments;
    bool has_build;
} Program;

/* Build systems know nvcc by the last two lines. */
static void write_version(Session *session, Buffer *out) {
    uint32_t version = toolkit_runtime_version(session), major = version / 1000, minor = version % 1000 / 10;
    buffer_format(out,
                  "kcc " KCC_VERSION ", a CUDA compiler. It is not NVIDIA's, and stands in for:\n"
                  "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release %u.%u, V%u.%u.0\n",
                  major, minor, major, minor);
}

/* Returns whether the options ask a question, and not for a build. */
static bool answer_question(Session *session) {
    Buffer out = {.arena = session_arena(session)};
    if (given(session, OPTION_HELP))
        write_help(&out);
    else if (option_is(&session->options, OPTION_HELP_AS, "man"))
        write_manual_page(&out);
    else if (given(session, OPTION_HELP_AS))
        write_completion(&out);
    else if (given(session, OPTION_VERSION))
        write_version(session, &out);
    for (const uint32_t *number = known_architectures; *number; number++) {
        if (given(session, OPTION_LIST_ARCH)) buffer_format(&out, "compute_%u\n", *number);
        if (given(session, OPTION_LIST_CODE)) buffer_format(&out, "sm_%u\n", *number);
    }
    if (out.count) publish(session, NULL, &out);
    return out.count;
}

static void read_command_line(void *argument) {
    Program *program = argument;
    Session *session = &program->session;
    options_parse(&session->context, &session->options, program->arguments);
    if (answer_question(session)) return;
    if (given(session, OPTION_VERBOSE) || given(session, OPTION_DRY_RUN)) toolkit_show(session);
    if (!session->options.inputs.count) fail(&session->context, 0, "no input files; kcc --help lists the options");
    session_settle(session);
    build_notice_lone_kernel(session);
    program->has_build = true;
}

static void run_build(void *session) {
    build_inputs(session);
}

static int build_and_report(Session *session) {
    bool succeeded = context_run(&session->context, run_build, session);
    session_flush(session);
    tools_abandon(session);
    return succeeded ? session->exit_status : EXIT_FAILURE;
}

static bool wants_colour(void) {
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && !getenv("NO_COLOR") && isatty(STDERR_FILENO);
}

int main(int count, char **arguments) {
    Program program = {.arguments = {(const char **)arguments + 1, (uint32_t)count - 1, 0}};
    Session *session = &program.session;
    context_initialize(&session->context);
    session->context.colour = wants_colour();
    bool understood = context_run(&session->context, read_command_line, &program);
    if (understood && program.has_build)
        return build_needs_workspace(session) ? run_in_workspace(session, build_and_report) : build_and_report(session);
    session_flush(session);
    return understood ? EXIT_SUCCESS : EXIT_FAILURE;
}
