/* Turns tokens into the grammar's terminals. A whole qualified name becomes one terminal, a type's or not as lookup
 * decides, and so does each stretch that is parsed later. */
#include "frontend/parse/mark.h"

#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef struct {
    Checker *checker;
    Scope *scope;
    Reading reading;
    const Token *at, *limit;
    Marking marking;
    Terminal previous;
    uint32_t depth;
    bool is_declaration, is_asm;
    bool has_type; /* the specifiers so far include one */
    bool has_special_name;
    bool awaits_declarator; /* a name here can only be one that is being declared */
} Marker;

static TokenRange rest(const Marker *marker) {
    return (TokenRange){marker->at, marker->limit};
}

static TokenKind kind_at(const Marker *marker, const Token *token) {
    return token < marker->limit ? token->kind : TOKEN_END;
}

static bool is_modifier(Terminal terminal) {
    return terminal == TERMINAL_QUALIFIER || terminal == TERMINAL_STORAGE || terminal == TERMINAL_ATTRIBUTE;
}

static void emit(Marker *marker, Terminal terminal, const Token *end) {
    Arena *scratch = &marker->checker->context->scratch;
    bool is_type = terminal == TERMINAL_TYPE_NAME || terminal == TERMINAL_PRIMITIVE || terminal == TERMINAL_TAG;
    if (marker->previous == TERMINAL_AS_STATEMENT && (is_type || is_modifier(terminal))) marker->is_declaration = true;
    marker->has_type |= is_type;
    if (!is_modifier(terminal) && terminal != TERMINAL_STAR && terminal != TERMINAL_AMPERSAND &&
        terminal != TERMINAL_AND && terminal != TERMINAL_ELLIPSIS)
        marker->awaits_declarator = is_type;

    vector_push(scratch, &marker->marking.terminals, (char)(FIRST_TERMINAL_BYTE + terminal));
    vector_push(scratch, &marker->marking.starts, marker->at);
    marker->previous = terminal;
    marker->at = end;
}

static bool follows_operand(const Marker *marker) {
    switch (marker->previous) {
    case TERMINAL_IDENTIFIER:
    case TERMINAL_TYPE_NAME:
    case TERMINAL_LITERAL:
    case TERMINAL_PRIMITIVE:
    case TERMINAL_QUALIFIER:
    case TERMINAL_BRACES:
    case TERMINAL_STEP:
    case TERMINAL_RIGHT_PAREN:
    case TERMINAL_RIGHT_BRACKET: return true;
    default: return false;
    }
}

static Terminal terminal_number(const Marker *marker, uint32_t index) {
    return (Terminal)(marker->marking.terminals.items[index] - FIRST_TERMINAL_BYTE);
}

/* The number of the terminal that opens the bracket which number `close` closes. */
static uint32_t opening_terminal(const Marker *marker, uint32_t close) {
    const Token *const *starts = marker->marking.starts.items;
    uint32_t open = close;
    while (open > 1 && starts[open] > starts[close] + starts[close]->partner) open--;
    return open;
}

