/* A thread's place in the launch, and what threads do together. */
#include "codegen/sm90/select/selector.h"

enum {
    WARP_SLOT_SHIFT = 8,
    WARP_SLOT_MASK = 0x7f,
    LANE_MASK = 31,
    SHUFFLE_CONTROL_MASK = 0x1f1f,
    BARRIER_COUNT_SHIFT = 16
};

MachineOperand read_special(Selector *selector, MachineSpecialRegister number) {
    return compute_invariant(selector, &(MachineInstruction){.opcode = SM_S2R, .sources = {sm_immediate(number)}});
}

static Words read_changing(Selector *selector, MachineOpcode opcode, MachineSpecialRegister number, bool is_pair) {
    MachineOperand result = fresh_register(selector, 1 + is_pair);
    PERFORM(selector, opcode, .modifiers.type = is_pair ? DATA_U64 : DATA_U32, .results = {result},
            .sources = {sm_immediate(number)});
    return split(selector, result);
}

static MachineOperand read_warp_slot(Selector *selector) {
    MachineOperand shifted =
        COMPUTE(selector, SM_SHF, .modifiers.function = FN_RIGHT,
                .sources = {read_changing(selector, SM_S2R, SR_VIRTID, false).low, sm_immediate(WARP_SLOT_SHIFT)});
    return mask_bits(selector, shifted, sm_immediate(WARP_SLOT_MASK));
}

Words select_position(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode <= OP_THREAD_Z) return one_word(read_special(selector, SR_TID_X + (opcode - OP_THREAD_X)));
    if (opcode <= OP_BLOCK_Z) return one_word(read_special(selector, SR_CTAID_X + (opcode - OP_BLOCK_X)));
    if (opcode <= OP_GRID_SIZE_Z)
        return one_word(sm_constant(CUBIN_DRIVER_BANK, CUBIN_BLOCK_SIZE + 4 * (opcode - OP_BLOCK_SIZE_X)));
    switch (opcode) {
    case OP_LANE: return one_word(read_special(selector, SR_LANEID));
    case OP_DYNAMIC_SHARED_SIZE: return one_word(sm_constant(CUBIN_DRIVER_BANK, CUBIN_DYNAMIC_SHARED_SIZE));
    case OP_SM_COUNT: return one_word(sm_constant(CUBIN_DRIVER_BANK, CUBIN_MULTIPROCESSORS));
    case OP_SM: return read_changing(selector, SM_S2R, SR_VIRTUALSMID, false);
    case OP_WARP: return one_word(read_warp_slot(selector));
    case OP_CLOCK: return read_changing(selector, SM_CS2R, SR_CLOCKLO, is_wide(value));
    case OP_GLOBAL_TIMER: return read_changing(selector, SM_CS2R, SR_GLOBALTIMERLO, true);
    default: return one_word(read_special(selector, SR_EQMASK + (opcode - OP_LANE_MASK_EQ)));
    }
}

/* WARPSYNC faults in a lane that the mask leaves out. Programs do pass a narrow constant in a whole warp, which works
 * with ptxas. */
static MachineOperand awaited_lanes(Selector *selector, Value *mask) {
    MachineOperand named = word_of(selector, mask);
    if (!value_is(mask, OP_CONSTANT)) return named;
    return combine_bits(selector, TABLE_A | TABLE_B, ballot(selector, truth(true)), named, (MachineOperand){0});
}

static void wait_for_lanes(Selector *selector, Value *mask) {
    if (selector->is_whole || value_is_constant(mask, UINT32_MAX))
        PERFORM(selector, SM_WARPSYNC_ALL, );
    else
        PERFORM(selector, SM_WARPSYNC, .sources = {in_register(selector, awaited_lanes(selector, mask))});
    selector->synchronized_mask = mask;
}

static void gather_lanes(Selector *selector, Value *mask) {
    if (!selector->is_whole && selector->synchronized_mask != mask) wait_for_lanes(selector, mask);
}

