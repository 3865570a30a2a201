/* The built-in backend: from a module's IR to an sm_90 cubin, with no ptxas. docs/backend.md describes it. */
#pragma once

#include "ir/ir.h"

typedef struct BackendOptions {
    uint32_t max_registers; /* -maxrregcount, for kernels without launch bounds; 0 if not given */
    bool line_table;        /* -lineinfo */
    bool track_variables;   /* fill in each kernel's `places`, `pressure` and `peak` */

    /* For finding faults in the backend itself. */
    bool force_spills; /* allocate as few registers as the instructions allow */
    bool serialize;    /* every instruction ends before the next begins */
    bool check;        /* prove each allocation right, and check the final code for hazards */
} BackendOptions;

/* How many general registers are live after one instruction, before anything is spilled. */
typedef struct PressurePoint {
    Location location;
    uint32_t registers;
} PressurePoint;

/* A half-open run of a kernel's pressure points. */
typedef struct LiveSpan {
    uint32_t first, end;
} LiveSpan;

/* Where the values of one source variable live. All false and empty: they were folded into other instructions. */
typedef struct VariablePlace {
    const Variable *variable;
    uint64_t registers[4], uniform_registers; /* bit sets */
    uint8_t predicates;
    bool is_spilled, is_live_at_peak;
    VECTOR(LiveSpan) live; /* in no order; they may overlap */
} VariablePlace;

/* What a kernel needs, together with every function that it may call. Sizes are in bytes. */
typedef struct KernelUsage {
    const Function *kernel;
    uint32_t registers, barriers;
    uint32_t stack_size, spill_stores, spill_loads;
    uint32_t shared_size, parameter_bank_size, code_size;
    VECTOR(VariablePlace) places;
    VECTOR(PressurePoint) pressure; /* the functions that it calls come first */
    Location peak;                  /* where the most registers are live */
    uint32_t peak_registers;
} KernelUsage;

typedef struct BackendOutput {
    struct MachineModule *machine;
    VECTOR(KernelUsage) kernels;
    uint64_t global_size, constant_size;
} BackendOutput;

/* Names something in the module that the backend does not cover, such as "the architecture sm_80", and says where
 * it is; NULL if all is covered. Run ptx_expand_assembly with `everything` set first. Changes nothing. */
const char *backend_find_unsupported(const Module *module, Location *location);

/* Fails on whatever backend_find_unsupported names. The module's functions are rewritten and of no use afterwards. */
BackendOutput backend_compile(Module *module, const BackendOptions *options);

void backend_write_cubin(Context *context, const BackendOutput *output, Buffer *out);
OriginList backend_print_listing(Context *context, const BackendOutput *output, Buffer *out);

/* The lines that `ptxas -v` prints. */
void backend_print_usage(const BackendOutput *output, Buffer *out);
