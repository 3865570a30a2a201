/* Finds the address space of generic pointers, so that accesses can name it.
 *
 * Spaces spread forwards from their sources through pointer arithmetic, phis and selects, optimistically, so that a
 * pointer that a loop advances keeps its space. A pointer into a small space gets a 32-bit twin for its accesses and
 * comparisons; the generic original stays for whatever else needs it. */
#include "ir/analysis/values/alias.h"
#include "passes/pass.h"

/* Besides the spaces. A null pointer may be merged with a global one, which needs no twin. */
enum { NOT_YET = SPACE_PARAMETER + 1, NULL_POINTER };

typedef struct Inference {
    Pass *pass;
    uint32_t value_count;
    uint8_t *spaces; /* by id, for derived pointers */
    Value **twins;   /* by id */
} Inference;

static bool is_derived(const Value *value) {
    if (value_type(value) != IR_I64) return false;
    return value_is(value, OP_POINTER_ADD) || value_is(value, OP_PHI) || value_is(value, OP_SELECT) ||
           (value_is(value, OP_ADD) && value_is(operand(value, 1), OP_CONSTANT));
}

static unsigned space_of(const Inference *inference, const Value *value) {
    if (value->id >= inference->value_count) return SPACE_GENERIC;
    if (is_derived(value)) return inference->spaces[value->id];
    const Value *load = value_is(value, OP_EXTRACT) ? operand(value, 0) : value;
    switch (value_opcode(load)) {
    case OP_TO_GENERIC: return value->operation.space;
    case OP_GLOBAL_ADDRESS: return SPACE_GLOBAL;
    case OP_PARAMETER: return inference->pass->function->is_kernel ? SPACE_GLOBAL : SPACE_GENERIC;
    case OP_LOAD: return load->operation.space == SPACE_PARAMETER ? SPACE_GLOBAL : SPACE_GENERIC;
    case OP_UNDEFINED: return NOT_YET;
    case OP_CONSTANT: return value->bits ? SPACE_GENERIC : NULL_POINTER;
    default: return SPACE_GENERIC;
    }
}

static unsigned meet(unsigned a, unsigned b) {
    if (a == b || b == NOT_YET) return a;
    if (a == NOT_YET) return b;
    return (a == NULL_POINTER && b == SPACE_GLOBAL) || (b == NULL_POINTER && a == SPACE_GLOBAL) ? SPACE_GLOBAL
                                                                                                : SPACE_GENERIC;
}

static unsigned derived_space(const Inference *inference, const Value *value) {
    if (!value_is(value, OP_PHI) && !value_is(value, OP_SELECT)) {
        unsigned space = space_of(inference, operand(value, 0));
        return space == NULL_POINTER ? SPACE_GENERIC : space;
    }
    unsigned space = NOT_YET;
    for (uint32_t i = value_is(value, OP_SELECT); i < value->operand_count; i++)
        space = meet(space, space_of(inference, operand(value, i)));
    return space;
}

/* Returns whether any access is generic; there is nothing to gain otherwise. */
static bool propagate(Inference *inference) {
    ValueList work = {0};
    bool has_generic_access = false;
    const BlockList *blocks = &inference->pass->function->blocks;
    for (uint32_t i = blocks->count; i--;)
        for (Value *value = blocks->items[i]->last; value; value = value->previous) {
            value_prefetch(value, false);
            has_generic_access |= opcode_has(value_opcode(value), IS_ACCESS) && !value->operation.space;
            if (is_derived(value)) vector_push(inference->pass->arena, &work, value);
        }
    if (!has_generic_access) return false;
    while (work.count) {
        Value *value = vector_pop(&work);
        uint8_t *space = &inference->spaces[value->id];
        unsigned found = meet(*space, derived_space(inference, value));
        if (found == *space) continue;
        *space = (uint8_t)found;
        FOR_EACH_USE (use, value)
            if (is_derived(use->user)) vector_push(inference->pass->arena, &work, use->user);
    }
    return true;
}

static bool is_small_space(unsigned space) {
    return space > SPACE_GLOBAL && space <= SPACE_PARAMETER;
}

static Value *twin_of(const Inference *inference, Value *pointer) {
    if (value_is(pointer, OP_TO_GENERIC)) return operand(pointer, 0);
    if (space_of(inference, pointer) == NOT_YET) return value_undefined(inference->pass->function, IR_I32);
    return inference->twins[pointer->id];
}

