/* The last steps for a kernel, in order. */
#include "codegen/sm90/machine.h"

#include "codegen/sm90/isa/encode.h"
#include "codegen/sm90/schedule/schedule.h"

MachineKernel *machine_add_kernel(Context *context, MachineModule *module, const char *name) {
    MachineKernel *kernel = NEW(&context->arena, MachineKernel);
    kernel->description.name = name;
    vector_push(&context->arena, &module->kernels, kernel);
    vector_push(&context->arena, &module->cubin.kernels, &kernel->description);
    return kernel;
}

void machine_finish(Context *context, MachineModule *module, MachineKernel *kernel, MachineTiming timing) {
    ArenaMark mark = arena_mark(&context->scratch);
    if (timing == TIMING_SCHEDULED) balance_pipes(kernel);
    Schedule schedule = schedule_begin(context, kernel);
    if (timing == TIMING_SCHEDULED) reorder_blocks(&schedule);
    if (timing == TIMING_SERIAL) {
        serialize(&schedule);
    } else {
        share_scoreboards(&schedule);
        set_waits(&schedule);
        set_stalls(&schedule);
    }
    kernel->description.register_count = schedule.register_count + SM_HIDDEN_REGISTERS;
    arena_rewind(&context->scratch, mark);
    encode_kernel(context, &module->cubin, kernel);
}
