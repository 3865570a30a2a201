/* The functions that PTX may call without defining them: vprintf, __assertfail, malloc and free. */
#include "emulator/execute/state.h"

static uint64_t argument(const Thread *thread, uint32_t index) {
    return row_at(thread->warp, place_in(BANK_TRANSFER, index))[thread->lane];
}

static const char *string_argument(Thread *thread, uint32_t index) {
    Buffer text = {.arena = &thread->warp->execution->arena};
    device_read_string(&text, thread_read, thread, argument(thread, index), SIZE_MAX);
    return buffer_string(&text);
}

/* The message has the GPU's form, since scripts look for it. */
static _Noreturn void fail_assertion(Thread *thread) {
    Execution *execution = thread->warp->execution;
    const uint32_t *block = thread->warp->block->index, index = thread->warp->first_thread + thread->lane;
    const char *condition = string_argument(thread, 0), *file = string_argument(thread, 1);
    const char *function = string_argument(thread, 3);
    buffer_format(&execution->device->context->diagnostics,
                  "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                  (unsigned)argument(thread, 2), function, block[0], block[1], block[2],
                  execution->thread_indices[0][index], execution->thread_indices[1][index],
                  execution->thread_indices[2][index], condition);
    execution->fault = FAULT_ASSERTION;
    unwind(execution->device->context);
}

static uint64_t call_in_thread(Thread *thread, const Value *call) {
    Device *device = thread->warp->execution->device;
    const Name *name = call->function->name;
    if (name_is(name, "vprintf") && call->operand_count == 2)
        return (uint32_t)device_printf(device, thread_read, thread, argument(thread, 0), argument(thread, 1));
    if (name_is(name, "__assertfail") && call->operand_count == 5) fail_assertion(thread);
    if (name_is(name, "malloc") && call->operand_count == 1)
        return (uintptr_t)device_allocate(device, argument(thread, 0), MEMORY_HEAP);
    if (!name_is(name, "free") || call->operand_count != 1)
        fault(thread->warp, thread->lane, FAULT_UNSUPPORTED, "the emulator has no definition of the function '%s'",
              name->text);
    if (argument(thread, 0) && !device_free(device, argument(thread, 0), MEMORY_HEAP))
        fault(thread->warp, thread->lane, FAULT_ADDRESS, "free of 0x%llx, which is not a block from malloc",
              (unsigned long long)argument(thread, 0));
    return 0;
}

void execute_system_call(Warp *warp) {
    warp->execution->activity.changes++;
    uint64_t *result = row_at(warp, place_in(BANK_TRANSFER, 0));
    FOR_EACH_LANE (lane, warp->running.lanes)
        result[lane] = call_in_thread(&(Thread){warp, lane}, warp->instruction->value);
}