MachineOperand ballot(Selector *selector, MachineOperand predicate) {
    return COMPUTE(selector, SM_VOTE, .modifiers.function = FN_ANY, .sources = {predicate});
}

static MachineOperand has_lanes(Selector *selector, MachineOperand predicate, MachineOperand mask) {
    Words lanes = one_word(mask_bits(selector, ballot(selector, predicate), mask));
    return compare_integers(selector, FN_NE, false, lanes, one_word(sm_immediate(0)));
}

/* The hardware asks every active lane, and those may be several groups with masks of their own. */
static MachineOperand select_vote(Selector *selector, const Value *value, MachineOperand mask) {
    Opcode opcode = value_opcode(value);
    MachineOperand predicate = operand_word(selector, value, 0);
    if (opcode == OP_BALLOT) return mask_bits(selector, ballot(selector, predicate), mask);
    if (is_immediate(mask, UINT32_MAX)) {
        MachineInstruction model = {.opcode = SM_VOTE, .results[1] = fresh_predicate(selector), .sources = {predicate}};
        model.modifiers.function = opcode == OP_VOTE_ALL ? FN_ALL : opcode == OP_VOTE_ANY ? FN_ANY : FN_EQ;
        emit(selector, &model);
        return model.results[1];
    }
    MachineOperand some = has_lanes(selector, predicate, mask);
    if (opcode == OP_VOTE_ANY) return some;
    MachineOperand some_not = has_lanes(selector, sm_negate(predicate), mask);
    if (opcode == OP_VOTE_ALL) return sm_negate(some_not);
    return combine_predicates(selector, ~(TABLE_A & TABLE_B), some, some_not, (MachineOperand){0});
}

static MachineOperand select_match(Selector *selector, const Value *value, MachineOperand mask) {
    MachineModifiers modifiers = {.function = FN_ANY, .type = is_wide(operand(value, 0)) ? DATA_U64 : DATA_U32};
    MachineOperand equals = COMPUTE(selector, SM_MATCH, .modifiers = modifiers,
                                    .sources = {whole(selector, operand_words(selector, value, 0))});
    if (value_is(value, OP_MATCH_ANY)) return mask_bits(selector, equals, mask);
    MachineOperand others =
        combine_bits(selector, ~TABLE_A & TABLE_B & TABLE_C, equals, mask, ballot(selector, truth(true)));
    Words zero = one_word(sm_immediate(0));
    return choose(selector, compare_integers(selector, FN_EQ, false, one_word(others), zero), one_word(mask), zero).low;
}

static MachineOperand select_shuffle(Selector *selector, const Value *value) {
    MachineOperand lane = operand_word(selector, value, 1), control = operand_word(selector, value, 2);
    if (lane.kind == SM_IMMEDIATE) lane.value &= LANE_MASK;
    if (control.kind == SM_IMMEDIATE) control.value &= SHUFFLE_CONTROL_MASK;
    return COMPUTE(selector, SM_SHFL, .modifiers.function = FN_IDX + (value_opcode(value) - OP_SHUFFLE_INDEX),
                   .sources = {operand_word(selector, value, 0), lane, control});
}

MachineOperand reduce_lanes(Selector *selector, MachineModifiers modifiers, MachineOperand word, MachineOperand guard) {
    MachineOperand result = fresh_register(selector, 1), scratch = sm_uniform(SCRATCH_UNIFORM, 1);
    PERFORM(selector, SM_REDUX, .modifiers = modifiers, .results = {scratch}, .sources = {word}, .guard = guard);
    PERFORM(selector, SM_MOV, .results = {result}, .sources = {scratch});
    return result;
}

