/* System headers, which kcc does not read.
 *
 * When a condition tests a name that kcc does not know, the host compiler is asked for its macros, but only if one of
 * the skipped headers could define that name. For the standard headers the build has recorded which names those are. */
#include <strings.h>

#include "frontend/preprocess/headers/library_index.h"
#include "frontend/preprocess/preprocessor.h"
#include "support/system/file.h"

static bool is_standard_name(uint32_t hash) {
    uint32_t mask = library_index.standard_mask;
    for (uint32_t i = hash & mask; library_index.standard_names[i]; i = (i + 1) & mask)
        if (library_index.standard_names[i] == hash) return true;
    return false;
}

bool is_standard_header(const char *name) {
    return is_standard_name(standard_header_hash(name, strlen(name)));
}

/* The headers that every CUDA file gets anyway, or that the library stands in for wholly. */
static bool is_runtime_header(const char *name) {
    static const char names[][28] = {
        "cuda_runtime.h",     "cuda_runtime_api.h",   "device_launch_parameters.h",
        "device_functions.h", "vector_types.h",       "vector_functions.h",
        "driver_types.h",     "builtin_types.h",      "device_types.h",
        "driver_functions.h", "math_functions.h",     "device_atomic_functions.h",
        "host_defines.h",     "channel_descriptor.h", "texture_types.h",
        "common_functions.h",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

/* The host compiler cannot read the toolkit's. */
static bool is_device_only_header(const char *name) {
    return starts_with(name, "cooperative_groups") || starts_with(name, "cuda_pipeline") ||
           starts_with(name, "cuda_awbarrier") || starts_with(name, "sm_") || starts_with(name, "crt/") ||
           strcmp(name, "mma.h") == 0;
}

static HeaderOwner ask_owner(Preprocessor *preprocessor, const char *name) {
    HostOracle *oracle = preprocessor->options->oracle;
    return oracle ? oracle->find_header(oracle, name) : HEADER_MISSING;
}

bool system_header_exists(Preprocessor *preprocessor, const char *name) {
    if (is_cccl_header(name)) return false;
    return is_standard_header(name) || is_runtime_header(name) || library_has_header(name) ||
           ask_owner(preprocessor, name) != HEADER_MISSING;
}

void choose_assert(Preprocessor *preprocessor) {
    static const char disabled[] = "assert(...) ((void)0)";
    Context *context = preprocessor->context;
    if (find_macro(preprocessor, intern_string(context, "NDEBUG")))
        parse_system_macro(preprocessor, disabled, sizeof disabled - 1);
    else
        intern_string(context, "assert")->macro = NULL;
}

bool configures_system_headers(const char *name) {
    static const char prefixes[][16] = {"_GLIBCXX",   "_LIBCPP",   "__STDC",       "__USE",       "_FILE_OFF",
                                        "_TIME_BITS", "CUDA_API_", "CUDA_ENABLE_", "CUDA_FORCE_", "CUDA_NO_",
                                        "__CUDA_NO",  "CUBLASAPI", "DISABLE_CU",   "QUALIFIERS"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (name[0] == prefixes[i][0] && starts_with(name, prefixes[i])) return true;
    return name[0] == '_' && strstr(name, "_SOURCE");
}

/* Large toolkit headers that depend on nothing before them. */
static bool is_independent_toolkit_header(const char *name) {
    static const char names[][16] = {"cuda.h",  "cuda_fp16.h", "cuda_bf16.h", "cublas_v2.h",     "cublasLt.h",
                                     "cudnn.h", "cufft.h",     "curand.h",    "curand_kernel.h", "cusparse.h"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

/* Helper headers test these to learn which libraries a file uses. That of curand.h would keep curand_kernel.h from
 * reading it. */
static void define_guard(Preprocessor *preprocessor, const char *header) {
    static const struct {
        char header[12], guard[16];
    } guards[] = {{"cuda.h", "__cuda_cuda_h__"},
                  {"cublas_v2.h", "CUBLAS_API_H_"},
                  {"cufft.h", "_CUFFT_H_"},
                  {"cufftXt.h", "_CUFFT_H_"}};
    for (size_t i = 0; i < COUNT_OF(guards); i++)
        if (strcmp(header, guards[i].header) == 0)
            parse_system_macro(preprocessor, guards[i].guard, strlen(guards[i].guard));
}

static void note_other_header(Preprocessor *preprocessor, const char *name, Location location) {
    SystemMacros *system = &preprocessor->system;
    bool is_whole = starts_with(name, "cuda_") || is_device_only_header(name) || strcmp(name, "math_constants.h") == 0;
    if (is_whole && library_has_header(name)) return; /* of other headers, the library has only what kernels use */
    HeaderOwner owner = ask_owner(preprocessor, name);
    if (owner == HEADER_MISSING && !library_has_header(name))
        fail(preprocessor->context, location, "cannot find the header '%s'", name);
    if (owner == HEADER_OF_TOOLKIT) vector_push(&preprocessor->context->arena, &system->toolkit_headers, name);
    if (owner == HEADER_OF_TOOLKIT) define_guard(preprocessor, name);
    system->has_unknown_header |= owner == HEADER_OF_SYSTEM;
}

void include_system_header(Preprocessor *preprocessor, const char *name, Location location) {
    if (is_cccl_header(name)) name = stand_in_for_cccl(preprocessor, name, location);
    if (is_cccl_header(name) || is_runtime_header(name)) {
        host_drop_directive(preprocessor);
        return;
    }
    bool is_standard = is_standard_header(name),
         is_assert = strcmp(name, "assert.h") == 0 || strcmp(name, "cassert") == 0;
    if (!is_standard) note_other_header(preprocessor, name, location);
    if (is_assert) choose_assert(preprocessor);
    library_include(preprocessor->unit.library, name);
    /* The C++ library's headers, and those of other libraries, include standard ones in ways that programs rely on. */
    if (is_standard ? !strchr(name, '.') && (name[0] != 'c' || !library_has_header(name))
                    : preprocessor->system.has_unknown_header || strcmp(name, "cuda.h") == 0)
        library_include_standard_headers(preprocessor->unit.library);

    if (is_device_only_header(name)) {
        host_drop_directive(preprocessor);
        return;
    }
    bool can_move = (is_standard || is_independent_toolkit_header(name)) && !is_assert &&
                    !preprocessor->system.configured && !preprocessor->open_brackets.count;
    bool is_new = true;
    FOR_EACH (SystemInclude, include, &preprocessor->unit.system_includes) is_new &= strcmp(include.name, name) != 0;
    if (is_new)
        vector_push(&preprocessor->context->arena, &preprocessor->unit.system_includes,
                    (SystemInclude){name, is_standard, can_move});
    host_replace_with_system_include(preprocessor, name);
}

/* A toolkit header's macros are named after it: CUBLAS_VERSION, _CUFFT_H_. So many are named like cuda.h's that it is
 * worth searching that one, which includes no other. */
static bool toolkit_header_may_define(Preprocessor *preprocessor, const char *header, const Name *name) {
    if (strncasecmp(header, name->text + strspn(name->text, "_"), starts_with(header, "cuda_") ? 7 : 4) != 0)
        return false;
    if (strcmp(header, "cuda.h") != 0) return true;
    Arena *arena = &preprocessor->context->arena;
    HostOracle *oracle = preprocessor->options->oracle;
    const char **text = &preprocessor->system.driver_header, *folder = oracle->toolkit_headers(oracle);
    if (!*text && folder) *text = file_read(arena, arena_format(arena, "%s/cuda.h", folder), NULL);
    return !*text || strstr(*text, arena_format(arena, "define %s", name->text));
}

static bool may_be_system_macro(Preprocessor *preprocessor, const Name *name) {
    const SystemMacros *system = &preprocessor->system;
    const File *file = preprocessor->current->file;
    if ((file && file->of_toolkit) || starts_with(name->text, "__CUDA_ARCH") || starts_with(name->text, "__CUDACC"))
        return false;
    bool is_in_cccl = preprocessor->current->host_form != TEXT_AS_WRITTEN; /* which tests no other library's macros */
    if ((!is_in_cccl && (preprocessor->options->expand_system_macros || system->has_unknown_header)) ||
        is_standard_name(name->hash))
        return true;
    if (starts_with(name->text, "__cpp_") || starts_with(name->text, "_GLIBCXX") ||
        starts_with(name->text, "__GLIBCXX"))
        return true;
    if (preprocessor->options->oracle->has_target_flags && starts_with(name->text, "__")) return true;

    FOR_EACH (const char *, header, &system->toolkit_headers)
        if (toolkit_header_may_define(preprocessor, header, name)) return true;
    return false;
}

/* Without a toolkit, the host compiler lacks the headers that the library stands in for. */
const char *system_include_lines(Preprocessor *preprocessor) {
    Buffer includes = {.arena = &preprocessor->context->arena};
    FOR_EACH (SystemInclude, include, &preprocessor->unit.system_includes)
        buffer_format(&includes, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", include.name, include.name);
    return buffer_string(&includes);
}

static void ask_for_macros(Preprocessor *preprocessor) {
    Context *context = preprocessor->context;
    HostOracle *oracle = preprocessor->options->oracle;
    const char *line = oracle->list_macros(oracle, system_include_lines(preprocessor));
    for (; starts_with(line, "#define "); line += strcspn(line, "\n") + 1) {
        line += strlen("#define ");
        map_put_pointer(&context->arena, &preprocessor->system.definitions,
                        intern(context, line, strcspn(line, " (\n")), line);
    }
    FOR_EACH (SystemInclude, include, &preprocessor->unit.system_includes)
        preprocessor->system.knows_library_features |= strcmp(include.name, "version") == 0;
    preprocessor->system.answered_includes = preprocessor->unit.system_includes.count + 1;
}

Macro *import_system_macro(Preprocessor *preprocessor, Name *name) {
    bool user_undefined = name->macro && name->macro != &preprocessor->no_macro;
    if (!preprocessor->options->oracle || preprocessor->in_library || user_undefined || name->keyword ||
        name == preprocessor->defined || !may_be_system_macro(preprocessor, name))
        return NULL;
    /* A later header may add macros, but not those that tell the features of the language; nor, after <version>, those
     * of the library. */
    const SystemMacros *system = &preprocessor->system;
    bool is_settled = map_get_pointer(&system->definitions, name) ||
                      (system->answered_includes && starts_with(name->text, "__cpp_") &&
                       (!starts_with(name->text, "__cpp_lib") || system->knows_library_features));
    if (!is_settled && system->answered_includes <= preprocessor->unit.system_includes.count)
        ask_for_macros(preprocessor);
    const char *line = map_get_pointer(&system->definitions, name);
    return line ? parse_system_macro(preprocessor, line, strcspn(line, "\n")) : NULL;
}
