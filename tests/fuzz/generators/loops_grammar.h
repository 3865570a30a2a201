/* The expressions and the simple statements of the `loops` generator. */
#pragma once

#include "tests/fuzz/generators/writer.h"

/* What a rule needs: an open loop, a kind of arithmetic, or a way in which threads share out an output. */
enum { IN_I = 1, IN_J = 2, FLOATS = 4, INTEGERS = 8, LIBRARY = 16, OWNS_QUAD = 32, OWNS_ROW = 64, OWNS_COLUMN = 128 };

/* $v is a value of the type V, which is never signed, $c a condition, $S a statement and $A an atomic one.
 * @a and @k read an input and a key, and @o is an element of an output that the thread owns. The other specials name
 * an array that the rule indexes by itself. */
extern const Symbol loops_grammar[128];
