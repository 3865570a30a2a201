/* Makes expression trees from operands that are known to fit. */
#pragma once

#include "frontend/check/tree.h"
#include "frontend/check/types/types.h"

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
/* The variable that a lambda's capture stands for, given its place or the reference that it holds; else NULL. */
Object *captured_original(const Expression *place);
/* The array, if `pointer` is one that has decayed plus an index; else NULL. */
const Expression *indexed_array(const Expression *pointer);
/* Whether finding the place may do anything. */
bool has_effects(const Expression *place);
const Field *bit_field_of(const Expression *expression);
