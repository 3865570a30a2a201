/* Types as the source would write them, for messages and reports. */
#include "frontend/check/types/types.h"

static const char *const spellings[] = {
#define BASIC_TYPE(kind, spelling, mangling, size, is_signed) spelling,
#include "frontend/check/types/basic.def"
#undef BASIC_TYPE
};

static void spell_argument_list(Checker *checker, Buffer *out, Arguments arguments) {
    FOR_EACH (Argument, argument, &arguments) {
        if (argument.kind == ARGUMENT_PACK) {
            spell_argument_list(checker, out, argument.pack);
            continue;
        }
        if (out->count > 1) buffer_text(out, ", ");
        if (argument.kind == ARGUMENT_TYPE)
            buffer_text(out, spell_type(checker, argument.type));
        else if (argument.kind == ARGUMENT_TEMPLATE)
            buffer_text(out, argument.generic->entity->name->text);
        else if (argument.kind != ARGUMENT_VALUE || is_pointer(held_as(checker, argument.type)))
            buffer_text(out, "...");
        else if (argument.type->kind == CTYPE_BOOL)
            buffer_text(out, argument.value ? "true" : "false");
        else if (is_signed(argument.type))
            buffer_signed(out, (int64_t)argument.value);
        else
            buffer_unsigned(out, argument.value);
    }
}

const char *spell_arguments(Checker *checker, Arguments arguments) {
    enum { LONGEST = 400 };
    Buffer out = {.arena = checker->arena};
    buffer_char(&out, '<');
    if (checker->spelling_depth++ < 4)
        spell_argument_list(checker, &out, arguments);
    else
        buffer_text(&out, "...");
    checker->spelling_depth--;
    if (out.count > LONGEST) out.count = LONGEST, buffer_text(&out, "...");
    buffer_char(&out, '>');
    return buffer_string(&out);
}

static const char *spell_tag(Checker *checker, const CType *type) {
    const Record *record = type->record;
    if (!type->tag->name) return record && record->closure ? "(lambda)" : "(unnamed)";
    if (is_int128(type)) return record->arguments.items[0].value ? "__int128" : "unsigned __int128";
    const char *arguments = record && record->generic ? spell_arguments(checker, record->arguments) : "";
    return arena_format(checker->arena, "%s%s", type->tag->name->text, arguments);
}

const char *spell_parameters(Checker *checker, const Prototype *prototype) {
    Buffer out = {.arena = checker->arena};
    FOR_EACH (CType *, parameter, &prototype->parameters)
        buffer_format(&out, "%s%s", out.count ? ", " : "", spell_type(checker, parameter));
    if (prototype->is_variadic) buffer_text(&out, out.count ? ", ..." : "...");
    return buffer_string(&out);
}

const char *spell_type(Checker *checker, const CType *type) {
    static const char *const qualifiers[] = {"", "const ", "volatile ", "const volatile "};
    Arena *arena = checker->arena;
    const char *inner = ""; /* the declarator, which grows outwards */
    for (; type->kind >= CTYPE_MEMBER_POINTER && type->kind <= CTYPE_FUNCTION; type = type->target) {
        if (holds_address(type) || is_reference(type)) {
            const char *symbol = is_pointer(type) ? "*" : type->kind == CTYPE_REFERENCE ? "&" : "&&";
            if (type->arguments)
                symbol = arena_format(arena, "%s::*", spell_type(checker, type->arguments->items[0].type));
            bool needs_parentheses = is_array(type->target) || is_function(type->target);
            inner = arena_format(arena, needs_parentheses ? "(%s%s%s)" : "%s%s%s", symbol, qualifiers[type->qualifiers],
                                 inner);
        } else if (is_function(type)) {
            inner = arena_format(arena, "%s(%s)%s", inner, spell_parameters(checker, type->prototype),
                                 type->prototype->is_noexcept ? " noexcept" : "");
        } else if (type->length == UNKNOWN_LENGTH || type->arguments) {
            inner = arena_format(arena, "%s[]", inner);
        } else {
            inner = arena_format(arena, "%s[%llu]", inner, (unsigned long long)type->length);
        }
    }
    const char *base =
        type->tag ? spell_tag(checker, type) : spellings[type->kind < CTYPE_BASIC_COUNT ? type->kind : CTYPE_DEPENDENT];
    char *text = arena_format(arena, "%s%s%s%s", qualifiers[type->qualifiers], base, *inner ? " " : "", inner);
    size_t length = strlen(text);
    if (text[length - 1] == ' ') text[length - 1] = '\0';
    return text;
}
