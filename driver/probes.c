/* Each probe reads `__device__ void *NAME = (void *)(EXPRESSION);`. */
#include "driver/probes.h"

typedef VECTOR(Token) Tokens;

static Name *probe_name(Context *context, uint32_t number) {
    return intern_string(context, arena_format(&context->arena, "__kcc_probe%u", number));
}

const char *add_text_probes(Context *context, const char *text, Strings expressions) {
    if (!expressions.count) return text;
    Buffer extended = {.arena = &context->arena};
    buffer_format(&extended, "%s\n\n#line 1 \"<name expressions>\"\n", text);
    FOR_EACH (const char *, expression, &expressions)
        buffer_format(&extended, "__device__ void *%s = (void *)(%s);\n", probe_name(context, expression_index)->text,
                      expression);
    return buffer_string(&extended);
}

static void add_token(Context *context, Tokens *tokens, TokenKind kind, int32_t partner, Name *name) {
    Token token = {
        .text = token_kind_text(kind), .location = vector_last(tokens).location, .partner = partner, .kind = kind};
    if (kind >= TOKEN_VOID) name = intern_string(context, token.text);
    token.length = name ? name->length : (uint32_t)strlen(token.text);
    if (name) token.name = name, token.flags = TOKEN_IS_WORD;
    vector_push(&context->arena, tokens, token);
}

static void add_range(Context *context, Tokens *tokens, TokenRange range) {
    for (const Token *token = range.begin; token < range.end; token++) vector_push(&context->arena, tokens, *token);
}

void add_token_probes(Context *context, TranslationUnit *unit, Instances instances, uint32_t *count) {
    static const struct {
        TokenKind kind;
        int32_t partner;
    } head[] = {{TOKEN_DEVICE, 0},     {TOKEN_VOID, 0}, {TOKEN_STAR, 0}, {TOKEN_IDENTIFIER, 0},  {TOKEN_ASSIGN, 0},
                {TOKEN_LEFT_PAREN, 3}, {TOKEN_VOID, 0}, {TOKEN_STAR, 0}, {TOKEN_RIGHT_PAREN, -3}};
    Tokens tokens = {0};
    vector_reserve(&context->arena, &tokens,
                   (size_t)(unit->tokens.end - unit->tokens.begin) + 32 * (size_t)instances.count);
    add_range(context, &tokens, unit->tokens);
    FOR_EACH (TokenRange, instance, &instances) {
        Name *name = probe_name(context, (*count)++);
        int32_t distance = (int32_t)(instance.end - instance.begin) + 1;
        for (size_t i = 0; i < COUNT_OF(head); i++)
            add_token(context, &tokens, head[i].kind, head[i].partner, head[i].kind == TOKEN_IDENTIFIER ? name : NULL);
        add_token(context, &tokens, TOKEN_LEFT_PAREN, distance, NULL);
        add_range(context, &tokens, instance);
        add_token(context, &tokens, TOKEN_RIGHT_PAREN, -distance, NULL);
        add_token(context, &tokens, TOKEN_SEMICOLON, 0, NULL);
    }
    add_token(context, &tokens, TOKEN_END, 0, NULL);
    unit->tokens = (TokenRange){tokens.items, &vector_last(&tokens)};
}

Strings remove_probes(Module *module, uint32_t count) {
    Context *context = module->context;
    Strings names = {0};
    for (uint32_t i = 0; i < count; i++) {
        Global *probe = module_find_global(module, probe_name(context, i));
        const DataAddress *address = probe && probe->addresses.count ? probe->addresses.items : NULL;
        if (!address || (address->function && !address->function->is_kernel))
            fail(context, probe ? probe->location : 0, "this is neither a kernel nor the address of a variable");
        vector_push(&context->arena, &names,
                    (address->function ? address->function->name : address->global->name)->text);
        probe->is_host_visible = false;
        probe->linkage = LINKAGE_INTERNAL;
    }
    return names;
}
