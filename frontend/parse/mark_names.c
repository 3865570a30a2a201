/* Marks names. A whole qualified name becomes one terminal, a type's or not as lookup decides. */
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/parse/marker.h"

/* The number of the terminal that opens the bracket which number `close` closes. */
static uint32_t opening_terminal(const Marker *marker, uint32_t close) {
    const Token *const *starts = marker->marking.starts.items;
    uint32_t open = close;
    while (open > 1 && starts[open] > starts[close] + starts[close]->partner) open--;
    return open;
}

bool closes_cast(const Marker *marker, uint32_t close) {
    if (terminal_number(marker, close) != TERMINAL_RIGHT_PAREN) return false;
    uint32_t open = opening_terminal(marker, close);
    Terminal inside = terminal_number(marker, open + 1), before = terminal_number(marker, open - 1);
    return before != TERMINAL_IDENTIFIER &&
           (inside == TERMINAL_TYPE_NAME || inside == TERMINAL_PRIMITIVE || inside == TERMINAL_QUALIFIER);
}

/* The postfix expression before the `.` or `->` that was just marked. */
static TokenRange preceding_object(const Marker *marker) {
    const Token *const *starts = marker->marking.starts.items;
    uint32_t last = marker->marking.terminals.count - 1, first = last;
    while (first > 1) {
        Terminal terminal = terminal_number(marker, first - 1), next = terminal_number(marker, first);
        if (terminal == TERMINAL_RIGHT_PAREN || terminal == TERMINAL_RIGHT_BRACKET) {
            if (next != TERMINAL_DOT && next != TERMINAL_ARROW && closes_cast(marker, first - 1)) break;
            first = opening_terminal(marker, first - 1);
        } else if (terminal == TERMINAL_IDENTIFIER || terminal == TERMINAL_TYPE_NAME || terminal == TERMINAL_LITERAL ||
                   terminal == TERMINAL_BRACES || terminal == TERMINAL_NAMED_CAST || terminal == TERMINAL_DOT ||
                   terminal == TERMINAL_ARROW) {
            first--;
        } else {
            break;
        }
    }
    return (TokenRange){starts[first], starts[last]};
}

static bool names_class_template(const Marker *marker) {
    NameUse use =
        read_qualified_name(marker->checker, marker->scope, (TokenRange){marker->at, marker->at + 1}, NAME_USED);
    return use.found.count && names_type(&use) && names_template(use.found);
}

/* `after` follows the `>` that may close it, if there is one. What has no such shape is spared the lookup. */
static bool opens_member_template(const Marker *marker, const Token *less, const Token *after) {
    bool is_called = looks_like_template_call(less, marker->limit);
    bool may_be_variable =
        after && kind_at(marker, after) != TOKEN_IDENTIFIER && kind_at(marker, after) != TOKEN_NUMBER;
    return (is_called || may_be_variable) &&
           is_member_template(marker->checker, marker->scope, preceding_object(marker), marker->at, is_called);
}

void mark_member_name(Marker *marker) {
    const Token *end = marker->at + 1;
    const Token *after = kind_at(marker, end) == TOKEN_LESS ? skip_template_brackets(end, marker->limit) : end;
    if (marker->at->kind != TOKEN_IDENTIFIER ||
        (after && kind_at(marker, after) == TOKEN_SCOPE && (after == end || names_class_template(marker)))) {
        end = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end;
    } else if (kind_at(marker, end) == TOKEN_LESS && opens_member_template(marker, end, after)) {
        end = find_closing_angle(marker->checker, marker->scope, end, marker->limit) + 1;
    }
    add_terminal(marker, TERMINAL_IDENTIFIER, end);
}

bool mark_special_name(Marker *marker) {
    Checker *checker = marker->checker;
    const Record *record = owning_scope(marker->scope)->record;
    if (!record || marker->reading != READ_DECLARATION || marker->has_type || marker->depth) return false;
    NameUse use = read_qualified_name(checker, marker->scope, rest(marker), NAME_DECLARED);
    bool is_constructor = use.name && use.name == record->tag.name && kind_at(marker, use.end) == TOKEN_LEFT_PAREN &&
                          use.end[1].kind != TOKEN_STAR && use.end[1].kind != TOKEN_AMPERSAND;
    if (!is_constructor && use.name != checker->destructor_name && use.name != checker->conversion_name) return false;
    marker->has_special_name = true;
    add_terminal(marker, TERMINAL_SPECIAL_NAME, use.end);
    return true;
}

