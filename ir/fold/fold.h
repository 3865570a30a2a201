/* Algebraic simplification, for the builder. */
#pragma once

#include "ir/builder.h"

/* Called with every recipe that is pure, an access, a copy or a fill. Returns a value to use instead, which it may
 * build, or NULL, in which case it may have rewritten the recipe's modifiers, immediate and operands, but neither their
 * number nor any type. */
Value *fold(Builder *builder, Recipe *recipe);
