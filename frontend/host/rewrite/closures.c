/* What stands on the host for a device lambda: an object that holds its captures (see lambda.h).
 *
 * If the host may call it too, its body stays behind as a lambda that takes the captures as parameters. That lambda's
 * type cannot be part of the closure's, which the device side reads, so a friend function ties the two together. */
#include "frontend/host/lambda.h"
#include "frontend/host/rewrite/rewriter.h"
#include "support/system/embed.h"

EMBED_TEXT(prelude_closures, "frontend/host/rewrite/prelude/closures.hpp");

static const Token *after_qualifiers(const DeviceLambda *lambda) {
    const Token *token = token_skip(lambda->tokens.begin);
    while (token->kind == TOKEN_HOST || token->kind == TOKEN_DEVICE) token++;
    return token;
}

/* A mutable lambda would change copies of its captures, and the captures must become parameters. */
static bool is_callable_on_host(const Rewriter *rewriter, const DeviceLambda *lambda) {
    const Token *qualifiers = token_skip(lambda->tokens.begin), *parameters = after_qualifiers(lambda);
    return parameters == qualifiers + 2 && !lambda->captures_reserved_name &&
           token_skip(parameters)->kind != TOKEN_MUTABLE && rewriter->options->has_deduced_returns;
}

static void define_class(const DeviceLambda *lambda, bool is_callable, Buffer *out) {
    uint32_t type_count = lambda->types.count, count = type_count + lambda->captures.count;
    buffer_text(out, "template <");
    for (uint32_t i = 0; i < count; i++) buffer_format(out, "%sclass T%u", i ? ", " : "", i);
    buffer_format(out, "> struct __kcc_closure<%juUL", (uintmax_t)lambda->id);
    for (uint32_t i = 0; i < count; i++) buffer_format(out, ", T%u", i);
    buffer_text(out, "> { ");
    for (uint32_t i = type_count; i < count; i++) buffer_format(out, "T%u capture%u; ", i, i);
    if (is_callable) {
        buffer_text(
            out,
            "template <class Self = __kcc_closure, class... A> decltype(auto) operator()(A &&...arguments) const { "
            "return (*__kcc_body(__kcc_tag<Self>()))(");
        for (uint32_t i = type_count; i < count; i++) buffer_format(out, "capture%u, ", i);
        buffer_text(out, "static_cast<A &&>(arguments)...); } ");
    }
    if (lambda->states_result)
        buffer_format(out, "template <class... A> T%u operator()(A &&...) const { __builtin_trap(); } ",
                      type_count - 1);
    buffer_text(out, "};\n");
}

static const char *spell_closure(Context *context, const DeviceLambda *lambda) {
    Buffer text = {.arena = &context->arena};
    buffer_format(&text, "(__kcc_closure<%juUL", (uintmax_t)lambda->id);
    FOR_EACH (Name *, type, &lambda->types) buffer_format(&text, ", %s", type->text);
    FOR_EACH (LambdaCapture, capture, &lambda->captures)
        buffer_format(&text, ", __typeof__(%s)", spell_tokens(context, capture.value));
    buffer_text(&text, ">{");
    FOR_EACH (LambdaCapture, capture, &lambda->captures)
        buffer_format(&text, "%s, ", spell_tokens(context, capture.value));
    buffer_text(&text, "})");
    return buffer_string(&text);
}

static void keep_body(Rewriter *rewriter, const DeviceLambda *lambda) {
    Context *context = rewriter->context;
    const Token *parameters = after_qualifiers(lambda);
    bool has_list = parameters->kind == TOKEN_LEFT_PAREN, has_own = has_list && parameters->partner > 1;
    Buffer head = {.arena = &context->arena};
    buffer_format(&head, "__kcc_with_body(%s, [](", spell_closure(context, lambda));
    FOR_EACH (LambdaCapture, capture, &lambda->captures)
        buffer_format(&head, "__typeof__(%s) const &%s __attribute__((unused))%s", spell_tokens(context, capture.value),
                      capture.name->text, capture_index + 1 < lambda->captures.count || has_own ? ", " : "");
    if (!has_list) buffer_char(&head, ')');
    delete_tokens(&rewriter->edits, (TokenRange){lambda->tokens.begin, parameters + has_list});
    insert_before(&rewriter->edits, lambda->tokens.begin, buffer_string(&head));
    insert_after(&rewriter->edits, lambda->tokens.end - 1, ")");
}

void write_closures(Rewriter *rewriter, Buffer *out) {
    Context *context = rewriter->context;
    DeviceLambdas lambdas = find_device_lambdas(context, rewriter->declarations);
    if (!lambdas.count) return;
    if (!rewriter->options->extended_lambdas)
        fail(context, lambdas.items->tokens.begin->location,
             "a __device__ lambda in host code needs --extended-lambda");
    buffer_text(out, prelude_closures);
    FOR_EACH (DeviceLambda, lambda, &lambdas) {
        bool is_callable = is_callable_on_host(rewriter, &lambda);
        define_class(&lambda, is_callable, out);
        if (is_callable) {
            keep_body(rewriter, &lambda);
        } else {
            delete_tokens(&rewriter->edits, lambda.tokens);
            insert_before(&rewriter->edits, lambda.tokens.begin, spell_closure(context, &lambda));
        }
    }
}
