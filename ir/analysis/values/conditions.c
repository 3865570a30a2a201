/* Walks up the dominator tree, collecting the conditions of the edges that must have been taken. */
#include "ir/analysis/values/conditions.h"

enum { MAX_DOMINATORS = 10 };

static void add_fact(Facts *facts, const Value *predicate, bool holds) {
    if (facts->count == MAX_FACTS) return;
    facts->items[facts->count++] = (Fact){predicate, holds};
    if (!value_is(predicate, holds ? OP_AND : OP_OR)) return;
    add_fact(facts, operand(predicate, 0), holds);
    add_fact(facts, operand(predicate, 1), holds);
}

void collect_facts(Facts *facts, const Block *block) {
    facts->block = block;
    facts->count = 0;
    for (unsigned steps = 0; block && steps < MAX_DOMINATORS; steps++) {
        if (block->predecessors.count != 1) {
            block = block->dominator;
            continue;
        }
        const Block *above = block->predecessors.items[0];
        if (above->successor_count == 2) add_fact(facts, operand(above->last, 0), above->successors[0] == block);
        block = above;
    }
}

/* An integer comparison that is known to hold. */
typedef struct Relation {
    Opcode opcode;
    const Value *a, *b;
} Relation;

static bool is_integer_comparison(const Value *value) {
    return value_opcode(value) >= OP_EQ && value_opcode(value) <= OP_LE_U;
}

static Relation inverse_relation(Relation relation) {
    bool swap;
    Opcode opcode = comparison_inverse(relation.opcode, &swap);
    return swap ? (Relation){opcode, relation.b, relation.a} : (Relation){opcode, relation.a, relation.b};
}

static Relation relation_of(Fact fact) {
    Relation relation = {value_opcode(fact.predicate), operand(fact.predicate, 0), operand(fact.predicate, 1)};
    return fact.holds ? relation : inverse_relation(relation);
}

static bool implies(Relation known, Relation asked) {
    bool is_straight = known.a == asked.a && known.b == asked.b, is_crossed = known.a == asked.b && known.b == asked.a;
    if (!is_straight && !is_crossed) return false;
    if (known.opcode == OP_EQ) return asked.opcode == OP_EQ || asked.opcode == OP_LE_S || asked.opcode == OP_LE_U;
    if (asked.opcode == OP_NE) return known.opcode == OP_NE || known.opcode == OP_LT_S || known.opcode == OP_LT_U;
    if (!is_straight) return false;
    return known.opcode == asked.opcode || (known.opcode == OP_LT_S && asked.opcode == OP_LE_S) ||
           (known.opcode == OP_LT_U && asked.opcode == OP_LE_U);
}

static Range restrict_range(Range range, const Value *value, Relation known) {
    bool is_left = known.a == value, is_strict = known.opcode == OP_LT_S || known.opcode == OP_LT_U;
    Range other = value_range(is_left ? known.b : known.a), bound = type_range(value_type(value));
    if (known.opcode == OP_EQ) {
        bound = other;
    } else if (known.opcode == OP_NE) {
        if (other.low == other.high && other.low == range.low && range.low < range.high) bound.low = range.low + 1;
    } else if (is_left) {
        bool is_unsigned = known.opcode == OP_LT_U || known.opcode == OP_LE_U;
        if (is_unsigned && other.low < 0) return range;
        if (is_unsigned) bound.low = 0;
        bound.high = other.high - (is_strict && other.high > INT64_MIN);
    } else if (known.opcode == OP_LT_S || known.opcode == OP_LE_S || (range.low >= 0 && other.low >= 0)) {
        bound.low = other.low + (is_strict && other.low < INT64_MAX);
    }
    Range both = {range.low > bound.low ? range.low : bound.low, range.high < bound.high ? range.high : bound.high};
    return both.low <= both.high ? both : range;
}

Range range_given(const Facts *facts, const Value *value) {
    Range range = value_range(value);
    if (value_is(value, OP_CONSTANT)) return range;
    for (uint32_t i = 0; i < facts->count; i++) {
        const Value *predicate = facts->items[i].predicate;
        if (is_integer_comparison(predicate) && (operand(predicate, 0) == value || operand(predicate, 1) == value))
            range = restrict_range(range, value, relation_of(facts->items[i]));
    }
    return range;
}

static Truth decide(const Facts *facts, Relation asked) {
    bool is_mentioned = false;
    for (uint32_t i = 0; i < facts->count; i++) {
        const Value *predicate = facts->items[i].predicate;
        if (!is_integer_comparison(predicate)) continue;
        const Value *a = operand(predicate, 0), *b = operand(predicate, 1);
        bool shares_first = !value_is(a, OP_CONSTANT) && (a == asked.a || a == asked.b);
        if (!shares_first && (value_is(b, OP_CONSTANT) || (b != asked.a && b != asked.b))) continue;
        is_mentioned = true;
        Relation known = relation_of(facts->items[i]);
        if (implies(known, asked)) return TRUTH_TRUE;
        if (implies(known, inverse_relation(asked))) return TRUTH_FALSE;
    }
    if (!is_mentioned) return TRUTH_UNKNOWN;
    return compare_ranges(asked.opcode, range_given(facts, asked.a), range_given(facts, asked.b));
}

Truth decide_predicate(const Facts *facts, const Value *predicate) {
    for (uint32_t i = 0; i < facts->count; i++)
        if (facts->items[i].predicate == predicate) return truth_of(facts->items[i].holds);
    return is_integer_comparison(predicate) ? decide(facts, relation_of((Fact){predicate, true})) : TRUTH_UNKNOWN;
}
