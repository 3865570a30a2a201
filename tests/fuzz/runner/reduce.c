/* Delta debugging on text: removes runs of statements, unwraps blocks and simplifies parenthesized expressions, for as
 * long as the failure stays the same. It relies on the generators' layout, where a line is a whole statement or opens
 * or closes a block. A candidate that is no longer a valid program fails in another way, and is rejected. */
#include "tests/fuzz/runner/reduce.h"

#include <ctype.h>

#include "tests/fuzz/runner/campaign.h"
#include "tests/fuzz/runner/reference.h"

typedef struct Reducer {
    Context *context;
    const Settings *settings;
    const Verdict *verdict;
    char *text;
} Reducer;

static const char *next_letter(const char *text) {
    while (*text && *text != '\n' && (!isalpha((unsigned char)*text) || isxdigit((unsigned char)*text) || *text == 'x'))
        text++;
    return text;
}

/* Compares the first lines, without locations and without anything that could be part of a number. */
static bool is_same_message(const char *a, const char *b) {
    enum { LETTERS_COMPARED = 24 };
    a = strstr(a, "error"), b = strstr(b, "error");
    for (int i = 0; a && b && i < LETTERS_COMPARED; i++, a++, b++) {
        a = next_letter(a), b = next_letter(b);
        if (*a != *b) return false;
        if (!isalpha((unsigned char)*a)) break;
    }
    return true;
}

static bool fails_alike(Reducer *reducer, const char *candidate) {
    candidate = with_checksum(reducer->context, reducer->settings, candidate);
    if (!candidate) return false;
    Verdict verdict = run_isolated(reducer->context, reducer->settings, candidate);
    return verdict.stage == reducer->verdict->stage && verdict.variant == reducer->verdict->variant &&
           is_same_message(verdict.message, reducer->verdict->message);
}

/* Such a line, a function's last return for instance, guards against undefined behaviour. It goes only together with
 * its whole function. */
static bool holds_kept_line(const char *start, const char *end) {
    static const char mark[] = "// keep";
    bool starts_function = start[-1] == '\n' && *start != ' ';
    return !starts_function && memmem(start, strchrnul(end - 1, '\n') - start, mark, strlen(mark));
}

/* Tries the text with everything from `start` to `end` replaced by something shorter. */
static bool try_replacing(Reducer *reducer, char *start, const char *end, const char *with, size_t length) {
    if ((ptrdiff_t)length >= end - start) return false;
    if (start > reducer->text && holds_kept_line(start, end)) return false;
    Arena *arena = &reducer->context->arena;
    ArenaMark mark = arena_mark(arena);
    char *candidate =
        arena_format(arena, "%.*s%.*s%s", (int)(start - reducer->text), reducer->text, (int)length, with, end);
    bool is_kept = fails_alike(reducer, candidate);
    if (is_kept) memcpy(reducer->text, candidate, strlen(candidate) + 1);
    arena_rewind(arena, mark);
    return is_kept;
}

static char *next_line(char *line) {
    char *end = strchrnul(line, '\n');
    return end + (*end != 0);
}

static char first_character(const char *line) {
    return line[strspn(line, " ")];
}

/* The line after the statement that starts at `line`, with the blocks that it opens; NULL at the end of a block.
 * Csmith puts an opening brace on a line of its own. */
static char *statement_end(char *line) {
    if (!*line || first_character(line) == '}') return NULL;
    int depth = 0;
    char last = 0;
    do {
        for (char *end = next_line(line); line < end; line++) {
            depth += (*line == '{') - (*line == '}');
            if (!isspace((unsigned char)*line)) last = *line;
        }
    } while (*line && (depth > 0 || (first_character(line) == '{' && (last == ')' || last == 'e'))));
    return line;
}

/* Removes up to `run` statements at a time. The one launch comment that must stay fails differently when it goes. */
static void remove_statements(Reducer *reducer, int run) {
    for (char *line = reducer->text; *line;) {
        char *end = line;
        int count = 0;
        while (count < run && statement_end(end)) end = statement_end(end), count++;
        if (count > run / 2 && try_replacing(reducer, line, end, "", 0)) continue;
        bool opens_block = memchr(line, '{', end - line);
        line = count && !opens_block ? end : next_line(line);
    }
}

/* Replaces a statement by the contents of its first block. */
static void unwrap_blocks(Reducer *reducer) {
    for (char *line = reducer->text; *line; line = next_line(line)) {
        char *end = statement_end(line), *body = next_line(line);
        if (!end || end == body || *line != ' ') continue;
        if (first_character(body) == '{' && !memchr(line, '{', body - line)) body = next_line(body);
        char *body_end = body;
        while (body_end < end && statement_end(body_end)) body_end = statement_end(body_end);
        try_replacing(reducer, line, end, body, body_end - body);
    }
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* The end of the name, call, subscript or parenthesized group at `at`. */
static char *term_end(char *at) {
    while (is_name_character(*at) || *at == '.') at++;
    for (int depth = 0; *at && (depth || *at == '(' || *at == '['); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return at;
}

/* Tries a constant in a term's place, and then each of its operands. */
static bool simplify_term(Reducer *reducer, char *start) {
    char *end = term_end(start), *inside = start + strcspn(start, "([") + 1;
    if (inside >= end) return false;
    if (try_replacing(reducer, start, end, "1", 1)) return true;
    for (char *at = inside; at < end - 1;) {
        char *operand_end = term_end(at);
        if (operand_end > at && try_replacing(reducer, start, end, at, operand_end - at)) return true;
        at = operand_end > at ? operand_end : at + 1;
    }
    return false;
}

/* Only within functions, whose lines are indented, and not at a line's start, where a keyword would be. */
static void simplify_expressions(Reducer *reducer) {
    for (char *line = reducer->text; *line; line = next_line(line)) {
        if (*line != ' ') continue;
        for (char *at = line + strspn(line, " ") + 1; at < strchrnul(line, '\n'); at++)
            while (!is_name_character(at[-1]) && at[-1] != '.' && simplify_term(reducer, at)) continue;
    }
}

/* A checksum belongs to the whole program. g++ must find each candidate's, unless the first variant can stand in. */
static char *without_checksum(Arena *arena, const char *program, const Verdict *verdict) {
    if (strncmp(program, CHECKSUM_COMMENT, strlen(CHECKSUM_COMMENT)) != 0) return arena_format(arena, "%s", program);
    bool needs_reference = verdict->variant == 0 && verdict->stage != STAGE_COMPILING;
    return arena_format(arena, "%s%s", needs_reference ? CHECKSUM_COMMENT : ONE_THREAD_COMMENT, strchr(program, '\n'));
}

const char *reduce(Context *context, const Settings *settings, const char *program, const Verdict *verdict) {
    Reducer reducer = {context, settings, verdict, without_checksum(&context->arena, program, verdict)};
    for (size_t before = SIZE_MAX; strlen(reducer.text) < before;) {
        before = strlen(reducer.text);
        for (int run = 16; run; run /= 4) remove_statements(&reducer, run);
        unwrap_blocks(&reducer);
        /* Expressions are many, so they wait until statements no longer go quickly. */
        if (strlen(reducer.text) > before - before / 8) simplify_expressions(&reducer);
    }
    return reducer.text;
}
