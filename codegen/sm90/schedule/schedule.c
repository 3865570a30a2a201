/* Lists what each instruction reads and writes, once, for all the later steps. */
#include "codegen/sm90/schedule/schedule.h"

#include "codegen/sm90/isa/timing.h"

enum { FEWEST_REGISTERS = 2 };

static inline void add_operand(Schedule *schedule, Accesses *accesses, const MachineOperand *operand) {
    static const uint16_t first[] = {[SM_UNIFORM] = FIRST_UNIFORM,
                                     [SM_PREDICATE] = FIRST_PREDICATE,
                                     [SM_UNIFORM_PREDICATE] = FIRST_UNIFORM_PREDICATE};
    if (operand->kind < SM_REGISTER || operand->kind > SM_UNIFORM_PREDICATE) return;
    /* An operand that does not fit is left for the encoder to refuse. */
    uint32_t end = operand->value + operand->width;
    if (end > sm_fixed_register(operand->kind) || accesses->count + operand->width > (int)COUNT_OF(accesses->resources))
        return;
    if (operand->kind == SM_REGISTER && end > schedule->register_count) schedule->register_count = end;
    for (uint32_t number = operand->value; number < end; number++)
        accesses->resources[accesses->count++] = first[operand->kind] + number;
}

static Collectors collectors_of(const MachineInstruction *instruction, const MachineOpcodeInfo *info) {
    Collectors collectors = {{SM_RZ, SM_RZ, SM_RZ}, info->pipe == PIPE_F64 && instruction->opcode != SM_HFMA2_MMA};
    if (info->pipe > PIPE_F64) return collectors;
    for (const OperandSlot *slot = info->slots + 1; slot->kind; slot++)
        if (instruction->operands[slot->operand].kind == SM_REGISTER && slot->operand >= SM_RESULTS)
            collectors.registers[slot_collector(slot)] = instruction->operands[slot->operand].value;
    return collectors;
}

static void list_accesses(Schedule *schedule, const MachineInstruction *instruction, Accesses *accesses) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    accesses->count = 0;
    accesses->pipe = info->pipe;
    accesses->interval = issue_interval(instruction);
    accesses->collectors = collectors_of(instruction, info);
    for (unsigned i = 0; i < SM_RESULTS; i++) add_operand(schedule, accesses, &instruction->results[i]);
    for (unsigned i = 0; info->effects & EFFECT_ORDERS && i < 2; i++)
        if (instruction->sources[i].kind == SM_BARRIER)
            accesses->resources[accesses->count++] = FIRST_BARRIER + instruction->sources[i].value % SM_BARRIER_COUNT;
    accesses->writes = accesses->count;
    for (unsigned i = 0; i < SM_SOURCES; i++) add_operand(schedule, accesses, &instruction->sources[i]);
    unsigned unguarded = accesses->count;
    add_operand(schedule, accesses, &instruction->guard);
    accesses->guarded = accesses->count > unguarded;
    accesses->reads_uniform = machine_is_uniform(info) || instruction->opcode == SM_PLOP3;
}

Schedule schedule_begin(Context *context, MachineKernel *kernel) {
    Schedule schedule = {.arena = &context->scratch,
                         .code = kernel->code.items,
                         .count = kernel->code.count,
                         .label_count = kernel->label_count,
                         .register_count = FEWEST_REGISTERS};
    schedule.accesses = arena_reserve(schedule.arena, sizeof(Accesses) * schedule.count);
    schedule.labels = NEW_ARRAY(schedule.arena, uint32_t, kernel->label_count);
    for (uint32_t i = 0; i < schedule.count; i++) {
        MachineInstruction *instruction = &schedule.code[i];
        instruction->control = (MachineControl){0};
        list_accesses(&schedule, instruction, &schedule.accesses[i]);
        if (instruction->opcode == SM_LABEL) schedule.labels[instruction->sources[0].value] = i;
    }
    return schedule;
}

static bool always_holds(MachineOperand predicate) {
    return !sm_is_storage(predicate) && !(predicate.flags & SM_NEGATED);
}

bool falls_through(const MachineInstruction *instruction) {
    if (!always_holds(instruction->guard)) return true;
    if (instruction->opcode == SM_BRA) return !always_holds(instruction->sources[1]);
    if (instruction->opcode == SM_EXIT) return !always_holds(instruction->sources[0]);
    return !(machine_info(instruction)->effects & EFFECT_LEAVES);
}

bool writes_late(const MachineInstruction *instruction, const Accesses *accesses) {
    /* ATOM's predicate comes as its sources are read, and with no result there may be no more to wait for. */
    if (machine_info(instruction)->effects & EFFECT_STORES && !sm_is_storage(instruction->results[0])) return false;
    return accesses->writes && instruction->opcode != SM_BMOV_RESTORE;
}

bool reads_late(const MachineInstruction *instruction, const Accesses *accesses) {
    for (unsigned i = accesses->writes; i < accesses->count; i++)
        if (accesses->resources[i] < FIRST_PREDICATE) return true;
    return is_block_fence(instruction) || (accesses->writes && !writes_late(instruction, accesses));
}

void serialize(Schedule *schedule) {
    for (uint32_t i = 0; i < schedule->count; i++) {
        MachineInstruction *instruction = &schedule->code[i];
        if (instruction->opcode == SM_LABEL) continue;
        instruction->control = (MachineControl){.stall = LONGEST_DISTANCE, .yield = true, .waits = 1};
        if (instruction->opcode == SM_ERRBAR) instruction->control.stall = 0;
        if (!machine_has_variable_latency(machine_info(instruction))) continue;
        if (writes_late(instruction, &schedule->accesses[i]))
            instruction->control.sets_on_write = 1;
        else if (reads_late(instruction, &schedule->accesses[i]))
            instruction->control.sets_on_read = 1;
    }
}
