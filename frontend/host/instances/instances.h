/* The instances of kernel templates that the host code uses, found without the host compiler.
 *
 * A carrier is a kernel template, or a host function that is or lies in a template and names a carrier. The host
 * functions that name one are walked statement by statement. Their local declarations are deferred like those of a
 * namespace, so the checker reads only the few that a use of a carrier depends on, and the rest may be any C++. */
#pragma once

#include "frontend/check/checker.h"

/* Whether the file defines a kernel template. */
bool has_kernel_templates(Context *context, const TranslationUnit *unit);

/* The file's declarations must have been deferred. Fails on any doubt, and the host compiler must then be asked. */
Routines find_kernel_instances(Checker *checker);
