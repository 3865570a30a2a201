/* What the parts of the marker share. */
#pragma once

#include "frontend/parse/mark.h"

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

static inline TokenRange rest(const Marker *marker) {
    return (TokenRange){marker->at, marker->limit};
}

static inline TokenKind kind_at(const Marker *marker, const Token *token) {
    return token < marker->limit ? token->kind : TOKEN_END;
}

static inline bool is_modifier(Terminal terminal) {
    return terminal == TERMINAL_QUALIFIER || terminal == TERMINAL_STORAGE || terminal == TERMINAL_ATTRIBUTE;
}

static inline Terminal terminal_number(const Marker *marker, uint32_t index) {
    return (Terminal)(marker->marking.terminals.items[index] - FIRST_TERMINAL_BYTE);
}

/* terminals.c */

/* Adds one terminal for the tokens up to `end`, and moves there. */
void add_terminal(Marker *marker, Terminal terminal, const Token *end);
bool follows_operand(const Marker *marker);
/* The terminal of a token that needs no context. */
Terminal plain_terminal(TokenKind kind);

/* mark_names.c */

bool closes_cast(const Marker *marker, uint32_t close);
void mark_member_name(Marker *marker);
/* Marks the name of a constructor, a destructor or a conversion function, if this is one. */
bool mark_special_name(Marker *marker);
bool is_virtual_specifier(const Marker *marker, const Token *token);
bool may_hold_function_suffix(const Marker *marker);
void mark_name(Marker *marker);
void mark_tag(Marker *marker);
