/* From each instruction, follows every path for as long as it may still be under way, and looks for one that touches
 * its registers meanwhile. On purpose this shares neither method nor figures with the scheduler. Its distances are
 * the least that ptxas keeps, and it knows the shortcuts that ptxas takes, so that ptxas's code can test it. */
#include "codegen/sm90/schedule/hazards.h"

enum { HORIZON = 16, SCOREBOARD_DELAY = 2 };

typedef struct Step {
    uint32_t index;
    uint8_t covering; /* the scoreboards that a wait would see, if any is waited for here */
    uint8_t fresh;    /* the one that the instruction just before has set, too lately for a wait */
    uint8_t elapsed;
} Step;

typedef struct Checker {
    Arena *arena;
    const MachineInstruction *code;
    const uint32_t *labels;
    uint32_t count;
    uint32_t *visited; /* the search that last came here */
    uint8_t *covering; /* and with what */
    uint32_t search;
    VECTOR(Step) stack;
} Checker;

/* The first register that two operands share, counted from the start of `a`; or -1. */
static int overlap(MachineOperand a, MachineOperand b) {
    if (a.kind != b.kind || !sm_is_storage(a) || !sm_is_storage(b)) return -1;
    if (a.value + a.width <= b.value || b.value + b.width <= a.value) return -1;
    return b.value > a.value ? (int)(b.value - a.value) : 0;
}

static MachinePipe pipe_of(const MachineInstruction *instruction) {
    return machine_info(instruction)->pipe;
}

static int register_distance(MachinePipe writer, MachinePipe reader) {
    if (writer == PIPE_F64) return reader == PIPE_F64 ? 8 : reader > PIPE_F64 ? 6 : 10;
    if (reader == PIPE_F64) return 6;
    if (reader > PIPE_F64) return writer == PIPE_F16 || writer == PIPE_WIDE ? 5 : 4;
    bool multiplies = writer == PIPE_FMA || writer == PIPE_WIDE;
    if (writer == PIPE_VOTE) writer = PIPE_ALU;
    return writer == reader || (multiplies && (reader == PIPE_FMA || reader == PIPE_WIDE)) ? 4 : 5;
}

static int least_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard) {
    if (file == SM_REGISTER) return register_distance(writer, reader);
    if (file == SM_PREDICATE) {
        bool late = !as_guard && reader <= PIPE_WIDE;
        if (writer == PIPE_F64) return late || (reader == PIPE_F64 && !as_guard) ? 6 : 14;
        return !late ? 13 : reader == PIPE_ALU && (writer == PIPE_ALU || writer == PIPE_VOTE) ? 4 : 5;
    }
    if (writer == PIPE_UNIFORM) return as_guard ? 11 : reader == PIPE_UNIFORM ? 4 : reader <= PIPE_F64 ? 6 : 7;
    return 2;
}

/* A wide multiplication takes its addend's high word two cycles late, and gives its low word two cycles early. */
static int reading_distance(const MachineInstruction *writer, MachineOperand result, const MachineInstruction *reader,
                            unsigned operand) {
    MachineOperand source = reader->operands[operand];
    if (writer->opcode == SM_R2UR) return 13;
    int distance = least_distance(pipe_of(writer), result.kind, pipe_of(reader), operand == SM_OPERANDS - 1);
    if (result.kind != SM_REGISTER) return distance;
    if (writer->opcode == SM_HMNMX2 && pipe_of(reader) == PIPE_F16) return 5;
    if (pipe_of(reader) == PIPE_WIDE && operand == SM_RESULTS + 2 && overlap(source, result) == 1) return distance - 2;
    return writer->opcode == SM_IMAD_WIDE && source.width == 1 && source.value == result.value ? distance - 2
                                                                                               : distance;
}

static int overwriting_distance(MachinePipe first, MachineOperandKind file, MachinePipe second) {
    if (first == second) return 1;
    if (file == SM_REGISTER) return first == PIPE_F64 && second < PIPE_F64 ? 3 : 1;
    return first == PIPE_UNIFORM && second == PIPE_UNIFORM_MOVE ? 7 : 1;
}

static int distance_after_reading(const MachineInstruction *reader, MachineOperandKind file,
                                  const MachineInstruction *overwriter) {
    if (file == SM_UNIFORM_PREDICATE) return overwriter->opcode == SM_VOTEU ? 2 : 1;
    return pipe_of(reader) == PIPE_UNIFORM && pipe_of(overwriter) == PIPE_UNIFORM_MOVE ? 3 : 1;
}

