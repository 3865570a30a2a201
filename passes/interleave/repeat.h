/* Interleaves several instances of freshly copied code that differ only in a few seed values, and share all branches.
 */
#pragma once

#include "passes/pass.h"

enum { INSTANCE_COUNT = 4 };

typedef struct Instances {
    Value *of[INSTANCE_COUNT]; /* the first is the value that is there already */
} Instances;

/* Whether it is arithmetic, control flow or a plain access. */
bool can_repeat(const Value *value);

/* Adds to the list all that depends on what is in it, and returns the same as a set. */
Map find_dependents(Arena *arena, ValueList *found);

/* A phi at the builder's block that stands for the first of these. It is opaque, so nothing folds on the strength of
 * what is true of the first alone. */
Value *add_seed(Pass *pass, Map *instances, ValueList *seeds, const Instances *values);

/* Follows each value that depends on a seed with its other instances. A branch that does is taken if all instances
 * agree to take it. With `marks_owners`, the instances are different threads. */
void repeat_dependents(Pass *pass, Map *instances, ValueList *seeds, bool marks_owners);

Value *instance_of(const Map *instances, Value *value, unsigned instance);
