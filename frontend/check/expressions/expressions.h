/* Checking expressions: from syntax to the explicit trees of tree.h. */
#pragma once

#include "frontend/check/conversions/conversions.h"
#include "frontend/check/names/names.h"

/* Syntax: expression.c */

Expression *check_expression(Checker *checker, Scope *scope, const Syntax *syntax);
Expression *read_expression(Checker *checker, Scope *scope, TokenRange tokens);
Expression *check_unevaluated(Checker *checker, Scope *scope, const Syntax *syntax);
/* The items of an argument_list. */
Expressions check_arguments(Checker *checker, Scope *scope, const Syntax *list);
/* The comma-separated items within any brackets. */
Expressions read_items(Checker *checker, Scope *scope, const Token *open);
CType *read_decltype(Checker *checker, Scope *scope, const Token *keyword);
/* What decltype gives. */
CType *declared_type_of(Checker *checker, const Expression *expression);

/* Names and members: primary.c */

Expression *check_name(Checker *checker, Scope *scope, const Syntax *syntax, bool is_called);
Expression *use_object(Checker *checker, Object *object, Location location);
_Noreturn void reject_host_variable(Checker *checker, const Object *object, Location location);
Object *find_self(const Scope *scope);
Expression *check_this(Checker *checker, Scope *scope, Location location);
Expression *overloads_expression(Checker *checker, Scope *scope, const NameUse *use, Expression *object);

/* The function, or a function template's pattern; NULL for any other entity. */
const Routine *declared_routine(const Entity *entity);
/* The class of the first field or non-static member function among them, or NULL. */
const Record *instance_member_of(Entities found);

Expression *check_member(Checker *checker, Scope *scope, const Syntax *syntax);
/* The member that `use` found, of a glvalue or prvalue of class type. */
Expression *select_member(Checker *checker, Scope *scope, Expression *object, const NameUse *use);
/* Whether `object.name` or `object->name` names a template, given the tokens of `object`. If that cannot be checked
 * yet, as when it is a pack, the guess has to do. */
bool is_member_template(Checker *checker, Scope *scope, TokenRange object, const Token *name, bool guess);

/* Pointers to members: member_pointer.c */

/* `&name`, or NULL unless that is a pointer to member. */
Expression *check_member_address(Checker *checker, Scope *scope, const Syntax *name);
Expression *member_function_pointer(Checker *checker, Expression *function);
Expression *apply_member_pointer(Checker *checker, const Token *at, Expression *object, Expression *member);

/* Literals: literal.c */

Expression *check_literal(Checker *checker, Scope *scope, TokenRange tokens);
Expression *string_expression(Checker *checker, const char *text, Location location);
/* The bytes of adjacent string literals. */
Buffer read_string(Checker *checker, TokenRange tokens);

/* Operators: operator.c */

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

/* C++20's comparisons: comparison.c */

/* The operator that a comparison may be rewritten with: `==` or `<=>`. TOKEN_END for any other. */
TokenKind primary_comparison(TokenKind punctuator);
/* The comparison, from the call of that operator. */
Expression *finish_rewritten(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *call,
                             CallForm form);
Expression *builtin_three_way(Checker *checker, Scope *scope, const Token *at, Expression *left, Expression *right);
/* What a defaulted comparison returns. Deduces its type, if that is `auto`. */
Expression *compare_memberwise(Checker *checker, Routine *routine, Expression *left, Expression *right);

/* What the compiler provides: builtins/ */

/* threadIdx and its kin. */
bool is_coordinate(const Name *name);
/* NULL unless the compiler itself provides the name. */
Expression *builtin_variable(Checker *checker, const Token *name, const Token *member);
Expression *builtin_call(Checker *checker, const Token *token, Expressions arguments);
Expression *call_printf(Checker *checker, const Routine *printf, Expressions arguments, Location location);
bool is_intrinsic(const Token *token);
Expression *check_intrinsic(Checker *checker, Scope *scope, const Token *token);
bool is_trait(const Name *name);
Expression *check_trait(Checker *checker, Scope *scope, const Token *name);

/* What functions promise about exceptions: builtins/noexcept.c */

Expression *check_noexcept(Checker *checker, Scope *scope, const Token *keyword);
bool may_throw(Checker *checker, const Expression *expression);
/* Whether the `noexcept` or `throw` at `word`, with its operand, promises that nothing is thrown. */
bool read_promise(Checker *checker, Scope *scope, const Token *word);
/* The function's type with its promise, which `routine->type` leaves out since finding it may take instantiations. */
CType *full_type_of(Checker *checker, Routine *routine);

/* Lambdas: lambda.c, host_lambda.c */

Expression *check_lambda(Checker *checker, Scope *scope, TokenRange tokens);
/* A closure is made in three steps. Its captures can be named in `tag.scope`; `tokens` are the whole lambda. */
Record *new_closure(Checker *checker, Scope *scope, const Token *open);
void add_capture(Checker *checker, Record *record, Object *object, CType *type, bool copies_pointee);
void finish_closure(Checker *checker, Record *record, TokenRange tokens);
/* The closure that the host calls __kcc_closure<arguments>, or NULL if it has no such lambda. */
CType *host_closure(Checker *checker, Arguments arguments);
/* The call operator of a closure; `scope` binds the invented parameters of a generic one. */
Routine *read_lambda_operator(Checker *checker, Scope *scope, Record *record);
/* The function that a closure without captures converts to, or NULL. A generic one needs `wanted`, its type. */
Routine *lambda_as_function(Checker *checker, Record *record, CType *wanted);

/* new and delete: allocation.c */

Expression *check_new(Checker *checker, Scope *scope, const Syntax *syntax);
Expression *check_delete(Checker *checker, Scope *scope, const Syntax *syntax);

/* Calls: call.c */

Expression *apply_call(Checker *checker, Scope *scope, const Token *at, Expression *callee, Expressions arguments);
/* `object` is NULL for a constructor or a function without `this`. The call is never virtual. */
Expression *call_routine(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                         Location location);
/* The same, through the virtual table where that is needed. */
Expression *call_member(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                        Location location);
/* NULL unless a __host__ __device__ function is calling one of the C library's ways to report failure. */
Expression *call_to_fail_on_host(Checker *checker, Scope *scope, const Syntax *name);
/* Calls a function that the device headers declare. */
Expression *call_library(Checker *checker, const char *name, Expressions arguments, Location location);
/* NULL if no overloaded operator is viable. */
Expression *call_operator(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expressions operands);
/* Whether a copy of the class's bytes would not do for it. Such an argument is passed by the address of a temporary. */
bool has_identity(const CType *type);
Expression *promote_variadic(Checker *checker, Expression *argument);
