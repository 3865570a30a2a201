/* The lexer works on the file's own bytes. A backslash-newline between tokens is white space; only a token that one
 * cuts in two is copied. */
#include "frontend/preprocess/lexer.h"

#include <ctype.h>

enum { LONGEST_SPLICED_TOKEN = 512, LONGEST_RAW_DELIMITER = 16 };

__extension__ const bool word_characters[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true, ['$'] = true, [128 ... 255] = true,
};

void lexer_intern_keywords(Context *context) {
    static const struct {
        char text[18];
        uint8_t length, kind;
    } keywords[] = {
#define KEYWORD(kind, text) {text, sizeof text - 1, TOKEN_##kind},
#define SYNONYM KEYWORD
#include "frontend/preprocess/tokens.def"
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        intern(context, keywords[i].text, keywords[i].length)->keyword = keywords[i].kind;
}

Lexer lexer_open(Context *context, const Source *source, uint32_t begin, uint32_t end) {
    Lexer lexer = lexer_open_text(context, source->text + begin, end - begin);
    lexer.origin_location = source->start + begin;
    return lexer;
}

Lexer lexer_open_text(Context *context, const char *text, size_t length) {
    return (Lexer){.context = context, .cursor = text, .end = text + length, .origin = text, .at_line_start = true};
}

/* The length of the backslash-newline at `at`, or 0. Blanks may lie between the two, as GCC allows. */
static size_t splice_length(const char *at) {
    if (*at != '\\') return 0;
    size_t length = 1;
    while (at[length] == ' ' || at[length] == '\t' || at[length] == '\r') length++;
    return at[length] == '\n' ? length + 1 : 0;
}

static const char *skip_splices(const char *at) {
    for (size_t length; (length = splice_length(at));) at += length;
    return at;
}

/* Returns the newline that ends it. */
static const char *skip_line_comment(const Lexer *lexer, const char *at) {
    while ((at = memchr(at, '\n', (size_t)(lexer->end - at)))) {
        const char *last = at - 1;
        while (*last == ' ' || *last == '\t' || *last == '\r') last--;
        if (*last != '\\') return at;
        at++;
    }
    return lexer->end;
}

/* `slash` starts a comment, or is returned as it is. */
static const char *skip_comment(const Lexer *lexer, const char *slash) {
    const char *at = skip_splices(slash + 1);
    if (*at == '/') return skip_line_comment(lexer, at);
    if (*at != '*') return slash;
    while ((at = memchr(at + 1, '*', (size_t)(lexer->end - at - 1)))) {
        const char *next = skip_splices(at + 1);
        if (*next == '/') return next + 1;
    }
    fail(lexer->context, lexer_location(lexer, slash), "this comment is never closed");
}

/* Returns the flags of the token that follows. */
static inline uint8_t skip_space(Lexer *lexer) {
    uint8_t flags = lexer->at_line_start ? TOKEN_STARTS_LINE : 0;
    const char *at = lexer->cursor;
    while (at < lexer->end) {
        const char *next = at;
        if (*at == '\n') {
            if (lexer->in_directive) break;
            flags |= TOKEN_STARTS_LINE;
            next++;
        } else if ((unsigned char)*at <= ' ') {
            do next++;
            while (*next == ' ');
        } else if (*at == '/') {
            next = skip_comment(lexer, at);
        } else if (*at == '\\' && splice_length(at)) {
            at += splice_length(at);
            continue;
        }
        if (next == at) break;
        flags |= TOKEN_AFTER_SPACE;
        at = next;
    }
    lexer->cursor = at;
    return flags;
}

static const char *scan_number(const char *at) {
    for (at++;; at++) {
        bool signs_exponent = (*at == '+' || *at == '-') && ((at[-1] | ' ') == 'e' || (at[-1] | ' ') == 'p');
        bool separates_digits = *at == '\'' && is_word_character(at[1]);
        if (!is_word_character(*at) && *at != '.' && !signs_exponent && !separates_digits) return at;
    }
}

/* Returns the closing quote, or else the end of the line, which an unclosed literal takes up as in GCC. */
static const char *find_closing_quote(const Lexer *lexer, const char *quote) {
    const char *at = skip_splices(quote + 1);
    for (; at < lexer->end && *at != '\n' && *at != *quote; at = skip_splices(at + 1))
        if (*at == '\\' && ((at = skip_splices(at + 1)) >= lexer->end || *at == '\n')) break;
    return at < lexer->end ? at : lexer->end;
}

/* The same for a raw string. One whose delimiter is ill-formed is read as a plain one. */
static const char *find_raw_closing_quote(const Lexer *lexer, const char *quote) {
    size_t length = 0;
    while (length < LONGEST_RAW_DELIMITER && !strchr("()\\ \t\n", quote[1 + length])) length++;
    if (quote[1 + length] != '(') return find_closing_quote(lexer, quote);
    for (const char *at = quote; (at = memchr(at, ')', (size_t)(lexer->end - at))); at++)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"') return at + length + 1;
    fail(lexer->context, lexer_location(lexer, quote), "this raw string is never closed");
}

static bool is_literal_prefix(const char *word, size_t length) {
    if (word[length] == '"' && word[length - 1] == 'R') length--;
    return length == 0 || (length == 1 && strchr("LuU", *word)) || (length == 2 && memcmp(word, "u8", 2) == 0);
}

/* Any other word that touches a literal is a token of its own, as in "%"PRId64 and extern "C"__global__. */
static const char *skip_literal_suffix(const char *start) {
    const char *end = start;
    while (is_word_character(*end)) end++;
    bool is_standard = start[0] == 's' && (end == start + 1 || (end == start + 2 && start[1] == 'v'));
    return is_standard || (start[0] == '_' && start[1] != '_') ? end : start;
}

/* An unclosed quote is a stray token: it is a mistake only in text that is compiled. */
static const char *scan_literal(Lexer *lexer, const char *start, const char *quote, Token *token) {
    bool raw = quote > start && quote[-1] == 'R';
    const char *end = raw ? find_raw_closing_quote(lexer, quote) : find_closing_quote(lexer, quote);
    if (*end != *quote) {
        token->kind = TOKEN_STRAY;
        token->length = (uint32_t)(quote + 1 - start);
        return end;
    }
    token->kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    end = skip_literal_suffix(end + 1);
    token->length = (uint32_t)(end - start);
    if (!memchr(start, '\n', token->length)) return end;

    char *copy = arena_allocate(&lexer->context->arena, token->length + 1);
    token->text = copy;
    token->length = 0;
    for (const char *at = start; at < end; at = raw ? at + 1 : skip_splices(at + 1))
        if (at[0] != '\r' || at[1] != '\n') copy[token->length++] = *at;
    return end;
}

/* `alone`, or the longer punctuator that ends in `=` or repeats its first character. TOKEN_END is "there is none". */
static inline const char *scan_operator(const char *at, Token *token, TokenKind alone, TokenKind assigning,
                                        TokenKind doubled) {
    TokenKind longer = at[1] == '=' ? assigning : at[1] == at[0] ? doubled : TOKEN_END;
    token->kind = longer ? longer : alone;
    return at + (longer ? 2 : 1);
}

static inline const char *take(const char *at, size_t length, Token *token, TokenKind kind) {
    token->kind = kind;
    return at + length;
}

static inline const char *scan_punctuator(const char *at, Token *token) {
    switch (*at) {
    case '(': return take(at, 1, token, TOKEN_LEFT_PAREN);
    case ')': return take(at, 1, token, TOKEN_RIGHT_PAREN);
    case '[': return take(at, 1, token, TOKEN_LEFT_BRACKET);
    case ']': return take(at, 1, token, TOKEN_RIGHT_BRACKET);
    case '{': return take(at, 1, token, TOKEN_LEFT_BRACE);
    case '}': return take(at, 1, token, TOKEN_RIGHT_BRACE);
    case ';': return take(at, 1, token, TOKEN_SEMICOLON);
    case ',': return take(at, 1, token, TOKEN_COMMA);
    case '?': return take(at, 1, token, TOKEN_QUESTION);
    case '~': return take(at, 1, token, TOKEN_TILDE);
    case ':':
        if (at[1] == '>') return take(at, 2, token, TOKEN_RIGHT_BRACKET);
        return scan_operator(at, token, TOKEN_COLON, TOKEN_END, TOKEN_SCOPE);
    case '#': return scan_operator(at, token, TOKEN_HASH, TOKEN_END, TOKEN_PASTE);
    case '+': return scan_operator(at, token, TOKEN_PLUS, TOKEN_PLUS_ASSIGN, TOKEN_INCREMENT);
    case '*': return scan_operator(at, token, TOKEN_STAR, TOKEN_STAR_ASSIGN, TOKEN_END);
    case '/': return scan_operator(at, token, TOKEN_SLASH, TOKEN_SLASH_ASSIGN, TOKEN_END);
    case '%':
        if (at[1] == '>') return take(at, 2, token, TOKEN_RIGHT_BRACE);
        return scan_operator(at, token, TOKEN_PERCENT, TOKEN_PERCENT_ASSIGN, TOKEN_END);
    case '&': return scan_operator(at, token, TOKEN_AMPERSAND, TOKEN_AMPERSAND_ASSIGN, TOKEN_AND);
    case '|': return scan_operator(at, token, TOKEN_PIPE, TOKEN_PIPE_ASSIGN, TOKEN_OR);
    case '^': return scan_operator(at, token, TOKEN_CARET, TOKEN_CARET_ASSIGN, TOKEN_END);
    case '!': return scan_operator(at, token, TOKEN_NOT, TOKEN_NOT_EQUAL, TOKEN_END);
    case '=': return scan_operator(at, token, TOKEN_ASSIGN, TOKEN_EQUAL, TOKEN_END);
    case '-':
        if (at[1] == '>') return at[2] == '*' ? take(at, 3, token, TOKEN_ARROW_STAR) : take(at, 2, token, TOKEN_ARROW);
        return scan_operator(at, token, TOKEN_MINUS, TOKEN_MINUS_ASSIGN, TOKEN_DECREMENT);
    case '<':
        if (at[1] == '%') return take(at, 2, token, TOKEN_LEFT_BRACE);
        if (at[1] == ':' && at[2] != ':') return take(at, 2, token, TOKEN_LEFT_BRACKET);
        if (at[1] == '<' && at[2] == '<') return take(at, 3, token, TOKEN_LAUNCH);
        if (at[1] == '<' && at[2] == '=') return take(at, 3, token, TOKEN_SHIFT_LEFT_ASSIGN);
        if (at[1] == '=' && at[2] == '>') return take(at, 3, token, TOKEN_THREE_WAY);
        return scan_operator(at, token, TOKEN_LESS, TOKEN_LESS_EQUAL, TOKEN_SHIFT_LEFT);
    case '>':
        if (at[1] == '>' && at[2] == '=') return take(at, 3, token, TOKEN_SHIFT_RIGHT_ASSIGN);
        return scan_operator(at, token, TOKEN_GREATER, TOKEN_GREATER_EQUAL, TOKEN_SHIFT_RIGHT);
    case '.':
        if (at[1] == '.' && at[2] == '.') return take(at, 3, token, TOKEN_ELLIPSIS);
        return at[1] == '*' ? take(at, 2, token, TOKEN_DOT_STAR) : take(at, 1, token, TOKEN_DOT);
    default: return take(at, 1, token, TOKEN_STRAY);
    }
}

/* Fills in the token that starts at `start`, and returns its end. */
static inline const char *scan_token(Lexer *lexer, const char *start, Token *token) {
    const char *end = start;
    token->text = start;
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]))) {
        token->kind = TOKEN_NUMBER;
        end = scan_number(start);
    } else if (is_word_character(*start)) {
        do end++;
        while (is_word_character(*end));
        if ((*end == '"' || *end == '\'') && is_literal_prefix(start, (size_t)(end - start)))
            return scan_literal(lexer, start, end, token);
        token->name = intern(lexer->context, start, (size_t)(end - start));
        token->kind = token->name->keyword ? token->name->keyword : TOKEN_IDENTIFIER;
        token->flags |= TOKEN_IS_WORD;
    } else if (*start == '"' || *start == '\'') {
        return scan_literal(lexer, start, start, token);
    } else {
        end = scan_punctuator(start, token);
    }
    token->length = (uint32_t)(end - start);
    return end;
}

