/* Finds where things end without parsing them. Only template brackets take any thought: `<` opens one after the name
 * of a template, so names are looked up, but no more of them than that needs. */
#include "frontend/check/names/names.h"

bool looks_like_template_call(const Token *less, const Token *limit) {
    uint32_t depth = 0;
    for (const Token *at = less; at < limit && at->partner >= 0; at = token_skip(at)) {
        if (at->kind == TOKEN_ASSIGN || at->kind == TOKEN_SEMICOLON) break;
        if (at->kind == TOKEN_LESS) depth++;
        if (at->kind == TOKEN_GREATER && --depth == 0)
            return at[1].kind == TOKEN_LEFT_PAREN || at[1].kind == TOKEN_LEFT_BRACE;
    }
    return false;
}

static bool is_cast_keyword(TokenKind kind) {
    return kind == TOKEN_STATIC_CAST || kind == TOKEN_REINTERPRET_CAST || kind == TOKEN_CONST_CAST ||
           kind == TOKEN_DYNAMIC_CAST;
}

/* `name` is where the possibly qualified name before `less` begins. */
static bool opens_template(Checker *checker, Scope *scope, const Token *name, const Token *less, const Token *limit) {
    if (is_cast_keyword(less[-1].kind)) return true;
    if (less[-1].kind != TOKEN_IDENTIFIER) return false;
    if (less[-2].kind == TOKEN_TEMPLATE || name->kind == TOKEN_TYPENAME) return true;
    if (name[-1].kind == TOKEN_DOT || name[-1].kind == TOKEN_ARROW) return looks_like_template_call(less, limit);
    NameUse use = read_qualified_name(checker, scope, (TokenRange){name, less}, NAME_USED);
    bool is_hosts = !use.found.count && use.qualifier && use.qualifier->library_path; /* as std::vector is */
    return is_hosts || names_template(use.found);
}

static bool continues_name(const Token *token) {
    switch (token[-1].kind) {
    case TOKEN_SCOPE:
    case TOKEN_TYPENAME:
    case TOKEN_TEMPLATE:
    case TOKEN_DECLTYPE: return true;
    case TOKEN_IDENTIFIER: return token->kind == TOKEN_SCOPE;
    case TOKEN_RIGHT_PAREN: return token->kind == TOKEN_SCOPE && token[token[-1].partner - 2].kind == TOKEN_DECLTYPE;
    default: return false;
    }
}

const Token *find_either(Checker *checker, Scope *scope, TokenRange tokens, TokenKind one, TokenKind other) {
    const Token *name = tokens.begin, *after_angle = NULL;
    for (const Token *at = tokens.begin; at < tokens.end; at = token_skip(at)) {
        if (at->kind == one || at->kind == other || at->partner < 0) return at;
        if (at == tokens.begin) continue;
        if (at->kind == TOKEN_LESS && opens_template(checker, scope, name, at, tokens.end)) {
            at = find_closing_angle(checker, scope, at, tokens.end);
            after_angle = at + 1;
        } else if (!continues_name(at) && !(at == after_angle && at->kind == TOKEN_SCOPE)) {
            name = at;
        }
    }
    return tokens.end;
}

const Token *find_closing_angle(Checker *checker, Scope *scope, const Token *less, const Token *limit) {
    descend(checker, less->location);
    const Token *greater = find_separator(checker, scope, (TokenRange){less + 1, limit}, TOKEN_GREATER);
    if (greater == limit || greater->kind != TOKEN_GREATER)
        reject(checker, less->location, "expected '>' to close these template arguments");
    ascend(checker);
    return greater;
}

TokenRange take_item(Checker *checker, Scope *scope, TokenRange *list) {
    TokenRange item = {list->begin, find_separator(checker, scope, *list, TOKEN_COMMA)};
    list->begin = item.end < list->end ? item.end + 1 : item.end;
    return item;
}

const Token *skip_simple_type(Checker *checker, Scope *scope, TokenRange tokens) {
    const Token *at = tokens.begin;
    for (bool has_type = false; at < tokens.end;) {
        switch (at->kind) {
        case TOKEN_CONST:
        case TOKEN_VOLATILE:
        case TOKEN_STRUCT:
        case TOKEN_STAR:
        case TOKEN_AMPERSAND:
        case TOKEN_AND: at++; continue;
        default: break;
        }
        if (is_primitive_word(at->kind))
            at++;
        else if (!has_type && starts_name(at))
            at = read_qualified_name(checker, scope, (TokenRange){at, tokens.end}, NAME_USED).end;
        else
            break;
        has_type = true;
    }
    return at;
}
