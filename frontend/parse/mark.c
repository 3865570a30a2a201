/* Turns tokens into the grammar's terminals. Each stretch that is parsed later becomes a single one. */
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/parse/marker.h"

static void mark_next(Marker *marker);

static void mark_new(Marker *marker) {
    add_terminal(marker, TERMINAL_NEW, marker->at + 1 + (marker->at->kind == TOKEN_SCOPE));
    const Token *end = token_skip(marker->at);
    bool has_group = kind_at(marker, marker->at) == TOKEN_LEFT_PAREN;
    if (has_group && end < marker->limit && (end->flags & TOKEN_IS_WORD || end->kind == TOKEN_SCOPE)) {
        descend(marker->checker, end->location);
        while (marker->at < end) mark_next(marker);
        ascend(marker->checker);
        has_group = false;
    }
    if (!has_group) {
        end = skip_simple_type(marker->checker, marker->scope, rest(marker));
        while (kind_at(marker, end) == TOKEN_LEFT_BRACKET) end = token_skip(end);
    }
    if (end > marker->at) add_terminal(marker, TERMINAL_DEFERRED, end);
}

static void mark_delete(Marker *marker) {
    const Token *end = marker->at + 1 + (marker->at->kind == TOKEN_SCOPE);
    add_terminal(marker, TERMINAL_DELETE, end->kind == TOKEN_LEFT_BRACKET && end->partner == 1 ? end + 2 : end);
}

/* The end of the lambda that starts here, or NULL. */
static const Token *lambda_end(const Marker *marker) {
    const Token *at = token_skip(marker->at);
    TokenKind next = kind_at(marker, at);
    if (marker->awaits_declarator ||
        (follows_operand(marker) && !closes_cast(marker, marker->marking.terminals.count - 1)))
        return NULL;
    if (next != TOKEN_LEFT_PAREN && next != TOKEN_LEFT_BRACE && next != TOKEN_LESS && next != TOKEN_DEVICE &&
        next != TOKEN_HOST)
        return NULL;
    while (at < marker->limit && at->partner >= 0 && at->kind != TOKEN_LEFT_BRACE) at = token_skip(at);
    return kind_at(marker, at) == TOKEN_LEFT_BRACE ? token_skip(at) : NULL;
}

static void mark_bracket(Marker *marker) {
    const Token *end = lambda_end(marker);
    if (end) {
        add_terminal(marker, TERMINAL_LAMBDA, end);
    } else if (marker->awaits_declarator && marker->reading == READ_STATEMENT && !marker->depth) {
        add_terminal(marker, TERMINAL_BINDINGS, token_skip(marker->at));
    } else {
        marker->depth++;
        add_terminal(marker, TERMINAL_LEFT_BRACKET, marker->at + 1);
    }
}

static void mark_and_defer(Marker *marker, Terminal terminal) {
    add_terminal(marker, terminal, marker->at + 1);
    TokenKind also = terminal == TERMINAL_COLON ? TOKEN_ASSIGN : TOKEN_COMMA;
    const Token *end = find_either(marker->checker, marker->scope, rest(marker), TOKEN_COMMA, also);
    if (end > marker->at) add_terminal(marker, TERMINAL_DEFERRED, end);
}

static void mark_colon(Marker *marker) {
    if (marker->reading != READ_DECLARATION || marker->depth)
        add_terminal(marker, TERMINAL_COLON, marker->at + 1);
    else if (!marker->has_special_name || marker->limit[-1].kind != TOKEN_RIGHT_BRACE)
        mark_and_defer(marker, TERMINAL_COLON);
    else
        add_terminal(marker, TERMINAL_MEMBER_INITIALIZERS, marker->limit - 1 + marker->limit[-1].partner);
}

static void mark_arrow(Marker *marker) {
    const Token *end = marker->at + 1;
    if (!may_hold_function_suffix(marker) || marker->depth) {
        add_terminal(marker, TERMINAL_ARROW, end);
        return;
    }
    while (end < marker->limit && end->kind != TOKEN_ASSIGN && token_skip(end) <= marker->limit &&
           !(end->kind == TOKEN_LEFT_BRACE && token_skip(end) == marker->limit) && !is_virtual_specifier(marker, end) &&
           !token_is(end, "requires"))
        end = token_skip(end);
    add_terminal(marker, TERMINAL_TRAILING_RETURN, end);
}

