/* What the parts of the search for kernel instances share. */
#pragma once

#include "frontend/check/names/names.h"
#include "frontend/split/declaration_list.h"

/* What the file declares under the name of a carrier. */
typedef struct {
    const Declaration *definition;
    bool has_host_template, has_member, is_overloaded, is_specialized;
    VECTOR(Arguments) visited; /* the instances that were told by their written arguments alone */
} Carrier;

/* A host function, or an instance of one, whose body is to be walked. */
typedef struct {
    const Declaration *declaration;
    Scope *scope;
    bool has_parameters; /* the scope holds them already */
} Visit;

typedef struct {
    Checker *checker;
    Map carriers;    /* by name */
    Map host_bodies; /* the definitions of host carriers by their opening braces */
    Map seen;        /* routines */
    VECTOR(Visit) visits;
    Routines kernels;
    bool has_member_carriers;
    bool is_in_copying_lambda; /* where the variables outside are const, which the scopes do not show */
} Finder;

/* carriers.c */
void find_carriers(Finder *finder, DeclarationList declarations);
/* The `.` or `->` that the name follows, or NULL. */
const Token *member_access_before(const Token *name);
/* The carrier that the token may name, or NULL. */
Carrier *carrier_at(const Finder *finder, const Token *token);
/* Whether its host code may name one, apart from the names that it declares and the members of a class. */
bool names_carrier(const Finder *finder, const Declaration *declaration);
bool range_names_carrier(const Finder *finder, TokenRange tokens);
Scope *namespace_around(const Finder *finder, const Token *token);
_Noreturn void give_up(const Finder *finder, const Token *token);

/* uses.c: each adds a kernel, a visit or nothing */
void note_use(Finder *finder, Scope *scope, const Token *name, const Token *limit);
void note_declared_instance(Finder *finder, Scope *scope, const Declaration *declaration);

/* walk.c */
void walk_function(Finder *finder, Visit visit);
void walk_initializer(Finder *finder, Scope *scope, TokenRange tokens);
