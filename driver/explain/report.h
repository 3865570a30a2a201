/* The facts of an explanation, which each format prints. */
#pragma once

#include "driver/explain/explain.h"
#include "driver/explain/occupancy.h"

typedef enum Home {
    HOME_NONE, /* optimized away */
    HOME_REGISTERS,
    HOME_SPILLED,
    HOME_LOCAL,
    HOME_SHARED,
    HOME_CONSTANT,
    HOME_GLOBAL,
    HOME_PARAMETER,
} Home;

typedef struct VariableRow {
    const Variable *variable;
    const char *label;           /* `function.name`, or just the name if it is the kernel's own or global */
    bool had_value, is_argument; /* as written: some value was its own; it is a function's parameter, and used */
    Home home;
    uint64_t size;               /* in memory */
    const VariablePlace *place;  /* from the built-in backend, or NULL */
    const char *registers;       /* such as "R4-R7, UR2"; NULL if none are known */
    const char *reason, *remedy; /* the remedy may be NULL */
    Location cause;
} VariableRow;

/* The registers that a function's variables take over from those of the functions listed before it. */
typedef struct SharedRegisters {
    const char *function, *registers;
} SharedRegisters;

typedef struct KernelReport {
    Function *kernel;
    Reach as_written;
    VECTOR(VariableRow *) rows;
    Map row_of; /* by variable */
    VECTOR(const Function *) inlined;
    RemarkList decisions; /* the remarks that are about no one variable, by place */

    uint32_t registers, shared_size, constant_size, local_size, spill_stores, spill_loads;
    bool has_dynamic_shared;
    Occupancy occupancy;
    VECTOR(SharedRegisters) sharing;
    const KernelUsage *usage; /* NULL if ptxas made the code */
} KernelReport;

/* A stage's text, and where its parts came from. */
typedef struct Listing {
    Buffer text;
    OriginList origins;
} Listing;

struct Explanation {
    Module *module;
    Arena *arena;
    ExplainFormat format;
    uint32_t architecture;
    bool by_ptxas;
    VECTOR(KernelReport *) kernels;
    Listing ir, ptx, machine; /* only for the page */
};

/* "registers", "local" and so on. */
const char *home_name(Home home);
const char *limit_name(OccupancyLimit limit);

void write_text(Explanation *explanation, Buffer *out);

/* With `for_page`, also the sources, the listings and the live ranges. It is safe inside a script element. */
void write_json(Explanation *explanation, bool for_page, Buffer *out);
