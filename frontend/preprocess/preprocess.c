/* The preprocessor's outer loop, from the main file's first token to its last. */
#include "frontend/preprocess/preprocessor.h"

enum { USUAL_TOKEN_COUNT = 1 << 14 }; /* reserved at once, as untouched pages cost nothing and moving them does */

Preprocessor *preprocessor_new(Context *context, const PreprocessOptions *options) {
    Preprocessor *preprocessor = NEW(&context->arena, Preprocessor);
    preprocessor->context = context;
    preprocessor->options = arena_copy(&context->arena, options, sizeof *options);
    preprocessor->unit.host.text.arena = &context->arena;
    preprocessor->unit.library = library_new(preprocessor);
    lexer_intern_keywords(context);
    define_builtin_macros(preprocessor);
    if (options->oracle && options->oracle->reads_cccl) define_cccl_macros(preprocessor);
    return preprocessor;
}

void emit_remaining_tokens(Preprocessor *preprocessor) {
    Arena *scratch = &preprocessor->context->scratch;
    preprocessor->scratch_mark = arena_mark(scratch);
    for (;;) {
        Token token;
        next_expanded(preprocessor, &token);
        if (token.kind != TOKEN_END)
            emit_token(preprocessor, &token);
        else if (!leave_file(preprocessor))
            break;
        if (token.kind == TOKEN_GLOBAL && preprocessor->skips_host_bodies) note_kernel_for_skipping(preprocessor);
        if (token.kind == TOKEN_LEFT_BRACE && preprocessor->skips_host_bodies) skip_host_body(preprocessor);
    }
    arena_rewind(scratch, preprocessor->scratch_mark);
}

TranslationUnit preprocessor_run(Preprocessor *preprocessor) {
    Tokens *output = &preprocessor->output;
    vector_reserve(&preprocessor->context->arena, output, USUAL_TOKEN_COUNT);
    preprocessor->skips_host_bodies = preprocessor->options->skip_host_bodies;
    enter_main_file(preprocessor);
    emit_remaining_tokens(preprocessor);
    preprocessor->skips_host_bodies = false;
    finish_output(preprocessor, output->count ? vector_last(output).location : 0);
    preprocessor->unit.tokens = (TokenRange){output->items, &vector_last(output)};
    *output = (Tokens){0};
    check_for_uses_of_cccl(preprocessor);
    return preprocessor->unit;
}

TranslationUnit preprocess(Context *context, const PreprocessOptions *options) {
    return preprocessor_run(preprocessor_new(context, options));
}

TranslationUnit preprocess_text(Context *context, const char *path, const char *text) {
    static const char definitions[] = "#define __cplusplus 201703L\n#define __CUDA_ARCH__ 900\n"
                                      "#define __KCC_FAST_MATH__ 0\n#define __KCC_FTZ__ 0\n"
                                      "#define __KCC_PREC_DIV__ 1\n#define __KCC_PREC_SQRT__ 1\n";
    return preprocess(context, &(PreprocessOptions){.path = path, .text = text, .definitions = definitions});
}
