/* A kernel's aggregate parameter arrives as a copy into a slot. Where the slot is only read, the reads go to the
 * parameter itself, at a run-time index or in a called function too, and no local memory is needed. */
#include "passes/pass.h"

enum { MAX_CALLS_FOLLOWED = 32 };

static Slot *copied_parameter(const Value *copy) {
    if (!value_is(copy, OP_COPY)) return NULL;
    const Value *to = operand(copy, 0), *from = operand(copy, 1);
    if (!value_is(from, OP_TO_GENERIC) || from->operation.space != SPACE_PARAMETER || !value_is(to, OP_TO_GENERIC))
        return NULL;
    if (!value_is(operand(from, 0), OP_PARAMETER) || !value_is(operand(to, 0), OP_SLOT_ADDRESS)) return NULL;
    Slot *slot = operand(to, 0)->slot;
    return value_is_constant(operand(copy, 2), slot->size) ? slot : NULL;
}

static bool is_only_read(Arena *arena, Value *pointer, const Value *copy, ValueList *found, int *calls_left);

static bool callee_only_reads(Arena *arena, const Use *argument, int *calls_left) {
    const Function *callee = argument->user->function;
    return --*calls_left >= 0 && function_is_defined(callee) &&
           is_only_read(arena, callee->parameters.items[use_index(argument)], NULL, &(ValueList){0}, calls_left);
}

/* Lists the addresses derived from the pointer, and their loads. `copy` alone may write through it. */
static bool is_only_read(Arena *arena, Value *pointer, const Value *copy, ValueList *found, int *calls_left) {
    vector_push(arena, found, pointer);
    FOR_EACH (Value *, address, found) {
        if (value_is(address, OP_LOAD)) continue;
        FOR_EACH_USE (use, address) {
            Value *user = use->user;
            bool derives = value_is(user, OP_TO_GENERIC) || (value_is(user, OP_POINTER_ADD) && use_index(use) == 0);
            if (derives || (value_is(user, OP_LOAD) && value_is_removable(user)))
                vector_push(arena, found, user);
            else if (value_is(user, OP_CALL) ? !callee_only_reads(arena, use, calls_left)
                                             : user != copy && !(value_is(user, OP_COPY) && use_index(use) == 1))
                return false;
        }
    }
    return true;
}

bool read_parameters_in_place(Pass *pass) {
    if (!pass->function->is_kernel) return false;
    bool changed = false;
    FOR_EACH_VALUE (copy, function_entry(pass->function)) {
        Slot *slot = copied_parameter(copy);
        ValueList found = {0};
        if (!slot || !is_only_read(pass->arena, slot->address, copy, &found, &(int){MAX_CALLS_FOLLOWED})) continue;
        FOR_EACH (Value *, value, &found)
            if (value->operation.space == SPACE_LOCAL) value->operation.space = SPACE_PARAMETER;
        value_replace_uses(slot->address, operand(operand(copy, 1), 0));
        remark(pass->function, true, copy->location, slot->variable, "only read, so it stays in parameter memory");
        value_remove(copy);
        changed = true;
    }
    return changed;
}
