/* Removes the masks and sign extensions that narrow arithmetic leaves, where nothing looks at the bits they change: in
 * `char sum; ... sum += x;` only the last one counts.
 *
 * A backward analysis finds, for each integer, the bits that can reach an effect. A use that needs only bits which a
 * narrowing keeps takes the narrowing's operand instead. Values then differ from before in bits that nothing needs, so
 * an operation on such values loses its overflow flags. */
#include "ir/analysis/values/range.h"
#include "passes/pass.h"

/* The bits of its first operand that the value keeps as they are, if it is a narrowing; else 0. */
static uint64_t kept_bits(const Value *value) {
    switch (value_opcode(value)) {
    case OP_SIGN_EXTEND8: return UINT8_MAX;
    case OP_SIGN_EXTEND16: return UINT16_MAX;
    case OP_AND: return value_is(operand(value, 1), OP_CONSTANT) ? operand(value, 1)->bits : 0;
    default: return 0;
    }
}

static uint64_t needed_by_shift(const Value *shift, uint64_t needed) {
    const Value *count = operand(shift, 1);
    if (!value_is(count, OP_CONSTANT) || count->bits >= value_type_bits(value_type(shift))) return UINT64_MAX;
    return value_is(shift, OP_SHL) ? needed >> count->bits : needed << count->bits;
}

/* The bits of an operand on which these bits of the user, or its effect, depend. */
static uint64_t needed_of_operand(const Value *user, uint32_t index, uint64_t needed) {
    switch (value_opcode(user)) {
    case OP_AND: return kept_bits(user) ? needed & kept_bits(user) : needed;
    case OP_SIGN_EXTEND8:
    case OP_SIGN_EXTEND16: return needed & ~kept_bits(user) ? kept_bits(user) : needed;
    case OP_SELECT: return index ? needed : UINT64_MAX;
    case OP_OR:
    case OP_XOR:
    case OP_PHI:
    case OP_TRUNCATE:
    case OP_EXTEND_U: return needed;
    case OP_EXTEND_S: return needed > UINT32_MAX ? UINT32_MAX : needed;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return needed ? UINT64_MAX >> __builtin_clzll(needed) : 0;
    case OP_SHL:
    case OP_SHR_U: return index ? UINT64_MAX : needed_by_shift(user, needed);
    case OP_STORE: return index ? low_mask(8 * access_element_size(&user->operation)) : UINT64_MAX;
    default: return UINT64_MAX;
    }
}

static bool is_integer_result(const Value *value) {
    return value->block && type_is_integer(value_type(value));
}

static uint64_t needed_by_use(const uint64_t *needed, const Value *user, uint32_t index) {
    return needed_of_operand(user, index, needed[user->id]) & type_mask(value_type(operand(user, index)));
}

/* By value id. A value is visited again only when it gains a bit. */
static uint64_t *find_needed_bits(Pass *pass) {
    uint64_t *needed = NEW_ARRAY(pass->arena, uint64_t, pass->function->value_count);
    uint64_t *is_waiting = bits_new(pass->arena, pass->function->value_count);
    ValueList work = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block) {
            vector_push(pass->arena, &work, value);
            bits_set(is_waiting, value->id);
        }
    while (work.count) {
        const Value *user = vector_pop(&work);
        bits_clear(is_waiting, user->id);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            Value *input = operand(user, i);
            uint64_t gained = is_integer_result(input) ? needed_by_use(needed, user, i) & ~needed[input->id] : 0;
            needed[input->id] |= gained;
            if (!gained || bits_test(is_waiting, input->id)) continue;
            vector_push(pass->arena, &work, input);
            bits_set(is_waiting, input->id);
        }
    }
    return needed;
}

static ValueList find_narrowings(Pass *pass) {
    ValueList found = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (kept_bits(value) && is_integer_result(value)) vector_push(pass->arena, &found, value);
    return found;
}

bool remove_narrowings(Pass *pass) {
    ValueList narrowings = find_narrowings(pass);
    if (!narrowings.count) return false;
    const uint64_t *needed = find_needed_bits(pass);
    bool changed = false;
    FOR_EACH (Value *, narrowing, &narrowings) {
        bool was_used = narrowing->uses;
        FOR_EACH_USE (use, narrowing) {
            if (needed_by_use(needed, use->user, use_index(use)) & ~kept_bits(narrowing)) continue;
            value_set_operand(use->user, use_index(use), operand(narrowing, 0));
            changed = true;
        }
        if (was_used && !narrowing->uses)
            remark(pass->function, true, narrowing->location, NULL,
                   "%s removed: nothing looks at the bits that it changes",
                   value_is(narrowing, OP_AND) ? "mask" : "sign extension");
    }
    if (!changed) return false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_opcode(value) >= OP_ADD && value_opcode(value) <= OP_SHL && is_integer_result(value) &&
                needed_by_use(needed, value, 0) != type_mask(value_type(value)))
                value->operation.flags &= ~(FLAG_NO_SIGNED_WRAP | FLAG_NO_UNSIGNED_WRAP);
    return true;
}
