/* Pairs the names in a template's header with the arguments in an instance's name. */
#include "driver/source/instances.h"

#include "support/text/scanner.h"

const char type_comparison[] = "template <class A, class B> struct kcc_same { enum { value = false }; };\n"
                               "template <class A> struct kcc_same<A, A> { enum { value = true }; };\n\n";

/* An instance's name leaves out namespaces, so only the global one's names and the library's will do. */
static bool is_visible(Outline file, const Declaration *definition, const Name *name) {
    if (name->keyword || is_digit(name->text[0]) || starts_with(name->text, "__")) return true;
    for (const Declaration *item = file.items;
         item < file.items + file.count && item->tokens.end <= definition->tokens.begin; item++)
        for (uint32_t i = 0; i < item->name_count; i++)
            if (item->names[i].name == name && item->names[i].role == ROLE_TAG) return true;
    return false;
}

/* The length of the argument that starts here, or 0 if it cannot be named. */
static int measure_argument(Context *context, Outline file, const Declaration *definition, const char *argument) {
    const char *at = argument;
    for (int depth = 0; depth || (*at != ',' && *at != '>');) {
        const char *word = at;
        while (is_name_character(*at)) at++;
        if (at > word ? !is_visible(file, definition, intern(context, word, (size_t)(at - word)))
                      : !*at || !strchr(" *-<,>", *at))
            return 0;
        if (at > word) continue;
        depth += (*at == '<') - (*at == '>');
        at++;
    }
    return (int)(at - argument);
}

/* The name of the parameter that starts at `*token`, which moves on to the next. NULL if it is not only words. */
static const Token *read_parameter(const Token **token, const Token *end) {
    const Token *first = *token, *at = first;
    while (at < end && (at->flags & TOKEN_IS_WORD || at->kind == TOKEN_SCOPE)) at++;
    const Token *name = at - 1;
    if (at < end && at->kind == TOKEN_ASSIGN)
        while (at && at < end && at->kind != TOKEN_COMMA)
            at = at->kind == TOKEN_LESS ? skip_template_brackets(at, end) : token_skip(at);
    if (!at || name <= first || name->kind != TOKEN_IDENTIFIER || (at < end && at->kind != TOKEN_COMMA)) return NULL;
    *token = at + 1;
    return name;
}

const char *instance_condition(Context *context, Outline file, const Declaration *definition, const char *instance) {
    Buffer condition = {.arena = &context->arena};
    const char *argument = strchr(instance, '<');
    const Token *end = definition->template_header.end - 1;
    for (const Token *token = definition->template_header.begin + 2; token < end;) {
        const Token *first = token, *name = read_parameter(&token, end);
        if (!name || !argument || *argument == '>') return NULL;
        argument += 1 + (argument[1] == ' ');
        int length = measure_argument(context, file, definition, argument);
        if (!length) return NULL;
        bool is_type = name == first + 1 && (first->kind == TOKEN_CLASS || first->kind == TOKEN_TYPENAME);
        buffer_format(&condition, is_type ? "%skcc_same<%s, %.*s>::value" : "%s(long long)%s == %.*s",
                      condition.count ? " && " : "", name->name->text, length, argument);
        argument += length;
    }
    return argument && strcmp(argument, ">") == 0 ? buffer_string(&condition) : NULL;
}
