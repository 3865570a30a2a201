/* Checking expressions: from syntax to the explicit trees of tree.h. */
#pragma once

#include "frontend/check/names/names.h"
#include "frontend/check/tree.h"
#include "frontend/check/types/types.h"

/* Building trees from operands that are known to fit: build.c */

Expression *new_expression(Checker *checker, ExpressionKind kind, CType *type, Expression *left, Location location);
Expression *constant(Checker *checker, CType *type, uint64_t bits, Location location);
/* The variable itself, or what it refers to. */
Expression *object_expression(Checker *checker, Object *object, Location location);
Expression *routine_expression(Checker *checker, Routine *routine, Location location);
Expression *dereference(Checker *checker, Expression *pointer);
Expression *address_of(Checker *checker, Expression *place);
/* The field as it is held: a reference as a pointer. `object` is of the class that holds the field. */
Expression *field_storage(Checker *checker, Expression *object, const Field *field);
/* `object` is of the field's class, or of one that derives from it. */
Expression *field_of(Checker *checker, Expression *object, const Field *field);
/* The object of another class that contains `object`, or is a base of it, `offset` bytes on. */
Expression *part_of(Checker *checker, Expression *object, CType *type, uint64_t offset);
Expression *base_of(Checker *checker, Expression *object, CType *base);
Expression *element_of(Checker *checker, Expression *pointer, Expression *index);
Expression *offset_pointer(Checker *checker, Expression *pointer, Expression *index, int64_t scale);
Expression *binary_expression(Checker *checker, TokenKind punctuator, CType *type, Expression *left, Expression *right);
Expression *conditional(Checker *checker, Expression *condition, Expression *left, Expression *right);
/* `first` may be NULL. */
Expression *sequence(Checker *checker, Expression *first, Expression *second);
Expression *initialization(Checker *checker, Expression *place, Expression *value);
Expression *scalar_cast(Checker *checker, Expression *value, CType *type);
Expression *operation(Checker *checker, const char *mnemonic, CType *type, Location location);
Expression *new_aggregate(Checker *checker, CType *type, bool clears, Location location);
void add_element(Checker *checker, Expression *aggregate, uint64_t offset, const Field *field, Expression *value);
Expression *with_category(Checker *checker, const Expression *expression, Category category);
/* What a call or a cast of reference type designates, given its pointer. */
Expression *referent(Checker *checker, Expression *pointer, const CType *reference);
Expressions one_expression(Checker *checker, Expression *expression);

/* Arrays and functions decay and glvalues are loaded. Classes stay as they are. */
Expression *rvalue(Checker *checker, Expression *expression);
Expression *trivial_copy(Checker *checker, Expression *place);
/* A glvalue: the expression itself, or a temporary that holds it. */
Expression *materialize(Checker *checker, Expression *expression);
/* Appends to `*setup` the evaluation of a scalar, and returns an expression that may be used many times. */
Expression *evaluate_once(Checker *checker, Expression *value, Expression **setup);
Object *new_temporary(Checker *checker, CType *type, Location location);
/* A read-only variable that the compiler makes; the caller gives it an initializer or its bytes. */
Object *new_constant_data(Checker *checker, const char *name, CType *type, Location location);
/* Evaluates `body` for each value of `index` below `count`. */
Expression *repetition(Checker *checker, Object *index, Expression *count, Expression *body);
/* Ends a full expression, destroying the temporaries made since the last one ended. */
Expression *full_expression(Checker *checker, Expression *expression);
Expression *discarded(Checker *checker, Expression *expression);
/* Notes that the variable which `place` lies in must have an address. */
void note_address_taken(const Expression *place);
/* The variable or temporary that `place` is known to lie in, or NULL. */
Object *root_object(const Expression *place);
/* The array, if `pointer` is one that has decayed plus an index; else NULL. */
const Expression *indexed_array(const Expression *pointer);
/* Whether finding the place may do anything. */
bool has_effects(const Expression *place);
const Field *bit_field_of(const Expression *expression);

/* Syntax: expression.c, primary.c, literal.c, operator.c, cast.c, member.c, builtin.c, lambda.c, allocation.c */

Expression *check_expression(Checker *checker, Scope *scope, const Syntax *syntax);
Expression *read_expression(Checker *checker, Scope *scope, TokenRange tokens);
Expression *check_unevaluated(Checker *checker, Scope *scope, const Syntax *syntax);
/* The items of an argument_list. */
Expressions check_arguments(Checker *checker, Scope *scope, const Syntax *list);
/* The comma-separated items within any brackets. */
Expressions read_items(Checker *checker, Scope *scope, const Token *open);
CType *read_decltype(Checker *checker, Scope *scope, const Token *keyword);
/* What decltype gives for an expression that is not a plain name. */
CType *reference_type_of(Checker *checker, const Expression *expression);

