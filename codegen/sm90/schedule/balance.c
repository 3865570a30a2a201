/* Some pipes take an instruction only every second cycle. Where one has more than its share of a block, this gives
 * some of its work, evenly spread, to another: the integer pipe's moves, additions, left shifts and then selects to
 * the multiplier, and arithmetic on halves to the pipe of the tensor cores. */
#include "codegen/sm90/isa/timing.h"
#include "codegen/sm90/schedule/schedule.h"

enum { LONG_BLOCK = 48 }; /* it has other work to do while a guard is on its way */

/* Returns false if the instruction has no such other form. Otherwise it takes that form, if asked to. */
typedef bool Rewrite(MachineInstruction *instruction, bool applies);

static void become(MachineInstruction *instruction, MachineOpcode opcode, MachineOperand a, MachineOperand b,
                   MachineOperand c, MachineOperand carry) {
    MachineOperand sources[SM_SOURCES] = {a, b, c, carry};
    instruction->opcode = opcode;
    memcpy(instruction->sources, sources, sizeof sources);
}

static const MachineOperand absent = {0};

static bool is_zero(MachineOperand operand) {
    return !operand.kind || (operand.kind == SM_REGISTER && operand.value == SM_RZ && !operand.flags);
}

static bool rewrite_addition(MachineInstruction *add, bool applies) {
    const MachineOperand *sources = add->sources;
    if (sm_is_storage(add->results[1]) || sm_is_storage(add->results[2]) || sources[4].kind) return false;
    bool adds_register = is_zero(sources[1]) || sources[1].kind == SM_REGISTER;
    if (!is_zero(sources[2]) || sources[0].flags || (!adds_register && add->modifiers.flags & MOD_X)) return false;
    if (applies && adds_register) /* a + b  =>  a * 1 + b */
        become(add, SM_IMAD, sources[0], sm_immediate(1), sources[1], sources[3]);
    else if (applies)
        become(add, SM_VIADD, sources[0], sources[1], absent, absent);
    return true;
}

/* a << n  =>  a * 2^n */
static bool rewrite_shift(MachineInstruction *shift, bool applies) {
    MachineOperand count = shift->sources[1];
    if (shift->modifiers.function != FN_LEFT || shift->modifiers.flags & MOD_HIGH || count.kind != SM_IMMEDIATE ||
        count.value >= 32)
        return false;
    if (!applies) return true;
    become(shift, SM_IMAD, shift->sources[0], sm_immediate(1U << count.value), absent, absent);
    shift->modifiers = (MachineModifiers){0};
    return true;
}

/* (a << n) + b  =>  a * 2^n + b */
static bool rewrite_shifted_sum(MachineInstruction *sum, bool applies) {
    const MachineOperand *sources = sum->sources;
    if (sum->modifiers.flags || sm_is_storage(sum->results[1]) || sources[0].flags || sources[1].kind != SM_REGISTER)
        return false;
    if (applies) become(sum, SM_IMAD, sources[0], sm_immediate(1U << sources[3].value), sources[1], absent);
    return true;
}

static bool rewrite_integer(MachineInstruction *instruction, bool applies) {
    switch (instruction->opcode) {
    case SM_IADD3: return rewrite_addition(instruction, applies);
    case SM_SHF: return rewrite_shift(instruction, applies);
    case SM_LEA: return rewrite_shifted_sum(instruction, applies);
    case SM_MOV:
        if (applies) become(instruction, SM_IMAD, absent, absent, instruction->sources[0], absent);
        return true;
    default: return false;
    }
}

/* x = p ? a : x  =>  @p x = a. A guard is needed sooner than an operand, so this is the second choice. */
static bool rewrite_select(MachineInstruction *select, bool applies) {
    if (select->opcode != SM_SEL || select->guard.kind) return false;
    const MachineOperand *sources = select->sources;
    unsigned kept = memcmp(&sources[1], &select->results[0], sizeof *sources) == 0;
    if (memcmp(&sources[kept], &select->results[0], sizeof *sources) != 0 || !sm_is_storage(sources[2])) return false;
    if (!applies) return true;
    select->guard = kept ? sources[2] : sm_negate(sources[2]);
    become(select, SM_IMAD, absent, absent, sources[!kept], absent);
    return true;
}

/* a + b  =>  a * 1 + b, and a * b  =>  a * b + -0 */
static bool rewrite_halves(MachineInstruction *instruction, bool applies) {
    enum { HALF_ONES = 0x3c003c00, BFLOAT_ONES = 0x3f803f80 };
    MachineOpcode opcode = instruction->opcode;
    if (opcode != SM_HFMA2 && opcode != SM_HADD2 && opcode != SM_HMUL2) return false;
    const MachineOperand *sources = instruction->sources;
    for (unsigned i = 0; i < 3; i++)
        if (sources[i].flags & ~SM_NEGATED) return false;
    if (opcode == SM_HADD2 && sources[1].kind != SM_REGISTER) return false;
    MachineOperand ones = sm_immediate(instruction->modifiers.type == DATA_BF16 ? BFLOAT_ONES : HALF_ONES);
    MachineOperand addend = opcode == SM_HMUL2 ? sm_negate(sm_register(SM_RZ, 1)) : sources[opcode == SM_HADD2 ? 1 : 2];
    if (applies) become(instruction, SM_HFMA2_MMA, sources[0], opcode == SM_HADD2 ? ones : sources[1], addend, absent);
    return true;
}

/* Rewrites up to `wanted` instructions, and returns how many more are wanted. */
static int64_t spread(MachineInstruction *code, uint32_t count, Rewrite *rewrite, int64_t wanted) {
    if (wanted <= 0) return 0;
    int64_t movable = 0;
    for (uint32_t i = 0; i < count; i++) movable += rewrite(&code[i], false);
    for (int64_t i = 0, owed = movable / 2; movable && i < count; i++) {
        if (!rewrite(&code[i], false) || (owed += wanted) < movable) continue;
        owed -= movable;
        rewrite(&code[i], true);
    }
    return wanted - movable;
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Each instruction that moves takes two cycles from one pipe and gives them to the other. Below a cycle for each
 * instruction of the block, a pipe holds nothing up, and only the moves that cost nothing are made. */
static void balance_block(MachineInstruction *code, uint32_t count) {
    int64_t cycles[PIPE_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++) cycles[machine_info(&code[i])->pipe] += issue_interval(&code[i]);
    int64_t wanted = (cycles[PIPE_ALU] - cycles[PIPE_FMA] - cycles[PIPE_WIDE]) / 4;
    int64_t left = spread(code, count, rewrite_integer, wanted);
    if (count >= LONG_BLOCK)
        spread(code, count, rewrite_select, lesser(left, (cycles[PIPE_ALU] - count) / 2 - (wanted - left)));
    spread(code, count, rewrite_halves,
           lesser((cycles[PIPE_F16] - cycles[PIPE_F64]) / 4, (cycles[PIPE_F16] - count) / 2));
}

void balance_pipes(MachineKernel *kernel) {
    MachineInstruction *code = kernel->code.items;
    for (uint32_t start = 0, end = 0; end < kernel->code.count; end++) {
        if (code[end].opcode != SM_LABEL && !(machine_info(&code[end])->effects & EFFECT_TRANSFERS)) continue;
        if (!code[start].is_cold) balance_block(code + start, end - start);
        start = end + 1;
    }
}
