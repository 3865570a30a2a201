/* Building values: completion of their types, folding, and value numbering in a hash table whose entries
 * are checked against the live IR when they are found, so that passes need not tell it about changes. */
#include "ir/builder.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/fold/fold.h"

enum { MOST_FOLDED_OPERANDS = 5, WRAP_FLAGS = FLAG_NO_SIGNED_WRAP | FLAG_NO_UNSIGNED_WRAP };

/* An entry from an earlier epoch counts as empty. */
typedef struct Numbered {
    Value *value;
    uint32_t hash, epoch;
} Numbered;

void builder_initialize(Builder *builder, Function *function, Arena *arena) {
    *builder = (Builder){.function = function, .simplifies = function->module->simplifies, .arena = arena, .epoch = 1};
}

void builder_advance(Builder *builder, Block *block, Value *before) {
    builder->block = block;
    builder->before = before;
}

void builder_move(Builder *builder, Block *block, Value *before) {
    builder_advance(builder, block, before);
    builder->epoch++;
    builder->table_count = 0;
}

/* Wrap flags do not tell values apart; nor does the order of commutative operands. */
static Operation without_wrap_flags(Operation operation) {
    operation.flags &= ~WRAP_FLAGS;
    return operation;
}

static uint32_t hash_recipe(const Recipe *recipe) {
    uint64_t hash = recipe->operation.opcode, first_two = 0;
    for (uint32_t i = 0; i < recipe->operand_count; i++) {
        if (i < 2)
            first_two += hash_mix(1, recipe->operands[i]->id);
        else
            hash = hash_mix(hash, recipe->operands[i]->id);
    }
    return (uint32_t)hash_mix(hash, first_two);
}

static bool matches(const Value *value, const Recipe *recipe) {
    Operation has = without_wrap_flags(value->operation), wants = without_wrap_flags(recipe->operation);
    if (!value->block || !operation_equal(&has, &wants) || value->immediate != recipe->immediate) return false;
    bool swapped = opcode_has(has.opcode, IS_COMMUTATIVE) && operand(value, 0) != recipe->operands[0];
    for (uint32_t i = 0; i < recipe->operand_count; i++)
        if (operand(value, swapped && i < 2 ? !i : i) != recipe->operands[i]) return false;
    return true;
}

static void grow_table(Builder *builder) {
    uint32_t capacity = builder->table_capacity ? 4 * builder->table_capacity : 64;
    Numbered *table = NEW_ARRAY(builder->arena, Numbered, capacity);
    for (uint32_t i = 0; i < builder->table_capacity; i++) {
        if (builder->table[i].epoch != builder->epoch) continue;
        uint32_t at = builder->table[i].hash & (capacity - 1);
        while (table[at].value) at = (at + 1) & (capacity - 1);
        table[at] = builder->table[i];
    }
    builder->table = table;
    builder->table_capacity = capacity;
}

static bool is_available(const Builder *builder, const Value *value) {
    return value->block == builder->block ||
           (builder->function->has_dominators && block_dominates(value->block, builder->block));
}

/* The entry for the recipe. Its value is an equal one that can be used here, or else NULL, for the caller to set. */
static Numbered *look_up(Builder *builder, const Recipe *recipe) {
    if (builder->table_count >= builder->table_capacity / 2) grow_table(builder);
    uint32_t hash = hash_recipe(recipe), mask = builder->table_capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        Numbered *entry = &builder->table[at];
        if (entry->epoch != builder->epoch) {
            builder->table_count++;
            *entry = (Numbered){NULL, hash, builder->epoch};
            return entry;
        }
        if (entry->hash != hash || !matches(entry->value, recipe)) continue;
        /* The value now serves both computations, so it keeps only the promises that both make. */
        if (is_available(builder, entry->value))
            entry->value->operation.flags &= recipe->operation.flags;
        else
            entry->value = NULL;
        return entry;
    }
}

static void complete_types(Recipe *recipe) {
    Operation *operation = &recipe->operation;
    const char *shape = opcode_table[operation->opcode].shape;
    if (operation->opcode == OP_LOAD) {
        if (!operation->source) operation->source = operation->type;
        operation->type = operation->lanes ? IR_TUPLE : operation->source;
        return;
    }
    uint32_t data = opcode_has(operation->opcode, IS_ACCESS) && recipe->operand_count > 1;
    operation->source = recipe->operand_count ? value_type(recipe->operands[data]) : IR_VOID;
    if (shape[0] == '*') return;
    if (shape[0] != 't')
        operation->type = operation_shape_type(operation, shape[0]);
    else if (shape[2] == 't' || (shape[2] && shape[3] == 't'))
        operation->type = value_type(recipe->operands[shape[2] != 't']);
}

static bool can_fold(const Builder *builder, Opcode opcode) {
    return builder->simplifies && (opcode_has(opcode, IS_PURE | IS_ACCESS) || opcode == OP_COPY || opcode == OP_FILL);
}

