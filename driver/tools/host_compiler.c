/* The host compiler is chosen by -ccbin or NVCC_CCBIN, and is g++ otherwise. */
#include "driver/tools/host_compiler.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "driver/files/workspace.h"
#include "driver/tools/emulation.h"
#include "driver/tools/tool.h"
#include "driver/tools/toolkit.h"

static const char *compiler_name(Driver *driver) {
    const char *name = option_value(&driver->options, OPTION_CCBIN);
    if (!name) name = getenv("NVCC_CCBIN");
    if (!name || !*name) return "g++";
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode) ? arena_format(driver_arena(driver), "%s/g++", name)
                                                               : name;
}

bool has_host_compiler(Driver *driver) {
    return !driver->is_embedded && find_program(driver_arena(driver), compiler_name(driver));
}

Strings host_command(Driver *driver) {
    const char *name = compiler_name(driver);
    if (!has_host_compiler(driver))
        fail(&driver->context, 0, "cannot find the host compiler '%s': install g++, or name a compiler with -ccbin",
             name);
    Strings command = {0};
    vector_push(driver_arena(driver), &command, name);
    return command;
}

static void add_with_value(Driver *driver, Strings *command, const char *prefix, OptionId id) {
    if (given(driver, id))
        vector_push(driver_arena(driver), command,
                    arena_format(driver_arena(driver), "%s%s", prefix, option_value(&driver->options, id)));
}

Strings host_compile_command(Driver *driver, bool is_c) {
    static const struct {
        OptionId option;
        const char *flag;
        bool is_for_cxx;
    } flags[] = {
        {OPTION_DEBUG, "-g", false},          {OPTION_PROFILE, "-pg", false},
        {OPTION_NO_WARNINGS, "-w", false},    {OPTION_NO_DEPRECATED, "-Wno-deprecated-declarations", false},
        {OPTION_WREORDER, "-Wreorder", true}, {OPTION_NO_EXCEPTIONS, "-fno-exceptions", true},
    };
    Arena *arena = driver_arena(driver);
    Strings command = host_command(driver);
    add_with_value(driver, &command, "-O", OPTION_OPTIMIZE);
    if (!is_c) {
        /* The default is nvcc's, whatever the host compiler's own is. */
        if (given(driver, OPTION_STANDARD))
            add_with_value(driver, &command, "-std=", OPTION_STANDARD);
        else
            vector_push(arena, &command, "-std=gnu++17");
        add_with_value(driver, &command, "-ftemplate-depth=", OPTION_TEMPLATE_DEPTH);
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (given(driver, flags[i].option) && !(is_c && flags[i].is_for_cxx))
            vector_push(arena, &command, flags[i].flag);
    if (driver->context.warnings_are_errors) vector_push(arena, &command, "-Werror");
    if (driver->context.colour) vector_push(arena, &command, "-fdiagnostics-color=always");
    strings_append(arena, &command, driver->options.values[OPTION_XCOMPILER]);
    return command;
}

void add_each(Driver *driver, Strings *command, const char *flag, Strings values) {
    FOR_EACH (const char *, value, &values) strings_add(driver_arena(driver), command, flag, value);
}

void add_user_folders(Driver *driver, Strings *command) {
    add_each(driver, command, "-I", driver->options.values[OPTION_INCLUDE_PATH]);
    add_each(driver, command, "-isystem", driver->options.values[OPTION_SYSTEM_INCLUDE]);
}

void add_runtime_folders(Driver *driver, Strings *command) {
    Arena *arena = driver_arena(driver);
    if (uses_emulator_headers(driver)) {
        strings_add(arena, command, "-I", emulator_headers(driver));
        if (toolkit_find(driver)->root) strings_add(arena, command, "-idirafter", driver->toolkit.headers);
        return;
    }
    const char *headers = toolkit_require(driver)->headers;
    if (!driver->toolkit.has_headers)
        fail(&driver->context, 0,
             "the CUDA toolkit in '%s' has no headers: install its runtime's development package, or use --emulate",
             driver->toolkit.root);
    strings_add(arena, command, "-I", headers, "-isystem", arena_format(arena, "%s/cccl", headers));
}

void add_preprocessor_options(Driver *driver, Strings *command) {
    Arena *arena = driver_arena(driver);
    uint32_t version = toolkit_runtime_version(driver);
    add_user_folders(driver, command);
    add_runtime_folders(driver, command);
    strings_add(arena, command, "-D__NVCC__", "-D__KCC__",
                arena_format(arena, "-D__CUDACC_VER_MAJOR__=%u", version / 1000),
                arena_format(arena, "-D__CUDACC_VER_MINOR__=%u", version % 1000 / 10), "-D__CUDACC_VER_BUILD__=0");
    if (option_is(&driver->options, OPTION_DEFAULT_STREAM, "per-thread"))
        vector_push(arena, command, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
    add_each(driver, command, "-D", driver->options.values[OPTION_DEFINE]);
    add_each(driver, command, "-U", driver->options.values[OPTION_UNDEFINE]);
    add_each(driver, command, "-include", driver->options.values[OPTION_PREINCLUDE]);
}

const char *assemble(Driver *driver, const char *name, const Buffer *assembly) {
    Arena *arena = driver_arena(driver);
    const char *object = temporary_path(driver, name);
    Strings command = host_command(driver);
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XCOMPILER])
        if (starts_with(option, "-Wa,")) vector_push(arena, &command, option);
    strings_add(arena, &command, "-c", "-x", "assembler", "-", "-o", object);
    tool_run(driver, command, assembly);
    return object;
}
