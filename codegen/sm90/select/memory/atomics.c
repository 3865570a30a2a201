/* Atomics. Memory serves those on one address one lane at a time, so where all lanes have the same address they pool
 * their operands, and one of them makes the access. */
#include "codegen/sm90/expand/expand.h"
#include "codegen/sm90/select/selector.h"

enum { WHOLE_WARP_SHUFFLE = 31 };

static MachineOpcode atomic_opcode(const Value *atomic) {
    Opcode opcode = value_opcode(atomic);
    Space space = atomic->operation.space;
    bool is_float = opcode == OP_ATOMIC_FADD || opcode == OP_ATOMIC_HALF_ADD;
    if (opcode == OP_ATOMIC_COMPARE_EXCHANGE)
        return space == SPACE_SHARED ? SM_ATOMS_CAS : space == SPACE_GLOBAL ? SM_ATOMG_CAS : SM_ATOM_CAS;
    if (space == SPACE_GENERIC) return is_float ? SM_ATOM_FADD : SM_ATOM;
    bool needs_result = atomic->uses || opcode == OP_ATOMIC_EXCHANGE || atomic->operation.ordering > ORDER_RELAXED;
    if (space == SPACE_SHARED)
        return opcode == OP_ATOMIC_ADD && !needs_result && value_is_constant(operand(atomic, 1), 1) ? SM_ATOMS_INC
                                                                                                    : SM_ATOMS;
    return is_float ? (needs_result ? SM_ATOMG_FADD : SM_REDG_FADD) : needs_result ? SM_ATOMG : SM_REDG;
}

static MachineModifiers atomic_modifiers(const Value *atomic) {
    static const uint8_t functions[OP_ATOMIC_COMPARE_EXCHANGE + 1] = {
        [OP_ATOMIC_ADD] = FN_ADD,       [OP_ATOMIC_MIN_S] = FN_MIN,     [OP_ATOMIC_MIN_U] = FN_MIN,
        [OP_ATOMIC_MAX_S] = FN_MAX,     [OP_ATOMIC_MAX_U] = FN_MAX,     [OP_ATOMIC_AND] = FN_AND,
        [OP_ATOMIC_OR] = FN_OR,         [OP_ATOMIC_XOR] = FN_XOR,       [OP_ATOMIC_INCREMENT] = FN_INC,
        [OP_ATOMIC_DECREMENT] = FN_DEC, [OP_ATOMIC_EXCHANGE] = FN_EXCH, [OP_ATOMIC_COMPARE_EXCHANGE] = FN_CAS};
    MachineType type = is_wide(atomic) ? DATA_U64 : DATA_U32;
    if (value_is(atomic, OP_ATOMIC_HALF_ADD)) type = value_has_flag(atomic, FLAG_BFLOAT) ? DATA_BF16 : DATA_F16;
    if (value_is(atomic, OP_ATOMIC_FADD)) type = is_wide(atomic) ? DATA_F64 : DATA_F32;
    if (value_is(atomic, OP_ATOMIC_MIN_S) || value_is(atomic, OP_ATOMIC_MAX_S))
        type = is_wide(atomic) ? DATA_S64 : DATA_S32;
    return (MachineModifiers){
        .function = functions[value_opcode(atomic)], .type = type, .order = scope_order(atomic->operation.scope)};
}

/* Memory turns away at once the lanes that would fail, which spares it many steps when they crowd on one address. */
bool is_spinning_swap(const Value *value) {
    return value_is(value, OP_ATOMIC_COMPARE_EXCHANGE) && value->operation.flags & FLAG_LOCK_FREE &&
           value->operation.space == SPACE_SHARED;
}

static MachineOperand data_of(Selector *selector, Words words) {
    return data_operand(selector, (MachineOperand[]){words.low, words.high}, words.high.kind ? 2 : 1);
}

static bool is_same_in_all_lanes(const Selector *selector, const Value *value) {
    const Convergence *convergence = selector->routine->convergence;
    if (value_is_floating(value)) return selector->function->is_kernel || !value_is(value, OP_PARAMETER);
    return !value_is_divergent(&convergence->uniformity, value) && !(convergence->may_stay_apart && value->block->loop);
}

