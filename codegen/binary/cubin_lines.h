/* A cubin's table of source lines. */
#pragma once

#include "codegen/binary/cubin.h"

/* Appends the content of .debug_line. `addresses` receives, for each kernel, the offset in it of 8 bytes that must be
 * relocated to the kernel's address. */
void cubin_write_lines(Context *context, const Cubin *cubin, Buffer *out, uint32_t *addresses);
