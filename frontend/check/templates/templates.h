/* Templates: their parameters, deduction, instantiation and packs. */
#pragma once

#include "frontend/check/names/names.h"
#include "frontend/check/tree.h"

/* Parameters and arguments: parameters.c */

/* Reads one `template <...>` at `*cursor` and moves past it. */
Template *read_template_header(Checker *checker, Scope *scope, const Token **cursor, const Token *limit);

/* A scope in which each parameter stands for itself. */
Scope *bind_placeholders(Checker *checker, const Template *generic);
/* `arguments` has one argument for each parameter, a pack for a pack. */
Scope *bind_arguments(Checker *checker, const Template *generic, Scope *parent, Arguments arguments);

/* The name of the parameter that this `auto` in a lambda's parameters stands for. */
Name *invented_name(Checker *checker, const Token *token);

/* Adds a parameter for each `auto` among a function's. */
void invent_parameters(Checker *checker, Template *generic, TokenRange list);
/* The arguments between `less` and `greater`, with packs expanded. */
Arguments read_arguments(Checker *checker, Scope *scope, const Token *less, const Token *greater);
Argument read_argument(Checker *checker, Scope *scope, TokenRange tokens);

/* Deals written arguments out to the parameters, leaving the rest undeduced. Returns false if they are too many. */
bool distribute_arguments(Checker *checker, const Template *generic, Arguments written, Arguments *arguments);
/* Supplies defaults, converts values to their parameters' types and binds them. Rejects what does not fit. */
Scope *complete_arguments(Checker *checker, const Template *generic, Arguments *arguments, Location location);
Arguments flatten_arguments(Checker *checker, Arguments arguments);

/* Packs and dependence: pack.c */

/* Whether the tokens mention a template parameter that has no argument, or a pack that is not being expanded. */
bool tokens_are_dependent(Checker *checker, Scope *scope, TokenRange tokens);
bool mentions_template_parameter(Checker *checker, Scope *scope, TokenRange tokens);
/* Whether the tokens of an instance plainly mean the same in every other. */
bool has_fixed_meaning(Checker *checker, Scope *scope, TokenRange tokens);
bool has_unexpanded_pack(Checker *checker, Scope *scope, TokenRange tokens);

typedef struct {
    Entities packs;
    uint32_t count;
    bool is_dependent; /* the packs hold placeholders */
} Expansion;

Expansion begin_expansion(Checker *checker, Scope *scope, TokenRange pattern);
/* Whether this element is itself the placeholder for a pack, as the second of `<First, Rest...>` is. */
bool stands_for_many(const Expansion *expansion, uint32_t index);

/* An item of a comma-separated list. Unless `...` follows it, it expands to itself. */
typedef struct {
    TokenRange pattern;
    Expansion expansion;
} ItemExpansion;

ItemExpansion take_expansion(Checker *checker, Scope *scope, TokenRange *list);
/* A scope in which each pack's name means its element number `index`. */
Scope *expansion_scope(Checker *checker, Scope *scope, const Expansion *expansion, uint32_t index);
bool is_fold(const Token *open);
/* The pack that the token names, even while it is being expanded, or NULL. */
Entity *find_pack(Checker *checker, Scope *scope, const Token *token);

/* Deduction: deduce.c. `deduced` has a slot for each parameter. */

bool deduce_from_type(Checker *checker, CType *pattern, CType *type, Arguments *deduced);
bool deduce_from_arguments(Checker *checker, Arguments patterns, Arguments arguments, Arguments *deduced);
bool deduce_from_call(Checker *checker, CTypes parameters, Expressions arguments, Arguments *deduced);
Arguments undeduced_arguments(Checker *checker, uint32_t count);
/* Fills the slots of the arguments that are written. Returns false if they are too many. */
bool begin_deduction(Checker *checker, const Template *generic, Arguments written, Arguments *deduced);
bool begins_with_arguments(Arguments all, Arguments first);

/* Compares the first `count` parameters of two function templates. */
bool is_more_specialized_function(Checker *checker, const Template *left, const Template *right, uint32_t count);

/* Instantiation: instantiate.c */