/* Guards of opposite sense never both hold, unless the predicate changes; ptxas relies on that. */
static bool exclude_each_other(const MachineInstruction *a, const MachineInstruction *b) {
    return sm_is_storage(a->guard) && a->guard.kind == b->guard.kind && a->guard.value == b->guard.value &&
           a->guard.flags != b->guard.flags;
}

static bool conflicts_in_time(const MachineInstruction *first, const MachineInstruction *second, int elapsed) {
    for (unsigned i = 0; i < SM_OPERANDS; i++) {
        for (unsigned j = 0; j < (i < SM_RESULTS ? SM_OPERANDS : SM_RESULTS); j++) {
            MachineOperand operand = first->operands[i];
            if (overlap(operand, second->operands[j]) < 0) continue;
            int needed = i >= SM_RESULTS  ? distance_after_reading(first, operand.kind, second)
                         : j < SM_RESULTS ? overwriting_distance(pipe_of(first), operand.kind, pipe_of(second))
                                          : reading_distance(first, operand, second, j);
            if (elapsed < needed) return true;
        }
    }
    return false;
}

/* Instructions of one queue, other than 0, give their results in order. */
static unsigned result_queue(const MachineInstruction *instruction) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    if ((info->effects & EFFECT_GENERIC) == EFFECT_SHARED || instruction->opcode == SM_SHFL ||
        instruction->opcode == SM_QSPC)
        return 1;
    if (instruction->opcode == SM_LDC) return 2;
    if (info->pipe != PIPE_SPECIAL || instruction->opcode == SM_S2R || instruction->opcode == SM_S2UR) return 0;
    bool wide = sm_type_width(instruction->modifiers.type) > 1 || sm_type_width(instruction->modifiers.source_type) > 1;
    return wide ? 3 : 4;
}

/* And those of one of these read their sources in order. */
static unsigned source_queue(const MachineInstruction *instruction) {
    return machine_info(instruction)->effects & EFFECT_GENERIC ? 1 : result_queue(instruction);
}

static bool follows_in_queue(const MachineInstruction *first, const MachineInstruction *second, bool results) {
    unsigned (*queue)(const MachineInstruction *) = results ? result_queue : source_queue;
    return queue(first) && queue(first) == queue(second);
}

/* An atomic's predicate is ready as soon as its sources have been read. */
static bool conflicts_while_pending(const MachineInstruction *first, const MachineInstruction *second, bool results) {
    bool is_atomic = machine_info(first)->effects & EFFECT_STORES;
    for (unsigned i = 0; i < SM_OPERANDS - 1; i++) {
        if (results != (i < (is_atomic ? 1 : SM_RESULTS)) ||
            (i >= SM_RESULTS && first->operands[i].kind != SM_REGISTER))
            continue;
        for (unsigned j = 0; j < (i < SM_RESULTS ? SM_OPERANDS : SM_RESULTS); j++)
            if (overlap(first->operands[i], second->operands[j]) >= 0 &&
                (j >= SM_RESULTS || !follows_in_queue(first, second, results)))
                return true;
    }
    return false;
}

static bool may_fail(MachineOperand predicate) {
    return sm_is_storage(predicate) || predicate.flags;
}

static void push(Checker *checker, Step step, uint32_t index) {
    step.index = index;
    if (index < checker->count) vector_push(checker->arena, &checker->stack, step);
}

/* A call goes into the callee; what comes back from a return is not known here. */
static void push_successors(Checker *checker, Step step) {
    const MachineInstruction *instruction = &checker->code[step.index];
    unsigned effects = machine_info(instruction)->effects;
    if (effects & EFFECT_JUMPS || instruction->opcode == SM_CALL) {
        uint32_t label = instruction->sources[0].value;
        push(checker, step, checker->labels ? checker->labels[label] : label);
    }
    bool conditional =
        may_fail(instruction->guard) || (instruction->opcode == SM_BRA && may_fail(instruction->sources[1])) ||
        (instruction->opcode == SM_EXIT && may_fail(instruction->sources[0])) || instruction->opcode == SM_BRA_DIV;
    if (conditional || !(effects & EFFECT_TRANSFERS)) push(checker, step, step.index + 1);
}

