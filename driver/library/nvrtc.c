/* NVRTC's C interface, on top of libkcc. The names, the signatures and the numbers of the errors are NVRTC's. */
#include <stdlib.h>

#include "driver/library/include/kcc.h"
#include "driver/options/targets.h"
#include "support/strings.h"

/* clang-format off */
#define RESULTS(X) \
    X(NVRTC_SUCCESS) \
    X(NVRTC_ERROR_OUT_OF_MEMORY) \
    X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE) \
    X(NVRTC_ERROR_INVALID_INPUT) \
    X(NVRTC_ERROR_INVALID_PROGRAM) \
    X(NVRTC_ERROR_INVALID_OPTION) \
    X(NVRTC_ERROR_COMPILATION) \
    X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) \
    X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION) \
    X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION) \
    X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID) \
    X(NVRTC_ERROR_INTERNAL_ERROR) \
    X(NVRTC_ERROR_TIME_FILE_WRITE_FAILED) \
    X(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED) \
    X(NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED) \
    X(NVRTC_ERROR_PCH_CREATE) \
    X(NVRTC_ERROR_CANCELLED) \
    X(NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED)
/* clang-format on */

#define ENUMERATOR(name) name,
typedef enum { RESULTS(ENUMERATOR) } nvrtcResult;

typedef int (*FlowCallback)(void *payload, void *reserved);

typedef struct {
    Arena arena;
    jmp_buf *recovery;
    kcc_request request;
    Strings name_expressions;
    const kcc_result *result; /* of the latest compilation */
    FlowCallback is_cancelled;
    void *payload;
} Program;

/* Within the calling function, exhausted memory returns its error. */
#define CATCH_EXHAUSTION(program)                                                                                      \
    jmp_buf recovery;                                                                                                  \
    (program)->recovery = &recovery;                                                                                   \
    if (setjmp(recovery)) return NVRTC_ERROR_OUT_OF_MEMORY