/* Whether it is a function template by the `auto` among its parameters. */
bool has_auto_parameters(const Declaration *declaration);
/* `header` is the last of the declaration's template headers; `outer` binds those before it. */
Template *declare_template(Checker *checker, Scope *outer, const Declaration *declaration, const Token *header);

/* The type that a class or alias template gives for these written arguments. */
CType *instantiate_type(Checker *checker, Template *generic, Arguments written, Location location);
Object *instantiate_variable(Checker *checker, Template *generic, Arguments written, Location location);
bool instantiate_concept(Checker *checker, Template *generic, Arguments written, Location location);
/* Chooses among the primary template and its specializations, if the instance has no definition yet. */
void choose_class_definition(Checker *checker, Record *record);

/* The declaration for these arguments, of which some may be undeduced; NULL if substitution fails. */
Routine *instantiate_routine(Checker *checker, Template *generic, Arguments arguments, Location location);
/* Rejects arguments that instantiate_routine gave no instance for, saying why. */
void explain_substitution(Checker *checker, Template *generic, Arguments arguments, Location location);
/* The instance of this type, which may be NULL for any, given the written arguments; NULL if there is none. */
Routine *instantiate_routine_as(Checker *checker, Template *generic, Arguments written, CType *type, Location location);

/* Constraints: constraint.c */

/* A template, or else a function that is none. */
typedef struct {
    const Template *generic;
    const Routine *routine;
} Constrained;

/* NULL unless the name is a concept's. */
Template *named_concept(const NameUse *use);
/* An empty constraint is satisfied. */
bool is_satisfied(Checker *checker, Scope *scope, TokenRange constraint);
/* Rejects arguments, which `scope` binds, that fail the constraints in the template's header. */
void require_constraints(Checker *checker, const Template *generic, Scope *scope, Arguments arguments,
                         Location location);
bool is_more_constrained(Checker *checker, Constrained left, Constrained right);
/* Of functions that differ only in their constraints, the most constrained one that is satisfied counts. */
bool is_eligible(Checker *checker, const Routine *routine);
/* For two declarations with as many template parameters. Goes by their tokens, so equal constraints may be missed. */
bool have_same_constraints(Checker *checker, Constrained one, Constrained other);
Expression *check_requires(Checker *checker, Scope *scope, const Token *keyword);

/* Class template argument deduction: guide.c */

/* A class template that is named without arguments stands for an instance that its initializer will tell. */
static inline bool is_class_placeholder(const CType *type) {
    return type->kind == CTYPE_INSTANCE && type->arguments->count == 1;
}
CType *deduce_class(Checker *checker, CType *placeholder, Expressions arguments, Location location);
Routine *read_guide(Checker *checker, const Template *guide, Scope *scope);

/* Definitions that stand apart from their declarations: definition.c */

/* An explicit specialization, an out-of-class definition or a later definition of the template; or NULL. */
Routine *find_routine_definition(Checker *checker, const Routine *routine);
/* The instance of the most specialized template, among those before it, that a declaration stands for; or NULL. */
Routine *find_instance_declared_as(Checker *checker, const Routine *declared, Arguments written);
/* Gives a static member or a namespace's variable the initializer that a qualified declaration has. */
void find_object_definition(Checker *checker, Object *object);

typedef struct {
    const Syntax *syntax; /* NULL if there is none */
    Scope *scope;
} TagDefinition;

/* The qualified definition of a class or enumeration. Only an explicit specialization replaces one that it has. */
TagDefinition find_tag_definition(Checker *checker, const Tag *tag, bool is_defined);
/* Tries to read a specialization. One for a class that only the host can lay out is never wanted, so its errors are
 * absorbed; but it is refused if it has an unknown name, which may stand for any type. */
bool attempt_specialization(Checker *checker, void (*work)(Checker *, void *), void *data, const Token *at);
/* Declares the specializations and the definition of a class or variable template, wherever in the file they stand. */
void find_specializations(Checker *checker, Template *primary);

/* The device functions that an explicit instantiation or specialization names: explicit.c */
Routines explicit_instances(Checker *checker, const Pending *pending);