bool is_virtual_specifier(const Marker *marker, const Token *token) {
    return marker->reading == READ_DECLARATION && token->kind == TOKEN_IDENTIFIER && !marker->depth &&
           (name_is(token->name, "override") || name_is(token->name, "final"));
}

static void note_undeclared(Marker *marker, const NameUse *use) {
    TokenKind next = kind_at(marker, use->end);

    bool is_parameter_type = marker->reading == READ_DECLARATION && (next == TOKEN_STAR || next == TOKEN_AMPERSAND);
    if ((use->qualifier && use->qualifier->parent) || next == TOKEN_IDENTIFIER || is_parameter_type)
        reject_undeclared(marker->checker, use);
    if (!marker->marking.undeclared && next != TOKEN_LEFT_PAREN && next != TOKEN_DOT && next != TOKEN_ASSIGN)
        marker->marking.undeclared = use->token;
}

static void emit_name(Marker *marker, Terminal terminal, const Token *end) {
    bool points_to_member = kind_at(marker, end) == TOKEN_SCOPE;
    add_terminal(marker, points_to_member ? TERMINAL_MEMBER_POINTER : terminal, points_to_member ? end + 2 : end);
    marker->awaits_declarator |= points_to_member;
}

bool may_hold_function_suffix(const Marker *marker) {
    return marker->reading == READ_LAMBDA || marker->reading == READ_DECLARATION;
}

/* Marks a requires-clause or a requires-expression. Before C++20 the word may be any name. */
static bool mark_requires(Marker *marker) {
    const Token *at = marker->at;
    if (!token_is(at, "requires") || marker->awaits_declarator) return false;
    bool is_clause = may_hold_function_suffix(marker) && !marker->depth;
    const Token *end = is_clause ? skip_requires_clause(at, marker->limit) : skip_requires_expression(at);
    if (end == at + 1) return false;
    add_terminal(marker, is_clause ? TERMINAL_QUALIFIER : TERMINAL_INTRINSIC, end);
    return true;
}

void mark_name(Marker *marker) {
    const Token *at = marker->at;
    TokenKind next = kind_at(marker, at + 1);
    if (marker->previous == TERMINAL_DOT || marker->previous == TERMINAL_ARROW) {
        mark_member_name(marker);
    } else if (next == TOKEN_LEFT_PAREN && is_intrinsic(at)) {
        add_terminal(marker, TERMINAL_INTRINSIC, token_skip(at + 1));
    } else if (!marker->awaits_declarator && marker->previous != TERMINAL_COMMA && is_virtual_specifier(marker, at)) {
        add_terminal(marker, TERMINAL_ATTRIBUTE, at + 1);
    } else if (marker->awaits_declarator && (marker->reading == READ_DECLARATION || next != TOKEN_LESS)) {
        emit_name(marker, TERMINAL_IDENTIFIER,
                  read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end);
    } else if (!mark_special_name(marker) && !mark_requires(marker)) {
        NameUse use = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_USED);
        if (use.name && !use.found.count && !use.is_dependent) note_undeclared(marker, &use);
        if (named_concept(&use) && use.end->kind == TOKEN_AUTO)
            add_terminal(marker, TERMINAL_ATTRIBUTE, use.end);
        else
            emit_name(marker, names_type(&use) ? TERMINAL_TYPE_NAME : TERMINAL_IDENTIFIER, use.end);
    }
}

void mark_tag(Marker *marker) {
    const Token *end = marker->at + 1;
    bool is_enum = marker->at->kind == TOKEN_ENUM;
    add_terminal(marker, TERMINAL_TAG, end + (is_enum && (end->kind == TOKEN_CLASS || end->kind == TOKEN_STRUCT)));
    while ((end = token_skip_attribute(marker->at)) != marker->at) add_terminal(marker, TERMINAL_ATTRIBUTE, end);

    if (marker->at < marker->limit && starts_name(marker->at)) {
        end = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end;
        bool is_final = kind_at(marker, end) == TOKEN_IDENTIFIER && name_is(end->name, "final") &&
                        (end[1].kind == TOKEN_COLON || end[1].kind == TOKEN_LEFT_BRACE);
        add_terminal(marker, TERMINAL_IDENTIFIER, end + is_final);
    }
    if (kind_at(marker, marker->at) == TOKEN_COLON) {
        for (end = marker->at; end < marker->limit && end->kind != TOKEN_LEFT_BRACE;) end = token_skip(end);
        add_terminal(marker, TERMINAL_BASES, end);
    }
    if (kind_at(marker, marker->at) == TOKEN_LEFT_BRACE) add_terminal(marker, TERMINAL_BRACES, token_skip(marker->at));
    marker->awaits_declarator = true;
}