const char *nvrtcGetErrorString(nvrtcResult result) {
#define TEXT(name) #name,
    static const char *const texts[] = {RESULTS(TEXT)};
    return (size_t)result < COUNT_OF(texts) ? texts[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
    *major = 13;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    if (!count) return NVRTC_ERROR_INVALID_INPUT;
    *count = 0;
    FOR_EACH_ARCHITECTURE(number, DEFAULT_RUNTIME_VERSION)++ *count;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
    if (!architectures) return NVRTC_ERROR_INVALID_INPUT;
    FOR_EACH_ARCHITECTURE(number, DEFAULT_RUNTIME_VERSION) *architectures++ = (int)number;
    return NVRTC_SUCCESS;
}

static const char *copy(Program *program, const char *text) {
    return arena_string(&program->arena, text, strlen(text));
}

static nvrtcResult copy_sources(Program *program, const char *source, const char *name, int count,
                                const char *const *texts, const char *const *names) {
    CATCH_EXHAUSTION(program);
    kcc_header *headers = NEW_ARRAY(&program->arena, kcc_header, count);
    for (int i = 0; i < count; i++) {
        if (!names[i] || !texts[i]) return NVRTC_ERROR_INVALID_INPUT;
        headers[i] = (kcc_header){copy(program, names[i]), copy(program, texts[i])};
    }
    program->request = (kcc_request){.source = copy(program, source),
                                     .name = name && *name ? copy(program, name) : "default_program",
                                     .headers = headers,
                                     .header_count = (size_t)count};
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(Program **program) {
    if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
    kcc_release((*program)->result);
    arena_release(&(*program)->arena);
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(Program **program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || header_count < 0 || (header_count && (!headers || !header_names))) return NVRTC_ERROR_INVALID_INPUT;
    if (!(*program = calloc(1, sizeof **program))) return NVRTC_ERROR_OUT_OF_MEMORY;
    (*program)->arena.recovery = &(*program)->recovery;
    nvrtcResult result = copy_sources(*program, source, name, header_count, headers, header_names);
    if (result != NVRTC_SUCCESS) nvrtcDestroyProgram(program);
    return result;
}

/* An option that NVRTC has and nvcc lacks, and what kcc is given in its place: NULL if it changes nothing here. */
typedef struct OwnOption {
    const char *name, *replacement;
} OwnOption;

static const OwnOption own_options[] = {
    {"minimal", "-D__CUDACC_RTC_MINIMAL__"},
    {"device-int128", "-D__CUDACC_RTC_INT128__"},
    {"dlto", "--ltoir"},
    {"dlink-time-opt", "--ltoir"},
    {"device-float128", NULL},
    {"builtin-move-forward", NULL},
    {"builtin-initializer-list", NULL},
    {"no-source-include", NULL},
    {"no-cache", NULL},
    {"modify-stack-limit", NULL},
    {"fdevice-syntax-only", NULL},
    {"pch", NULL},
    {"pch-dir", NULL},
    {"pch-verbose", NULL},
    {"pch-messages", NULL},
    {"create-pch", NULL},
    {"use-pch", NULL},
    {"instantiate-templates-in-pch", NULL},
};

static bool has_name(const char *option, const char *name) {
    option += strspn(option, "-");
    return strcspn(option, " =") == strlen(name) && starts_with(option, name);
}

/* NVRTC allows a space before the value, and its commas never make a list. */
static const char *respell(Program *program, const char *option) {
    size_t name_length = strcspn(option, " =");
    char *spelled = arena_allocate(&program->arena, 2 * strlen(option) + 1), *out = spelled;
    bool is_text = starts_with(option, "-D") || starts_with(option, "-I") || starts_with(option, "--define-macro");
    for (const char *at = option; *at; at++) {
        if (*at == ',' && is_text) *out++ = '\\';
        bool separates = at == option + name_length && *at == ' ' && (!is_text || name_length == 2 || option[1] == '-');
        *out++ = separates ? '=' : *at;
    }
    return spelled;
}

static const char *translate(Program *program, const char *option) {
    for (const OwnOption *own = own_options; own < own_options + COUNT_OF(own_options); own++)
        if (has_name(option, own->name)) return own->replacement;
    return respell(program, option);
}

/* A real architecture brings a cubin. With none named, NVRTC makes PTX for its oldest. Sources tell that there is no
 * host compiler or system by the macros that are missing. */
static Strings translate_options(Program *program, int count, const char *const *options) {
    Strings translated = {0};
    strings_add(&program->arena, &translated, "-D__CUDACC_RTC__", "-arch=compute_75",
                "-U__NVCC__,__GNUC__,__GNUC_MINOR__,__GNUC_PATCHLEVEL__,__GNUG__,__linux__,__linux,__gnu_linux__",
                "-U__unix__,__unix,__x86_64__,__x86_64,__amd64__,__amd64,__SSE__,__SSE2__");
    program->request.outputs = KCC_PTX;
    for (int i = 0; i < count; i++) {
        strings_add(&program->arena, &translated, translate(program, options[i]));
        if (!has_name(options[i], "arch") && !has_name(options[i], "gpu-architecture")) continue;
        const char *value = strpbrk(options[i], "= ") || i + 1 == count ? options[i] : options[i + 1];
        program->request.outputs = strstr(value, "sm_") ? KCC_PTX | KCC_CUBIN : KCC_PTX;
    }
    return translated;
}

nvrtcResult nvrtcCompileProgram(Program *program, int option_count, const char *const *options) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (option_count < 0 || (option_count && !options)) return NVRTC_ERROR_INVALID_INPUT;
    for (int i = 0; i < option_count; i++)
        if (!options[i]) return NVRTC_ERROR_INVALID_OPTION;
    if (program->is_cancelled && program->is_cancelled(program->payload, NULL)) return NVRTC_ERROR_CANCELLED;
    CATCH_EXHAUSTION(program);
    ArenaMark mark = arena_mark(&program->arena);
    Strings translated = translate_options(program, option_count, options);
    kcc_request request = program->request;
    request.options = translated.items;
    request.option_count = translated.count;
    request.name_expressions = program->name_expressions.items;
    request.name_expression_count = program->name_expressions.count;
    kcc_release(program->result);
    program->result = kcc_compile(&request);
    arena_rewind(&program->arena, mark);
    static const nvrtcResult results[] = {
        [KCC_SUCCESS] = NVRTC_SUCCESS,
        [KCC_ERROR_OPTION] = NVRTC_ERROR_INVALID_OPTION,
        [KCC_ERROR_SOURCE] = NVRTC_ERROR_COMPILATION,
        [KCC_ERROR_UNSUPPORTED] = NVRTC_ERROR_COMPILATION,
        [KCC_ERROR_MEMORY] = NVRTC_ERROR_OUT_OF_MEMORY,
        [KCC_ERROR_INTERNAL] = NVRTC_ERROR_INTERNAL_ERROR,
    };
    return results[program->result->status];
}

typedef struct {
    const void *data;
    size_t size;
} Output;

static Output text_output(const char *text) {
    return (Output){text ? text : "", text ? strlen(text) + 1 : 1};
}

static Output ptx_of(const kcc_result *result) {
    return text_output(result ? result->ptx : NULL);
}
static Output log_of(const kcc_result *result) {
    return text_output(result ? result->log : NULL);
}
static Output cubin_of(const kcc_result *result) {
    return result ? (Output){result->cubin, result->cubin_size} : (Output){0};
}
static Output nothing_of(const kcc_result *result) {
    return (void)result, (Output){0};
}

/* Defines nvrtcGetNAMESize and nvrtcGetNAME. */
#define GETTERS(NAME, output_of)                                                                                       \
    nvrtcResult nvrtcGet##NAME##Size(Program *program, size_t *size) {                                                 \
        if (!program || !size) return program ? NVRTC_ERROR_INVALID_INPUT : NVRTC_ERROR_INVALID_PROGRAM;               \
        *size = output_of(program->result).size;                                                                       \
        return NVRTC_SUCCESS;                                                                                          \
    }                                                                                                                  \
    nvrtcResult nvrtcGet##NAME(Program *program, char *destination) {                                                  \
        if (!program || !destination) return program ? NVRTC_ERROR_INVALID_INPUT : NVRTC_ERROR_INVALID_PROGRAM;        \
        Output output = output_of(program->result);                                                                    \
        if (output.size) memcpy(destination, output.data, output.size);                                                \
        return NVRTC_SUCCESS;                                                                                          \
    }

