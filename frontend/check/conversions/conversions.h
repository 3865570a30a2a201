/* How a value gets to a type: conversions, casts, overload resolution and initialization. */
#pragma once

#include "frontend/check/build.h"

/* Implicit conversions: conversion.c */

typedef enum { RANK_EXACT, RANK_PROMOTION, RANK_CONVERSION, RANK_USER, RANK_ELLIPSIS, RANK_NONE } Rank;

typedef struct {
    Rank rank;
    Rank second_rank;  /* of what follows a user-defined conversion */
    Routine *through;  /* that conversion, unless it is ambiguous or initializes an aggregate */
    CType *target;     /* what is bound, or the result */
    uint32_t distance; /* from derived to base; void lies beyond every base */
    bool binds_reference, binds_rvalue_reference, makes_bool_of_pointer, adds_qualifiers;
} Conversion;

enum { ALLOW_STANDARD = 0, ALLOW_USER = 1, ALLOW_EXPLICIT = 3 };

Conversion classify_conversion(Checker *checker, Expression *from, CType *to, unsigned allowed);
/* Whether the object has the qualifiers and the category that a member function asks for. */
bool suits_object(const Prototype *prototype, const Expression *object);
/* How well an object suits a member function. */
Conversion classify_object(Checker *checker, Expression *object, const Routine *routine);
/* Negative if `left` is the better. */
int compare_conversions(const Conversion *left, const Conversion *right);
bool converts_by_qualification(const CType *from, const CType *to);

/* Copy-initializes a `to`. For a reference the result is the pointer that it holds. */
Expression *convert(Checker *checker, Expression *from, CType *to);
Expression *convert_allowing(Checker *checker, Expression *from, CType *to, unsigned allowed);
/* To a base or from one. A null pointer stays null. */
Expression *convert_class_pointer(Checker *checker, Expression *pointer, CType *to);
Expression *convert_to_bool(Checker *checker, Expression *from);
/* A class converts through its one conversion function to a scalar, preferring `hint`; anything else is an rvalue. */
Expression *convert_to_scalar(Checker *checker, Expression *from, const CType *hint);
Expression *promote(Checker *checker, Expression *value);
/* In braces, a conversion that may lose the value fails a substitution. Elsewhere nvcc lets it through. */
void forbid_narrowing(Checker *checker, Expression *from, const CType *to);
Entities conversion_functions(Checker *checker, Record *record);
/* The conversion function, or its template's instance for this type; or NULL. */
Routine *conversion_candidate(Checker *checker, const Entity *entity, CType *to, Location location);

/* Casts: cast.c */

/* `cast` is the keyword of a named cast, or TOKEN_LEFT_PAREN. */
Expression *apply_cast(Checker *checker, TokenKind cast, CType *type, Expression *operand, Location location);

/* Overload resolution: overload.c */

/* In C++20 a comparison may also call `==` or `<=>`, with its operands either way round. */
typedef enum { FORM_WRITTEN, FORM_REWRITTEN, FORM_REVERSED, FORM_COUNT } CallForm;

typedef struct {
    Entities candidates;
    const Overloads *overloads; /* for explicit template arguments; may be NULL */
    Expression *object;         /* of a member call, or NULL */
    Expressions arguments;
    bool is_operator; /* a member takes the first argument as its object */
    bool skips_explicit;
    bool forbids_user_conversions;
    const Record *copied; /* no user-defined conversion may make a first argument of this class */
    Location location;
} Call;

typedef struct {
    Routine *best;  /* NULL if none is viable */
    Routine *rival; /* set if the call is ambiguous */
    Rank best_rank; /* among the conversions that `best` needs */
    CallForm form;
} Resolution;

Resolution resolve(Checker *checker, const Call *call);
/* Takes a call for each of the first `count` forms. */
Resolution resolve_forms(Checker *checker, const Call *calls, uint32_t count);
/* Returns the chosen function, unless a substitution may not use it. */
Routine *accessible_choice(Checker *checker, const Call *call, Routine *chosen);
_Noreturn void reject_ambiguous(Checker *checker, const Call *call, Resolution resolution, const char *name);
/* Rejects a call that has no best function. */
Routine *resolve_or_reject(Checker *checker, const Call *call, const char *name);
/* The one function of the set that has this type, or the only one if `type` is NULL; otherwise NULL. */
Routine *select_overload(Checker *checker, const Expression *expression, CType *type);
/* The function that was selected from the set, or the pointer to it if it is a member. */
Expression *designate_routine(Checker *checker, const Expression *overloads, Routine *routine);
/* Rejects a set that does not come to one function. */
Expression *only_overload(Checker *checker, const Expression *expression);
_Noreturn void reject_host_call(Checker *checker, const Token *declared, const char *name, Location location);

/* Initialization: initialize.c, aggregate.c. For a reference the result is the pointer that it holds. */

/* Rejects a type that is incomplete or abstract. */
void require_concrete(Checker *checker, CType *type, Location location);
/* NULL if the object is left as it is. */
Expression *default_initialize(Checker *checker, CType *type, Location location);
Expression *value_initialize(Checker *checker, CType *type, Location location);
Expression *direct_initialize(Checker *checker, CType *type, Expressions arguments, Location location);
/* The result's type has the length that an array of unknown length gets. */
Expression *list_initialize(Checker *checker, CType *type, Expression *braces, bool is_direct);
Expression *construct(Checker *checker, CType *type, Routine *constructor, Expressions arguments, Location location);
/* From an object of the class, or of one derived from it. */
Expression *copy_construct(Checker *checker, CType *type, Expression *source, bool is_direct);
Expression *initialize_aggregate(Checker *checker, CType *type, Expression *braces);
/* The T of std::initializer_list<T>, which may be a pattern; NULL for any other type. */
CType *list_element_type(const CType *type);
Expression *make_initializer_list(Checker *checker, CType *type, Expression *braces);
/* NULL unless `value` is a string literal that can initialize this array. */
Expression *initialize_from_string(Checker *checker, CType *type, const Expression *value);
/* Copies an array or anything else, as a capture or an implicit copy constructor does. */
Expression *copy_initialize_whole(Checker *checker, CType *type, Expression *source);
/* A field's default member initializer, in the object that `self` points at. */
Expression *default_member_value(Checker *checker, const Field *field, Object *self);
/* Gives each element of an array from `first` on a value. */
void fill_elements(Checker *checker, Expression *aggregate, uint64_t first, Expression *value);
Object *aggregate_self(Checker *checker, Expression *aggregate);
/* NULL if there is nothing to do. */
Expression *destroy(Checker *checker, Expression *place);
/* From the last to the first. `first` and `count` are evaluated many times. */
Expression *destroy_elements(Checker *checker, Expression *first, Expression *count);
Routine *destructor_of(Checker *checker, const Expression *object);
