/* Each generator makes a program from a seed: a kernel named `fuzz`, after comments that say how to run it (plan.h).
 * The programs have no undefined behaviour and no data race. */
#pragma once

#include "support/context.h"

/* Csmith's output, as one thread. */
char *generate_csmith(Context *context, uint64_t seed);

/* Casts, declarations and operators whose parse depends on what a name means in its scope. */
char *generate_syntax(Context *context, uint64_t seed);

/* Threads that diverge, jump, call, synchronize and share memory. */
char *generate_threads(Context *context, uint64_t seed);

/* Plain loop nests over arrays, with launches that reach both sides of the optimizer's run-time checks. */
char *generate_loops(Context *context, uint64_t seed);

/* The same with calls of the math library, whose last bits differ from nvcc's. */
char *generate_math_loops(Context *context, uint64_t seed);

/* Small ones, launched with so many threads that their blocks are merged. */
char *generate_grids(Context *context, uint64_t seed);

/* C++: class layout, constant expressions, overload resolution and the lifetimes of objects. */
char *generate_classes(Context *context, uint64_t seed);
