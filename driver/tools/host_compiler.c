/* The host compiler is chosen by -ccbin or NVCC_CCBIN, and is g++ otherwise. */
#include "driver/tools/host_compiler.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/tools/emulation.h"
#include "driver/tools/tool.h"
#include "driver/tools/toolkit.h"

static const char *compiler_name(Session *session) {
    const char *name = option_value(&session->options, OPTION_CCBIN);
    if (!name) name = getenv("NVCC_CCBIN");
    if (!name || !*name) return "g++";
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode) ? arena_format(session_arena(session), "%s/g++", name)
                                                               : name;
}

bool has_host_compiler(Session *session) {
    return find_program(session_arena(session), compiler_name(session));
}

Strings host_command(Session *session) {
    const char *name = compiler_name(session);
    if (!has_host_compiler(session))
        fail(&session->context, 0, "cannot find the host compiler '%s': install g++, or name a compiler with -ccbin",
             name);
    Strings command = {0};
    vector_push(session_arena(session), &command, name);
    return command;
}

static void add_with_value(Session *session, Strings *command, const char *prefix, OptionId id) {
    if (given(session, id))
        vector_push(session_arena(session), command,
                    arena_format(session_arena(session), "%s%s", prefix, option_value(&session->options, id)));
}

Strings host_compile_command(Session *session, bool is_c) {
    static const struct {
        OptionId option;
        const char *flag;
        bool is_for_cxx;
    } flags[] = {
        {OPTION_DEBUG, "-g", false},          {OPTION_PROFILE, "-pg", false},
        {OPTION_NO_WARNINGS, "-w", false},    {OPTION_NO_DEPRECATED, "-Wno-deprecated-declarations", false},
        {OPTION_WREORDER, "-Wreorder", true}, {OPTION_NO_EXCEPTIONS, "-fno-exceptions", true},
    };
    Arena *arena = session_arena(session);
    Strings command = host_command(session);
    add_with_value(session, &command, "-O", OPTION_OPTIMIZE);
    if (!is_c) {
        /* The default is nvcc's, whatever the host compiler's own is. */
        if (given(session, OPTION_STANDARD))
            add_with_value(session, &command, "-std=", OPTION_STANDARD);
        else
            vector_push(arena, &command, "-std=gnu++17");
        add_with_value(session, &command, "-ftemplate-depth=", OPTION_TEMPLATE_DEPTH);
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (given(session, flags[i].option) && !(is_c && flags[i].is_for_cxx))
            vector_push(arena, &command, flags[i].flag);
    if (session->context.warnings_are_errors) vector_push(arena, &command, "-Werror");
    if (session->context.colour) vector_push(arena, &command, "-fdiagnostics-color=always");
    strings_append(arena, &command, session->options.values[OPTION_XCOMPILER]);
    return command;
}

static void add_each(Session *session, Strings *command, const char *flag, Strings values) {
    FOR_EACH (const char *, value, &values) strings_add(session_arena(session), command, flag, value);
}

void add_user_folders(Session *session, Strings *command) {
    add_each(session, command, "-I", session->options.values[OPTION_INCLUDE_PATH]);
    add_each(session, command, "-isystem", session->options.values[OPTION_SYSTEM_INCLUDE]);
}

void add_runtime_folders(Session *session, Strings *command) {
    Arena *arena = session_arena(session);
    if (given(session, OPTION_EMULATE)) {
        strings_add(arena, command, "-I", emulator_headers(session));
        if (toolkit_find(session)->root) strings_add(arena, command, "-idirafter", session->toolkit.headers);
        return;
    }
    const char *headers = toolkit_require(session)->headers;
    strings_add(arena, command, "-I", headers, "-isystem", arena_format(arena, "%s/cccl", headers));
}

void add_preprocessor_options(Session *session, Strings *command) {
    Arena *arena = session_arena(session);
    uint32_t version = toolkit_runtime_version(session);
    add_user_folders(session, command);
    add_runtime_folders(session, command);
    strings_add(arena, command, "-D__NVCC__", "-D__KCC__",
                arena_format(arena, "-D__CUDACC_VER_MAJOR__=%u", version / 1000),
                arena_format(arena, "-D__CUDACC_VER_MINOR__=%u", version % 1000 / 10), "-D__CUDACC_VER_BUILD__=0");
    if (option_is(&session->options, OPTION_DEFAULT_STREAM, "per-thread"))
        vector_push(arena, command, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
    add_each(session, command, "-D", session->options.values[OPTION_DEFINE]);
    add_each(session, command, "-U", session->options.values[OPTION_UNDEFINE]);
    add_each(session, command, "-include", session->options.values[OPTION_PREINCLUDE]);
}

/* The text is preprocessed with the user's folders and macros. Headers that cannot be read leave what came before. */
static Tool *preprocess_on_host(Session *session, const char *text, const char *option) {
    Arena *arena = session_arena(session);
    Strings command = host_compile_command(session, false);
    add_user_folders(session, &command);
    if (toolkit_find(session)->root) strings_add(arena, &command, "-I", session->toolkit.headers);
    add_each(session, &command, "-D", session->options.values[OPTION_DEFINE]);
    strings_add(arena, &command, "-E", option, "-x", "c++", "-");
    Tool *tool = tool_start(session, command, &(Buffer){.items = (char *)text, .count = (uint32_t)strlen(text)});
    tool_wait(session, tool);
    return tool;
}

static const char *toolkit_headers(HostOracle *oracle) {
    return toolkit_find((Session *)oracle)->headers;
}

static uint32_t runtime_version(HostOracle *oracle) {
    return toolkit_runtime_version((Session *)oracle);
}

static bool folder_holds(Session *session, const char *folder, const char *name) {
    return folder && access(arena_format(session_arena(session), "%s/%s", folder, name), F_OK) == 0;
}

static HeaderOwner find_header(HostOracle *oracle, const char *name) {
    static const char *const usual_folders[] = {"/usr/include", "/usr/include/x86_64-linux-gnu", "/usr/local/include"};
    Session *session = (Session *)oracle;
    if (folder_holds(session, toolkit_headers(oracle), name)) return HEADER_OF_TOOLKIT;
    for (size_t i = 0; i < COUNT_OF(usual_folders); i++)
        if (folder_holds(session, usual_folders[i], name)) return HEADER_OF_SYSTEM;
    if (given(session, OPTION_EMULATE) && emulator_has_header(name)) return HEADER_OF_TOOLKIT;
    if (strpbrk(name, ">\n")) return HEADER_MISSING;
    const char *test = arena_format(session_arena(session), "#if !__has_include(<%s>)\n#error\n#endif\n", name);
    return preprocess_on_host(session, test, "-P")->status == 0 ? HEADER_OF_SYSTEM : HEADER_MISSING;
}

static const char *list_macros(HostOracle *oracle, const char *includes) {
    Session *session = (Session *)oracle;
    Arena *arena = session_arena(session);
    FOR_EACH (MacroAnswer, answer, &session->macro_answers)
        if (strcmp(answer.includes, includes) == 0) return answer.macros;
    const char *text = arena_format(
        arena, "#include <limits.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n%s", includes);
    MacroAnswer answer = {arena_string(arena, includes, strlen(includes)),
                          buffer_string(&preprocess_on_host(session, text, "-dM")->output)};
    vector_push(arena, &session->macro_answers, answer);
    return answer.macros;
}

HostOracle host_oracle(void) {
    return (HostOracle){.find_header = find_header,
                        .list_macros = list_macros,
                        .toolkit_headers = toolkit_headers,
                        .runtime_version = runtime_version};
}
