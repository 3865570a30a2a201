/* Removes a call that repeats an earlier one, if the function touches no memory that can change and has no effect, and
 * so depends on its arguments alone. Formulas often repeat `exp(-x / t)`. Once such calls are inlined, only the
 * straight parts of their bodies merge, and the many values in those then stay in registers from the first to the last.
 */
#include "ir/analysis/flow/dominance.h"
#include "passes/pass.h"

enum { MAX_EARLIER = 32, MAX_DEPTH = 4 };

static bool are_equal(const Value *a, const Value *b, unsigned depth);

static bool have_equal_operands(const Value *a, const Value *b, unsigned depth) {
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (!are_equal(operand(a, i), operand(b, i), depth)) return false;
    return true;
}

/* This runs before equal values have been merged. */
static bool are_equal(const Value *a, const Value *b, unsigned depth) {
    if (a == b) return true;
    return depth && a->block && opcode_has(value_opcode(a), IS_PURE) && operation_equal(&a->operation, &b->operation) &&
           have_equal_operands(a, b, depth - 1);
}

static bool is_candidate(const Value *value) {
    return value_is(value, OP_CALL) && value->function->blocks.count > 1 &&
           !(value_properties(value) & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT | IS_CONVERGENT)) &&
           value_type(value) != IR_TUPLE;
}

static Value *find_earlier_call(const ValueList *calls, const Value *call) {
    for (uint32_t i = calls->count; i-- && calls->count - i <= MAX_EARLIER;) {
        Value *earlier = calls->items[i];
        if (earlier->function != call->function || !have_equal_operands(earlier, call, MAX_DEPTH)) continue;
        function_find_dominators(call->block->function);
        if (block_dominates(earlier->block, call->block)) return earlier;
    }
    return NULL;
}

bool remove_repeated_calls(Pass *pass) {
    ValueList calls = {0};
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!is_candidate(value)) continue;
            Value *earlier = find_earlier_call(&calls, value);
            if (!earlier) {
                vector_push(pass->arena, &calls, value);
                continue;
            }
            if (!pass->function->is_built_in)
                remark(pass->function, true, value->location, NULL, "this call of '%s' takes an earlier one's result",
                       value->function->source_name);
            value_replace(value, earlier);
            changed = true;
        }
    return changed;
}
