/* Stops a launch with a message that names the source line and the thread. */
#include <stdlib.h>

#include "emulator/execute/state.h"
#include "support/strings.h"

const char *thread_name(Execution *execution, uint32_t thread) {
    return arena_format(&execution->arena, "(%u,%u,%u)", execution->thread_indices[0][thread],
                        execution->thread_indices[1][thread], execution->thread_indices[2][thread]);
}

/* `_Z5scalePf` and `_ZN5image5scaleEPf` are shown as `scale`. The file and line tell overloads apart. */
static const char *kernel_name(Execution *execution) {
    const char *name = execution->kernel->name;
    if (!starts_with(name, "_Z")) return name;
    bool is_nested = name[2] == 'N';
    const char *next = name + 2 + is_nested;
    do {
        char *start;
        size_t length = strtoul(next + (*next == 'L'), &start, 10);
        if (!length || length > strlen(start)) break;
        name = arena_string(&execution->arena, start, length);
        next = start + length;
    } while (is_nested);
    return name;
}

void report_fault(Warp *warp, uint32_t lane, Fault kind, const char *message) {
    Execution *execution = warp->execution;
    const uint32_t *block = warp->block->index;
    Location location = warp->instruction->value->location;
    execution->fault = kind;
    report(execution->device->context, SEVERITY_ERROR,
           location ? location : warp->instruction->routine->function->location,
           "%s, in thread %s of block (%u,%u,%u) of %s", message, thread_name(execution, warp->first_thread + lane),
           block[0], block[1], block[2], kernel_name(execution));
}

void fault(Warp *warp, uint32_t lane, Fault kind, const char *format, ...) {
    Buffer message = {.arena = &warp->execution->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    report_fault(warp, lane, kind, buffer_string(&message));
    unwind(warp->execution->device->context);
}

/* The first place is the error, and each other one a note. */
static void report_places(Warp *warp, const GroupList *groups, Map *named) {
    Execution *execution = warp->execution;
    for (const Group *group = groups->items; group < groups->items + groups->count; group++) {
        warp_focus(warp, *group);
        if (map_get_pointer(named, warp->instruction)) continue;
        uint32_t lane = first_lane(group->lanes);
        bool loops = groups == &warp->ready;
        const char *what = loops ? "loop" : warp->instruction->action == ACTION_BARRIER ? "barrier" : "warp operation";
        if (named->count)
            report(execution->device->context, SEVERITY_NOTE, warp->instruction->value->location, "thread %s %s here",
                   thread_name(execution, warp->first_thread + lane), loops ? "loops" : "waits");
        else
            report_fault(warp, lane, FAULT_SYNCHRONIZATION,
                         arena_format(&execution->arena, "deadlock: this %s can never complete", what));
        map_put_pointer(&execution->arena, named, warp->instruction, warp);
    }
}

void fault_deadlock(Execution *execution, ThreadBlock *block) {
    Map named = {0};
    for (uint32_t i = 0; i < execution->warp_count; i++)
        report_places(&block->warps[i], &block->warps[i].waiting, &named);
    for (uint32_t i = 0; i < execution->warp_count; i++)
        report_places(&block->warps[i], &block->warps[i].ready, &named);
    unwind(execution->device->context);
}

void execute_fault(Warp *warp) {
    const Value *value = warp->instruction->value;
    uint32_t lane = first_lane(warp->running.lanes);
    if (value_is(value, OP_TRAP)) fault(warp, lane, FAULT_TRAP, "trap");
    if (value_is(value, OP_UNREACHABLE)) fault(warp, lane, FAULT_TRAP, "code that is marked unreachable was reached");
    const char *text =
        value_is(value, OP_ASSEMBLY) ? value->assembly->text : opcode_table[value_opcode(value)].mnemonic;
    text += strspn(text, " \t\n{");
    fault(warp, lane, FAULT_UNSUPPORTED, "the emulator does not support the instruction '%.*s'",
          (int)strcspn(text, " \t\n;"), text);
}
