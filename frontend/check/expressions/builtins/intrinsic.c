/* The expressions that take types for operands: alignof, offsetof and bit casts. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

bool is_intrinsic(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && token->name->text[0] == '_' &&
           (is_trait(token->name) || token_is(token, "__builtin_offsetof") || token_is(token, "__builtin_bit_cast"));
}

static Expression *offset_of(Checker *checker, Scope *scope, CType *type, TokenRange path) {
    Expression *place = dereference(checker, constant(checker, pointer_to(checker, type), 0, path.begin->location));
    for (const Token *at = path.begin; at < path.end; at = token_skip(at)) {
        if (at->kind == TOKEN_LEFT_BRACKET) {
            place = apply_subscript(checker, scope, at, place, read_expression(checker, scope, inside_brackets(at)));
        } else if (at->kind != TOKEN_DOT) {
            require_complete(checker, place->type, at->location);
            if (!is_record(place->type))
                reject(checker, at->location, "'%s' is not a class", spell_type(checker, place->type));
            NameUse use = read_member_name(checker, scope, (TokenRange){at, at + 1}, place->type->record);
            place = select_member(checker, scope, place, &use);
        }
    }
    if (place->category != LVALUE || bit_field_of(place))
        reject(checker, place->location, "offsetof needs a field that is not a bit-field");
    return scalar_cast(checker, address_of(checker, place), size_type(checker));
}

static Expression *bit_cast(Checker *checker, CType *type, Expression *value) {
    require_complete(checker, type, value->location);
    require_complete(checker, value->type, value->location);
    if (size_of(type) != size_of(value->type))
        reject(checker, value->location, "a bit cast needs two types of one size");
    Expression *buffer = new_aggregate(checker, alignment_of(type) > alignment_of(value->type) ? type : value->type,
                                       false, value->location);
    buffer->type = array_of(checker, buffer->type, 1);
    add_element(checker, buffer, 0, NULL, copy_initialize_whole(checker, value->type->bare, value));
    return trivial_copy(checker, part_of(checker, materialize(checker, buffer), type, 0));
}

static Expression *check_alignof(Checker *checker, Scope *scope, const Token *keyword) {
    const Syntax *syntax = parse(checker, scope, inside_brackets(keyword + 1), READ_ARGUMENT);
    const Expression *value = syntax->kind == SYNTAX_TYPE_DESCRIPTOR ? NULL : check_unevaluated(checker, scope, syntax);
    Declarator described = value ? (Declarator){.type = value->type} : read_described(checker, scope, syntax);
    CType *type = innermost_element(without_reference(described.type));
    require_complete(checker, type, keyword->location);
    uint32_t asked =
        value && value->kind == EXPRESSION_OBJECT ? value->object->alignment : described.attributes.alignment;
    return constant(checker, size_type(checker), asked > alignment_of(type) ? asked : alignment_of(type),
                    keyword->location);
}

Expression *check_intrinsic(Checker *checker, Scope *scope, const Token *token) {
    if (token->kind == TOKEN_NOEXCEPT) return check_noexcept(checker, scope, token);
    if (token->kind == TOKEN_ALIGNOF) return check_alignof(checker, scope, token);
    if (token->kind == TOKEN_SIZEOF) {
        const Entity *pack = find_pack(checker, scope, token + 3);
        if (!pack) reject(checker, token[3].location, "'sizeof...' needs the name of a pack");
        return constant(checker, size_type(checker), pack->elements->count, token->location);
    }
    if (token_is(token, "requires")) return check_requires(checker, scope, token);
    if (is_trait(token->name)) return check_trait(checker, scope, token);
    TokenRange list = inside_brackets(token + 1);
    CType *type = read_type(checker, scope, take_item(checker, scope, &list));
    return token_is(token, "__builtin_offsetof") ? offset_of(checker, scope, type, list)
                                                 : bit_cast(checker, type, read_expression(checker, scope, list));
}
