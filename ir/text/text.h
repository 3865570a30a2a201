/* The IR as text, for --emit=ir and for tests. docs/ir.md describes it.
 *
 *     global shared @tile size 1024 align 4
 *     kernel @scale(%p: i64 pointer restrict, %n: i32) max_threads 256 {
 *         slot $pair size 8 align 4
 *     entry:
 *         jump loop
 *     loop: unroll 4
 *         %i: i32 = phi entry 0, loop %next
 *         %wide: i64 = mul_wide_s %i, 4
 *         %at: i64 = pointer_add %p, %wide
 *         %x: f32 = load.global %at + 16
 *         %y: f32 = fmul.contract %x, 1.5f    // also 7 (i32), 7l (i64), 1.5 (f64), true, undefined.i32, @tile+8, $pair
 *         store.global %at, %y
 *         %next: i32 = add.nsw %i, 1
 *         %more: pred = lt_s %next, %n
 *         branch %more, loop, done
 *     done:
 *         %r: i32 = call @twice, %n
 *         return
 *     }
 *     function @twice(%x: i32) -> i32 noinline { ... }
 */
#pragma once

#include "ir/ir.h"

void ir_print_module(Buffer *out, const Module *module);
void ir_print_function(Buffer *out, const Function *function);

/* Prints the module, and returns where each instruction came from. */
OriginList ir_print_traced(Buffer *out, const Module *module);

/* Adds what the text defines to the module, exactly as written, and verifies it. */
void ir_read(Module *module, const Source *source);
