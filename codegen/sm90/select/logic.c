/* Bitwise logic, comparisons and selects. Each takes in as many of the operations that feed it as one instruction
 * can do. */
#include "codegen/sm90/select/selector.h"

enum { MOST_OPENED = 6, MOST_LEAVES = 5, WHOLE_SAVING = 8 };

/* A tree of logic operations, as a table over its leaves. */
typedef struct LogicTree {
    Value *leaves[MOST_LEAVES + 1];
    unsigned count, table;
    unsigned saving; /* in parts of an instruction */
} LogicTree;

static bool is_logic(const Value *value) {
    return value_opcode(value) >= OP_AND && value_opcode(value) <= OP_XOR;
}

static bool is_byte_field(const Value *value) {
    return value_is(value, OP_AND) && value_is_constant(operand(value, 1), UINT8_MAX) &&
           bytes_shifted_out(operand(value, 0), 1);
}

static bool is_all_ones(const Value *value) {
    return value_is_constant(value, low_mask(value_type_bits(value_type(value))));
}

static void add_leaves(LogicTree *tree, const Value *logic) {
    for (uint32_t i = 0; i < 2; i++) {
        bool is_new = !is_all_ones(operand(logic, i));
        for (unsigned j = 0; j < tree->count; j++) is_new &= tree->leaves[j] != operand(logic, i);
        if (is_new) tree->leaves[tree->count++] = operand(logic, i);
    }
}

/* What it saves to take the leaf's work in: little if something else needs it too, unless that takes it in as well.
 * A complement costs nothing in a table, so it is taken in from anywhere. */
static unsigned saving_of(const Value *root, const Value *leaf) {
    if (!is_logic(leaf) || is_pair_funnel(leaf) || is_byte_field(leaf)) return 0;
    if (can_absorb(root, leaf, value_opcode(leaf))) return WHOLE_SAVING;
    if (value_is(leaf, OP_XOR) && is_all_ones(operand(leaf, 1))) return 1;
    const Use *first = leaf->uses, *second = first->next;
    return leaf->block == root->block && second && !second->next && is_logic(first->user) && is_logic(second->user);
}

static unsigned table_of(const LogicTree *tree, const Value *value) {
    if (is_all_ones(value)) return ALL_ROWS;
    for (unsigned i = 0; i < tree->count; i++)
        if (tree->leaves[i] == value) return input_tables[i];
    unsigned a = table_of(tree, operand(value, 0)), b = table_of(tree, operand(value, 1));
    return value_is(value, OP_AND) ? a & b : value_is(value, OP_OR) ? a | b : a ^ b;
}

/* Tries replacing each leaf from `first` on by its operands. Leaves may grow too many and then merge again, as those
 * of a majority do. */
static void open_leaves(const Value *root, const LogicTree *tree, unsigned first, unsigned depth, LogicTree *best) {
    if (tree->count <= INPUTS && tree->saving > best->saving) *best = *tree;
    for (unsigned i = first; depth && i < tree->count; i++) {
        unsigned saving = saving_of(root, tree->leaves[i]);
        if (!saving) continue;
        LogicTree wider = *tree;
        wider.leaves[i] = wider.leaves[--wider.count];
        wider.saving += saving;
        add_leaves(&wider, tree->leaves[i]);
        if (wider.count <= MOST_LEAVES) open_leaves(root, &wider, i, depth - 1, best);
    }
}

static LogicTree logic_tree(const Value *root) {
    LogicTree plain = {0};
    add_leaves(&plain, root);
    LogicTree best = plain;
    open_leaves(root, &plain, 0, MOST_OPENED, &best);
    best.table = table_of(&best, root);
    return best;
}

