/* The instances of kernel templates, in the files where they can be told without the host compiler. */
#pragma once

#include "frontend/preprocess/preprocess.h"

typedef struct {
    const char *locals;     /* the constants and aliases that its function declares before it */
    const char *expression; /* such as `reduce<float, BLOCK>` */
} Instance;

typedef VECTOR(Instance) Instances;

/* Whether the file defines a kernel template. */
bool has_kernel_templates(Context *context, const TranslationUnit *unit);

/* Succeeds if every use of a kernel template spells out all of its arguments, in a plain function of the global
 * namespace. */
bool find_written_instances(Context *context, const TranslationUnit *unit, Instances *instances);