/* Scans a token again, from a copy that has the line joined to the next. */
static const char *scan_spliced_token(Lexer *lexer, const char *start, Token *token) {
    char joined[LONGEST_SPLICED_TOKEN];
    size_t length = 0;
    for (const char *at = start; at < lexer->end && !strchr("\n\"' ", *at); at = skip_splices(at + 1)) {
        if (length == sizeof joined - 1) break;
        joined[length++] = *at;
    }
    joined[length] = 0;
    token->flags &= ~TOKEN_IS_WORD;
    scan_token(lexer, joined, token);
    if (!(token->flags & TOKEN_IS_WORD)) token->text = arena_string(&lexer->context->arena, joined, token->length);
    for (uint32_t i = 1; i < token->length; i++) start = skip_splices(start + 1);
    return start + 1;
}

void lexer_next(Lexer *lexer, Token *token) {
    uint8_t flags = skip_space(lexer);
    const char *start = lexer->token_start = lexer->cursor;
    *token = (Token){.text = start, .location = lexer_location(lexer, start), .flags = flags};
    if (start >= lexer->end || *start == '\n') return;
    lexer->at_line_start = false;
    const char *end = scan_token(lexer, start, token);
    if (*end == '\\' && splice_length(end) && token->length < LONGEST_SPLICED_TOKEN && token->kind != TOKEN_STRING &&
        token->kind != TOKEN_CHARACTER && token->kind != TOKEN_STRAY)
        end = scan_spliced_token(lexer, start, token);
    lexer->cursor = end;
}

