/* Machine code with its registers allocated, and the steps from there to a cubin or a listing. */
#pragma once

#include "codegen/binary/cubin.h"
#include "codegen/sm90/isa/table.h"

/* A kernel, followed by every function that it may call. Blocks are implicit: one starts at each SM_LABEL and after
 * each transfer of control, and falls into the next unless it ends in an unguarded transfer. */
typedef struct MachineKernel {
    CubinKernel description;
    VECTOR(MachineInstruction) code;
    uint32_t label_count; /* labels are numbered from 0 in each kernel, and each that is named is placed once */
} MachineKernel;

typedef struct MachineModule {
    Cubin cubin; /* machine_add_kernel lists the kernels here too */
    VECTOR(MachineKernel *) kernels;
} MachineModule;

typedef enum MachineTiming {
    TIMING_SCHEDULED, /* reorder within blocks to hide latency */
    TIMING_IN_ORDER,
    TIMING_SERIAL, /* every instruction ends before the next begins: tells timing faults from all others */
} MachineTiming;

MachineKernel *machine_add_kernel(Context *context, MachineModule *module, const char *name);

/* Schedules the kernel, sets its control codes and encodes it, which completes its description.
 * Fails at an instruction that the machine does not have. */
void machine_finish(Context *context, MachineModule *module, MachineKernel *kernel, MachineTiming timing);

/* Appends the listing of finished kernels, with control codes, source lines and variable names.
 * Returns where each instruction comes from. */
OriginList machine_print(Context *context, const MachineModule *module, Buffer *out);

/* Appends one instruction, without its control code. Virtual registers are shown as %R1, %P2 and so on. */
void machine_print_instruction(const MachineInstruction *instruction, Buffer *out);

/* Reads a listing into an empty module and finishes its kernels in the order written. */
void machine_assemble(Context *context, const Source *source, MachineModule *module);