/* The result is one uniform register, so groups with different masks take turns, and meet again afterwards. */
static MachineOperand select_reduction(Selector *selector, const Value *value) {
    static const uint8_t functions[] = {FN_ADD, FN_MIN, FN_MIN, FN_MAX, FN_MAX, FN_AND, FN_OR, FN_XOR};
    bool is_signed = value_is(value, OP_REDUCE_MIN_S) || value_is(value, OP_REDUCE_MAX_S);
    MachineModifiers modifiers = {.function = functions[value_opcode(value) - OP_REDUCE_ADD],
                                  .type = is_signed ? DATA_S32 : DATA_U32};
    MachineOperand mask = operand_word(selector, value, 1);
    MachineOperand barrier = sm_barrier(SPARE_BARRIER), label = {0};
    if (is_immediate(mask, UINT32_MAX)) {
        gather_lanes(selector, operand(value, 1));
    } else {
        label = sm_target(fresh_label(selector));
        PERFORM(selector, SM_BSSY, .sources = {label, barrier});
        PERFORM(selector, SM_WARPSYNC, .modifiers.flags = MOD_VARIANT, .sources = {in_register(selector, mask)});
    }
    MachineOperand result = reduce_lanes(selector, modifiers, operand_word(selector, value, 0), (MachineOperand){0});
    if (!label.kind) return result;
    PERFORM(selector, SM_BSYNC, .sources = {barrier});
    PERFORM(selector, SM_LABEL, .sources = {label});
    selector->synchronized_mask = NULL;
    return result;
}

static void select_named_barrier(Selector *selector, const Value *value) {
    MachineOperand number = operand_word(selector, value, 0), count = operand_word(selector, value, 1);
    if (is_immediate(count, 0)) count = (MachineOperand){0};
    if (count.kind && count.kind != SM_IMMEDIATE && number.kind != SM_IMMEDIATE)
        number = count = COMPUTE(selector, SM_LEA, .sources = {count, number, [3] = sm_immediate(BARRIER_COUNT_SHIFT)});
    PERFORM(selector, SM_BAR, .modifiers.function = value_is(value, OP_BARRIER_ARRIVE) ? FN_ARRIVE : FN_SYNC,
            .sources = {number, count});
}

static Words select_barrier(Selector *selector, const Value *value) {
    Opcode opcode = value_opcode(value);
    gather_lanes(selector, selector->routine->convergence->every_lane);
    if (opcode == OP_BARRIER) PERFORM(selector, SM_BAR, .sources = {sm_immediate(0)});
    if (opcode >= OP_NAMED_BARRIER) select_named_barrier(selector, value);
    if (!value_type(value)) return (Words){0};
    MachineFunction function = opcode == OP_BARRIER_COUNT ? FN_POPC : opcode == OP_BARRIER_ALL ? FN_AND : FN_OR;
    PERFORM(selector, SM_BAR_RED, .modifiers.function = function,
            .sources = {sm_immediate(0), [2] = operand_word(selector, value, 0)});
    bool is_count = opcode == OP_BARRIER_COUNT;
    MachineInstruction model = {.opcode = SM_B2R};
    model.results[!is_count] = is_count ? fresh_register(selector, 1) : fresh_predicate(selector);
    perform(selector, &model);
    return one_word(model.results[!is_count]);
}

Words select_collective(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode <= OP_BARRIER_ARRIVE) return select_barrier(selector, value);
    if (opcode == OP_ACTIVE_MASK) return one_word(ballot(selector, truth(true)));
    if (opcode >= OP_REDUCE_ADD) return one_word(select_reduction(selector, value));
    Value *mask = operand(value, value->operand_count - 1);
    if (opcode == OP_WARP_SYNC) {
        wait_for_lanes(selector, mask);
        return (Words){0};
    }
    gather_lanes(selector, mask);
    if (opcode <= OP_SHUFFLE_XOR) return one_word(select_shuffle(selector, value));
    return one_word((opcode <= OP_BALLOT ? select_vote : select_match)(selector, value, word_of(selector, mask)));
}