/* The lanes that take part in an atomic, and the one of them that makes the access. */
typedef struct Pool {
    MachineOperand lanes, leader, leads;
} Pool;

static Pool form_pool(Selector *selector, MachineOperand guard) {
    Pool pool = {.lanes = ballot(selector, guard.kind ? guard : truth(true))};
    pool.leader = COMPUTE(selector, SM_FLO, .modifiers.type = DATA_U32, .sources = {pool.lanes});
    pool.leads =
        compare_integers(selector, FN_EQ, false, one_word(read_special(selector, SR_LANEID)), one_word(pool.leader));
    return pool;
}

/* step * (the number of lanes) + base */
static Words add_steps(Selector *selector, MachineOperand lanes, Words step, Words base) {
    MachineOperand count = COMPUTE(selector, SM_POPC, .sources = {lanes});
    if (step.high.kind) return multiply_pairs(selector, (Words){count, sm_immediate(0)}, step, base);
    if (is_immediate(step.low, 1)) return one_word(add_words(selector, count, base.low));
    return one_word(COMPUTE(selector, SM_IMAD, .sources = {count, step.low, base.low}));
}

/* Each lane gets what it would if they went in order. */
static Words add_together(Selector *selector, const Value *atomic, MachineInstruction *model) {
    Pool pool = form_pool(selector, model->guard);
    Words step = operand_words(selector, atomic, 1), zero = {sm_immediate(0), sm_immediate(0)};
    model->sources[3] = data_of(selector, add_steps(selector, pool.lanes, step, zero));
    model->guard = pool.leads;
    perform(selector, model);
    if (!atomic->uses) return (Words){0};
    MachineOperand first[2] = {0};
    for (unsigned i = 0; i < model->results[0].width; i++)
        first[i] =
            COMPUTE(selector, SM_SHFL, .modifiers.function = FN_IDX,
                    .sources = {member(selector, model->results[0], i), pool.leader, sm_immediate(WHOLE_WARP_SHUFFLE)});
    return add_steps(selector, mask_bits(selector, pool.lanes, read_special(selector, SR_LTMASK)), step,
                     (Words){first[0], first[1]});
}

static bool can_reduce_first(const Value *atomic, MachineFunction function) {
    return !atomic->uses && !is_wide(atomic) && function >= FN_ADD && function <= FN_XOR && function != FN_INC &&
           function != FN_DEC;
}

Words select_atomic(Selector *selector, Value *atomic) {
    MachineInstruction model = addressed(selector, atomic, atomic_opcode(atomic));
    model.modifiers = atomic_modifiers(atomic);
    if (is_spinning_swap(atomic)) model.modifiers.function = FN_SPIN;
    bool is_relaxed = atomic->operation.ordering <= ORDER_RELAXED;
    if (atomic->uses || !is_relaxed) model.results[0] = fresh_register(selector, 1 + is_wide(atomic));
    bool can_pool = is_relaxed && model.opcode != SM_ATOMS_INC && is_same_in_all_lanes(selector, operand(atomic, 0));
    if (can_pool && value_is(atomic, OP_ATOMIC_ADD) && is_same_in_all_lanes(selector, operand(atomic, 1)))
        return add_together(selector, atomic, &model);

    Words data = operand_words(selector, atomic, 1);
    if (can_pool && can_reduce_first(atomic, model.modifiers.function)) {
        MachineModifiers reduction = {.function = model.modifiers.function, .type = model.modifiers.type};
        data.low = reduce_lanes(selector, reduction, data.low, model.guard);
        model.guard = form_pool(selector, model.guard).leads;
    }
    if (model.opcode != SM_ATOMS_INC) model.sources[3] = data_of(selector, data);
    if (value_is(atomic, OP_ATOMIC_COMPARE_EXCHANGE))
        model.sources[4] = data_of(selector, operand_words(selector, atomic, 2));
    perform(selector, &model);
    return atomic->uses ? split(selector, model.results[0]) : (Words){0};
}
