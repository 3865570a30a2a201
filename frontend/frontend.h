/* The front end: from a preprocessed translation unit to IR.
 *
 * Kernels and device variables are the roots. Any other declaration is parsed when a root first looks up its
 * name, and a function's body when the function is first needed, so host code is never parsed. */
#pragma once

#include "frontend/preprocess/preprocess.h"
#include "ir/ir.h"

typedef struct {
    /* The instances of kernel templates that the host code uses, as g++ mangles them. */
    const char *const *kernel_instances;
    uint32_t kernel_instance_count;
    bool finds_instances;      /* and fails where it cannot tell them without the host compiler */
    uint32_t standard;         /* as __cplusplus */
    bool contract;             /* multiply-adds in the user's code may be fused */
    bool flush_denormals;      /* -ftz=true */
    bool approximate_division; /* -prec-div=false */
    bool fast_math;
    bool device_by_default;   /* a function without an execution space is __device__ */
    bool restrict_parameters; /* kernels' pointer parameters never overlap */
} FrontendOptions;

/* Fills an empty module. Kernels and namespace-level device variables get the names that g++ gives them. Fails if there
 * is any error. */
void frontend_compile(Module *module, const TranslationUnit *unit, const FrontendOptions *options);
