/* The file system answers what it can, since a run of the host compiler costs as much as ten compilations. */
#include "driver/tools/oracle.h"

#include <unistd.h>

#include "driver/tools/emulation.h"
#include "driver/tools/host_compiler.h"
#include "driver/tools/tool.h"
#include "driver/tools/toolkit.h"

/* The text is preprocessed with the user's folders and macros.
 * Every try at every architecture asks the same, so the answers are kept. */
static Tool *preprocess_on_host(Driver *driver, const char *text, const char *option) {
    Arena *arena = driver_arena(driver);
    const Name *question = intern_string(&driver->context, arena_format(arena, "%s %s", option, text));
    Tool *tool = map_get_pointer(&driver->host_answers, question);
    if (tool) return tool;
    Strings command = host_compile_command(driver, false);
    add_user_folders(driver, &command);
    if (toolkit_find(driver)->root)
        strings_add(arena, &command, "-I", driver->toolkit.headers, "-isystem",
                    arena_format(arena, "%s/cccl", driver->toolkit.headers));
    add_each(driver, &command, "-D", driver->options.values[OPTION_DEFINE]);
    strings_add(arena, &command, "-E", "-P", option, "-x", "c++", "-");
    tool = tool_start(driver, command, &(Buffer){.items = (char *)text, .count = (uint32_t)strlen(text)});
    map_put_pointer(arena, &driver->host_answers, question, tool);
    tool_wait(driver, tool);
    return tool;
}

static const char *toolkit_headers(HostOracle *oracle) {
    return toolkit_find((Driver *)oracle)->headers;
}

static uint32_t runtime_version(HostOracle *oracle) {
    return toolkit_runtime_version((Driver *)oracle);
}

static bool folder_holds(Driver *driver, const char *folder, const char *name) {
    return folder && access(arena_format(driver_arena(driver), "%s/%s", folder, name), F_OK) == 0;
}

static bool has_cccl(HostOracle *oracle) {
    const char *folder = toolkit_headers(oracle);
    return folder_holds((Driver *)oracle, folder, "cccl/cub") || folder_holds((Driver *)oracle, folder, "cub");
}

static HeaderOwner find_header(HostOracle *oracle, const char *name) {
    static const char *const usual_folders[] = {"/usr/include", "/usr/include/x86_64-linux-gnu", "/usr/local/include"};
    Driver *driver = (Driver *)oracle;
    if (toolkit_has_header(driver, name)) return HEADER_OF_TOOLKIT;
    if (folder_holds(driver, toolkit_headers(oracle), name)) return HEADER_OF_SYSTEM;
    for (size_t i = 0; i < COUNT_OF(usual_folders); i++)
        if (folder_holds(driver, usual_folders[i], name)) return HEADER_OF_SYSTEM;
    if (uses_emulator_headers(driver) && emulator_has_header(name)) return HEADER_OF_TOOLKIT;
    if (strpbrk(name, ">\n") || !has_host_compiler(driver)) return HEADER_MISSING;
    const char *test = arena_format(driver_arena(driver), "#if !__has_include(<%s>)\n#error\n#endif\n", name);
    return preprocess_on_host(driver, test, "-w")->status == 0 ? HEADER_OF_SYSTEM : HEADER_MISSING;
}

/* All that the library can tell, with no host compiler to ask. */
static const char features_of_cxx17[] =
    "#define __cpp_aligned_new 201606L\n#define __cpp_constexpr 201603L\n"
    "#define __cpp_deduction_guides 201703L\n#define __cpp_fold_expressions 201603L\n"
    "#define __cpp_if_constexpr 201606L\n#define __cpp_inline_variables 201606L\n"
    "#define __cpp_noexcept_function_type 201510L\n#define __cpp_nontype_template_parameter_auto 201606L\n"
    "#define __cpp_structured_bindings 201606L\n#define __cpp_variable_templates 201304L\n";

static const char *list_macros(HostOracle *oracle, const char *includes) {
    Driver *driver = (Driver *)oracle;
    Arena *arena = driver_arena(driver);
    if (driver->is_embedded) return driver->compile.standard >= 201703 ? features_of_cxx17 : "";
    const char *text = arena_format(
        arena, "#include <limits.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n%s", includes);
    Tool *tool = preprocess_on_host(driver, text, "-dM");
    if (!tool->output.count) tool_finish(driver, tool); /* an #error still leaves the macros; a missing header, none */
    return buffer_string(&tool->output);
}

/* With what every CUDA file gets. The headers are read as C++17, and are told of no built-in that kcc lacks. */
static const char *list_declarations(HostOracle *oracle, const char *includes) {
    Driver *driver = (Driver *)oracle;
    static const char builtins[][32] = {"__is_same",
                                        "__is_aggregate",
                                        "__integer_pack",
                                        "__builtin_addressof",
                                        "__builtin_bit_cast",
                                        "__builtin_launder",
                                        "__builtin_is_constant_evaluated"};
    static const char headers[][10] = {"algorithm", "cmath", "cstdio", "cstdlib",
                                       "cstring",   "ctime", "limits", "utility"};
    Buffer lines = {.arena = driver_arena(driver)};
    buffer_text(&lines, "#undef __has_builtin\n#define __has_builtin(name) __kcc_has##name\n");
    for (size_t i = 0; i < COUNT_OF(builtins); i++) buffer_format(&lines, "#define __kcc_has%s 1\n", builtins[i]);
    for (size_t i = 0; i < COUNT_OF(headers); i++) buffer_format(&lines, "#include <%s>\n", headers[i]);
    buffer_format(&lines, "#if __has_include(<cuda_runtime_api.h>)\n#include <cuda_runtime_api.h>\n#endif\n%s",
                  includes);
    const char *text = buffer_string(&lines);
    return buffer_string(&preprocess_on_host(driver, text, "-std=gnu++17")->output);
}

HostOracle host_oracle(void) {
    return (HostOracle){.find_header = find_header,
                        .list_macros = list_macros,
                        .list_declarations = list_declarations,
                        .toolkit_headers = toolkit_headers,
                        .has_cccl = has_cccl,
                        .runtime_version = runtime_version};
}