/* The character that starts here. A byte that starts no UTF-8 sequence is taken for Latin-1. */
static uint32_t decode_character(const unsigned char *at) {
    if (at[0] >> 5 == 6 && at[1] >> 6 == 2) return (at[0] & 0x1fU) << 6 | (at[1] & 0x3f);
    if (at[0] >> 4 == 14 && at[1] >> 6 == 2 && at[2] >> 6 == 2)
        return (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3f);
    return at[0];
}

void lexer_check_word(Context *context, const Token *word) {
    const unsigned char *text = (const unsigned char *)word->name->text;
    for (uint32_t i = 0; text[i]; i++) {
        bool continues = i && text[i - 1] >= 0x80 && text[i] >> 6 == 2;
        if (text[i] < 0x80 || continues) continue;
        uint32_t character = decode_character(text + i);
        bool is_mark = character == 0xa0 || character == 0xd7 || (character >= 0x2000 && character <= 0x206f) ||
                       character == 0x2212 || character == 0x3000 || character == 0xfeff;
        if (is_mark)
            fail(context, word->location,
                 "stray character U+%04X in the program: it is invisible, or only looks like ASCII", character);
    }
}

char lexer_peek(const Lexer *lexer) {
    Lexer ahead = *lexer;
    skip_space(&ahead);
    return ahead.cursor < ahead.end && *ahead.cursor != '\n' ? *ahead.cursor : 0;
}