static MachineOperand compare(Selector *selector, const Value *value, Combination with) {
    static const uint8_t conditions[OP_FUNORDERED + 1] = {[OP_EQ] = FN_EQ,
                                                          [OP_NE] = FN_NE,
                                                          [OP_LT_S] = FN_LT,
                                                          [OP_LE_S] = FN_LE,
                                                          [OP_LT_U] = FN_LT,
                                                          [OP_LE_U] = FN_LE,
                                                          [OP_FEQ] = FN_EQ,
                                                          [OP_FNE_UNORDERED] = FN_NEU,
                                                          [OP_FNE] = FN_NE,
                                                          [OP_FLT] = FN_LT,
                                                          [OP_FEQ_UNORDERED] = FN_EQU,
                                                          [OP_FLE_UNORDERED] = FN_LEU,
                                                          [OP_FLE] = FN_LE,
                                                          [OP_FORDERED] = FN_NUM,
                                                          [OP_FLT_UNORDERED] = FN_LTU,
                                                          [OP_FUNORDERED] = FN_NAN};
    Opcode opcode = value_opcode(value);
    MachineFunction condition = conditions[opcode];
    if (opcode < OP_FEQ)
        return compare_and_combine(selector, condition, opcode < OP_LT_U, operand_words(selector, value, 0),
                                   operand_words(selector, value, 1), with);
    MachineOperand halves[2];
    if (find_compared_halves(selector, value, halves))
        return COMPUTE(selector, SM_HSETP2,
                       .modifiers = {.function = condition, .combine = with.operation, .type = DATA_F16},
                       .sources = {halves[0], halves[1], with.other});
    MachineOperand a = float_source(selector, value, 0), b = float_source(selector, value, 1);
    if (put_register_first(&a, &b)) condition = mirrored_condition(condition);
    bool is_double = value->operation.source == IR_F64;
    MachineModifiers modifiers = {.function = condition,
                                  .combine = with.operation,
                                  .flags = !is_double && value_has_flag(value, FLAG_FLUSH) ? MOD_FTZ : 0};
    return COMPUTE(selector, is_double ? SM_DSETP : SM_FSETP, .modifiers = modifiers, .sources = {a, b, with.other});
}

/* LOP3 also says whether its result is other than zero. */
static MachineOperand test_bits(Selector *selector, const Value *logic) {
    LogicTree tree = logic_tree(logic);
    MachineOperand inputs[INPUTS] = {0}, any = fresh_predicate(selector);
    for (unsigned i = 0; i < tree.count; i++) inputs[i] = word_of(selector, tree.leaves[i]);
    unsigned table = arrange_inputs(tree.table, inputs);
    emit(selector, &(MachineInstruction){.opcode = SM_LOP3,
                                         .results[1] = any,
                                         .sources = {inputs[0], inputs[1], inputs[2], sm_immediate(table)}});
    return any;
}

static bool tests_bits(const Value *comparison) {
    const Value *first = operand(comparison, 0);
    return value_opcode(comparison) <= OP_NE && value_is_constant(operand(comparison, 1), 0) && !is_wide(first) &&
           is_logic(first) && can_absorb(comparison, first, value_opcode(first));
}

Words select_comparison(Selector *selector, Value *value) {
    for (uint32_t i = 0; i < 2; i++)
        if (is_spinning_swap(operand(value, i)))
            return one_word(compare_integers(selector, value_is(value, OP_NE) ? FN_EQ : FN_NE, false,
                                             one_word(operand_word(selector, value, i)), one_word(sm_immediate(0))));
    if (!tests_bits(value)) return one_word(compare(selector, value, (Combination){0}));
    MachineOperand any = test_bits(selector, operand(value, 0));
    return one_word(value_is(value, OP_NE) ? any : sm_negate(any));
}

Words select_logic(Selector *selector, Value *value) {
    if (is_pair_funnel(value)) return select_pair_funnel(selector, value);
    if (is_byte_field(value)) return select_narrowing(selector, value, NARROW_U8);
    bool is_predicate = value_type(value) == IR_PREDICATE;
    if (is_predicate && value_is(value, OP_XOR) && is_all_ones(operand(value, 1)))
        return one_word(sm_negate(operand_word(selector, value, 0)));
    for (unsigned i = 2; is_predicate && i--;) {
        const Value *inner = operand(value, i);
        if (!opcode_has(value_opcode(inner), IS_COMPARISON) || !can_absorb(value, inner, value_opcode(inner)) ||
            tests_bits(inner))
            continue;
        Combination with = {SM_COMBINE_AND + (value_opcode(value) - OP_AND), operand_word(selector, value, !i)};
        return one_word(compare(selector, inner, with));
    }
    LogicTree tree = logic_tree(value);
    unsigned table = tree.table;
    Words in[INPUTS] = {0};
    for (unsigned i = 0; i < tree.count; i++) in[i] = words_of(selector, tree.leaves[i]);
    if (is_predicate) return one_word(combine_predicates(selector, table, in[0].low, in[1].low, in[2].low));
    Words result = one_word(combine_bits(selector, table, in[0].low, in[1].low, in[2].low));
    if (is_wide(value)) result.high = combine_bits(selector, table, in[0].high, in[1].high, in[2].high);
    return result;
}

