/* Writes out an allocated routine: its blocks in a row with the cold ones last, the branches between them, and the
 * instructions for what the allocator added. */
#include "codegen/sm90/finish/finish.h"

enum { FEW_MOVES = 4 };

typedef struct Writer {
    const Routine *routine;
    const Code *code;
    MachineKernel *kernel;
    KernelUsage *usage;
    Location location;
    const CodeBlock **destinations; /* by block index: where control really goes, past blocks that do nothing */
    uint32_t first_label;           /* the labels of the blocks are consecutive */
    bool *is_target;
    bool is_cold;
} Writer;

static MachineInstruction *append(Writer *writer, const MachineInstruction *instruction) {
    vector_reserve(&writer->code->context->arena, &writer->kernel->code, writer->kernel->code.count + 1);
    MachineInstruction *added = &writer->kernel->code.items[writer->kernel->code.count++];
    *added = *instruction;
    if (!added->location) added->location = writer->location;
    writer->location = added->location;
    added->is_cold = writer->is_cold;
    return added;
}

#define APPEND(writer, name, ...) append(writer, &(MachineInstruction){.opcode = name, __VA_ARGS__})

static MachineOperand physical(Place place) {
    if (place >= FIRST_GENERAL) return sm_register(place - FIRST_GENERAL, 1);
    return place >= FIRST_UNIFORM ? sm_uniform(place - FIRST_UNIFORM, 1) : sm_predicate(place - FIRST_PREDICATE);
}

static const char *variable_name(const Writer *writer, const Reference *reference) {
    const Variable *variable = value_info(writer->code, reference->value)->variable;
    return variable && variable->name ? variable->name->text : NULL;
}

static void set_place(MachineInstruction *machine, unsigned slot, Place place) {
    machine->operands[slot].value = physical(place).value;
    machine->operands[slot].flags &= ~SM_VIRTUAL;
}

static MachineInstruction *write_instruction(Writer *writer, const Node *node) {
    MachineInstruction *machine = append(writer, &instruction_of(node)->machine);
    for (const Reference *reference = node->references; reference < node_uses(node) + node->use_count; reference++)
        if (reference->width && reference->slot != NO_SLOT) set_place(machine, reference->slot, reference->place);
    if (node->definition_count) machine->variable = variable_name(writer, node->references);
    if (instruction_of(node)->is_above_frame) machine->sources[1].value += writer->routine->frame_size;
    return machine;
}

static void write_move(Writer *writer, const Node *node) {
    MachineOperand to = physical(node->references[0].place), from = physical(node->references[1].place);
    if (to.value == from.value) return;
    if (to.kind == SM_PREDICATE)
        APPEND(writer, SM_PLOP3, .results = {to}, .sources = {from, [3] = sm_immediate(TABLE_A)});
    else
        APPEND(writer, SM_MOV, .results = {to}, .sources = {from},
               .variable = variable_name(writer, node->references + 1));
}

static void write_swap(Writer *writer, const Node *node) {
    MachineOperand a = physical(node->references[0].place), b = physical(node->references[1].place);
    if (a.kind == SM_PREDICATE) {
        APPEND(writer, SM_PLOP3, .results = {a, b},
               .sources = {a, b, [3] = sm_immediate(TABLE_B), sm_immediate(TABLE_A)});
        return;
    }
    for (unsigned i = 0; i < 3; i++)
        APPEND(writer, SM_LOP3, .results = {i == 1 ? b : a}, .sources = {a, b, [3] = sm_immediate(TABLE_A ^ TABLE_B)});
}

static void write_stack_access(Writer *writer, const Node *node) {
    bool is_spill = node->kind == NODE_SPILL;
    MachineInstruction *access = APPEND(
        writer, is_spill ? SM_STL : SM_LDL,
        .sources = {sm_register(STACK_POINTER, 1), sm_immediate(writer->routine->variable_size + 4 * node->stack_slot)},
        .variable = variable_name(writer, node->references));
    *(is_spill ? &access->sources[3] : &access->results[0]) = physical(node->references->place);
    *(is_spill ? &writer->usage->spill_stores : &writer->usage->spill_loads) += 4;
}

static void move_stack_pointer(Writer *writer, uint32_t distance) {
    MachineOperand pointer = sm_register(STACK_POINTER, 1);
    if (distance) APPEND(writer, SM_IADD3, .results = {pointer}, .sources = {pointer, sm_immediate(distance)});
}