static bool closes_cast(const Marker *marker, uint32_t close) {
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

static void mark_member_name(Marker *marker) {
    const Token *end = marker->at + 1;
    const Token *after = kind_at(marker, end) == TOKEN_LESS ? skip_template_brackets(end, marker->limit) : end;
    if (marker->at->kind != TOKEN_IDENTIFIER ||
        (after && kind_at(marker, after) == TOKEN_SCOPE && (after == end || names_class_template(marker)))) {
        end = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end;
    } else if (kind_at(marker, end) == TOKEN_LESS && opens_member_template(marker, end, after)) {
        end = find_closing_angle(marker->checker, marker->scope, end, marker->limit) + 1;
    }
    emit(marker, TERMINAL_IDENTIFIER, end);
}

/* Marks the name of a constructor, a destructor or a conversion function, if this is one. */
static bool mark_special_name(Marker *marker) {
    Checker *checker = marker->checker;
    const Record *record = owning_scope(marker->scope)->record;
    if (!record || marker->reading != READ_DECLARATION || marker->has_type || marker->depth) return false;
    NameUse use = read_qualified_name(checker, marker->scope, rest(marker), NAME_DECLARED);
    bool is_constructor = use.name && use.name == record->tag.name && kind_at(marker, use.end) == TOKEN_LEFT_PAREN &&
                          use.end[1].kind != TOKEN_STAR && use.end[1].kind != TOKEN_AMPERSAND;
    if (!is_constructor && use.name != checker->destructor_name && use.name != checker->conversion_name) return false;
    marker->has_special_name = true;
    emit(marker, TERMINAL_SPECIAL_NAME, use.end);
    return true;
}

static bool is_virtual_specifier(const Marker *marker, const Token *token) {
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
    emit(marker, points_to_member ? TERMINAL_MEMBER_POINTER : terminal, points_to_member ? end + 2 : end);
    marker->awaits_declarator |= points_to_member;
}

static bool may_hold_function_suffix(const Marker *marker) {
    return marker->reading == READ_LAMBDA || marker->reading == READ_DECLARATION;
}

/* Marks a requires-clause or a requires-expression. Before C++20 the word may be any name. */
static bool mark_requires(Marker *marker) {
    const Token *at = marker->at;
    if (!token_is(at, "requires") || marker->awaits_declarator) return false;
    bool is_clause = may_hold_function_suffix(marker) && !marker->depth;
    const Token *end = is_clause ? skip_requires_clause(at, marker->limit) : skip_requires_expression(at);
    if (end == at + 1) return false;
    emit(marker, is_clause ? TERMINAL_QUALIFIER : TERMINAL_INTRINSIC, end);
    return true;
}

static void mark_name(Marker *marker) {
    const Token *at = marker->at;
    TokenKind next = kind_at(marker, at + 1);
    if (marker->previous == TERMINAL_DOT || marker->previous == TERMINAL_ARROW) {
        mark_member_name(marker);
    } else if (next == TOKEN_LEFT_PAREN && is_intrinsic(at)) {
        emit(marker, TERMINAL_INTRINSIC, token_skip(at + 1));
    } else if (!marker->awaits_declarator && marker->previous != TERMINAL_COMMA && is_virtual_specifier(marker, at)) {
        emit(marker, TERMINAL_ATTRIBUTE, at + 1);
    } else if (marker->awaits_declarator && (marker->reading == READ_DECLARATION || next != TOKEN_LESS)) {
        emit_name(marker, TERMINAL_IDENTIFIER,
                  read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end);
    } else if (!mark_special_name(marker) && !mark_requires(marker)) {
        NameUse use = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_USED);
        if (use.name && !use.found.count && !use.is_dependent) note_undeclared(marker, &use);
        if (named_concept(&use) && use.end->kind == TOKEN_AUTO)
            emit(marker, TERMINAL_ATTRIBUTE, use.end);
        else
            emit_name(marker, names_type(&use) ? TERMINAL_TYPE_NAME : TERMINAL_IDENTIFIER, use.end);
    }
}

static void mark_tag(Marker *marker) {
    const Token *end = marker->at + 1;
    bool is_enum = marker->at->kind == TOKEN_ENUM;
    emit(marker, TERMINAL_TAG, end + (is_enum && (end->kind == TOKEN_CLASS || end->kind == TOKEN_STRUCT)));
    while ((end = token_skip_attribute(marker->at)) != marker->at) emit(marker, TERMINAL_ATTRIBUTE, end);

    if (marker->at < marker->limit && starts_name(marker->at)) {
        end = read_qualified_name(marker->checker, marker->scope, rest(marker), NAME_DECLARED).end;
        bool is_final = kind_at(marker, end) == TOKEN_IDENTIFIER && name_is(end->name, "final") &&
                        (end[1].kind == TOKEN_COLON || end[1].kind == TOKEN_LEFT_BRACE);
        emit(marker, TERMINAL_IDENTIFIER, end + is_final);
    }
    if (kind_at(marker, marker->at) == TOKEN_COLON) {
        for (end = marker->at; end < marker->limit && end->kind != TOKEN_LEFT_BRACE;) end = token_skip(end);
        emit(marker, TERMINAL_BASES, end);
    }
    if (kind_at(marker, marker->at) == TOKEN_LEFT_BRACE) emit(marker, TERMINAL_BRACES, token_skip(marker->at));
    marker->awaits_declarator = true;
}

