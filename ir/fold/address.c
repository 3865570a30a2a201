/* Rules for addresses and accesses. Constants move outwards in an address, and from there into the access. */
#include "ir/fold/rules.h"

/* If the offset is something plus a constant, builds that something and sets the constant. */
static Value *split_offset(const Term *term, Value *offset, uint64_t *constant) {
    if (is_with_constant(offset, OP_ADD)) {
        *constant = operand(offset, 1)->bits;
        return operand(offset, 0);
    }
    int64_t factor = 1;
    bool is_wide = is_with_constant(offset, OP_MUL_WIDE_S) || is_with_constant(offset, OP_MUL_WIDE_U);
    if (is_wide) factor = constant_signed(operand(offset, 1));
    if (!is_wide && !is_extension(offset) && !value_is_scaled(offset, &factor)) return NULL;
    Value *index = operand(offset, 0);
    if (!is_with_constant(index, OP_ADD) || factor < 0) return NULL;

    int64_t addend = constant_signed(operand(index, 1));
    if (value_type(index) != term->type) {
        bool is_signed = value_is(offset, OP_MUL_WIDE_S) || value_is(offset, OP_EXTEND_S);
        if (!value_never_wraps(index, is_signed) || (!is_signed && addend < 0)) return NULL;
    }
    *constant = (uint64_t)addend * (uint64_t)factor;
    return build_binary(term->builder, value_opcode(offset), operand(index, 0),
                        offset->operand_count > 1 ? operand(offset, 1) : NULL);
}

Value *fold_pointer_add(const Term *term) {
    Builder *builder = term->builder;
    Value *base = term->a, *offset = term->b;
    if (value_is_constant(offset, 0)) return base;
    if (value_is(base, OP_GLOBAL_ADDRESS) && is_constant(offset))
        return value_global_address(builder->function, base->global,
                                    sign_extend(base->bits + offset->bits, value_type_bits(term->type)));

    uint64_t constant = 0;
    Value *rest = is_constant(offset) ? NULL : split_offset(term, offset, &constant);
    if (is_with_constant(base, OP_POINTER_ADD)) {
        constant += operand(base, 1)->bits;
        base = operand(base, 0);
    } else if (value_is(base, OP_GLOBAL_ADDRESS) && base->immediate) {
        constant += base->bits;
        base = value_global_address(builder->function, base->global, 0);
    } else if (!rest) {
        return NULL;
    }
    if (is_constant(offset))
        constant += offset->bits;
    else
        base = build_binary(builder, OP_POINTER_ADD, base, rest ? rest : offset);
    return build_binary(builder, OP_POINTER_ADD, base, constant_result(term, constant));
}

static bool absorb_offset(Recipe *recipe, int64_t offset, Value *base) {
    if (offset != (int32_t)offset || recipe->immediate + offset != (int32_t)(recipe->immediate + offset)) return false;
    recipe->immediate += offset;
    recipe->operands[0] = base;
    return true;
}

/* Shared memory is the only small space that has atomics, and none has prefetches. */
static bool space_allows(Space space, Opcode opcode) {
    if (opcode == OP_LOAD) return true;
    if (opcode == OP_STORE) return space == SPACE_SHARED || space == SPACE_LOCAL;
    return space == SPACE_SHARED && opcode != OP_PREFETCH;
}

static bool simplify_address(Builder *builder, Recipe *recipe) {
    Value *address = recipe->operands[0];
    Operation *access = &recipe->operation;
    if (is_with_constant(address, OP_POINTER_ADD) || is_with_constant(address, OP_ADD))
        return absorb_offset(recipe, constant_signed(operand(address, 1)), operand(address, 0));
    if (value_is(address, OP_GLOBAL_ADDRESS)) {
        if (access->space == SPACE_GENERIC) access->space = SPACE_GLOBAL;
        return address->immediate &&
               absorb_offset(recipe, address->immediate, value_global_address(builder->function, address->global, 0));
    }
    if (!value_is(address, OP_TO_GENERIC) || access->space != SPACE_GENERIC) return false;
    if (!space_allows(address->operation.space, access->opcode)) return false;
    access->space = address->operation.space;
    access->flags &= ~FLAG_READ_ONLY;
    access->cache = CACHE_DEFAULT;
    if (access->space != SPACE_SHARED) access->ordering = ORDER_WEAK;
    recipe->operands[0] = operand(address, 0);
    return true;
}

static Value *load_immutable(Builder *builder, const Recipe *load) {
    const Value *address = load->operands[0];
    const Operation *access = &load->operation;
    if (!value_is(address, OP_GLOBAL_ADDRESS) || access->lanes || access->flags & FLAG_VOLATILE) return NULL;
    const Global *global = address->global;
    int64_t offset = address->immediate + load->immediate;
    unsigned size = access_size(access);
    if (!global->is_immutable || !global->is_defined || global->addresses.count) return NULL;
    if (offset < 0 || (uint64_t)offset + size > global->size) return NULL;
    uint64_t bits = 0;
    if (global->data) memcpy(&bits, global->data + offset, size);
    if (access->narrowing == NARROW_S8 || access->narrowing == NARROW_S16) bits = (uint32_t)sign_extend(bits, 8 * size);
    return value_constant(builder->function, access->source, bits);
}

/* A narrow store drops the high bits by itself. */
static void drop_narrowing(Recipe *store) {
    uint64_t kept = low_mask(8 * access_element_size(&store->operation));
    Value *data = store->operands[1];
    if ((is_with_constant(data, OP_AND) && (operand(data, 1)->bits & kept) == kept) ||
        value_is(data, OP_SIGN_EXTEND16) || (value_is(data, OP_SIGN_EXTEND8) && kept == UINT8_MAX))
        store->operands[1] = operand(data, 0);
}

Value *fold_access(Builder *builder, Recipe *recipe) {
    while (simplify_address(builder, recipe)) continue;
    const Operation *access = &recipe->operation;
    if (access->opcode == OP_STORE && access->narrowing && !access->lanes) drop_narrowing(recipe);
    return access->opcode == OP_LOAD ? load_immutable(builder, recipe) : NULL;
}