Expression *check_name(Checker *checker, Scope *scope, const Syntax *syntax, bool is_called);
Expression *use_object(Checker *checker, Object *object, Location location);
Object *find_self(const Scope *scope);
Expression *check_this(Checker *checker, Scope *scope, Location location);
Expression *overloads_expression(Checker *checker, Scope *scope, const NameUse *use, Expression *object);

Expression *check_literal(Checker *checker, TokenRange tokens);
Expression *string_expression(Checker *checker, const char *text, size_t length, Location location);
/* The bytes of adjacent string literals. */
Buffer read_string(Checker *checker, TokenRange tokens);

Expression *apply_unary(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *operand,
                        bool is_postfix);
Expression *apply_binary(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *left,
                         Expression *right);
Expression *apply_assignment(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *left,
                             Expression *right);
Expression *apply_subscript(Checker *checker, Scope *scope, const Token *bracket, Expression *left, Expression *right);
Expression *apply_conditional(Checker *checker, Expression *condition, Expression *left, Expression *right);
/* Rejects anything but an lvalue that can be stored to; `what` is what wants to. */
void require_modifiable(Checker *checker, Expression *place, const char *what);
Expression *assignment(Checker *checker, Expression *place, Expression *value, Location location);

/* `cast` is the keyword of a named cast, or TOKEN_LEFT_PAREN. */
Expression *apply_cast(Checker *checker, TokenKind cast, CType *type, Expression *operand, Location location);

/* The function, or a function template's pattern; NULL for any other entity. */
const Routine *declared_routine(const Entity *entity);
/* The class of the first field or non-static member function among them, or NULL. */
const Record *instance_member_of(Entities found);
/* Rejects the use of a private member from outside its class. */
void require_access(Checker *checker, const Scope *scope, const Record *record, const Name *member, Location location);
Expression *check_member(Checker *checker, Scope *scope, const Syntax *syntax);
/* The member that `use` found, of a glvalue or prvalue of class type. */
Expression *select_member(Checker *checker, Scope *scope, Expression *object, const NameUse *use);
/* Whether `object.name` or `object->name` names a template, given the tokens of `object`. */
bool is_member_template(Checker *checker, Scope *scope, TokenRange object, const Token *name);

/* NULL unless the compiler itself provides the name. */
Expression *builtin_variable(Checker *checker, const Token *name, const Token *member);
Expression *builtin_call(Checker *checker, const Token *token, Expressions arguments);
Expression *call_printf(Checker *checker, const Routine *printf, Expressions arguments, Location location);
bool is_intrinsic(const Token *token);
Expression *check_intrinsic(Checker *checker, Scope *scope, const Token *token);

Expression *check_lambda(Checker *checker, Scope *scope, TokenRange tokens);
/* A closure is made in three steps. Its captures can be named in `tag.scope`; `tokens` are the whole lambda. */
Record *new_closure(Checker *checker, Scope *scope, const Token *open);
void add_capture(Checker *checker, Record *record, Object *object, CType *type, bool copies_pointee);
void finish_closure(Checker *checker, Record *record, TokenRange tokens);
/* The closure that the host calls __kcc_closure<arguments>, or NULL if it has no such lambda. */
CType *host_closure(Checker *checker, Arguments arguments);
/* The call operator of a closure; `scope` binds the invented parameters of a generic one. */
Routine *read_lambda_operator(Checker *checker, Scope *scope, Record *record);
/* The function that a closure without captures converts to, or NULL. */
Routine *lambda_as_function(Checker *checker, Record *record);

Expression *check_new(Checker *checker, Scope *scope, const Syntax *syntax);
Expression *check_delete(Checker *checker, Scope *scope, const Syntax *syntax);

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
Entities conversion_functions(Checker *checker, Record *record);

/* Overload resolution and calls: overload.c, call.c */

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
} Resolution;

Resolution resolve(Checker *checker, const Call *call);
/* Rejects a call that has no best function. */
Routine *resolve_or_reject(Checker *checker, const Call *call, const char *name);
/* The one function of the set that has this type, or the only one if `type` is NULL; otherwise NULL. */
Routine *select_overload(Checker *checker, const Expression *expression, CType *type);
/* Rejects a set that does not come to one function. */
Expression *only_overload(Checker *checker, const Expression *expression);
_Noreturn void reject_host_call(Checker *checker, const char *name, Location location);

Expression *apply_call(Checker *checker, Scope *scope, const Token *at, Expression *callee, Expressions arguments);
/* `object` is NULL for a constructor or a function without `this`. The call is never virtual. */
Expression *call_routine(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                         Location location);
/* The same, through the virtual table where that is needed. */
Expression *call_member(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                        Location location);
/* Calls a function that the device headers declare. */
Expression *call_library(Checker *checker, const char *name, Expressions arguments, Location location);
/* NULL if no overloaded operator is viable. */
Expression *call_operator(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expressions operands);
/* Whether a copy of the class's bytes would not do for it. Such an argument is passed by the address of a temporary. */
bool has_identity(const CType *type);
Expression *promote_variadic(Checker *checker, Expression *argument);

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