static void mark_next(Marker *marker);

static void mark_new(Marker *marker) {
    emit(marker, TERMINAL_NEW, marker->at + 1 + (marker->at->kind == TOKEN_SCOPE));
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
    if (end > marker->at) emit(marker, TERMINAL_DEFERRED, end);
}

static void mark_delete(Marker *marker) {
    const Token *end = marker->at + 1 + (marker->at->kind == TOKEN_SCOPE);
    emit(marker, TERMINAL_DELETE, end->kind == TOKEN_LEFT_BRACKET && end->partner == 1 ? end + 2 : end);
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
        emit(marker, TERMINAL_LAMBDA, end);
    } else if (marker->awaits_declarator && marker->reading == READ_STATEMENT && !marker->depth) {
        emit(marker, TERMINAL_BINDINGS, token_skip(marker->at));
    } else {
        marker->depth++;
        emit(marker, TERMINAL_LEFT_BRACKET, marker->at + 1);
    }
}

static void mark_and_defer(Marker *marker, Terminal terminal) {
    emit(marker, terminal, marker->at + 1);
    TokenKind also = terminal == TERMINAL_COLON ? TOKEN_ASSIGN : TOKEN_COMMA;
    const Token *end = find_either(marker->checker, marker->scope, rest(marker), TOKEN_COMMA, also);
    if (end > marker->at) emit(marker, TERMINAL_DEFERRED, end);
}

static void mark_colon(Marker *marker) {
    if (marker->reading != READ_DECLARATION || marker->depth)
        emit(marker, TERMINAL_COLON, marker->at + 1);
    else if (!marker->has_special_name || marker->limit[-1].kind != TOKEN_RIGHT_BRACE)
        mark_and_defer(marker, TERMINAL_COLON);
    else
        emit(marker, TERMINAL_MEMBER_INITIALIZERS, marker->limit - 1 + marker->limit[-1].partner);
}

static void mark_arrow(Marker *marker) {
    const Token *end = marker->at + 1;
    if (!may_hold_function_suffix(marker) || marker->depth) {
        emit(marker, TERMINAL_ARROW, end);
        return;
    }
    while (end < marker->limit && end->kind != TOKEN_ASSIGN && token_skip(end) <= marker->limit &&
           !(end->kind == TOKEN_LEFT_BRACE && token_skip(end) == marker->limit) && !is_virtual_specifier(marker, end) &&
           !token_is(end, "requires"))
        end = token_skip(end);
    emit(marker, TERMINAL_TRAILING_RETURN, end);
}

/* noexcept and throw, after a parameter list or as operators. */
static void mark_exception_word(Marker *marker) {
    const Token *at = marker->at, *end = kind_at(marker, at + 1) == TOKEN_LEFT_PAREN ? token_skip(at + 1) : at + 1;
    bool is_suffix = (at->kind == TOKEN_NOEXCEPT && end == at + 1) || marker->previous == TERMINAL_RIGHT_PAREN ||
                     is_modifier(marker->previous) || (may_hold_function_suffix(marker) && !marker->depth);
    if (!is_suffix && at->kind == TOKEN_THROW)
        reject(marker->checker, at->location, "device code cannot throw exceptions");
    emit(marker, is_suffix ? TERMINAL_QUALIFIER : TERMINAL_INTRINSIC, end);
}

static void mark_scope_operator(Marker *marker) {
    const Token *at = marker->at;
    if (marker->is_asm && marker->depth == 1) {
        emit(marker, TERMINAL_COLON, at);
        emit(marker, TERMINAL_COLON, at + 1);
    } else if (at[1].kind == TOKEN_NEW) {
        mark_new(marker);
    } else if (at[1].kind == TOKEN_DELETE) {
        mark_delete(marker);
    } else {
        mark_name(marker);
    }
}