/* A return address is an offset from the start of the kernel, whose label is 0. */
static void write_fixed(Writer *writer, const MachineInstruction *machine) {
    MachineOperand link = sm_register(RETURN_ADDRESS, 2), back = sm_target(writer->kernel->label_count);
    writer->location = machine->location;
    if (machine->opcode == SM_ENTER) return;
    if (machine->opcode == SM_RETURN) {
        move_stack_pointer(writer, writer->routine->frame_size);
        APPEND(writer, SM_MOV, .results = {sm_register(RETURN_ADDRESS + 1, 1)});
        APPEND(writer, SM_RET, .sources = {sm_target(0), link});
        return;
    }
    if (machine->opcode == SM_CALL_ROUTINE) {
        APPEND(writer, SM_MOV, .results = {sm_register(RETURN_ADDRESS, 1)}, .sources = {back});
        APPEND(writer, SM_CALL, .sources = {machine->sources[0]});
    } else {
        APPEND(writer, SM_LDC, .modifiers.type = DATA_U64, .results = {link}, .sources = {machine->sources[0]});
        APPEND(writer, SM_LEPC, .results = {sm_register(DRIVER_RETURN_ADDRESS, 2)}, .sources = {back});
        APPEND(writer, SM_CALL_ABS, .sources = {link});
    }
    APPEND(writer, SM_LABEL, .sources = {back});
    writer->kernel->label_count++;
}

static void write_node(Writer *writer, const Node *node) {
    switch ((NodeKind)node->kind) {
    case NODE_FIXED: write_fixed(writer, &instruction_of(node)->machine); break;
    case NODE_COPY:
    case NODE_MOVE: write_move(writer, node); break;
    case NODE_SWAP: write_swap(writer, node); break;
    case NODE_SPILL:
    case NODE_RELOAD: write_stack_access(writer, node); break;
    case NODE_REMAKE: {
        MachineInstruction again =
            instruction_of(value_info(writer->code, node->references->value)->definition)->machine;
        again.location = 0;
        set_place(append(writer, &again), 0, node->references->place);
        break;
    }
    default: write_instruction(writer, node);
    }
}

static bool is_only(const CodeBlock *block, MachineOpcode opcode) {
    if (block->nodes.count != 1) return false;
    const Node *node = block->nodes.items[0];
    return node->kind == NODE_INSTRUCTION && instruction_of(node)->machine.opcode == opcode;
}

static void write_jump(Writer *writer, const CodeBlock *target, MachineOperand guard) {
    if (is_only(target, SM_EXIT)) {
        APPEND(writer, SM_EXIT, .guard = guard);
        return;
    }
    APPEND(writer, SM_BRA, .sources = {sm_target(writer->first_label + target->index)}, .guard = guard);
    writer->is_target[target->index] = true;
}

/* If neither way leads to the next block, the branch is for the way back, which is the likelier. */
static void write_ending(Writer *writer, const CodeBlock *block, const CodeBlock *next) {
    if (!block->successor_count) return;
    const CodeBlock *taken = writer->destinations[block->successors[0]->index], *other = taken;
    if (block->successor_count == 2) {
        MachineOperand guard = write_instruction(writer, vector_last(&block->nodes))->guard;
        writer->kernel->code.count--;
        other = writer->destinations[block->successors[1]->index];
        if (taken == next || (other != next && (other->index <= block->index || other->is_cold))) {
            const CodeBlock *first = taken;
            taken = other;
            other = first;
            guard = sm_negate(guard);
        }
        if (taken != other) write_jump(writer, taken, guard);
    }
    if (other != next) write_jump(writer, other, (MachineOperand){0});
}

static bool is_live_in(const CodeBlock *block, Place place) {
    FOR_EACH (Residence, residence, &block->entry)
        if (residence.place == place) return true;
    return false;
}