/* noexcept and throw, after a parameter list or as operators. */
static void mark_exception_word(Marker *marker) {
    const Token *at = marker->at, *end = kind_at(marker, at + 1) == TOKEN_LEFT_PAREN ? token_skip(at + 1) : at + 1;
    bool is_suffix = (at->kind == TOKEN_NOEXCEPT && end == at + 1) || marker->previous == TERMINAL_RIGHT_PAREN ||
                     is_modifier(marker->previous) || (may_hold_function_suffix(marker) && !marker->depth);
    if (!is_suffix && at->kind == TOKEN_THROW)
        reject(marker->checker, at->location, "device code cannot throw exceptions");
    add_terminal(marker, is_suffix ? TERMINAL_QUALIFIER : TERMINAL_INTRINSIC, end);
}

static void mark_scope_operator(Marker *marker) {
    const Token *at = marker->at;
    if (marker->is_asm && marker->depth == 1) {
        add_terminal(marker, TERMINAL_COLON, at);
        add_terminal(marker, TERMINAL_COLON, at + 1);
    } else if (at[1].kind == TOKEN_NEW) {
        mark_new(marker);
    } else if (at[1].kind == TOKEN_DELETE) {
        mark_delete(marker);
    } else {
        mark_name(marker);
    }
}

/* Whether this is the `(x)` of `T *name(x)`, which the grammar would take for parameters. */
static bool initializes_pointer(Marker *marker) {
    uint32_t count = marker->marking.terminals.count;
    if (!marker->is_declaration || marker->depth || marker->previous != TERMINAL_IDENTIFIER || count < 3) return false;
    uint32_t before = count - 2;
    while (is_modifier(terminal_number(marker, before))) before--;
    Terminal pointer = terminal_number(marker, before);
    if (pointer != TERMINAL_STAR && pointer != TERMINAL_AMPERSAND && pointer != TERMINAL_AND) return false;
    const Token *first = marker->at + 1;
    if (marker->limit[-1].kind == TOKEN_RIGHT_BRACE && marker->reading == READ_DECLARATION) return false;
    if (!starts_name(first)) {
        Terminal terminal = plain_terminal(first->kind);
        bool starts_tag = first->kind == TOKEN_STRUCT || first->kind == TOKEN_CLASS || first->kind == TOKEN_UNION ||
                          first->kind == TOKEN_ENUM;
        return !starts_tag && !is_modifier(terminal) && terminal != TERMINAL_PRIMITIVE &&
               terminal != TERMINAL_RIGHT_PAREN && terminal != TERMINAL_ELLIPSIS &&
               token_skip_attribute(first) == first;
    }
    NameUse use = read_qualified_name(marker->checker, marker->scope, inside_brackets(marker->at), NAME_USED);
    return !names_type(&use) && !named_concept(&use) && (use.found.count || marker->reading == READ_STATEMENT);
}

static void mark_plain(Marker *marker) {
    const Token *at = marker->at;
    bool nests_declarator = at->kind == TOKEN_LEFT_PAREN && marker->is_declaration && marker->awaits_declarator &&
                            (at[1].kind == TOKEN_STAR || at[1].kind == TOKEN_AMPERSAND);
    bool lists_declarator = at->kind == TOKEN_COMMA && marker->reading == READ_DECLARATION && !marker->depth;
    marker->depth += (at->partner > 0) - (at->partner < 0);
    if (at->kind == TOKEN_ASM && marker->marking.terminals.count > 1 && marker->previous != TERMINAL_ATTRIBUTE)
        refuse(marker->checker, at->location, "an asm label");
    marker->is_asm |= at->kind == TOKEN_ASM;
    if (operator_at(at) == TOKEN_SHIFT_RIGHT && at + 1 < marker->limit)
        add_terminal(marker, TERMINAL_SHIFT, at + 2);
    else
        add_terminal(marker, plain_terminal(at->kind), at + 1);
    marker->awaits_declarator |= nests_declarator || lists_declarator;
}

/* Plain sizeof is in the grammar; `sizeof...` and alignof always have parentheses. */
static void mark_measure(Marker *marker) {
    const Token *at = marker->at;
    bool is_sizeof = at->kind == TOKEN_SIZEOF;
    if (is_sizeof && at[1].kind != TOKEN_ELLIPSIS)
        mark_plain(marker);
    else
        add_terminal(marker, TERMINAL_INTRINSIC,
                     token_skip(expect(marker->checker, at + 1 + is_sizeof, TOKEN_LEFT_PAREN) - 1));
}

