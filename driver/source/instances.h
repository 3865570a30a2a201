/* Tells the instances of a kernel template apart from within its body. */
#pragma once

#include "frontend/split/outline.h"

/* Defines what the conditions use to compare types. */
extern const char type_comparison[];

/* For the instance `reduce<float, 256>`, "kcc_same<T, float>::value && (long long)N == 256". NULL if a parameter is a
 * pack or a template, or an argument cannot be named there. `file` is the outline of the global namespace. */
const char *instance_condition(Context *context, Outline file, const Declaration *definition, const char *instance);