/* The moves of an edge go before its branch if the other way does not mind, which saves a jump. */
static bool hoist_moves(Arena *arena, CodeBlock *fork, unsigned way) {
    CodeBlock *edge = fork->successors[way];
    if (edge->is_cold || edge->successor_count != 1 || !edge->nodes.count) return false;
    if (edge->nodes.count > FEW_MOVES && edge->successors[0]->index > edge->index) return false;
    FOR_EACH (Node *, node, &edge->nodes) {
        Place place = node->kind == NODE_MOVE || node->kind == NODE_REMAKE ? node->references->place : 0;
        if (place < FIRST_GENERAL || is_live_in(fork->successors[!way], place)) return false;
    }
    Node *branch = vector_pop(&fork->nodes);
    FOR_EACH (Node *, node, &edge->nodes) vector_push(arena, &fork->nodes, node);
    vector_push(arena, &fork->nodes, branch);
    edge->nodes.count = 0;
    return true;
}

/* Only forward jumps are skipped along, so an empty loop stays. */
static void find_destinations(Writer *writer) {
    for (uint32_t i = writer->code->blocks.count; i--;) {
        const CodeBlock *block = writer->code->blocks.items[i], *next = block->successors[0];
        bool is_skipped = i && block->successor_count == 1 && !block->nodes.count && block->loop != block &&
                          (next->index > i || next->loop == next);
        writer->destinations[i] = !is_skipped ? block : next->index > i ? writer->destinations[next->index] : next;
    }
}

/* A label ends what the scheduler takes for a block, so those that nothing jumps to go. */
static void drop_unused_labels(Writer *writer, uint32_t first) {
    MachineKernel *kernel = writer->kernel;
    uint32_t kept = first;
    for (uint32_t i = first; i < kernel->code.count; i++) {
        const MachineInstruction *instruction = &kernel->code.items[i];
        uint32_t block = instruction->sources[0].value - writer->first_label;
        if (instruction->opcode == SM_LABEL && block < writer->code->blocks.count && !writer->is_target[block])
            continue;
        if (kept != i) kernel->code.items[kept] = *instruction;
        kept++;
    }
    kernel->code.count = kept;
}

static void write_prologue(Writer *writer) {
    const Routine *routine = writer->routine;
    APPEND(writer, SM_LABEL, .sources = {sm_target(routine->label)});
    if (routine->function->is_kernel && (routine->stack_size || routine->reaches_driver))
        APPEND(writer, SM_MOV, .results = {sm_register(STACK_POINTER, 1)},
               .sources = {sm_constant(CUBIN_DRIVER_BANK, CUBIN_STACK_TOP)});
    move_stack_pointer(writer, -routine->frame_size);
}

uint32_t estimate_length(const Routine *routine) {
    enum { PER_BLOCK = 2, PROLOGUE = 4 };
    uint32_t length = PROLOGUE;
    FOR_EACH (CodeBlock *, block, &routine->code.blocks)
        length += block->nodes.count + (block->is_cold ? 4 : block->nodes.count > 0) * PER_BLOCK;
    return length;
}

void lay_out_routine(const Routine *routine, MachineKernel *kernel, KernelUsage *usage) {
    const Code *code = &routine->code;
    uint32_t count = code->blocks.count, first = kernel->code.count;
    Writer writer = {.routine = routine,
                     .code = code,
                     .kernel = kernel,
                     .usage = usage,
                     .location = routine->function->location,
                     .destinations = NEW_ARRAY(code->arena, const CodeBlock *, count),
                     .first_label = kernel->label_count,
                     .is_target = NEW_ARRAY(code->arena, bool, count)};
    kernel->label_count += count;
    FOR_EACH (CodeBlock *, block, &code->blocks)
        if (block->successor_count == 2 && !hoist_moves(code->arena, block, 0)) hoist_moves(code->arena, block, 1);
    find_destinations(&writer);
    VECTOR(const CodeBlock *) order = {0};
    for (unsigned cold = 0; cold < 2; cold++)
        FOR_EACH (CodeBlock *, block, &code->blocks) {
            if (block->is_cold != cold || writer.destinations[block->index] != block ||
                (block->index && is_only(block, SM_EXIT)))
                continue;
            vector_push(code->arena, &order, block);
        }
    write_prologue(&writer);
    FOR_EACH (const CodeBlock *, block, &order) {
        writer.is_cold = block->is_cold || is_helper(routine->function);
        APPEND(&writer, SM_LABEL, .sources = {sm_target(writer.first_label + block->index)});
        for (uint32_t i = 0; i + (block->successor_count == 2) < block->nodes.count; i++)
            write_node(&writer, block->nodes.items[i]);
        write_ending(&writer, block, block_index + 1 < order.count ? order.items[block_index + 1] : NULL);
    }
    drop_unused_labels(&writer, first);
}
