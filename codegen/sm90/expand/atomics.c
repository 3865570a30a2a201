/* Shared memory has no atomics for floats, and for 64 bits only exchanges; no memory has any for 16 bits. These become
 * loops on a compare-and-swap of the whole word. In local memory, which no other thread sees, a load and a store do. */
#include "codegen/sm90/expand/expander.h"

static bool shared_memory_lacks(const Value *atomic) {
    Opcode opcode = value_opcode(atomic);
    if (opcode == OP_ATOMIC_FADD || opcode == OP_ATOMIC_HALF_ADD) return true;
    return value_type(atomic) == IR_I64 && opcode != OP_ATOMIC_EXCHANGE && opcode != OP_ATOMIC_COMPARE_EXCHANGE;
}

bool needs_atomic_expansion(const Value *atomic) {
    Space space = atomic->operation.space;
    return space == SPACE_LOCAL || atomic->operation.narrowing ||
           (space != SPACE_GLOBAL && shared_memory_lacks(atomic));
}

/* What the atomic stores in place of `old`. Both are integers. */
static Value *updated(Builder *builder, const Value *atomic, Value *old) {
    static const uint8_t plain[] = {
        [OP_ATOMIC_ADD] = OP_ADD,     [OP_ATOMIC_MIN_S] = OP_MIN_S, [OP_ATOMIC_MIN_U] = OP_MIN_U,
        [OP_ATOMIC_MAX_S] = OP_MAX_S, [OP_ATOMIC_MAX_U] = OP_MAX_U, [OP_ATOMIC_AND] = OP_AND,
        [OP_ATOMIC_OR] = OP_OR,       [OP_ATOMIC_XOR] = OP_XOR};
    Value *x = operand(atomic, 1), *zero = build_i32(builder, 0);
    switch (value_opcode(atomic)) {
    case OP_ATOMIC_FADD: return bits_of(builder, BINARY(FADD, build_bitcast(builder, value_type(x), old), x));
    case OP_ATOMIC_HALF_ADD:
        return build_flagged(builder, OP_HALF_ADD, atomic->operation.flags & (FLAG_PAIR | FLAG_BFLOAT), old, x);
    case OP_ATOMIC_EXCHANGE: return x;
    case OP_ATOMIC_COMPARE_EXCHANGE:
        return SELECT(BINARY(EQ, old, build_narrowed(builder, atomic->operation.narrowing, x)), operand(atomic, 2),
                      old);
    case OP_ATOMIC_INCREMENT: {
        Value *next = WITH(ADD, old, 1);
        return SELECT(BINARY(LT_U, old, x), next, zero);
    }
    case OP_ATOMIC_DECREMENT: {
        Value *previous = WITH(SUB, old, 1);
        return SELECT(BINARY(LT_U, previous, x), previous, x);
    }
    default: return build_binary(builder, plain[value_opcode(atomic)], old, x);
    }
}

static Operation access_like(const Value *atomic) {
    return (Operation){.source = integer_type_like(value_type(atomic)), .space = atomic->operation.space};
}

static void update_in_place(Builder *builder, Value *atomic) {
    Operation access = access_like(atomic);
    access.narrowing = atomic->operation.narrowing;
    builder_move(builder, atomic->block, atomic);
    Value *old = build_load(builder, access, operand(atomic, 0), atomic->immediate);
    build_store(builder, access, operand(atomic, 0), atomic->immediate, updated(builder, atomic, old));
    value_replace(atomic, build_bitcast(builder, value_type(atomic), old));
}

static void retry_until_swapped(Builder *builder, const Value *atomic, Value *result) {
    Value *address = WITH(ADD, operand(atomic, 0), atomic->immediate), *shift = NULL;
    if (atomic->operation.narrowing) {
        shift = WITH(SHL, WITH(AND, value_type(address) == IR_I64 ? UNARY(TRUNCATE, address) : address, 2), 3);
        address = WITH(AND, address, ~(uint64_t)3);
    }
    Operation swap = access_like(atomic);
    swap.flags = FLAG_LOCK_FREE;
    /* The swap on shared memory does not tell what it found, so there each round starts with a load. */
    Value *first = swap.space == SPACE_SHARED ? NULL : build_load(builder, swap, address, 0);
    Block *loop = block_new(builder->function, "retry"), *done = block_new(builder->function, NULL);
    loop->is_cold = done->is_cold = builder->block->is_cold;
    Value *expected = first ? block_add_phi(loop, value_type(first)) : NULL;
    build_jump(builder, loop);

    builder_move(builder, loop, NULL);
    if (first)
        value_append_operand(builder->function, expected, first);
    else
        expected = build_load(builder, swap, address, 0);
    Value *old = shift ? WITH(AND, BINARY(SHR_U, expected, shift), UINT16_MAX) : expected,
          *desired = updated(builder, atomic, old);
    if (shift) desired = BINARY(XOR, expected, BINARY(SHL, WITH(AND, BINARY(XOR, old, desired), UINT16_MAX), shift));
    swap.opcode = OP_ATOMIC_COMPARE_EXCHANGE;
    swap.scope = atomic->operation.scope;
    swap.ordering = atomic->operation.ordering;
    Value *seen = build_operation(builder, swap, address, expected, desired);
    build_branch(builder, BINARY(NE, seen, expected), loop, done);
    if (first) value_append_operand(builder->function, expected, seen);

    builder_move(builder, done, NULL);
    jump_with(builder, result, build_bitcast(builder, value_type(result), old));
}

/* Leaves the builder where the address is known not to be global. */
static void branch_on_global(Builder *builder, const Value *atomic, Value *result) {
    Block *global = block_new(builder->function, NULL), *other = block_new(builder->function, NULL);
    global->is_cold = other->is_cold = builder->block->is_cold;
    Operation test = {.opcode = OP_IS_IN_SPACE, .space = SPACE_GLOBAL}, native = atomic->operation;
    build_branch(builder, build_operation(builder, test, operand(atomic, 0), NULL, NULL), global, other);
    builder_move(builder, global, NULL);
    native.space = SPACE_GLOBAL;
    Value *old = build(
        builder, &(Recipe){native, atomic->immediate, NULL, (Value *[]){operand(atomic, 0), operand(atomic, 1)}, 2});
    jump_with(builder, result, result->uses ? old : value_undefined(builder->function, value_type(old)));
    builder_move(builder, other, NULL);
}

void expand_atomic(Builder *builder, Value *atomic) {
    if (atomic->operation.space == SPACE_LOCAL) {
        update_in_place(builder, atomic);
        return;
    }
    builder_move(builder, atomic->block, NULL);
    Value *result = replace_with_phi(atomic);
    if (atomic->operation.space == SPACE_GENERIC && !atomic->operation.narrowing)
        branch_on_global(builder, atomic, result);
    retry_until_swapped(builder, atomic, result);
    value_remove(atomic);
}