static Value *insert(Builder *builder, const Recipe *recipe) {
    Value *value = value_new(builder->function, recipe->operation, recipe->operand_count);
    value->immediate = recipe->immediate;
    value->target = recipe->target;
    value->location = builder->location;
    for (uint32_t i = 0; i < recipe->operand_count; i++) value_set_operand(value, i, recipe->operands[i]);
    value_insert(value, builder->block, builder->before);
    return value;
}

Value *build(Builder *builder, Recipe *recipe) {
    complete_types(recipe);
    if (!can_fold(builder, recipe->operation.opcode)) return insert(builder, recipe);
    Value *operands[MOST_FOLDED_OPERANDS] = {0};
    Recipe folded = *recipe;
    for (uint32_t i = 0; i < recipe->operand_count; i++) operands[i] = recipe->operands[i];
    folded.operands = operands;
    Value *simpler = fold(builder, &folded);
    if (simpler) return simpler;
    if (!opcode_has(folded.operation.opcode, IS_PURE)) return insert(builder, &folded);
    Numbered *entry = look_up(builder, &folded);
    return entry->value ? entry->value : (entry->value = insert(builder, &folded));
}

static void rewrite_in_place(Value *value, const Recipe *recipe) {
    value->operation = recipe->operation;
    value->immediate = recipe->immediate;
    for (uint32_t i = 0; i < recipe->operand_count; i++)
        if (operand(value, i) != recipe->operands[i]) value_set_operand(value, i, recipe->operands[i]);
}

Value *builder_simplify(Builder *builder, Value *value) {
    if (!can_fold(builder, value_opcode(value))) return value;
    builder_advance(builder, value->block, value);
    builder->location = value->location;
    Value *operands[MOST_FOLDED_OPERANDS] = {0};
    Recipe recipe = {value->operation, value->immediate, value->target, operands, value->operand_count};
    for (uint32_t i = 0; i < value->operand_count; i++) operands[i] = operand(value, i);
    Value *simpler = fold(builder, &recipe);
    if (simpler) return simpler;
    rewrite_in_place(value, &recipe);
    if (!opcode_has(recipe.operation.opcode, IS_PURE)) return value;
    Numbered *entry = look_up(builder, &recipe);
    return entry->value ? entry->value : (entry->value = value);
}

Value *build_copy_of(Builder *builder, const Value *model, Value **operands) {
    builder->location = model->location;
    Recipe recipe = {model->operation, model->immediate, model->target, operands, model->operand_count};
    Value *copy = value_is(model, OP_EXTRACT) ? build_extract(builder, operands[0], (uint32_t)model->immediate)
                                              : build(builder, &recipe);
    if (!copy->variable && !value_is_floating(copy)) copy->variable = model->variable;
    return copy;
}

Value *build_operation(Builder *builder, Operation operation, Value *a, Value *b, Value *c) {
    return build(builder,
                 &(Recipe){.operation = operation, .operands = (Value *[]){a, b, c}, .operand_count = !!a + !!b + !!c});
}

Value *build_with_constant(Builder *builder, Opcode opcode, Value *a, uint64_t bits) {
    Operation operation = {.opcode = opcode, .type = value_type(a), .source = value_type(a)};
    return build_binary(builder, opcode, a,
                        value_constant(builder->function, operation_operand_type(&operation, 1), bits));
}

Value *build_not(Builder *builder, Value *value) {
    return build_with_constant(builder, OP_XOR, value, UINT64_MAX);
}

Value *build_bitcast(Builder *builder, ValueType type, Value *value) {
    if (value_type(value) == type) return value;
    if (value_is(value, OP_CONSTANT)) return value_constant(builder->function, type, value->bits);
    return build_operation(builder, (Operation){.opcode = OP_BITCAST, .type = type}, value, NULL, NULL);
}

Value *build_narrowed(Builder *builder, Narrowing narrowing, Value *value) {
    switch (narrowing) {
    case NARROW_U8: return build_with_constant(builder, OP_AND, value, 0xff);
    case NARROW_U16: return build_with_constant(builder, OP_AND, value, 0xffff);
    case NARROW_S8: return build_unary(builder, OP_SIGN_EXTEND8, value);
    case NARROW_S16: return build_unary(builder, OP_SIGN_EXTEND16, value);
    default: return value;
    }
}

static Value *convert_address(Builder *builder, Opcode opcode, Space space, Value *address) {
    return space <= SPACE_GLOBAL
               ? address
               : build_operation(builder, (Operation){.opcode = opcode, .space = space}, address, NULL, NULL);
}

Value *build_to_generic(Builder *builder, Space space, Value *address) {
    return convert_address(builder, OP_TO_GENERIC, space, address);
}

