/* Finds device lambdas and what they capture. Host code is not parsed, so a name counts as a local variable if it
 * stands where a declarator would, in a scope that is still open. A wrong guess ends in an error from one of the
 * compilers. */
#include "frontend/host/lambda.h"

#include "frontend/preprocess/preprocess.h"
#include "frontend/split/declarator.h"
#include "support/map.h"

typedef enum { LOCAL_NONE, LOCAL_VARIABLE, LOCAL_TYPE } LocalKind;

typedef struct {
    Context *context;
    Map outer_names; /* declared by a namespace */
    DeviceLambdas lambdas;
} Finder;

static bool is_specifier(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_CONST || token->kind == TOKEN_RESTRICT ||
           (token->kind >= TOKEN_VOID && token->kind <= TOKEN_INT128);
}

static bool in_typedef(const Token *token) {
    while (token->kind != TOKEN_TYPEDEF && token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_RIGHT_BRACE &&
           !token_opens(token))
        token += token->partner - 1;
    return token->kind == TOKEN_TYPEDEF;
}

/* After `*`, `&`, `>` or a comma a name may as well be an operand, and is taken for one if it means something outside.
 */
static LocalKind declared_kind(const Finder *finder, const Token *token) {
    TokenKind before = token[-1].kind, after = token[1].kind;
    if (before == TOKEN_USING && after == TOKEN_ASSIGN) return LOCAL_TYPE;
    bool ends_declarator = after == TOKEN_ASSIGN || after == TOKEN_SEMICOLON || after == TOKEN_COMMA ||
                           after == TOKEN_COLON || after == TOKEN_RIGHT_PAREN || after == TOKEN_LEFT_BRACKET ||
                           after == TOKEN_LEFT_BRACE;
    bool may_be_operand = before == TOKEN_STAR || before == TOKEN_AMPERSAND || before == TOKEN_AND ||
                          before == TOKEN_GREATER || before == TOKEN_COMMA;
    bool is_declared = is_specifier(token - 1)
                           ? ends_declarator || after == TOKEN_LEFT_PAREN
                           : may_be_operand && ends_declarator && !map_get_pointer(&finder->outer_names, token->name);
    return !is_declared ? LOCAL_NONE : after == TOKEN_SEMICOLON && in_typedef(token) ? LOCAL_TYPE : LOCAL_VARIABLE;
}

static LocalKind template_parameter_kind(const Declaration *declaration, const Name *name) {
    if (!declaration) return LOCAL_NONE;
    for (const Token *token = declaration->template_header.begin; token < declaration->template_header.end; token++)
        if (token->kind == TOKEN_IDENTIFIER && token->name == name && token[1].kind != TOKEN_IDENTIFIER)
            return token[-1].kind == TOKEN_CLASS || token[-1].kind == TOKEN_TYPENAME ? LOCAL_TYPE : LOCAL_VARIABLE;
    return LOCAL_NONE;
}

/* Walks back from the lambda. Closed parentheses are entered only at the head of a statement or function still open. */
static LocalKind find_local(const Finder *finder, const DeviceLambda *lambda, const Name *name) {
    const Token *first = declared_function(lambda->function.declaration)->parameters.begin;
    bool in_head = true;
    for (const Token *token = lambda->tokens.begin - 1, *head = token + 1; token > first; token--) {
        if (token->kind == TOKEN_LEFT_BRACE) in_head = true;
        if (token->kind == TOKEN_RIGHT_BRACE || (token->kind == TOKEN_SEMICOLON && token < head)) in_head = false;
        if (token->kind == TOKEN_RIGHT_PAREN && in_head && token < head)
            head = token + token->partner;
        else if (token->partner < 0)
            token += token->partner;
        LocalKind kind =
            token->kind == TOKEN_IDENTIFIER && token->name == name ? declared_kind(finder, token) : LOCAL_NONE;
        if (kind) return kind;
    }
    LocalKind kind = template_parameter_kind(lambda->function.declaration, name);
    return kind ? kind : template_parameter_kind(lambda->function.class, name);
}

static void read_capture_list(Context *context, DeviceLambda *lambda, Map *seen) {
    const Token *open = lambda->tokens.begin;
    for (Scanner list = {.context = context, .at = open + 1, .end = open + open->partner}; list.at < list.end;
         list.at++) {
        const Token *first = list.at;
        scan_to_separator(&list);
        if (first->kind == TOKEN_AMPERSAND)
            fail(context, first->location, "a __device__ lambda cannot capture by reference");
        if (first->kind == TOKEN_THIS)
            fail_unsupported(context, first->location,
                             "capturing 'this' in a __device__ lambda is not supported; '*this' is");
        if (first->kind == TOKEN_STAR && first[1].kind == TOKEN_THIS) {
            vector_push(&context->arena, &lambda->captures, (LambdaCapture){first[1].name, {first, list.at}});
            lambda->captures_reserved_name = true;
        }
        if (first->kind != TOKEN_IDENTIFIER) continue;
        map_put_pointer(&context->arena, seen, first->name, first);
        TokenRange value = {first[1].kind == TOKEN_ASSIGN ? first + 2 : first, list.at};
        vector_push(&context->arena, &lambda->captures, (LambdaCapture){first->name, value});
    }
}

