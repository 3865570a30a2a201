/* Rules for make: reading the host compiler's, and writing kcc's. */
#pragma once

#include "support/buffer.h"
#include "support/strings.h"

/* The prerequisites of the first rule in the text. */
Strings read_prerequisites(Arena *arena, const char *text);

/* The target is written as it is given if `is_target_quoted`. With `adds_empty_rules`, each header gets one. */
void write_rule(Buffer *out, const char *target, bool is_target_quoted, Strings prerequisites, bool adds_empty_rules);
