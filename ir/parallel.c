/* A function finds its memory through its module, so lending it a copy with another context is all that it takes to
 * move it to another thread. */
#include "ir/parallel.h"

#include "support/system/workers.h"

enum {
    VALUES_PER_THREAD = 1500, /* about a millisecond of work, which is five times what a thread costs */
    MOST_THREADS = 16,        /* unless asked for: the front end, on one thread, takes most of the time by then */
};

typedef struct Round {
    KernelTask *task;
    void *argument;
    FunctionList kernels;
    RemarkList *remarks; /* of each kernel */
} Round;

static void run_on_kernel(Context *context, uint32_t number, void *argument) {
    const Round *round = argument;
    Function *kernel = round->kernels.items[number];
    Module *home = kernel->module, *copy = arena_copy(&context->arena, home, sizeof *home);
    copy->context = context;
    copy->arena = &context->arena;
    copy->remarks = (RemarkList){0};
    kernel->module = copy;
    round->task(kernel, number, round->argument);
    kernel->module = home;
    round->remarks[number] = copy->remarks;
}

static uint32_t choose_thread_count(const Module *module, uint64_t value_count) {
    uint64_t useful = value_count / VALUES_PER_THREAD;
    if (useful <= 1) return 1;
    uint32_t limit = module->thread_limit ? module->thread_limit : processor_count();
    if (!module->thread_limit && limit > MOST_THREADS) limit = MOST_THREADS;
    return useful < limit ? (uint32_t)useful : limit;
}

void for_each_kernel(Module *module, KernelTask *task, void *argument) {
    Round round = {.task = task, .argument = argument};
    uint64_t value_count = 0;
    FOR_EACH (Function *, function, &module->functions) {
        if (!function->is_kernel || !function_is_defined(function)) continue;
        vector_push(module->arena, &round.kernels, function);
        value_count += function->value_count;
    }
    round.remarks = NEW_ARRAY(module->arena, RemarkList, round.kernels.count);
    run_tasks(module->context, round.kernels.count, choose_thread_count(module, value_count), run_on_kernel, &round);
    for (uint32_t i = 0; i < round.kernels.count; i++)
        FOR_EACH (Remark, made, &round.remarks[i]) vector_push(module->arena, &module->remarks, made);
}
