/* Scopes, lookup, and the reading of qualified names. */
#pragma once

#include "frontend/check/checker.h"

/* Scopes: scope.c */

Scope *new_scope(Checker *checker, ScopeKind kind, Scope *parent);

/* The scope that a declaration written in `scope` belongs to: template parameters' scopes hold none. */
Scope *owning_scope(Scope *scope);
Scope *enclosing_namespace(Scope *scope);
/* The namespace whose members those of an inline or unnamed one count as; else NULL. */
Scope *inline_parent(const Scope *scope);

/* `token` is where the name is declared. */
Entity *declare_entity(Checker *checker, Scope *scope, EntityKind kind, Name *name, const Token *token, void *meaning);
/* Makes what `entity` means known under another name or in another scope. */
Entity *declare_again(Checker *checker, Scope *scope, const Entity *entity, Name *name, const Token *token);

/* Notes the declaration's names, so that looking one up elaborates it. */
Pending *defer_declaration(Checker *checker, Scope *scope, const Declaration *declaration);
void defer_namespace(Checker *checker, Scope *scope, Outline outline);

/* The name under which a scope holds what the outline calls `name`. */
Name *member_name(Checker *checker, const Scope *scope, const DeclaredName *name);

/* As in `using Base::Base` and `S::S()`. */
bool name_repeats_qualifier(const DeclaredName *name);

/* The template of this name in namespace std, or NULL. */
Template *standard_template(Checker *checker, const char *name);
/* Takes in what the device headers declare as `name` in this namespace. */
void consult_library(Checker *checker, Scope *scope, Name *name);

/* What `scope` itself holds so far under `name`. Elaborates nothing. */
Entities declared_in(const Scope *scope, const Name *name);
Pendings pending_in(const Scope *scope, const Name *name);

/* The namespace-level declarations of `something::name`. */
Pendings qualified_declarations(const Checker *checker, const Name *name);

/* Lookup: lookup.c */

typedef struct {
    Name *name;
    const Token *from; /* the use: later declarations are not seen, nor the user's from the device headers */
    bool sees_all;     /* except with this */
    bool types_only;   /* namespaces and templates count */
} Query;

Entities look_up(Checker *checker, Scope *scope, Query query);
Entities look_up_member(Checker *checker, Scope *scope, Query query);
/* In `scope` alone: neither its bases nor the namespaces that it uses. */
Entities look_up_here(Checker *checker, Scope *scope, Query query);

/* Adds the functions of the namespaces and classes that `type` is associated with. */
void look_up_associated(Checker *checker, CType *type, Query query, Entities *found);

static inline Entity *first_entity(Entities found) {
    return found.count ? found.items[0] : NULL;
}
bool is_callable_entity(const Entity *entity);

/* Who may use a member: access.c */

/* `naming` is the class that the member was looked up in, or NULL. */
void require_access(Checker *checker, const Scope *scope, const Record *naming, const Entity *member,
                    Location location);
bool is_accessible_base(Checker *checker, const Scope *scope, const Record *derived, const Record *base);
/* The candidate that the function is, or is an instance of. */
const Entity *entity_of_routine(Entities candidates, const Routine *routine);

/* friend.c: whether the code in `scope`, or the function template being substituted, is a friend's. */
bool is_in_friend(Checker *checker, const Scope *scope, const Record *record);

/* Names as they are written: name.c */

typedef struct {
    Scope *scope; /* that it is written in */
    const Token *begin, *end;
    const Token *token; /* where the last component begins */
    Name *name;         /* of the last component; NULL for decltype */
    Scope *qualifier;   /* NULL if there is none */
    CType *type;        /* that a decltype gives, that a conversion function converts to, or that qualifies */
    const Token *less;  /* opens the last component's template arguments, which `end[-1]` closes */
    Entities found;
    bool is_dependent; /* its qualifier is, so nothing was looked up */
    bool has_typename;
} NameUse;

typedef enum {
    NAME_USED,
    NAME_TAG,      /* after struct, class, union or enum */
    NAME_DECLARED, /* its last component is not looked up */
} NameContext;

bool starts_name(const Token *token);
NameUse read_qualified_name(Checker *checker, Scope *scope, TokenRange tokens, NameContext context);
/* Reads a name after `.` or `->` on an object of this class. */
NameUse read_member_name(Checker *checker, Scope *scope, TokenRange tokens, Record *record);

/* The template that the entity is, or that it is the plain name of an instance of; else NULL. */
Template *template_of(const Entity *entity);
bool names_template(Entities found);
bool names_type(const NameUse *use);
CType *named_type(Checker *checker, Scope *scope, const NameUse *use);
/* The name of the function that overloads this operator. */
Name *operator_name(Checker *checker, TokenKind punctuator);

/* The token's kind, with the two halves of `>>` read as one. */
static inline TokenKind operator_at(const Token *token) {
    return token->kind == TOKEN_GREATER && token->flags & TOKEN_JOINED ? TOKEN_SHIFT_RIGHT : token->kind;
}

/* Names that are not declared: undeclared.c */

/* The end of a message that offers a similar name which is declared, or else nothing. */
const char *suggest_name(Checker *checker, const Scope *innermost, const Name *name, bool looks_outwards);
_Noreturn void reject_undeclared(Checker *checker, const NameUse *use);
