/* From selected code to a kernel's instructions, in this order. */
#pragma once

#include "codegen/sm90/backend.h"
#include "codegen/sm90/select/routine.h"

/* budget.c: the most registers that a kernel may declare. */
uint32_t register_ceiling(const Function *kernel, const BackendOptions *options);

/* budget.c: orders the code, chooses the routine's registers, and leaves it measured and ready for allocation. */
void prepare_allocation(Routine *routine, uint32_t ceiling);

/* uniform.c: moves into uniform registers what loops read and could read there. */
void promote_uniform_values(Code *code);

/* order.c: reorders each block to hide latency. It needs find_live_values. The pressure may grow to `least` for any
 * latency, and to `most` for that of global memory. Once it has had to pass `least`, that rises by a `step`. */
void order_instructions(Code *code, uint32_t least, uint32_t most, uint32_t step);

/* predicates.c: keeps in general registers the predicates for which there is no room. It needs measure_live_ranges.
 * Unless it is thorough, it may leave too many in rare cases. */
void demote_predicates(Code *code, bool is_thorough);

/* register_banks.c: marks the uses that the allocator should put in different banks. */
void mark_bank_readers(const Code *code, const CodeBlock *block);

/* layout.c: appends an allocated routine to the kernel. */
void lay_out_routine(const Routine *routine, MachineKernel *kernel, KernelUsage *usage);
uint32_t estimate_length(const Routine *routine);

typedef struct Tracker {
    KernelUsage *usage;
    Map indices; /* from a variable to one more than its index in `places` */
} Tracker;

/* places.c: the first comes just before allocation, and the second after it. */
void record_lifetimes(const Routine *routine, Tracker *tracker);
void record_places(const Routine *routine, Tracker *tracker);
