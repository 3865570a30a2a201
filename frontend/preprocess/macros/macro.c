/* Macro definitions. A name is looked up in the library the first time that it is met, and remembers the answer. */
#include "frontend/preprocess/preprocessor.h"

typedef VECTOR(Name *) Names;

void define_builtin_macros(Preprocessor *preprocessor) {
    static const struct {
        char name[20];
        MacroKind kind;
    } builtins[] = {
        {"__LINE__", MACRO_LINE},
        {"__FILE__", MACRO_FILE},
        {"__COUNTER__", MACRO_COUNTER},
        {"__KCC_RUNTIME__", MACRO_RUNTIME_VERSION},
        {"__DATE__", MACRO_DATE},
        {"__TIME__", MACRO_TIME},
        {"_Pragma", MACRO_PRAGMA},
        {"__has_include", MACRO_CONDITION_OPERATOR},
        {"__has_include_next", MACRO_CONDITION_OPERATOR},
        {"__has_attribute", MACRO_CONDITION_OPERATOR},
        {"__has_cpp_attribute", MACRO_CONDITION_OPERATOR},
        {"__has_builtin", MACRO_CONDITION_OPERATOR},
    };
    Context *context = preprocessor->context;
    Macro *macros = NEW_ARRAY(&context->arena, Macro, COUNT_OF(builtins));
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        macros[i] = (Macro){.kind = builtins[i].kind, .name = intern_string(context, builtins[i].name)};
        macros[i].name->macro = &macros[i];
    }
    preprocessor->variadic_name = intern_string(context, "__VA_ARGS__");
    preprocessor->variadic_option = intern_string(context, "__VA_OPT__");
    preprocessor->defined = intern_string(context, "defined");
}

static int32_t parameter_number(const Names *parameters, const Token *token) {
    if (!(token->flags & TOKEN_IS_WORD)) return 0;
    for (uint32_t i = 0; i < parameters->count; i++)
        if (parameters->items[i] == token->name) return (int32_t)i + 1;
    return 0;
}

static Names parse_parameters(Preprocessor *preprocessor, Lexer *lexer, Macro *macro) {
    Context *context = preprocessor->context;
    Names parameters = {0};
    Token token;
    lexer_next(lexer, &token);
    if (token.kind == TOKEN_RIGHT_PAREN) return parameters;
    for (;; lexer_next(lexer, &token)) {
        Name *name = preprocessor->variadic_name;
        if (token.kind != TOKEN_ELLIPSIS) {
            if (!(token.flags & TOKEN_IS_WORD)) fail(context, token.location, "expected the name of a macro parameter");
            if (parameter_number(&parameters, &token))
                fail(context, token.location, "the macro already has a parameter '%s'", token.name->text);
            name = token.name;
            lexer_next(lexer, &token);
        }
        if (parameters.count == MACRO_PARAMETER_LIMIT)
            fail(context, macro->location, "this macro has more than the limit of %d parameters",
                 MACRO_PARAMETER_LIMIT);
        vector_push(&context->arena, &parameters, name);
        macro->variadic = token.kind == TOKEN_ELLIPSIS;
        if (macro->variadic) lexer_next(lexer, &token);
        if (token.kind == TOKEN_RIGHT_PAREN) return parameters;
        if (token.kind != TOKEN_COMMA || macro->variadic)
            fail(context, token.location, "expected ')' after the macro's parameters");
    }
}

static void check_operators(Preprocessor *preprocessor, const Macro *macro) {
    for (uint32_t i = 0; i < macro->body_count; i++) {
        const Token *token = &macro->body[i];
        bool is_last = i + 1 == macro->body_count;
        if (token->kind == TOKEN_PASTE && (i == 0 || is_last))
            fail(preprocessor->context, token->location, "'##' needs a token on each side");
        if (token->kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION && (is_last || !token[1].partner))
            fail(preprocessor->context, token->location, "expected a macro parameter after '#'");
    }
}

Macro *parse_macro(Preprocessor *preprocessor, Lexer *lexer) {
    Context *context = preprocessor->context;
    Token token;
    lexer_next(lexer, &token);
    if (!(token.flags & TOKEN_IS_WORD)) fail(context, token.location, "expected the name of a macro");
    Macro *macro = NEW(&context->arena, Macro);
    *macro = (Macro){.kind = MACRO_OBJECT, .name = token.name, .location = token.location, .text = lexer->token_start};

    Names parameters = {0};
    const char *name_end = lexer->cursor;
    lexer_next(lexer, &token);
    if (token.kind == TOKEN_LEFT_PAREN && (lexer->token_start == name_end || !(token.flags & TOKEN_AFTER_SPACE))) {
        macro->kind = MACRO_FUNCTION;
        parameters = parse_parameters(preprocessor, lexer, macro);
        macro->parameter_count = parameters.count;
        lexer_next(lexer, &token);
    }
    Tokens *body = &preprocessor->line;
    body->count = 0;
    for (token.flags &= ~TOKEN_AFTER_SPACE; token.kind != TOKEN_END; lexer_next(lexer, &token)) {
        token.partner = parameter_number(&parameters, &token);
        token.flags |= TOKEN_FROM_MACRO;
        macro->substitutes |= token.partner || token.kind == TOKEN_PASTE || macro->variadic;
        vector_push(&context->arena, body, token);
    }
    macro->body = arena_copy(&context->arena, body->items, body->count * sizeof(Token));
    macro->body_count = body->count;
    macro->length = (uint32_t)(lexer->cursor - macro->text);
    check_operators(preprocessor, macro);
    return macro;
}

Macro *parse_system_macro(Preprocessor *preprocessor, const char *text, size_t length) {
    Lexer lexer = lexer_open_text(preprocessor->context, text, length);
    lexer.in_directive = true;
    Macro *macro = parse_macro(preprocessor, &lexer);
    macro->of_system = true;
    macro->name->macro = macro;
    return macro;
}

static bool same_definition(const Macro *one, const Macro *other) {
    if (one->kind != other->kind || one->parameter_count != other->parameter_count ||
        one->body_count != other->body_count)
        return false;
    for (uint32_t i = 0; i < one->body_count; i++) {
        const Token *a = &one->body[i], *b = &other->body[i];
        if (a->length != b->length || memcmp(token_text(a), token_text(b), a->length) != 0) return false;
    }
    return true;
}

void define_macro(Preprocessor *preprocessor, Macro *macro) {
    Context *context = preprocessor->context;
    const Macro *old = macro->name->macro;
    if (macro->name == preprocessor->defined) fail(context, macro->location, "'defined' cannot be the name of a macro");
    if (old && old->location && !old->of_system && !same_definition(old, macro)) {
        report(context, SEVERITY_WARNING, macro->location, "the macro '%s' is redefined", macro->name->text);
        report(context, SEVERITY_NOTE, old->location, "it was defined here");
    }
    macro->name->macro = macro;
    if (preprocessor->skips_host_bodies) note_macro_for_skipping(preprocessor, macro);
    if (preprocessor->indexing) vector_push(&context->arena, &preprocessor->indexing->macros, macro);
}

bool is_macro_name(const Name *name) {
    return name->macro && name->macro->of_system;
}

Macro *find_unseen_macro(Preprocessor *preprocessor, Name *name) {
    bool may_come_later = preprocessor->options->expand_system_macros;
    Macro *macro = library_macro(preprocessor->unit.library, name, &may_come_later);
    if (!macro && preprocessor->options->expand_system_macros) macro = import_system_macro(preprocessor, name);
    if (macro) return macro;
    if (!may_come_later) name->macro = &preprocessor->no_macro;
    return &preprocessor->no_macro;
}
