/* The kcc program. */
#include <stdlib.h>
#include <unistd.h>

#include "driver/crash.h"
#include "driver/files/outputs.h"
#include "driver/files/workspace.h"
#include "driver/steps/build.h"
#include "driver/tools/toolkit.h"

typedef struct {
    Driver driver;
    Strings arguments;
    bool has_build;
} Program;

/* Build systems know nvcc by the last two lines. */
static void write_version(Driver *driver, Buffer *out) {
    uint32_t version = toolkit_runtime_version(driver), major = version / 1000, minor = version % 1000 / 10;
    buffer_format(out,
                  "kcc " KCC_VERSION ", a CUDA compiler. It is not NVIDIA's, and stands in for:\n"
                  "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release %u.%u, V%u.%u.0\n",
                  major, minor, major, minor);
}

static void write_architectures(Driver *driver, Buffer *out) {
    FOR_EACH_ARCHITECTURE(number, toolkit_runtime_version(driver)) {
        if (given(driver, OPTION_LIST_ARCH)) buffer_format(out, "compute_%u\n", number);
        if (given(driver, OPTION_LIST_CODE)) buffer_format(out, "sm_%u\n", number);
    }
}

/* Returns whether the options ask a question, and not for a build. */
static bool answer_question(Driver *driver) {
    Buffer out = {.arena = driver_arena(driver)};
    if (given(driver, OPTION_HELP))
        write_help(&out, toolkit_runtime_version(driver));
    else if (option_is(&driver->options, OPTION_HELP_AS, "man"))
        write_manual_page(&out);
    else if (given(driver, OPTION_HELP_AS))
        write_completion(&out);
    else if (given(driver, OPTION_VERSION))
        write_version(driver, &out);
    else if (given(driver, OPTION_LIST_ARCH) || given(driver, OPTION_LIST_CODE))
        write_architectures(driver, &out);
    if (out.count) publish(driver, option_value(&driver->options, OPTION_OUTPUT), &out);
    return out.count;
}

static void add_from_environment(Driver *driver, const char *variable, Strings *arguments) {
    const char *text = getenv(variable);
    if (text) split_words(driver_arena(driver), text, " \t\n", arguments);
}

static void read_command_line(void *argument) {
    Program *program = argument;
    Driver *driver = &program->driver;
    Strings arguments = {0};
    add_from_environment(driver, "NVCC_PREPEND_FLAGS", &arguments);
    strings_append(driver_arena(driver), &arguments, program->arguments);
    add_from_environment(driver, "NVCC_APPEND_FLAGS", &arguments);
    options_parse(&driver->context, &driver->options, arguments);
    if (answer_question(driver)) return;
    if (given(driver, OPTION_VERBOSE) || given(driver, OPTION_DRY_RUN)) toolkit_show(driver);
    if (!driver->options.inputs.count) fail(&driver->context, 0, "no input files; kcc --help lists the options");
    driver_settle(driver);
    build_notice_lone_kernel(driver);
    program->has_build = true;
}

static void run_build(void *driver) {
    build_inputs(driver);
}

static int build_and_report(Driver *driver) {
    bool succeeded = context_run(&driver->context, run_build, driver);
    driver_flush(driver);
    driver_abandon_tools(driver);
    return succeeded ? driver->exit_status : EXIT_FAILURE;
}

static bool wants_colour(void) {
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && !getenv("NO_COLOR") && isatty(STDERR_FILENO);
}

int main(int count, char **arguments) {
    Program program = {.arguments = {(const char **)arguments + 1, (uint32_t)count - 1, 0}};
    Driver *driver = &program.driver;
    context_initialize(&driver->context);
#ifndef __SANITIZE_ADDRESS__ /* which says more */
    CrashStack crash_stack;
    report_crashes(&crash_stack, driver);
#endif
    driver->context.colour = wants_colour();
    bool understood = context_run(&driver->context, read_command_line, &program);
    if (understood && program.has_build)
        return build_needs_workspace(driver) ? run_in_workspace(driver, build_and_report) : build_and_report(driver);
    driver_flush(driver);
    return understood ? EXIT_SUCCESS : EXIT_FAILURE;
}
