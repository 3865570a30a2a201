/* Shuffles, votes and the other warp operations. One completes when every live lane of its mask waits at an operation
 * of the same kind with the same mask, though not necessarily at the same instruction. */
#include "emulator/execute/state.h"
#include "ir/evaluate.h"

typedef struct Request {
    Opcode opcode;
    uint32_t members; /* those of the mask that live */
    uint32_t selector, clamp;
    uint64_t value;
    uint64_t *result;
} Request;

static void gather_requests(Warp *warp, Group group, Request *requests) {
    warp_focus(warp, group);
    const Instruction *instruction = warp->instruction;
    const uint64_t *values = operand_row(warp, instruction, 0), *selectors = operand_row(warp, instruction, 1);
    const uint64_t *clamps = operand_row(warp, instruction, 2);
    const uint64_t *masks = operand_row(warp, instruction, instruction->value->operand_count - 1);
    uint64_t *results = row_at(warp, instruction->result);
    FOR_EACH_LANE (lane, group.lanes) {
        uint32_t mask = (uint32_t)masks[lane];
        if (!(mask >> lane & 1))
            fault(warp, lane, FAULT_SYNCHRONIZATION, "lane %u runs a warp operation whose mask 0x%08x leaves it out",
                  lane, mask);
        requests[lane] = (Request){instruction->operation.opcode, mask & warp->live, (uint32_t)selectors[lane],
                                   (uint32_t)clamps[lane],        values[lane],      &results[lane]};
    }
}

/* The clamp's second byte marks the bits of a lane's number that name its segment. */
static uint32_t shuffle_source(const Request *request, uint32_t lane) {
    int segment = (int)(request->clamp >> 8 & 31), selector = (int)(request->selector & 31), own = (int)lane;
    int bound = (own & segment) | ((int)request->clamp & 31 & ~segment), source;
    switch (request->opcode) {
    case OP_SHUFFLE_UP: return (uint32_t)(own - selector >= bound ? own - selector : own);
    case OP_SHUFFLE_DOWN: source = own + selector; break;
    case OP_SHUFFLE_XOR: source = own ^ selector; break;
    default: source = (own & segment) | (selector & ~segment);
    }
    return (uint32_t)(source <= bound ? source : own);
}

static uint32_t lanes_with_value(const Request *requests, uint32_t members, uint64_t value) {
    uint32_t found = 0;
    FOR_EACH_LANE (lane, members) found |= (uint32_t)(requests[lane].value == value) << lane;
    return found;
}

static uint64_t reduce(const Request *requests, uint32_t members, Opcode opcode) {
    Operation operation = {.opcode = opcode, .type = IR_I32, .source = IR_I32};
    uint64_t total = requests[first_lane(members)].value;
    FOR_EACH_LANE (lane, members & (members - 1))
        total = evaluate(&operation, (uint64_t[]){total, requests[lane].value});
    return total;
}

/* For an operation that gives every lane the same result. */
static uint64_t common_result(const Request *requests, const Request *first) {
    uint32_t members = first->members;
    switch (first->opcode) {
    case OP_VOTE_ALL: return !lanes_with_value(requests, members, 0);
    case OP_VOTE_ANY: return lanes_with_value(requests, members, 1) != 0;
    case OP_VOTE_UNIFORM: return lanes_with_value(requests, members, first->value) == members;
    case OP_BALLOT: return lanes_with_value(requests, members, 1);
    case OP_MATCH_ALL: return lanes_with_value(requests, members, first->value) == members ? members : 0;
    case OP_REDUCE_ADD: return reduce(requests, members, OP_ADD);
    case OP_REDUCE_MIN_S: return reduce(requests, members, OP_MIN_S);
    case OP_REDUCE_MIN_U: return reduce(requests, members, OP_MIN_U);
    case OP_REDUCE_MAX_S: return reduce(requests, members, OP_MAX_S);
    case OP_REDUCE_MAX_U: return reduce(requests, members, OP_MAX_U);
    case OP_REDUCE_AND: return reduce(requests, members, OP_AND);
    case OP_REDUCE_OR: return reduce(requests, members, OP_OR);
    case OP_REDUCE_XOR: return reduce(requests, members, OP_XOR);
    default: return 0;
    }
}

/* What a shuffle reads from a lane that takes no part is undefined; here it is 0. */
static void perform(const Request *requests, const Request *first) {
    uint32_t members = first->members;
    switch (first->opcode) {
    case OP_SHUFFLE_INDEX:
    case OP_SHUFFLE_UP:
    case OP_SHUFFLE_DOWN:
    case OP_SHUFFLE_XOR:
        FOR_EACH_LANE (lane, members) {
            uint32_t source = shuffle_source(&requests[lane], lane);
            *requests[lane].result = members >> source & 1 ? requests[source].value : 0;
        }
        break;
    case OP_MATCH_ANY:
        FOR_EACH_LANE (lane, members)
            *requests[lane].result = lanes_with_value(requests, members, requests[lane].value);
        break;
    default: {
        uint64_t result = common_result(requests, first);
        FOR_EACH_LANE (lane, members) *requests[lane].result = result;
    }
    }
}

static bool all_agree(const Request *requests, const Request *first) {
    FOR_EACH_LANE (lane, first->members)
        if (requests[lane].opcode != first->opcode || requests[lane].members != first->members) return false;
    return true;
}

void complete_collectives(Warp *warp) {
    Request requests[WARP_SIZE];
    for (uint32_t i = 0; i < warp->waiting.count; i++)
        if (warp->waiting.items[i].lanes & warp->at_collective) gather_requests(warp, warp->waiting.items[i], requests);
    uint32_t done = 0;
    for (uint32_t rest = warp->at_collective; rest;) {
        const Request *first = &requests[first_lane(rest)];
        if (first->members & ~warp->at_collective || !all_agree(requests, first)) {
            rest &= rest - 1;
            continue;
        }
        perform(requests, first);
        done |= first->members;
        rest &= ~done;
    }
    history_warp_sync(warp, done);
    warp_wake(warp, done);
}