Value *build_from_generic(Builder *builder, Space space, Value *address) {
    return convert_address(builder, OP_FROM_GENERIC, space, address);
}

static Value *build_access(Builder *builder, Operation access, Value *address, int64_t offset, Value *data) {
    if (offset != (int32_t)offset) {
        address = build_with_constant(builder, OP_POINTER_ADD, address, (uint64_t)offset);
        offset = 0;
    }
    return build(builder, &(Recipe){access, offset, NULL, (Value *[]){address, data}, data ? 2 : 1});
}

Value *build_load(Builder *builder, Operation access, Value *address, int64_t offset) {
    access.opcode = OP_LOAD;
    return build_access(builder, access, address, offset, NULL);
}

Value *build_store(Builder *builder, Operation access, Value *address, int64_t offset, Value *data) {
    access.opcode = OP_STORE;
    if (access.narrowing == NARROW_S8) access.narrowing = NARROW_U8;
    if (access.narrowing == NARROW_S16) access.narrowing = NARROW_U16;
    return build_access(builder, access, address, offset, data);
}

const Signature *call_signature(const Value *call) {
    return value_is(call, OP_CALL) ? &call->function->signature : call->signature;
}

ValueType constraint_type(char constraint) {
    return constraint == 'l'   ? IR_I64
           : constraint == 'f' ? IR_F32
           : constraint == 'd' ? IR_F64
           : constraint == 'b' ? IR_PREDICATE
                               : IR_I32;
}

uint32_t tuple_size(const Value *tuple) {
    if (value_is(tuple, OP_LOAD)) return access_lanes(&tuple->operation);
    if (value_is(tuple, OP_ASSEMBLY)) return (uint32_t)strlen(tuple->assembly->outputs);
    return call_signature(tuple)->result_pieces.count;
}

ValueType tuple_element_type(const Value *tuple, uint32_t index) {
    if (value_is(tuple, OP_LOAD)) return tuple->operation.source;
    if (value_is(tuple, OP_ASSEMBLY)) return constraint_type(tuple->assembly->outputs[index]);
    return call_signature(tuple)->result_pieces.items[index].type;
}

Value *build_extract(Builder *builder, Value *tuple, uint32_t index) {
    enum { LONGEST_SEARCH = 16 }; /* a second extract of one element is harmless, and huge tuples stay linear */
    if (value_type(tuple) != IR_TUPLE) return tuple;
    Value *before = tuple->next;
    for (unsigned seen = 0; seen < LONGEST_SEARCH && before && value_is(before, OP_EXTRACT);
         seen++, before = before->next)
        if (before->immediate == index) return before;
    Operation operation = {.opcode = OP_EXTRACT, .type = tuple_element_type(tuple, index), .source = IR_TUPLE};
    Value *element = value_new(builder->function, operation, 1);
    element->immediate = index;
    element->location = tuple->location;
    value_set_operand(element, 0, tuple);
    value_insert(element, tuple->block, before);
    return element;
}

Value *build_call(Builder *builder, Function *callee, Value **arguments) {
    Operation operation = {.opcode = OP_CALL, .type = signature_result_type(&callee->signature)};
    return build(builder, &(Recipe){operation, 0, callee, arguments, callee->signature.pieces.count});
}

void build_jump(Builder *builder, Block *target) {
    build_nullary(builder, OP_JUMP);
    block_add_edge(builder->block, target);
}

void build_branch(Builder *builder, Value *condition, Block *if_true, Block *if_false) {
    if (if_true == if_false) {
        build_jump(builder, if_true);
        return;
    }
    build_unary(builder, OP_BRANCH, condition);
    block_add_edge(builder->block, if_true);
    block_add_edge(builder->block, if_false);
}

void build_return(Builder *builder, Value **pieces, uint32_t count) {
    build(builder, &(Recipe){.operation = {.opcode = OP_RETURN}, .operands = pieces, .operand_count = count});
}

void function_merge_returns(Function *function, Arena *arena) {
    BlockList returning = {0};
    FOR_EACH (Block *, block, &function->blocks)
        if (block->last && value_is(block->last, OP_RETURN)) vector_push(arena, &returning, block);
    if (returning.count < 2) return;
    Block *end = block_new(function, "return");
    ValueList results = {0};
    FOR_EACH (Piece, piece, &function->signature.result_pieces)
        vector_push(arena, &results, block_add_phi(end, piece.type));
    Builder builder;
    builder_initialize(&builder, function, arena);
    FOR_EACH (Block *, block, &returning) {
        FOR_EACH (Value *, phi, &results) value_append_operand(function, phi, operand(block->last, phi_index));
        builder.location = block->last->location;
        block_drop_terminator(block);
        builder_move(&builder, block, NULL);
        build_jump(&builder, end);
    }
    builder_move(&builder, end, NULL);
    build_return(&builder, results.items, results.count);
}
