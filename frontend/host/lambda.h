/* Lambdas marked __device__ in host functions (--extended-lambda).
 *
 * On the host, such a lambda becomes an object of the class `__kcc_closure<id, Types..., Captures...>`, whose data
 * members are the captures in order. The class reaches the device side in the mangled name of a kernel instance, which
 * so tells the types that only the host compiler knows. */
#pragma once

#include "frontend/split/declaration_list.h"

typedef struct {
    Name *name;
    TokenRange value; /* the name itself, `*this`, or the initializer of `[name = value]` */
} LambdaCapture;

typedef struct {
    uint64_t id;                 /* an unsigned long, equal on both sides and different between files */
    TokenRange tokens;           /* from the `[` to the end of the body */
    ListedDeclaration function;  /* that it is written in */
    VECTOR(Name *) types;        /* the function's template parameters and local aliases that it names */
    bool states_result;          /* it is only for the device, and the last of `types` spells its result type */
    bool captures_reserved_name; /* `this`, or a parameter of a template */
    VECTOR(LambdaCapture) captures;
} DeviceLambda;

typedef VECTOR(DeviceLambda) DeviceLambdas;

DeviceLambdas find_device_lambdas(Context *context, DeclarationList declarations);