static Terminal plain_terminal(TokenKind kind) {
    static const uint8_t terminals[TOKEN_KIND_COUNT] = {
        [TOKEN_NUMBER] = TERMINAL_LITERAL,
        [TOKEN_CHARACTER] = TERMINAL_LITERAL,
        [TOKEN_TRUE] = TERMINAL_LITERAL,
        [TOKEN_FALSE] = TERMINAL_LITERAL,
        [TOKEN_NULLPTR] = TERMINAL_LITERAL,
        [TOKEN_THIS] = TERMINAL_LITERAL,
        [TOKEN_CONST] = TERMINAL_QUALIFIER,
        [TOKEN_VOLATILE] = TERMINAL_QUALIFIER,
        [TOKEN_RESTRICT] = TERMINAL_QUALIFIER,
        [TOKEN_STATIC] = TERMINAL_STORAGE,
        [TOKEN_EXTERN] = TERMINAL_STORAGE,
        [TOKEN_INLINE] = TERMINAL_STORAGE,
        [TOKEN_TYPEDEF] = TERMINAL_STORAGE,
        [TOKEN_CONSTEXPR] = TERMINAL_STORAGE,
        [TOKEN_FRIEND] = TERMINAL_STORAGE,
        [TOKEN_VIRTUAL] = TERMINAL_STORAGE,
        [TOKEN_MUTABLE] = TERMINAL_STORAGE,
        [TOKEN_REGISTER] = TERMINAL_STORAGE,
        [TOKEN_THREAD_LOCAL] = TERMINAL_STORAGE,
        [TOKEN_GLOBAL] = TERMINAL_STORAGE,
        [TOKEN_DEVICE] = TERMINAL_STORAGE,
        [TOKEN_HOST] = TERMINAL_STORAGE,
        [TOKEN_SHARED] = TERMINAL_STORAGE,
        [TOKEN_CONSTANT] = TERMINAL_STORAGE,
        [TOKEN_MANAGED] = TERMINAL_STORAGE,
        [TOKEN_NOINLINE] = TERMINAL_STORAGE,
        [TOKEN_GRID_CONSTANT] = TERMINAL_STORAGE,
        [TOKEN_FORCEINLINE] = TERMINAL_STORAGE,
        [TOKEN_DOT] = TERMINAL_DOT,
        [TOKEN_DOT_STAR] = TERMINAL_MEMBER_SELECT,
        [TOKEN_ARROW_STAR] = TERMINAL_MEMBER_SELECT,
        [TOKEN_ELLIPSIS] = TERMINAL_ELLIPSIS,
        [TOKEN_COMMA] = TERMINAL_COMMA,
        [TOKEN_QUESTION] = TERMINAL_QUESTION,
        [TOKEN_ASSIGN] = TERMINAL_ASSIGN,
        [TOKEN_INCREMENT] = TERMINAL_STEP,
        [TOKEN_DECREMENT] = TERMINAL_STEP,
        [TOKEN_NOT] = TERMINAL_NOT,
        [TOKEN_TILDE] = TERMINAL_NOT,
        [TOKEN_STAR] = TERMINAL_STAR,
        [TOKEN_SLASH] = TERMINAL_DIVIDE,
        [TOKEN_PERCENT] = TERMINAL_DIVIDE,
        [TOKEN_PLUS] = TERMINAL_SIGN,
        [TOKEN_MINUS] = TERMINAL_SIGN,
        [TOKEN_SHIFT_LEFT] = TERMINAL_SHIFT,
        [TOKEN_THREE_WAY] = TERMINAL_RELATION,
        [TOKEN_LESS] = TERMINAL_RELATION,
        [TOKEN_GREATER] = TERMINAL_RELATION,
        [TOKEN_LESS_EQUAL] = TERMINAL_RELATION,
        [TOKEN_GREATER_EQUAL] = TERMINAL_RELATION,
        [TOKEN_EQUAL] = TERMINAL_EQUALITY,
        [TOKEN_NOT_EQUAL] = TERMINAL_EQUALITY,
        [TOKEN_AMPERSAND] = TERMINAL_AMPERSAND,
        [TOKEN_CARET] = TERMINAL_CARET,
        [TOKEN_PIPE] = TERMINAL_BAR,
        [TOKEN_AND] = TERMINAL_AND,
        [TOKEN_OR] = TERMINAL_OR,
        [TOKEN_SIZEOF] = TERMINAL_SIZEOF,
        [TOKEN_LEFT_PAREN] = TERMINAL_LEFT_PAREN,
        [TOKEN_RIGHT_PAREN] = TERMINAL_RIGHT_PAREN,
        [TOKEN_RIGHT_BRACKET] = TERMINAL_RIGHT_BRACKET,
        [TOKEN_ASM] = TERMINAL_ASM,
    };
    if (is_primitive_word(kind)) return TERMINAL_PRIMITIVE;
    if (kind >= TOKEN_PLUS_ASSIGN && kind <= TOKEN_SHIFT_RIGHT_ASSIGN) return TERMINAL_COMPOUND_ASSIGN;
    return terminals[kind] ? terminals[kind] : TERMINAL_STRAY;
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
        emit(marker, TERMINAL_SHIFT, at + 2);
    else
        emit(marker, plain_terminal(at->kind), at + 1);
    marker->awaits_declarator |= nests_declarator || lists_declarator;
}

