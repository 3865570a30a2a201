/* CCCL: Thrust, CUB and libcu++. They take a hundred times as long to read as a file of one's own, so a first run
 * leaves them out, with the device library standing in for part of libcu++. If the file needs more, the run fails and
 * asks for another, in which include.c finds them in the toolkit. */
#include "frontend/preprocess/preprocessor.h"

static const char *library_of(const char *name) {
    return starts_with(name, "thrust/") ? "Thrust"
           : starts_with(name, "cub/")  ? "CUB"
           : starts_with(name, "cuda/") ? "libcu++"
                                        : NULL;
}

bool is_cccl_header(const char *name) {
    return library_of(name);
}

/* CCCL asks nvcc these to forbid calling a __device__ lambda on the host, where kcc's stand-in cannot be called at all.
 */
void define_cccl_macros(Preprocessor *preprocessor) {
    static const char definitions[][80] = {
        "__nv_is_extended_device_lambda_closure_type(...) false",
        "__nv_is_extended_host_device_lambda_closure_type(...) false",
        "__nv_is_extended_device_lambda_with_preserved_return_type(...) false",
    };
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        parse_system_macro(preprocessor, definitions[i], strlen(definitions[i]))->of_system = false;
}

const char *stand_in_for_cccl(Preprocessor *preprocessor, const char *name, Location location) {
    HostOracle *oracle = preprocessor->options->oracle;
    if (oracle && oracle->reads_cccl) fail(preprocessor->context, location, "cannot find the header '%s'", name);
    if (oracle) oracle->includes_cccl = true;
    if (!starts_with(name, "cuda/")) {
        preprocessor->omits_thrust_or_cub = true;
        return name;
    }
    Library *library = preprocessor->unit.library;
    preprocessor->omits_libcu = true;
    library_include(library, "kcc/libcu/common.h");
    library_include(library, name);
    const char *standard = starts_with(name, "cuda/std/") ? name + strlen("cuda/std/") : name;
    return !library_has_header(name) && is_standard_header(standard) ? standard : name;
}

static bool is_in_device_library(const Preprocessor *preprocessor, const Token *token) {
    if (token[1].kind != TOKEN_SCOPE || token[2].kind != TOKEN_IDENTIFIER) return token_is(token, "cuda");
    return library_declares(preprocessor->unit.library, token->name->text, token[2].name);
}

/* A use shows by the name of the namespace. */
void check_for_uses_of_cccl(Preprocessor *preprocessor) {
    if (!omits_cccl(preprocessor)) return;
    for (const Token *token = preprocessor->unit.tokens.begin; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_IDENTIFIER || (token[1].kind != TOKEN_SCOPE && token[1].kind != TOKEN_SEMICOLON))
            continue;
        const char *library = library_of(arena_format(&preprocessor->context->arena, "%s/", token->name->text));
        bool is_included = token_is(token, "cuda") || preprocessor->omits_thrust_or_cub;
        if (!library || !is_included || is_in_device_library(preprocessor, token)) continue;
        HostOracle *oracle = preprocessor->options->oracle;
        if (oracle) oracle->reads_cccl = oracle->has_cccl(oracle);
        fail_unsupported(preprocessor->context, token->location, "%s needs the headers of a CUDA toolkit", library);
    }
}
