/* Decides which values are written inside their users' expressions, and moves them there, so that the order of the IR
 * is the order in which C evaluates and live ranges are exact. */
#include "codegen/cuda/printer.h"
#include "ir/analysis/flow/loops.h"

/* Operations in one statement. */
enum { EXPRESSION_SIZE_LIMIT = 9 };

static bool has_effect(const Value *value) {
    return value_properties(value) & (WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT | IS_CONVERGENT);
}

static void remove_dead_values(const Printer *printer) {
    for (uint32_t i = printer->layout.count; i--;) {
        for (Value *value = printer->layout.items[i]->last, *previous; value; value = previous) {
            previous = value->previous;
            if (!value->uses && value_is_removable(value)) value_remove(value);
        }
    }
}

static bool is_scaling(const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_EXTEND_S || opcode == OP_EXTEND_U) return true;
    bool multiplies = opcode == OP_MUL_WIDE_S || opcode == OP_MUL_WIDE_U || opcode == OP_MUL || opcode == OP_SHL;
    return multiplies && value_is(operand(value, 1), OP_CONSTANT);
}

/* Each pointer gets its own copy of the multiplication that makes a byte offset, which indexing then absorbs. */
static void spread_scaling(Function *function, Value *scaling) {
    FOR_EACH_USE (use, scaling) {
        if (!value_is(use->user, OP_POINTER_ADD) || use_index(use) != 1) continue;
        Value *copy = value_new(function, scaling->operation, scaling->operand_count);
        for (uint32_t i = 0; i < scaling->operand_count; i++) value_set_operand(copy, i, operand(scaling, i));
        value_insert(copy, use->user->block, use->user);
        value_set_operand(use->user, 1, copy);
    }
}

static bool joins_a_group(const Value *value) {
    FOR_EACH_USE (use, value)
        if (value_is(use->user, OP_PHI) || (value_is(use->user, OP_ASSEMBLY) && use->user->assembly->tied)) return true;
    return false;
}

/* These read nothing that changes and are no longer than a name, so they are written wherever they are used. */
static bool is_repeatable(const Printer *printer, const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_EXTRACT) return !value_is(operand(value, 0), OP_ASSEMBLY);
    if (opcode == OP_TO_GENERIC || opcode == OP_FROM_GENERIC) return value_is_floating(operand(value, 0));
    return opcode >= OP_THREAD_X && opcode <= OP_GRID_SIZE_Z && !is_user_variable(printer, value->variable);
}

static bool is_warp_operation(const Value *value) {
    return value_opcode(value) >= OP_ACTIVE_MASK && value_opcode(value) <= OP_REDUCE_XOR;
}

static bool can_be_inlined(const Printer *printer, const Value *value) {
    if (!value_has_one_use(value) || value->uses->user->block != value->block) return false;
    if (is_user_variable(printer, value->variable) || value_type(value) == IR_TUPLE) return false;
    if (value_is(value, OP_LOAD)) return !has_effect(value);
    if (is_warp_operation(value)) return true;
    return opcode_has(value_opcode(value), IS_PURE) && value->operand_count;
}

/* Whether C might skip this operand, or evaluate it twice. */
static bool is_conditional(const Use *use) {
    Opcode opcode = value_opcode(use->user);
    if (opcode == OP_FNE || opcode == OP_FEQ_UNORDERED || opcode == OP_FORDERED || opcode == OP_FUNORDERED) return true;
    return use_index(use) > 0 && (opcode == OP_SELECT || (value_type(use->value) == IR_PREDICATE && opcode != OP_XOR));
}

typedef struct Placing {
    uint32_t size;    /* of its expression */
    uint32_t effects; /* how many come before it in its block; if it is inlined, before its statement */
    bool is_conditional, is_moved;
} Placing;

static void choose_inlined(Printer *printer, Placing *placings, const Block *block) {
    uint32_t effects = 0;
    FOR_EACH_VALUE (value, block) {
        Placing *placing = &placings[value->id];
        *placing = (Placing){.size = 1, .effects = effects};
        effects += has_effect(value);
        for (uint32_t i = 0; i < value->operand_count; i++)
            if (placings[operand(value, i)->id].is_moved) placing->size += placings[operand(value, i)->id].size;
        if (joins_a_group(value)) continue;
        bool is_absorbed = is_scaling(value) && value->uses && value_is(value->uses->user, OP_POINTER_ADD);
        placing->size -= is_absorbed || value_is(value, OP_POINTER_ADD);
        placing->is_moved = !is_repeatable(printer, value) && can_be_inlined(printer, value) &&
                            (is_absorbed || placing->size < EXPRESSION_SIZE_LIMIT);
        printer->is_inlined[value->id] = placing->is_moved || is_repeatable(printer, value);
    }
}

/* A load or a warp operation may not pass an effect, nor become conditional. */
static void move_inlined(Printer *printer, Placing *placings, Block *block) {
    for (Value *value = block->last, *previous; value; value = previous) {
        previous = value->previous;
        Placing *placing = &placings[value->id];
        if (!placing->is_moved) continue;
        Value *user = value->uses->user;
        const Placing *outer = &placings[user->id];
        bool is_skippable = outer->is_conditional || is_conditional(value->uses);
        bool is_pinned = !opcode_has(value_opcode(value), IS_PURE);
        if (is_pinned && (placing->effects + has_effect(value) != outer->effects || is_skippable)) {
            printer->is_inlined[value->id] = false;
            continue;
        }
        if (!is_pinned) placing->effects = outer->effects;
        placing->is_conditional = is_skippable;
        value_insert(value, block, user);
    }
}

void prepare_function(Printer *printer) {
    Function *function = printer->function;
    FOR_EACH (Block *, block, &function->blocks) block->is_cold = false;
    printer->layout = function_layout(function, printer->arena);
    FOR_EACH (Piece, piece, &function->signature.pieces) {
        const Parameter *parameter = &function->signature.parameters.items[piece.parameter];
        function->parameters.items[piece_index]->variable = parameter->variable;
    }
    FOR_EACH (Block *, block, &printer->layout) {
        FOR_EACH_VALUE (value, block) {
            if (is_scaling(value)) spread_scaling(function, value);
            if (!has_c_form(printer, value)) replace_with_assembly(printer, value);
        }
    }
    remove_dead_values(printer);

    Placing *placings = NEW_ARRAY(printer->arena, Placing, function->value_count);
    printer->is_inlined = NEW_ARRAY(printer->arena, bool, function->value_count);
    FOR_EACH (Block *, block, &printer->layout) {
        choose_inlined(printer, placings, block);
        move_inlined(printer, placings, block);
    }
}