static Value *build_twin(const Inference *inference, Value *pointer) {
    Builder *builder = &inference->pass->builder;
    if (value_is(pointer, OP_PHI)) return block_add_phi(pointer->block, IR_I32);
    if (value_is(pointer, OP_SELECT))
        return build_select(builder, operand(pointer, 0), twin_of(inference, operand(pointer, 1)),
                            twin_of(inference, operand(pointer, 2)));
    return build_binary(builder, OP_POINTER_ADD, twin_of(inference, operand(pointer, 0)),
                        build_unary(builder, OP_TRUNCATE, operand(pointer, 1)));
}

static bool specialize_access(const Inference *inference, Value *access) {
    Value *address = operand(access, 0);
    unsigned space = space_of(inference, address);
    if (space == SPACE_GLOBAL) access->operation.space = SPACE_GLOBAL;
    if (!is_small_space(space)) return space == SPACE_GLOBAL;
    /* The folder knows which accesses each space has. */
    value_set_operand(access, 0, build_to_generic(&inference->pass->builder, space, twin_of(inference, address)));
    builder_simplify(&inference->pass->builder, access);
    return access->operation.space != SPACE_GENERIC;
}

/* Offsets in a small space are compared as signed, so that a pointer just before the space's start is still less. */
static Value *narrow_user(const Inference *inference, Value *value) {
    Builder *builder = &inference->pass->builder;
    Opcode opcode = value_opcode(value);
    if (value->operation.source != IR_I64) return NULL;
    unsigned space = space_of(inference, operand(value, 0));
    if (opcode == OP_IS_IN_SPACE && is_small_space(space))
        return build_predicate(builder, space == value->operation.space);
    if (!is_small_space(space)) return NULL;
    if (opcode == OP_FROM_GENERIC)
        return space == value->operation.space ? twin_of(inference, operand(value, 0)) : NULL;
    if (opcode != OP_SUB && (opcode < OP_EQ || opcode > OP_LE_U)) return NULL;
    if (space_of(inference, operand(value, 1)) != space) return NULL;
    opcode = opcode == OP_LT_U ? OP_LT_S : opcode == OP_LE_U ? OP_LE_S : opcode;
    Value *narrow =
        build_binary(builder, opcode, twin_of(inference, operand(value, 0)), twin_of(inference, operand(value, 1)));
    return opcode == OP_SUB ? build_unary(builder, OP_EXTEND_S, narrow) : narrow;
}

static bool rewrite(Inference *inference, Value *value, ValueList *phis) {
    Pass *pass = inference->pass;
    builder_advance(&pass->builder, value->block, value);
    pass->builder.location = value->location;
    if (opcode_has(value_opcode(value), IS_ACCESS))
        return !value->operation.space && specialize_access(inference, value);
    if (is_derived(value)) {
        if (!is_small_space(inference->spaces[value->id])) return false;
        Value *twin = inference->twins[value->id] = build_twin(inference, value);
        if (twin->block && !twin->variable) twin->variable = value->variable;
        if (value_is(value, OP_PHI)) vector_push(pass->arena, phis, value);
        return true;
    }
    Value *narrow = opcode_has(value_opcode(value), IS_PURE) ? narrow_user(inference, value) : NULL;
    if (narrow) value_replace(value, narrow);
    return narrow;
}

/* A generic pointer into a small space can only be made within the launch that uses it, or stand in a global's data. */
static bool has_only_global_pointers(const Function *kernel) {
    if (kernel->module->has_constants) return false;
    FOR_EACH (Block *, block, &kernel->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_TO_GENERIC) || value_is_call(value)) return false;
    return kernel->is_kernel && !kernel->module->is_relocatable;
}

static bool make_all_global(const Function *kernel) {
    FOR_EACH (Block *, block, &kernel->blocks)
        FOR_EACH_VALUE (value, block)
            if (opcode_has(value_opcode(value), IS_ACCESS) && !value->operation.space)
                value->operation.space = SPACE_GLOBAL;
    return true;
}

bool infer_spaces(Pass *pass) {
    Function *function = pass->function;
    Inference inference = {.pass = pass, .value_count = function->value_count};
    inference.spaces = memset(arena_reserve(pass->arena, function->value_count), NOT_YET, function->value_count);
    if (!propagate(&inference)) return false;
    if (has_only_global_pointers(function)) return make_all_global(function);

    inference.twins = NEW_ARRAY(pass->arena, Value *, function->value_count);
    pass->builder.simplifies = true;
    ValueList phis = {0};
    bool changed = false;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) changed |= rewrite(&inference, value, &phis);
    pass->is_untidy = function->value_count != inference.value_count;
    FOR_EACH (Value *, phi, &phis)
        for (uint32_t i = 0; i < phi->operand_count; i++)
            value_append_operand(function, inference.twins[phi->id], twin_of(&inference, operand(phi, i)));
    return changed;
}