static const MachineInstruction *search_in_time(Checker *checker, uint32_t start) {
    const MachineInstruction *first = &checker->code[start];
    push_successors(checker, (Step){.index = start, .elapsed = first->control.stall});
    while (checker->stack.count) {
        Step step = vector_pop(&checker->stack);
        const MachineInstruction *second = &checker->code[step.index];
        if (step.elapsed >= HORIZON) continue;
        if (!exclude_each_other(first, second) && conflicts_in_time(first, second, step.elapsed)) return second;
        step.elapsed += second->control.stall || second->opcode == SM_LABEL ? second->control.stall : HORIZON;
        push_successors(checker, step);
    }
    return NULL;
}

static Step leave(Step step, MachineControl control, unsigned sets) {
    if (control.stall) step.fresh = control.stall < SCOREBOARD_DELAY ? sets & ~step.covering : 0;
    step.covering |= sets;
    return step;
}

/* Looks for a use of the instruction's results, or else a change of its sources, before a wait that covers them. */
static const MachineInstruction *search_while_pending(Checker *checker, uint32_t start, bool results) {
    const MachineInstruction *first = &checker->code[start];
    MachineControl control = first->control;
    checker->search++;
    push_successors(
        checker, leave((Step){.index = start}, control, control.sets_on_write | (results ? 0 : control.sets_on_read)));
    while (checker->stack.count) {
        Step step = vector_pop(&checker->stack);
        const MachineInstruction *second = &checker->code[step.index];
        control = second->control;
        unsigned seen = step.covering & ~step.fresh;
        if (control.waits & seen) continue;
        if (checker->visited[step.index] == checker->search && !(checker->covering[step.index] & ~seen)) continue;
        checker->covering[step.index] =
            checker->visited[step.index] == checker->search ? checker->covering[step.index] & seen : seen;
        checker->visited[step.index] = checker->search;
        if (!exclude_each_other(first, second) && conflicts_while_pending(first, second, results)) return second;
        unsigned sets = control.sets_on_write | (results ? 0 : control.sets_on_read);
        push_successors(checker, leave(step, control, follows_in_queue(first, second, results) ? sets : 0));
    }
    return NULL;
}

static bool has_storage(const MachineOperand *operands, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (sm_is_storage(operands[i])) return true;
    return false;
}

static const char *describe_hazard(const Checker *checker, const MachineInstruction *first,
                                   const MachineInstruction *second) {
    Buffer text = {.arena = checker->arena};
    buffer_format(&text, "instruction %td, '", second - checker->code);
    machine_print_instruction(second, &text);
    buffer_format(&text, "', may come too soon after instruction %td, '", first - checker->code);
    machine_print_instruction(first, &text);
    buffer_char(&text, '\'');
    return buffer_string(&text);
}

const char *find_hazard(Arena *arena, const MachineInstruction *code, uint32_t count, const uint32_t *labels) {
    Checker checker = {.arena = arena,
                       .code = code,
                       .labels = labels,
                       .count = count,
                       .visited = NEW_ARRAY(arena, uint32_t, count),
                       .covering = NEW_ARRAY(arena, uint8_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        const MachineInstruction *second = NULL;
        bool writes = has_storage(code[i].results, SM_RESULTS);
        if (!machine_has_variable_latency(machine_info(&code[i]))) {
            if (writes) second = search_in_time(&checker, i);
        } else {
            if (writes) second = search_while_pending(&checker, i, true);
            if (!second && has_storage(code[i].sources, SM_SOURCES)) second = search_while_pending(&checker, i, false);
        }
        if (second) return describe_hazard(&checker, &code[i], second);
    }
    return NULL;
}

void check_hazards(Context *context, const MachineKernel *kernel) {
    ArenaMark mark = arena_mark(&context->scratch);
    uint32_t *labels = NEW_ARRAY(&context->scratch, uint32_t, kernel->label_count);
    for (uint32_t i = 0; i < kernel->code.count; i++)
        if (kernel->code.items[i].opcode == SM_LABEL) labels[kernel->code.items[i].sources[0].value] = i;
    const char *hazard = find_hazard(&context->scratch, kernel->code.items, kernel->code.count, labels);
    if (hazard) fail_internal(context, 0, "in '%s', %s", kernel->description.name, hazard);
    arena_rewind(&context->scratch, mark);
}
