/* Parses marked tokens. Where the tables alone do not settle it, runs tree-sitter and copies its tree into the arena.
 * A tree with an error in it is never used. */
#include <stdlib.h>
#include <tree_sitter/api.h>

#include "frontend/check/names/names.h"
#include "frontend/parse/mark.h"

const TSLanguage *tree_sitter_cuda(void);

static TSTree *run_parser(Checker *checker, const Marking *marking, uint32_t length) {
    if (!checker->parser) {
        checker->parser = ts_parser_new();
        ts_parser_set_language(checker->parser, tree_sitter_cuda());
    }
    return ts_parser_parse_string(checker->parser, NULL, marking->terminals.items, length);
}

void parser_release(Checker *checker) {
    if (checker->parser) ts_parser_delete(checker->parser);
}

Syntax *new_syntax(Checker *checker, SyntaxKind kind, const Token *begin, const Token *end) {
    Syntax *syntax = arena_reserve(checker->arena, sizeof *syntax);
    *syntax = (Syntax){.kind = kind, .begin = begin, .end = end};
    return syntax;
}

/* Without recursion, since a tree is as deep as its longest sum. `expression` nodes, which only wrap, are left out. */
static Syntax *copy_tree(Checker *checker, const Marking *marking, TSNode root) {
    const Token *const *starts = marking->starts.items;
    Syntax *result = NULL, **link = &result;
    VECTOR(Syntax **) resumptions = {0}; /* for each open node, the link after it; NULL for a wrapper */
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        SyntaxKind kind = ts_node_symbol(node);
        Syntax *syntax = NULL;
        if (kind != SYNTAX_EXPRESSION && ts_node_is_named(node)) {
            *link = syntax =
                new_syntax(checker, kind, starts[ts_node_start_byte(node)], starts[ts_node_end_byte(node)]);
            link = &syntax->next;
        }
        if (kind > SYNTAX_TRANSLATION_UNIT && ts_tree_cursor_goto_first_child(&cursor)) {
            vector_push(&checker->context->scratch, &resumptions, syntax ? link : NULL);
            if (syntax) link = &syntax->child;
            continue;
        }
        while (!(more = ts_tree_cursor_goto_next_sibling(&cursor)) && resumptions.count) {
            ts_tree_cursor_goto_parent(&cursor);
            Syntax **resumption = vector_pop(&resumptions);
            if (resumption) link = resumption;
        }
    }
    ts_tree_cursor_delete(&cursor);
    return result;
}

typedef struct {
    uint32_t furthest;
    bool is_stuck;
} Trace;

/* A recovered tree does not say where the parser got stuck, but its log does. */
static void trace_parser(void *payload, TSLogType type, const char *message) {
    Trace *trace = payload;
    const char *column = strstr(message, "col:");
    if (type != TSLogTypeParse || trace->is_stuck) return;
    if (strncmp(message, "resume", strlen("resume")) == 0) trace->is_stuck = true;
    if (!column || strncmp(message, "process", strlen("process")) != 0) return;
    uint32_t position = strtoul(column + strlen("col:"), NULL, 10);
    if (position > trace->furthest) trace->furthest = position;
}

static bool parses(Checker *checker, const Marking *marking, uint32_t length) {
    TSTree *tree = run_parser(checker, marking, length);
    bool has_error = ts_node_has_error(ts_tree_root_node(tree));
    ts_tree_delete(tree);
    return !has_error;
}

static _Noreturn void reject_syntax(Checker *checker, Scope *scope, const Marking *marking, Reading reading) {
    Trace trace = {0};
    ts_parser_set_logger(checker->parser, (TSLogger){&trace, trace_parser});
    parses(checker, marking, marking->terminals.count);
    ts_parser_set_logger(checker->parser, (TSLogger){0});

    const Token *token = marking->starts.items[trace.furthest], *undeclared = marking->undeclared;
    if (undeclared && undeclared <= token) {
        NameUse use = read_qualified_name(checker, scope, (TokenRange){undeclared, undeclared + 1}, NAME_USED);
        reject_undeclared(checker, &use);
    }
    const char *text = spell_range(checker, (TokenRange){token, token + 1});
    Terminal before =
        trace.furthest ? marking->terminals.items[trace.furthest - 1] - FIRST_TERMINAL_BYTE : TERMINAL_STRAY;
    const char *wanted = "an expression";
    if (parses(checker, marking, trace.furthest)) {
        wanted = reading <= READ_EXPRESSION ? "';'" : "',' or a closing bracket";
        if (token->flags & TOKEN_STARTS_LINE)
            reject(checker, token[-1].location, "expected %s after '%s'", wanted,
                   spell_range(checker, (TokenRange){token - 1, token}));
    } else if (before == TERMINAL_DOT || before == TERMINAL_ARROW) {
        wanted = "a member's name";
    } else if (before == TERMINAL_TYPE_NAME || before == TERMINAL_PRIMITIVE) {
        wanted = "a declarator or '('";
    } else if (before == TERMINAL_IDENTIFIER || before == TERMINAL_LITERAL || before == TERMINAL_RIGHT_PAREN ||
               before == TERMINAL_RIGHT_BRACKET) {
        wanted = "an operator, ',' or a closing bracket";
    } else if (reading != READ_STATEMENT && reading != READ_EXPRESSION) {
        wanted = "a type";
    }
    reject(checker, token->location, "expected %s before '%s'", wanted, text);
}

Syntax *parse(Checker *checker, Scope *scope, TokenRange tokens, Reading reading) {
    Arena *scratch = &checker->context->scratch;
    ArenaMark start = arena_mark(scratch);
    descend(checker, tokens.begin->location);
    Marking marking = mark(checker, scope, tokens, reading);
    ascend(checker);

    Syntax *syntax = follow_tables(checker, &marking);
    if (!syntax) {
        TSTree *tree = run_parser(checker, &marking, marking.terminals.count);
        TSNode root = ts_tree_root_node(tree);
        if (!ts_node_has_error(root)) syntax = copy_tree(checker, &marking, root);
        ts_tree_delete(tree);
        if (!syntax) reject_syntax(checker, scope, &marking, reading);
    }
    arena_rewind(scratch, start);
    return syntax;
}