static void find_captures(Finder *finder, DeviceLambda *lambda) {
    Context *context = finder->context;
    Map seen = {0};
    read_capture_list(context, lambda, &seen);
    for (const Token *token = token_skip(lambda->tokens.begin); token < lambda->tokens.end; token++) {
        TokenKind before = token[-1].kind;
        if (token->kind != TOKEN_IDENTIFIER || before == TOKEN_DOT || before == TOKEN_ARROW || before == TOKEN_SCOPE)
            continue;
        if (map_get_pointer(&seen, token->name) || is_macro_name(token->name)) continue;
        if (is_specifier(token - 1) && declared_kind(finder, token) && before != TOKEN_CONST) { /* the lambda's own */
            if (!find_local(finder, lambda, token->name) || token[1].kind == TOKEN_COMMA ||
                token[1].kind == TOKEN_RIGHT_PAREN)
                map_put_pointer(&context->arena, &seen, token->name, token);
            continue;
        }
        map_put_pointer(&context->arena, &seen, token->name, token);
        LocalKind kind = find_local(finder, lambda, token->name);
        if (kind == LOCAL_TYPE) vector_push(&context->arena, &lambda->types, token->name);
        if (kind != LOCAL_VARIABLE) continue;
        vector_push(&context->arena, &lambda->captures, (LambdaCapture){token->name, {token, token + 1}});
        lambda->captures_reserved_name |= template_parameter_kind(lambda->function.declaration, token->name) ||
                                          template_parameter_kind(lambda->function.class, token->name);
    }
}

/* Host templates ask for it, unless it depends on the parameters. */
static void find_result_type(Context *context, DeviceLambda *lambda) {
    const Token *token = token_skip(lambda->tokens.begin),
                *body = lambda->tokens.end - 1 + lambda->tokens.end[-1].partner;
    if (token->kind != TOKEN_DEVICE || token[1].kind == TOKEN_HOST) return;
    while (token < body && token->kind != TOKEN_ARROW) token = token_skip(token);
    TokenRange type = {token + 1, body};
    for (; token < body; token++)
        if (token->kind == TOKEN_DECLTYPE || token->kind == TOKEN_AUTO) return;
    lambda->states_result = type.begin < type.end;
    if (lambda->states_result)
        vector_push(&context->arena, &lambda->types, intern_string(context, spell_tokens(context, type)));
}

/* The names take part, so that the two sides cannot disagree about them unnoticed. */
static uint64_t identify(Finder *finder, const DeviceLambda *lambda) {
    Context *context = finder->context;
    Position position = source_position(context, lambda->tokens.begin->location);
    const Source *main_file = context->sources.items[0];
    uint64_t id =
        hash_mix(hash_bytes(main_file->text, main_file->length), hash_bytes(position.path, strlen(position.path)));
    id = hash_mix(hash_mix(id, position.line), position.column);
    if (finder->lambdas.count && vector_last(&finder->lambdas).tokens.begin->location == lambda->tokens.begin->location)
        id = vector_last(&finder->lambdas).id; /* one macro makes both */
    FOR_EACH (Name *, type, &lambda->types) id = hash_mix(id, type->hash);
    FOR_EACH (LambdaCapture, capture, &lambda->captures) id = hash_mix(id, capture.name->hash);
    return hash_mix(id, 1) >> 2;
}

/* The end of the device lambda that starts here, or NULL. */
static const Token *device_lambda_end(const Token *open) {
    if (open->kind != TOKEN_LEFT_BRACKET) return NULL;
    const Token *token = token_skip(open);
    if (token->kind != TOKEN_DEVICE && (token->kind != TOKEN_HOST || token[1].kind != TOKEN_DEVICE)) return NULL;
    while (token->kind != TOKEN_LEFT_BRACE && token->kind != TOKEN_SEMICOLON && token->partner >= 0)
        token = token_skip(token);
    return token->kind == TOKEN_LEFT_BRACE ? token_skip(token) : NULL;
}

DeviceLambdas find_device_lambdas(Context *context, DeclarationList declarations) {
    Finder finder = {.context = context};
    FOR_EACH (ListedDeclaration, listed, &declarations)
        for (uint32_t i = 0; !listed.class && i < listed.declaration->name_count; i++)
            map_put_pointer(&context->arena, &finder.outer_names, listed.declaration->names[i].name,
                            listed.declaration);
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        const Declaration *function = listed.declaration;
        if (function->flags & (DECLARED_DEVICE | DECLARED_GLOBAL) || !declared_function(function)) continue;
        for (const Token *token = function->body.begin; token < function->body.end; token++) {
            DeviceLambda lambda = {.tokens = {token, device_lambda_end(token)}, .function = listed};
            if (!lambda.tokens.end) continue;
            find_captures(&finder, &lambda);
            find_result_type(context, &lambda);
            lambda.id = identify(&finder, &lambda);
            vector_push(&context->arena, &finder.lambdas, lambda);
            token = lambda.tokens.end - 1;
        }
    }
    return finder.lambdas;
}
