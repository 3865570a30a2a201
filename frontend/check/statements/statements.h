/* Checking function bodies. The statements that hold others are stepped through here, token by token, so that each
 * simple statement is parsed with the names that are in scope at it. */
#pragma once

#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

void check_body(Checker *checker, Routine *routine);
Expression *check_statement_expression(Checker *checker, Scope *scope, const Token *brace);
AsmStatement *check_asm(Checker *checker, Scope *scope, const Syntax *syntax);

/* The rest is shared by the files of this folder. */

/* A block that is being read. */
typedef struct {
    Checker *checker;
    Scope *scope;
    const Token *at;
    Statement *block, **tail;
} BlockReader;

BlockReader open_block(Checker *checker, Scope *parent, const Token *at);
Statement *close_block(BlockReader *reader);
Statement *append_statement(BlockReader *reader, StatementKind kind, Location location);
/* Closes `inner` as the next statement of `outer`, which goes on from where `inner` stopped. */
void append_block(BlockReader *outer, BlockReader *inner);
void append_declaration(BlockReader *reader, Object *object);
void append_goto(BlockReader *reader, Label *label, Location location);
Label *new_label(Checker *checker, Location location);

void read_statement(BlockReader *reader);
/* Reads a statement in a scope of its own. */
Statement *read_substatement(BlockReader *reader);
/* A declaration or an expression, without its semicolon. Returns the last variable that it declares. */
Object *read_simple_statement(BlockReader *reader, TokenRange tokens);
/* The first semicolon outside brackets, or else the end. */
const Token *find_semicolon(TokenRange tokens);

/* Reads something whose errors do not keep what follows from being checked. Returns false if there was one. */
bool read_independently(BlockReader *reader, TokenRange tokens,
                        void (*read)(BlockReader *reader, TokenRange tokens, void *result), void *result);
/* The token after a statement that is not checked. */
const Token *skip_statement(Checker *checker, const Token *at);
void read_independent_statement(BlockReader *reader, TokenRange tokens);

/* Declares the names in `[a, b]` as the parts of `object`: bindings.c */
void declare_bindings(BlockReader *reader, Object *object);

/* control.c */
void read_if(BlockReader *outer);
void read_switch(BlockReader *outer);
void read_case(BlockReader *reader);
void read_loop(BlockReader *outer, uint32_t unroll);
