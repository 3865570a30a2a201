/* Takes a small local array out of memory although it is indexed at run time: a load chooses among all its elements,
 * and a store offers its value to each. What stays in memory after that gets a remark that says why. */
#include "ir/analysis/values/alias.h"
#include "ir/analysis/values/range.h"
#include "passes/edit/dead.h"
#include "passes/memory/scalarize.h"

enum { MAX_CHOICES = 8, MAX_SIZE = 128, MAX_TOTAL_CHOICES = 256 };

/* The offsets that an indexed access may have within the slot: `count` of them, `stride` apart. */
typedef struct Choices {
    int64_t first;
    uint32_t stride, count;
} Choices;

static Choices choices_of(const Slot *slot, const Value *access) {
    const Value *index = operand(operand(access, 0), 1);
    int64_t size = access_size(&access->operation);
    int64_t stride = (int64_t)1 << __builtin_ctzll(value_possible_bits(index) | MAX_SIZE), factor;
    if (value_is_scaled(index, &factor) && factor > stride && factor <= MAX_SIZE && value_never_wraps(index, true))
        stride = factor;
    int64_t first = access->immediate;
    if (stride < size) stride = size, first = 0;
    first = (first % stride + stride) % stride;
    return (Choices){first, (uint32_t)stride,
                     first + size > slot->size ? 0 : (uint32_t)((slot->size - size - first) / stride + 1)};
}

typedef struct Verdict {
    const char *reason;
    const Value *culprit;
} Verdict;

static Verdict objection(const Value *user) {
    if (value_is(user, OP_LOAD) || value_is(user, OP_STORE))
        return (Verdict){is_plain_access(user) ? "its address is stored" : "it is volatile", user};
    if (value_is(user, OP_PHI) || value_is(user, OP_SELECT))
        return (Verdict){"a pointer to it changes at run time", user};
    if (value_is(user, OP_POINTER_ADD)) return (Verdict){"it is indexed at run time", user};
    while (value_is(user, OP_TO_GENERIC) && user->uses) user = user->uses->user;
    if (value_is(user, OP_CALL) || value_is(user, OP_CALL_INDIRECT))
        return (Verdict){
            "its address is passed to a function that is not inlined; declare that function __forceinline__", user};
    return (Verdict){"its address escapes", user};
}

/* Lists the indexed accesses, or says why the slot must stay. */
static Verdict examine(Pass *pass, const Slot *slot, ValueList *indexed) {
    uint32_t total = 0;
    FOR_EACH_USE (use, slot->address) {
        if (is_local_access(use)) continue;
        if (!value_is(use->user, OP_POINTER_ADD) || use_index(use)) return objection(use->user);
        FOR_EACH_USE (inner, use->user) {
            if (!is_local_access(inner)) return objection(inner->user);
            uint32_t count = choices_of(slot, inner->user).count;
            total += count;
            if (slot->size > MAX_SIZE || count > MAX_CHOICES || total > MAX_TOTAL_CHOICES ||
                inner->user->operation.lanes)
                return (Verdict){"it is indexed at run time and has more than 8 elements; index it by constants, or "
                                 "unroll the loop that indexes it",
                                 inner->user};
            vector_push(pass->arena, indexed, inner->user);
        }
    }
    return (Verdict){0};
}

static void spell_out(Builder *builder, const Slot *slot, Value *access) {
    builder_move(builder, access->block, access);
    builder->location = access->location;
    Value *index = operand(operand(access, 0), 1),
          *result = value_undefined(builder->function, access->operation.source);
    Operation element = access->operation;
    element.alignment = 0;
    Choices choices = choices_of(slot, access);
    for (uint32_t i = 0; i < choices.count; i++) {
        int64_t offset = choices.first + i * choices.stride;
        Value *is_here = build_with_constant(builder, OP_EQ, index, (uint64_t)(offset - access->immediate));
        Value *old = build_load(builder, element, slot->address, offset);
        if (value_is(access, OP_LOAD))
            result = build_select(builder, is_here, old, result);
        else
            build_store(builder, element, slot->address, offset,
                        build_select(builder, is_here, operand(access, 1), old));
    }
    value_replace(access, result);
}

bool scalarize_indexed_slots(Pass *pass) {
    bool changed = false;
    FOR_EACH (Slot *, slot, &pass->function->slots) {
        ValueList indexed = {0};
        Verdict verdict = examine(pass, slot, &indexed);
        if (verdict.reason && slot->variable)
            remark(pass->function, false, verdict.culprit->location, slot->variable, "%s", verdict.reason);
        if (verdict.reason) continue;
        FOR_EACH (Value *, access, &indexed) spell_out(&pass->builder, slot, access);
        changed |= indexed.count > 0;
    }
    if (changed) remove_dead_values(pass);
    return scalarize_slots(pass) || changed;
}