bool lexer_header_name(Lexer *lexer, Token *token) {
    skip_space(lexer);
    const char *start = lexer->cursor;
    if (*start != '<') return false;
    size_t length = strcspn(start, ">\n");
    if (start[length] != '>') return false;
    *token = (Token){
        .text = start, .length = (uint32_t)length + 1, .location = lexer_location(lexer, start), .kind = TOKEN_STRING};
    lexer->cursor += token->length;
    return true;
}

/* Moves past the comment, splice or literal that starts here, or else past one character. */
static const char *skip_opaque(const Lexer *lexer, const char *at) {
    const char *next = NULL;
    bool follows_word = at > lexer->origin && is_word_character(at[-1]);
    if (*at == '/')
        next = skip_comment(lexer, at);
    else if (*at == '\\')
        next = skip_splices(at);
    else if (*at == '"')
        next = follows_word && at[-1] == 'R' ? find_raw_closing_quote(lexer, at) : find_closing_quote(lexer, at);
    else if (*at == '\'' &&
             !(follows_word && isxdigit((unsigned char)at[-1]) && isxdigit((unsigned char)at[1]) && at[2] != '\''))
        next = find_closing_quote(lexer, at); /* or 1'000 */
    if (next && (*at == '"' || *at == '\'') && *next == *at) next++;
    return next && next > at ? next : at + 1;
}

void lexer_skip_line(Lexer *lexer) {
    const char *at = lexer->cursor;
    while (at < lexer->end && *(at += strcspn(at, "\n/\\\"'")) != '\n' && at < lexer->end) at = skip_opaque(lexer, at);
    lexer->cursor = at;
}

const char *lexer_find_closing_brace(const Lexer *lexer) {
    uint32_t depth = 1;
    for (const char *at = lexer->cursor; (at += strcspn(at, "{}#/\"'")) < lexer->end && *at != '#';
         at = skip_opaque(lexer, at)) {
        depth += (*at == '{') - (*at == '}');
        if (!depth) return at;
    }
    return NULL;
}

void lexer_skip_to_directive(Lexer *lexer) {
    lexer->in_directive = false;
    do {
        lexer_skip_line(lexer);
        skip_space(lexer);
    } while (lexer->cursor < lexer->end && *lexer->cursor != '#');
    lexer->at_line_start = true;
}
