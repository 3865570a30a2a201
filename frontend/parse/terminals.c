/* The terminal that a token stands for by itself, and the string of those marked so far. */
#include "frontend/check/checker.h"
#include "frontend/parse/marker.h"

void add_terminal(Marker *marker, Terminal terminal, const Token *end) {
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

bool follows_operand(const Marker *marker) {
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

Terminal plain_terminal(TokenKind kind) {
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
