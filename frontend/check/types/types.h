/* Making, classifying, measuring and naming types. */
#pragma once

#include "frontend/check/checker.h"

static inline CType *basic_type(Checker *checker, CTypeKind kind) {
    return &checker->basic_types[kind];
}
static inline CType *size_type(Checker *checker) {
    return basic_type(checker, CTYPE_UNSIGNED_LONG);
}

/* Adds qualifiers. References and functions take none. */
CType *qualified(Checker *checker, CType *type, unsigned qualifiers);
CType *pointer_to(Checker *checker, CType *target);
/* References to references collapse. */
CType *reference_to(Checker *checker, CType *target, CTypeKind kind);
CType *member_pointer_to(Checker *checker, CType *target, CType *owner);
CType *array_of(Checker *checker, CType *element, uint64_t length);
CType *dependent_array_of(Checker *checker, CType *element, Argument length);
CType *function_returning(Checker *checker, CType *result, Prototype prototype);
/* The function type with or without `noexcept`. */
CType *with_promise(Checker *checker, CType *function, bool is_noexcept);
CType *parameter_type(Checker *checker, uint32_t index);
CType *dependent_instance(Checker *checker, Argument generic, Arguments arguments);
CType *expansion_of(Checker *checker, CType *pattern);
CType *new_tagged_type(Checker *checker, CTypeKind kind, Tag *tag);

/* __int128 is a class of the device headers. */
CType *int128_type(Checker *checker, bool is_signed, Location location);
bool is_int128(const CType *type);

/* The type of a parameter or value declared as `type`. */
CType *decayed(Checker *checker, CType *type);
/* How a variable or field of this type is held: a reference as a pointer, and a long double as a double. */
CType *held_as(Checker *checker, CType *type);
CType *promoted(Checker *checker, CType *type);
CType *common_arithmetic_type(Checker *checker, CType *left, CType *right);

static inline bool is_void(const CType *type) {
    return type->kind == CTYPE_VOID;
}
static inline bool is_integer(const CType *type) {
    return type->kind >= CTYPE_BOOL && type->kind < CTYPE_FLOAT;
}
static inline bool is_floating(const CType *type) {
    return type->kind == CTYPE_FLOAT || type->kind == CTYPE_DOUBLE;
}
static inline bool is_unscoped_enum(const CType *type) {
    return type->kind == CTYPE_ENUM && !type->tag->is_scoped;
}
static inline bool is_integral(const CType *type) {
    return is_integer(type) || is_unscoped_enum(type);
}
static inline bool is_arithmetic(const CType *type) {
    return is_integral(type) || is_floating(type);
}
/* As with nvcc, a variable or a value of this type is a double. No field or element can have it. */
static inline bool is_long_double(const CType *type) {
    return type->kind == CTYPE_LONG_DOUBLE;
}
static inline bool is_pointer(const CType *type) {
    return type->kind == CTYPE_POINTER;
}
static inline bool holds_address(const CType *type) {
    return is_pointer(type) || type->kind == CTYPE_MEMBER_POINTER;
}
static inline bool is_record(const CType *type) {
    return type->kind == CTYPE_RECORD;
}
static inline bool is_array(const CType *type) {
    return type->kind == CTYPE_ARRAY;
}
static inline bool is_function(const CType *type) {
    return type->kind == CTYPE_FUNCTION;
}
static inline bool is_composite(const CType *type) {
    return is_record(type) || is_array(type);
}
static inline bool is_const(const CType *type) {
    return type->qualifiers & QUALIFIER_CONST;
}
static inline bool is_volatile(const CType *type) {
    return type->qualifiers & QUALIFIER_VOLATILE;
}
static inline bool is_reference(const CType *type) {
    return type->kind == CTYPE_REFERENCE || type->kind == CTYPE_RVALUE_REFERENCE;
}
static inline bool is_scalar(const CType *type) {
    return is_arithmetic(type) || type->kind == CTYPE_ENUM || holds_address(type) || type->kind == CTYPE_NULLPTR;
}
static inline CType *without_reference(CType *type) {
    return is_reference(type) ? type->target : type;
}
static inline CType *innermost_element(CType *type) {
    while (is_array(type)) type = type->target;
    return type;
}
static inline const CType *innermost_pointee(const CType *type) {
    while (is_pointer(type) || is_array(type)) type = type->target;
    return type;
}
static inline bool has_qualifiers_of(const CType *type, const CType *other) {
    return !(other->qualifiers & ~type->qualifiers);
}

bool is_signed(const CType *type);
bool mentions_auto(const CType *type);

/* Lays a class out if that has not been done, and says whether objects of the type can exist. */
bool is_complete(Checker *checker, CType *type);
void require_complete(Checker *checker, CType *type, Location location);

/* The type must be complete. */
uint64_t size_of(const CType *type);
uint32_t alignment_of(const CType *type);
/* The bytes that assignment may write. */
uint64_t data_size_of(const CType *type);

/* Whatever they promise about exceptions. */
bool prototypes_equal(const Prototype *left, const Prototype *right);
bool arguments_equal(Arguments left, Arguments right);
bool arguments_are_dependent(Arguments arguments);

const char *spell_type(Checker *checker, const CType *type);
const char *spell_parameters(Checker *checker, const Prototype *prototype);
const char *spell_arguments(Checker *checker, Arguments arguments);

/* Classes: layout.c */

void lay_out(Checker *checker, Record *record);

/* How many steps of derivation lead from `base` to `derived`; 0 if none do. Both are classes. */
uint32_t find_base(Checker *checker, CType *derived, const CType *base, uint64_t *offset);

/* Link names: mangle.c and demangle.c */

/* A pattern keeps no record of what is computed from its parameters, such as `T::type` or `N + 1`. */
bool can_mangle(const CType *type);
const char *mangle_routine(Checker *checker, const Routine *routine);
/* NULL if the function is of a kind that no other file can name. */
const char *mangle_static_local(Checker *checker, const Object *object);
const char *mangle_object(Checker *checker, const Object *object);

/* The instance of a kernel template that g++ calls `name`, or NULL if it is no template of this file. */
Routine *demangle_kernel(Checker *checker, const char *name);
