/* The instances of kernel templates, in the files where they can be told without the host compiler. */
#pragma once

#include "frontend/preprocess/preprocess.h"

typedef VECTOR(TokenRange) Instances;

/* Whether the file defines a kernel template. */
bool has_kernel_templates(Context *context, const TranslationUnit *unit);

/* Succeeds if every use of a kernel template spells out all of its arguments, in terms that mean the same at the end of
 * the file. Each instance is then the tokens of one use, such as `reduce<float, 256>`. */
bool find_written_instances(Context *context, const TranslationUnit *unit, Instances *instances);