GETTERS(PTX, ptx_of)
GETTERS(CUBIN, cubin_of)
GETTERS(ProgramLog, log_of)
GETTERS(LTOIR, nothing_of)
GETTERS(OptiXIR, nothing_of)

nvrtcResult nvrtcAddNameExpression(Program *program, const char *expression) {
    if (!program || !expression) return program ? NVRTC_ERROR_INVALID_INPUT : NVRTC_ERROR_INVALID_PROGRAM;
    if (program->result) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    CATCH_EXHAUSTION(program);
    vector_push(&program->arena, &program->name_expressions, copy(program, expression));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(Program *program, const char *expression, const char **name) {
    if (!program || !expression || !name) return program ? NVRTC_ERROR_INVALID_INPUT : NVRTC_ERROR_INVALID_PROGRAM;
    if (!program->result || program->result->status != KCC_SUCCESS)
        return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    FOR_EACH (const char *, added, &program->name_expressions) {
        if (strcmp(added, expression) != 0) continue;
        *name = program->result->lowered_names[added_index];
        return NVRTC_SUCCESS;
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* A compilation is so short that the callback is asked once, at its start. */
nvrtcResult nvrtcSetFlowCallback(Program *program, FlowCallback callback, void *payload) {
    if (!program || !callback) return program ? NVRTC_ERROR_INVALID_INPUT : NVRTC_ERROR_INVALID_PROGRAM;
    program->is_cancelled = callback;
    program->payload = payload;
    return NVRTC_SUCCESS;
}

/* kcc has no precompiled device headers, so their heap is always empty. */
nvrtcResult nvrtcGetPCHHeapSize(size_t *size) {
    if (!size) return NVRTC_ERROR_INVALID_INPUT;
    *size = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcSetPCHHeapSize(size_t size) {
    return (void)size, NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(Program *program, size_t *size) {
    return program ? nvrtcGetPCHHeapSize(size) : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPCHCreateStatus(Program *program) {
    return program ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}
