/* Prints optimized IR as CUDA C that a person can read. docs/source-output.md describes the result. */
#pragma once

#include "ir/ir.h"
#include "support/strings.h"

/* How the text will be compiled, which decides what plain operators mean, and where it will stand. */
typedef struct CudaOptions {
    bool flushes_denormals;
    bool approximates;      /* division or square roots */
    Strings reserved_names; /* that no variable may have: those of template parameters */
} CudaOptions;

/* The pieces of a source file. Kernels keep the signatures that the source gave them, so only their bodies are here. */
typedef struct CudaText {
    const char **bodies; /* by a kernel's index; NULL for one that was not asked for */
    Buffer declarations; /* of the data and functions that the bodies need; these go before the first kernel */
    Buffer definitions;  /* of those functions; these go last */
} CudaText;

typedef VECTOR(Function *) KernelList;

/* Why C cannot say what the kernel does, as in "it calls through a function pointer", or NULL. */
const char *cuda_find_obstacle(Function *kernel);

/* The kernels must have no obstacle. The functions are rewritten, and of no other use afterwards. */
CudaText cuda_print(Module *module, const KernelList *kernels, CudaOptions options);