/* Plain sizeof is in the grammar; `sizeof...` and alignof always have parentheses. */
static void mark_measure(Marker *marker) {
    const Token *at = marker->at;
    bool is_sizeof = at->kind == TOKEN_SIZEOF;
    if (is_sizeof && at[1].kind != TOKEN_ELLIPSIS)
        mark_plain(marker);
    else
        emit(marker, TERMINAL_INTRINSIC, token_skip(expect(marker->checker, at + 1 + is_sizeof, TOKEN_LEFT_PAREN) - 1));
}

static void mark_next(Marker *marker) {
    Checker *checker = marker->checker;
    const Token *at = marker->at, *end = token_skip_attribute(at);
    if (end != at) {
        emit(marker, TERMINAL_ATTRIBUTE, end);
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
        emit(marker, TERMINAL_LITERAL, end);
        break;
    case TOKEN_STRUCT:
    case TOKEN_CLASS:
    case TOKEN_UNION:
    case TOKEN_ENUM: mark_tag(marker); break;
    case TOKEN_STATIC_CAST:
    case TOKEN_CONST_CAST:
    case TOKEN_REINTERPRET_CAST:
        expect(checker, at + 1, TOKEN_LESS);
        emit(marker, TERMINAL_NAMED_CAST, find_closing_angle(checker, marker->scope, at + 1, marker->limit) + 1);
        break;
    case TOKEN_SIZEOF:
    case TOKEN_ALIGNOF: mark_measure(marker); break;
    case TOKEN_NOEXCEPT:
    case TOKEN_THROW: mark_exception_word(marker); break;
    case TOKEN_NEW: mark_new(marker); break;
    case TOKEN_DELETE: mark_delete(marker); break;
    case TOKEN_EXPLICIT:
        emit(marker, TERMINAL_STORAGE, at[1].kind == TOKEN_LEFT_PAREN ? token_skip(at + 1) : at + 1);
        break;
    case TOKEN_EXTENSION: marker->at++; break;
    case TOKEN_LEFT_BRACE: emit(marker, TERMINAL_BRACES, token_skip(at)); break;
    case TOKEN_LEFT_PAREN:
        if (marker->has_type && marker->at->partner > 1 && initializes_pointer(marker))
            emit(marker, TERMINAL_BRACES, token_skip(at));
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
    emit(&marker, openers[reading], marker.at);
    while (marker.at < marker.limit) mark_next(&marker);
    vector_push(&checker->context->scratch, &marker.marking.starts, marker.limit);
    return marker.marking;
}