static void mark_next(Marker *marker) {
    Checker *checker = marker->checker;
    const Token *at = marker->at, *end = token_skip_attribute(at);
    if (end != at) {
        add_terminal(marker, TERMINAL_ATTRIBUTE, end);
        return;
    }
    switch (at->kind) {
    case TOKEN_IDENTIFIER:
    case TOKEN_TYPENAME:
    case TOKEN_TEMPLATE:
    case TOKEN_OPERATOR:
    case TOKEN_DECLTYPE:
    case TOKEN_TYPEOF: mark_name(marker); break;
    case TOKEN_SCOPE: mark_scope_operator(marker); break;
    case TOKEN_TILDE:
        if (marker->previous == TERMINAL_DOT || marker->previous == TERMINAL_ARROW)
            mark_member_name(marker);
        else if (!mark_special_name(marker))
            mark_plain(marker);
        break;
    case TOKEN_STRING:
        while (kind_at(marker, end) == TOKEN_STRING) end++;
        add_terminal(marker, TERMINAL_LITERAL, end);
        break;
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_UNION:
    case TOKEN_ENUM: mark_tag(marker); break;
    case TOKEN_STATIC_CAST:
    case TOKEN_CONST_CAST:
    case TOKEN_REINTERPRET_CAST:
        expect(checker, at + 1, TOKEN_LESS);
        add_terminal(marker, TERMINAL_NAMED_CAST,
                     find_closing_angle(checker, marker->scope, at + 1, marker->limit) + 1);
        break;
    case TOKEN_SIZEOF:
    case TOKEN_ALIGNOF: mark_measure(marker); break;
    case TOKEN_NOEXCEPT:
    case TOKEN_THROW: mark_exception_word(marker); break;
    case TOKEN_NEW: mark_new(marker); break;
    case TOKEN_DELETE: mark_delete(marker); break;
    case TOKEN_EXPLICIT:
        add_terminal(marker, TERMINAL_STORAGE, at[1].kind == TOKEN_LEFT_PAREN ? token_skip(at + 1) : at + 1);
        break;
    case TOKEN_EXTENSION: marker->at++; break;
    case TOKEN_LEFT_BRACE: add_terminal(marker, TERMINAL_BRACES, token_skip(at)); break;
    case TOKEN_LEFT_PAREN:
        if (marker->has_type && marker->at->partner > 1 && initializes_pointer(marker))
            add_terminal(marker, TERMINAL_BRACES, token_skip(at));
        else
            mark_plain(marker);
        break;
    case TOKEN_LEFT_BRACKET: mark_bracket(marker); break;
    case TOKEN_COLON: mark_colon(marker); break;
    case TOKEN_ARROW: mark_arrow(marker); break;
    case TOKEN_ASSIGN:
        if (marker->is_declaration)
            mark_and_defer(marker, TERMINAL_ASSIGN);
        else
            mark_plain(marker);
        break;
    case TOKEN_LAUNCH: refuse(checker, at->location, "dynamic parallelism (launching a kernel from device code)");
    case TOKEN_DYNAMIC_CAST:
    case TOKEN_TYPEID:
        reject(checker, at->location, "device code has no run-time type information for '%s'", at->name->text);
    default: mark_plain(marker);
    }
}

Marking mark(Checker *checker, Scope *scope, TokenRange tokens, Reading reading) {
    static const Terminal openers[] = {
        [READ_STATEMENT] = TERMINAL_AS_STATEMENT,   [READ_DECLARATION] = TERMINAL_AS_STATEMENT,
        [READ_EXPRESSION] = TERMINAL_AS_EXPRESSION, [READ_TYPE] = TERMINAL_AS_TYPE,
        [READ_ARGUMENT] = TERMINAL_AS_ARGUMENT,     [READ_PARAMETER] = TERMINAL_AS_PARAMETER,
        [READ_LAMBDA] = TERMINAL_AS_LAMBDA,
    };
    Marker marker = {.checker = checker, .scope = scope, .reading = reading, .at = tokens.begin, .limit = tokens.end};
    marker.is_declaration = reading == READ_DECLARATION || reading == READ_PARAMETER || reading == READ_LAMBDA;
    enum { USUAL_MOST = 256 };
    size_t room = (tokens.end - tokens.begin < USUAL_MOST ? tokens.end - tokens.begin : USUAL_MOST) + 2;
    marker.marking = (Marking){.terminals = {arena_reserve(&checker->context->scratch, room), 0, room},
                               .starts = {arena_reserve(&checker->context->scratch, room * sizeof(Token *)), 0, room}};
    add_terminal(&marker, openers[reading], marker.at);
    while (marker.at < marker.limit) mark_next(&marker);
    vector_push(&checker->context->scratch, &marker.marking.starts, marker.limit);
    return marker.marking;
}
