/* The integer pipe takes an instruction every second cycle, and so does the multiplier. Where the first has more than
 * its share of a block, this turns moves, additions and left shifts, evenly spread, into multiply-adds. */
#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

static bool is_zero(MachineOperand operand) {
    return !operand.kind || (operand.kind == SM_REGISTER && operand.value == SM_RZ && !operand.flags);
}

typedef struct MultiplyAdd {
    MachineOpcode opcode;
    MachineOperand a, b, c, carry;
} MultiplyAdd;

static bool rewrite_addition(const MachineInstruction *add, MultiplyAdd *rewritten) {
    const MachineOperand *sources = add->sources;
    if (sm_is_storage(add->results[1]) || sm_is_storage(add->results[2]) || sources[4].kind) return false;
    if (!is_zero(sources[2]) || sources[0].flags) return false;
    if (is_zero(sources[1]) || sources[1].kind == SM_REGISTER) {
        /* a + b  =>  a * 1 + b */
        *rewritten = (MultiplyAdd){SM_IMAD, sources[0], sm_immediate(1), sources[1], sources[3]};
        return true;
    }
    *rewritten = (MultiplyAdd){.opcode = SM_VIADD, .a = sources[0], .b = sources[1]};
    return !(add->modifiers.flags & MOD_X);
}

static bool rewrite(const MachineInstruction *instruction, MultiplyAdd *rewritten) {
    const MachineOperand *sources = instruction->sources;
    switch (instruction->opcode) {
    case SM_MOV: *rewritten = (MultiplyAdd){.opcode = SM_IMAD, .c = sources[0]}; return true;
    case SM_IADD3: return rewrite_addition(instruction, rewritten);
    case SM_SHF:
        /* a << n  =>  a * 2^n */
        *rewritten = (MultiplyAdd){.opcode = SM_IMAD, .a = sources[0], .b = sm_immediate(1U << sources[1].value % 32)};
        return instruction->modifiers.function == FN_LEFT && !(instruction->modifiers.flags & MOD_HIGH) &&
               sources[1].kind == SM_IMMEDIATE && sources[1].value < 32;
    default: return false;
    }
}

static void balance_block(MachineInstruction *code, uint32_t count) {
    int64_t integer_cycles = 0, multiplier_cycles = 0, movable = 0;
    MultiplyAdd rewritten;
    for (uint32_t i = 0; i < count; i++) {
        MachinePipe pipe = machine_info(&code[i])->pipe;
        if (pipe == PIPE_FMA || pipe == PIPE_WIDE) multiplier_cycles += issue_interval(&code[i]);
        if (pipe != PIPE_ALU) continue;
        integer_cycles += 2;
        movable += rewrite(&code[i], &rewritten);
    }
    int64_t wanted = (integer_cycles - multiplier_cycles) / 4, owed = movable / 2;
    for (uint32_t i = 0; i < count && wanted > 0; i++) {
        if (!rewrite(&code[i], &rewritten) || (owed += wanted) < movable) continue;
        owed -= movable;
        code[i].opcode = rewritten.opcode;
        code[i].modifiers = (MachineModifiers){.flags = code[i].modifiers.flags & MOD_X};
        MachineOperand sources[SM_SOURCES] = {rewritten.a, rewritten.b, rewritten.c, rewritten.carry};
        memcpy(code[i].sources, sources, sizeof sources);
    }
}

void balance_pipes(MachineKernel *kernel) {
    MachineInstruction *code = kernel->code.items;
    for (uint32_t start = 0, end = 0; end < kernel->code.count; end++) {
        if (code[end].opcode != SM_LABEL && !(machine_info(&code[end])->effects & EFFECT_TRANSFERS)) continue;
        if (!code[start].is_cold) balance_block(code + start, end - start);
        start = end + 1;
    }
}