static bool defines(const Node *node, unsigned index, MachineOperand word) {
    return word.flags & SM_VIRTUAL && node->references[index].value == word.value;
}

/* The one instruction of this block that computes an arm of the select and nothing else, or NULL. */
static const Node *sole_definition(Selector *selector, const Value *choice, unsigned arm) {
    const Value *value = operand(choice, arm);
    Words words = operand_words(selector, choice, arm);
    if (value->block != choice->block || value_is(value, OP_BITCAST) || !(words.low.flags & SM_VIRTUAL)) return NULL;
    const VirtualInfo *info = value_info(selector->code, words.low.value);
    const Node *node = info->definition;
    if (node->kind != NODE_INSTRUCTION || node->has_effect || info->block != selector->block) return NULL;
    const MachineInstruction *machine = &instruction_of(node)->machine;
    MachinePipe pipe = machine_info(machine)->pipe;
    if (machine->guard.kind || node->definition_count != 1 + is_wide(choice)) return NULL;
    bool fits = is_wide(choice) ? pipe == PIPE_F64 && defines(node, 0, words.low) && defines(node, 1, words.high)
                                : pipe <= PIPE_FMA;
    return fits ? node : NULL;
}

/* c ? f(x) : x is the one instruction of f, under a guard, with x left in its place otherwise. */
static Words update_under_guard(Selector *selector, const Value *choice, unsigned arm, MachineOperand guard) {
    const Node *node = sole_definition(selector, choice, arm);
    Words old = operand_words(selector, choice, 3 - arm);
    if (!node || !value_has_one_use(operand(choice, arm)) || !(old.low.flags & SM_VIRTUAL)) return (Words){0};
    unsigned width = node->definition_count;
    bool reads_old = false;
    FOR_EACH_OPERAND (use, node)
        reads_old |= use->value == old.low.value && use->width == width &&
                     (width == 1 || (old.high.flags & SM_VIRTUAL && use[1].value == old.high.value));
    if (!reads_old) return (Words){0};
    MachineInstruction model = instruction_of(node)->machine;
    model.guard = guard;
    model.results[0] = fresh_register(selector, width);
    emit_over(selector, &model, register_vector(selector, (MachineOperand[]){old.low, old.high}, width));
    return split(selector, model.results[0]);
}

/* c ? min(a, b) : max(a, b) is one instruction, whose predicate says which is wanted. */
static Words choose_extreme(Selector *selector, const Value *choice, MachineOperand condition) {
    const Node *first = sole_definition(selector, choice, 1), *second = sole_definition(selector, choice, 2);
    if (!first || !second) return (Words){0};
    MachineInstruction model = instruction_of(first)->machine;
    const MachineInstruction *other = &instruction_of(second)->machine;
    const MachineOperand *which = &model.sources[2];
    if ((model.opcode != SM_VIMNMX && model.opcode != SM_FMNMX) || other->opcode != model.opcode ||
        memcmp(&model.modifiers, &other->modifiers, sizeof model.modifiers) != 0 ||
        memcmp(model.sources, other->sources, 2 * sizeof *model.sources) != 0 || sm_is_storage(*which) ||
        sm_is_storage(other->sources[2]) || which->flags == other->sources[2].flags)
        return (Words){0};
    model.sources[2] = which->flags ? sm_negate(condition) : condition;
    return one_word(compute(selector, &model));
}

Words select_choice(Selector *selector, Value *value) {
    MachineOperand condition = operand_word(selector, value, 0);
    Words a = operand_words(selector, value, 1), b = operand_words(selector, value, 2);
    if (value_type(value) == IR_PREDICATE) {
        unsigned table = (TABLE_A & TABLE_B) | (~TABLE_A & TABLE_C);
        return one_word(combine_predicates(selector, table, condition, a.low, b.low));
    }
    Words result = choose_extreme(selector, value, condition);
    for (unsigned arm = 1; !result.low.kind && arm <= 2; arm++)
        result = update_under_guard(selector, value, arm, arm == 1 ? condition : sm_negate(condition));
    return result.low.kind ? result : choose(selector, condition, a, b);
}
