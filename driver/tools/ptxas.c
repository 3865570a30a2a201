/* ptxas reads the PTX from standard input and writes the cubin to standard output, so no file is involved. */
#include "driver/tools/ptxas.h"

#include <stdio.h>

#include "driver/tools/toolkit.h"

Strings ptxas_options(Driver *driver) {
    Arena *arena = driver_arena(driver);
    const CompileOptions *compile = &driver->compile;
    Strings options = {0};
    if (compile->relocatable) vector_push(arena, &options, "--compile-only");
    if (!compile->contract) vector_push(arena, &options, "--fmad=false");
    if (compile->debug && !compile->passes.level)
        strings_add(arena, &options, "-g", "--dont-merge-basicblocks", "--return-at-end");
    else if (compile->line_information || compile->debug)
        vector_push(arena, &options, "--generate-line-info");
    if (compile->passes.max_registers)
        vector_push(arena, &options, arena_format(arena, "-maxrregcount=%u", compile->passes.max_registers));
    return options;
}

bool wants_resource_usage(const Driver *driver) {
    Strings words = driver->options.values[OPTION_XPTXAS];
    return given(driver, OPTION_RESOURCE_USAGE) || strings_contain(words, "-v") || strings_contain(words, "--verbose");
}

Tool *ptxas_start(Driver *driver, const Ptx *ptx, Architecture architecture) {
    Arena *arena = driver_arena(driver);
    Strings command = {0};
    strings_add(arena, &command, toolkit_program(driver, "ptxas"), architecture_name(arena, "-arch=sm_", architecture),
                "-m64");
    strings_append(arena, &command, ptxas_options(driver));
    if (given(driver, OPTION_RESOURCE_USAGE) || driver->compile.explains) vector_push(arena, &command, "-v");
    if (driver->context.hide_warnings) vector_push(arena, &command, "-w");
    if (driver->context.warnings_are_errors) vector_push(arena, &command, "-Werror");
    strings_append(arena, &command, driver->options.values[OPTION_XPTXAS]);
    strings_add(arena, &command, "-", "-o", "/dev/stdout");
    return tool_start(driver, command, &ptx->text);
}

static Location origin_of_line(const Ptx *ptx, unsigned line) {
    uint32_t offset = 0;
    for (; line && offset < ptx->text.count; offset++) line -= ptx->text.items[offset] == '\n';
    Location location = 0;
    FOR_EACH (Origin, origin, &ptx->origins.origins)
        if (origin.offset < offset && origin.location) location = origin.location;
    return location;
}

static Location origin_of_symbol(const Ptx *ptx, const char *message) {
    const char *quote = strchr(message, '\'');
    if (!quote) return 0;
    const Name *name = intern(ptx->module->context, quote + 1, strcspn(quote + 1, "'"));
    const Function *function = module_find_function(ptx->module, name);
    const Global *global = module_find_global(ptx->module, name);
    return function ? function->location : global ? global->location : 0;
}

/* "ptxas -, line 25; error   : message", or the same without a line. Returns whether it was an error at a known place.
 */
static bool restate_error(Driver *driver, const Ptx *ptx, const char *line) {
    const char *place = strstr(line, ", line "), *error = strstr(line, "error   : ");
    if (!error) error = strstr(line, "fatal   : ");
    if (!error) return false;
    const char *message = error + strlen("error   : ");
    unsigned number = 0;
    if (place) sscanf(place, ", line %u", &number);
    if (!ptx->module) {
        if (number) buffer_format(&driver->context.diagnostics, "%s:%u: error: %s\n", ptx->path, number, message);
        return number;
    }
    Location location = number ? origin_of_line(ptx, number) : origin_of_symbol(ptx, message);
    if (location) report(ptx->module->context, SEVERITY_ERROR, location, "ptxas: %s", message);
    return location;
}

Buffer ptxas_finish(Driver *driver, const Ptx *ptx, Tool *tool) {
    tool_wait(driver, tool);
    Buffer rest = {.arena = driver_arena(driver)};
    char *position;
    for (char *line = strtok_r(buffer_string(&tool->errors), "\n", &position); line;
         line = strtok_r(NULL, "\n", &position)) {
        /* Variables that point at each other can only be declared that way. */
        if (ptx->module && strstr(line, "ignoring extern qualifier")) continue;
        if (!restate_error(driver, ptx, line)) buffer_format(&rest, "%s\n", line);
    }
    tool->errors = rest;
    if (ptx->module) driver_collect_diagnostics(driver, ptx->module->context);
    tool_finish(driver, tool);
    return tool->output;
}
