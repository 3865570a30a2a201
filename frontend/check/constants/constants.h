/* Constant expressions, evaluated by interpreting checked trees.
 *
 * Objects are arrays of bytes, laid out as on the device. A pointer is 64 bits like any other value: a number that
 * stands for an object or a function in the high bits, and an offset in the low ones. */
#pragma once

#include "frontend/check/checker.h"
#include "frontend/check/tree.h"

enum { LARGEST_INITIALIZED = 1 << 28 };

/* Returns false if the scalar prvalue is no constant expression. */
bool evaluate_scalar(Checker *checker, const Expression *expression, uint64_t *bits);

/* The same for a prvalue of any type, into zeroed bytes. */
bool evaluate_bytes(Checker *checker, const Expression *value, bool runs_any_constructor, uint8_t *bytes);

/* Whether the object keeps the value that it is initialized with. */
bool never_changes(const Object *object);

/* The bytes that the object is initialized with, or NULL if they are not constant. */
uint8_t *constant_bytes(Checker *checker, Object *object);

/* Gives a variable its bytes, and an array its length, if its initializer is a large table of numbers: table.c */
bool read_table(Checker *checker, Object *object);
/* An expression for the value of this type that `bytes` hold. */
Expression *constant_from_bytes(Checker *checker, CType *type, const uint8_t *bytes, Location location);

/* The object or function that a constant pointer leads into, with the offset; NULL if it is a plain number. */
const Entity *constant_pointee(const Checker *checker, uint64_t pointer, int64_t *offset);

bool is_symbolic_address(uint64_t bits);
bool is_zero(const uint8_t *bytes, uint64_t size);

/* For when evaluation has just failed. */
_Noreturn void reject_not_constant(Checker *checker, Location location, const char *what);

/* Rejects anything but an integral constant expression; `what` says what it is for. */
Expression *require_integer(Checker *checker, Expression *expression, const char *what);
uint64_t read_integer(Checker *checker, Scope *scope, TokenRange tokens, const char *what);
bool require_truth(Checker *checker, Expression *expression, const char *what);

/* Arithmetic on the bits of scalars: arithmetic.c. These return false where C++ leaves the result undefined. */

uint64_t normalize_bits(const CType *type, uint64_t bits);
bool fold_cast(const CType *from, const CType *to, uint64_t *bits);
uint64_t fold_unary(TokenKind punctuator, const CType *type, uint64_t bits);
bool fold_binary(TokenKind punctuator, const CType *type, uint64_t left, uint64_t right, uint64_t *result);
uint64_t read_scalar(const CType *type, const Field *bit_field, const uint8_t *bytes);
void write_scalar(const CType *type, const Field *bit_field, uint8_t *bytes, uint64_t bits);
