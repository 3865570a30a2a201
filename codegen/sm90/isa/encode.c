/* Encodes instructions as their rows in instructions.def describe, refusing whatever a row does not allow:
 * neither nvdisasm nor the hardware reports a misaligned pair or an operand that spills into its neighbour. */
#include "codegen/sm90/isa/encode.h"

#include "support/bits.h"

enum { WIDENED_OPCODE_STEP = 12, NO_SCOREBOARD = 7, CODE_ALIGNMENT = 128 };

typedef struct Encoder {
    const MachineInstruction *instruction;
    const MachineOpcodeInfo *info;
    const int32_t *labels;
    uint32_t offset;
    uint64_t words[2];

    unsigned form;

    bool has_long_offset;
    const char *problem;
} Encoder;

/* Only the fields of put_signed cross from one word into the other. */
static inline void put(Encoder *encoder, unsigned position, uint64_t value) {
    encoder->words[position / 64] |= value << position % 64;
}

static inline void require(Encoder *encoder, bool condition, const char *problem) {
    if (__builtin_expect(!condition, 0) && !encoder->problem) encoder->problem = problem;
}

static void put_unsigned(Encoder *encoder, unsigned position, unsigned width, uint32_t value) {
    require(encoder, value <= low_mask(width), "a number is out of range");
    put(encoder, position, value);
}

static void put_signed(Encoder *encoder, unsigned position, unsigned width, int64_t value) {
    require(encoder, sign_extend(value, width) == value, "an offset is out of range");
    put(encoder, position, value & low_mask(width));
    if (position + width > 64) put(encoder, 64, (value & low_mask(width)) >> (64 - position));
}

static void put_register(Encoder *encoder, unsigned position, MachineOperand operand, MachineOperandKind file,
                         unsigned width) {
    unsigned fixed = sm_fixed_register(file);
    if (!operand.kind || operand.value == fixed) {
        put(encoder, position, fixed);
        return;
    }
    require(encoder, operand.kind == file, "a register is of the wrong kind");
    require(encoder, operand.width == width, "a register has the wrong width");
    require(encoder, !(operand.value & (width - 1)), "a group of registers is misaligned");
    unsigned limit = file == SM_REGISTER ? SM_RZ - SM_HIDDEN_REGISTERS : fixed;
    require(encoder, operand.value < limit && operand.value + width <= limit, "there is no such register");
    put(encoder, position, operand.value);
}

static void put_predicate(Encoder *encoder, unsigned position, MachineOperand operand, bool absent_is_false) {
    put_register(encoder, position, operand, operand.kind ? operand.kind : SM_PREDICATE, 1);
    put(encoder, position + 3, operand.kind ? operand.flags & SM_NEGATED : absent_is_false);
}

static void put_constant(Encoder *encoder, MachineOperand operand, unsigned alignment) {
    require(encoder, !(operand.value & (alignment - 1)), "a constant is misaligned");
    put_unsigned(encoder, BIT_CONSTANT_OFFSET, 16, operand.value);
    put_unsigned(encoder, BIT_CONSTANT_BANK, 5, operand.bank);
}

static int64_t label_offset(Encoder *encoder, MachineOperand operand) {
    require(encoder, operand.kind == SM_TARGET && encoder->labels[operand.value] != LABEL_UNPLACED,
            "a label is missing");
    return encoder->problem ? 0 : encoder->labels[operand.value];
}

static int64_t label_distance(Encoder *encoder, MachineOperand operand) {
    return label_offset(encoder, operand) - (encoder->offset + SM_INSTRUCTION_SIZE);
}

FlagBits flag_bits(const OperandSlot *slot, unsigned position) {
    if (position == BIT_A) return (FlagBits){72, 73, 74};
    if (position == BIT_B) return (FlagBits){63, 62, 60};
    return slot->traits & TRAIT_SWIZZLE ? (FlagBits){84, 83, 81} : (FlagBits){75, 74, 0};
}

static void put_flags(Encoder *encoder, const OperandSlot *slot, unsigned position, MachineOperand operand) {
    if (!operand.flags) return;
    FlagBits bits = flag_bits(slot, position);
    if (operand.flags & SM_NEGATED) put(encoder, bits.negate, 1);
    if (operand.flags & SM_ABSOLUTE) put(encoder, bits.absolute, 1);
    if (operand.flags & SM_LOW_HALVES) put(encoder, bits.swizzle, 2);
    if (operand.flags & SM_HIGH_HALVES) put(encoder, bits.swizzle, 3);
}

static bool is_plain_register(const Encoder *encoder, const OperandSlot *slot) {
    MachineOperandKind kind = encoder->instruction->operands[slot->operand].kind;
    return !kind || (kind == slot_file(encoder->info, slot) && encoder->info->pipe != PIPE_UNIFORM_MOVE);
}

static void encode_flexible(Encoder *encoder, const OperandSlot *slot, MachineOperand operand) {
    unsigned width = slot_width(encoder->instruction, slot);
    bool is_b = slot->kind == SLOT_B;
    if (is_plain_register(encoder, slot)) {
        bool is_displaced = is_b && slot[1].kind == SLOT_C && !is_plain_register(encoder, slot + 1);
        unsigned position = is_displaced ? BIT_C : slot->position;
        put_register(encoder, position, operand, slot_file(encoder->info, slot), width);
        put_flags(encoder, slot, position, operand);
        if (!encoder->form) encoder->form = FORM_REGISTERS;
        return;
    }
    require(encoder, encoder->form <= FORM_REGISTERS, "only one source may be other than a register");
    if (operand.kind == SM_UNIFORM) {
        encoder->form = is_b ? FORM_B_UNIFORM : FORM_C_UNIFORM;
        put_register(encoder, BIT_B, operand, SM_UNIFORM, width);
        put(encoder, BIT_UNIFORM, 1);
    } else if (operand.kind == SM_CONSTANT) {
        encoder->form = is_b ? FORM_B_CONSTANT : FORM_C_CONSTANT;
        put_constant(encoder, operand, 4 * width);
    } else {
        encoder->form = is_b ? FORM_B_IMMEDIATE : FORM_C_IMMEDIATE;
        require(encoder, !operand.flags, "an immediate cannot be modified");
        put(encoder, BIT_B, operand.kind == SM_TARGET ? label_offset(encoder, operand) : operand.value);
    }
    put_flags(encoder, slot, BIT_B, operand);
}

/* The table's opcode is for two numbers. The other three forms follow from which operands are registers. */
static void encode_small(Encoder *encoder, const OperandSlot *slot, MachineOperand operand) {
    if (operand.kind != SM_REGISTER) {
        put_unsigned(encoder, slot->number_position, slot->number_bits, operand.value);
        return;
    }
    put_register(encoder, slot->position, operand, SM_REGISTER, 1);
    bool is_first = slot[1].kind == SLOT_SMALL;
    if (!is_first && encoder->form && slot->position == slot[-1].position)
        require(encoder, operand.value == encoder->instruction->operands[slot[-1].operand].value,
                "one register must hold both the barrier and the count");
    encoder->form = is_first ? FORM_C_IMMEDIATE : encoder->form ? FORM_REGISTERS : FORM_B_IMMEDIATE;
}

static void encode_address(Encoder *encoder, const OperandSlot *slot) {
    const MachineOperand *parts = &encoder->instruction->operands[slot->operand];
    MachineOperand base = parts[0], offset = parts[1], uniform = parts[2];
    unsigned width = slot_width(encoder->instruction, slot);
    bool has_uniform = uniform.kind || bits_test(encoder->words, BIT_UNIFORM);
    bool narrow_base = has_uniform && (!sm_is_storage(base) || base.width == 1);
    require(encoder, !offset.kind || offset.kind == SM_IMMEDIATE, "an address's offset must be a number");
    put_register(encoder, BIT_A, base, SM_REGISTER, narrow_base ? 1 : width);
    encoder->has_long_offset = !has_uniform && encoder->info->effects & EFFECT_LONG_OFFSET;
    if (encoder->has_long_offset)
        put(encoder, BIT_B, offset.value);
    else
        put_signed(encoder, BIT_ADDRESS_OFFSET, 24, (int32_t)offset.value);
    if (!has_uniform) return;

    require(encoder, slot->position, "this address cannot have a uniform register");
    if (encoder->info->code >> BIT_FORM == FORM_REGISTERS) encoder->form = FORM_B_IMMEDIATE;
    put(encoder, BIT_UNIFORM, 1);
    put_register(encoder, slot->position, uniform, SM_UNIFORM, width);
    if (width == 2 && !narrow_base) put(encoder, slot->pair_bit, 1);
    if (uniform.flags & SM_DESCRIPTOR) {
        require(encoder, width == 2 && !narrow_base, "a descriptor needs a 64-bit address");
        put(encoder, slot->descriptor_bit, 1);
    }
}

static void encode_constant(Encoder *encoder, const OperandSlot *slot, MachineOperand operand) {
    MachineType type = encoder->instruction->modifiers.type;
    unsigned size = !type || type >= DATA_U32 ? 4 * sm_type_width(type) : type >= DATA_U16 ? 2 : 1;
    MachineOperand index = encoder->instruction->operands[slot->operand + 1];
    require(encoder, !index.kind || slot->traits & TRAIT_INDEXED, "this constant cannot have an index");
    put_constant(encoder, operand, sm_is_storage(index) ? 1 : size);
    if (slot->traits & TRAIT_INDEXED) put_register(encoder, BIT_A, index, SM_REGISTER, 1);
}

/* Most operands are one ordinary register in its ordinary place, or are left out. */
static inline bool encode_common_slot(Encoder *encoder, const OperandSlot *slot) {
    MachineOperand operand = encoder->instruction->operands[slot->operand];
    if (slot->kind == SLOT_PREDICATE && !operand.kind) {
        put(encoder, slot->position, slot->traits & TRAIT_FALSE ? 2 * SM_PT + 1 : SM_PT);
        return true;
    }
    bool is_plain = operand.kind == SM_REGISTER && !operand.flags && operand.width == 1 &&
                    operand.value < SM_RZ - SM_HIDDEN_REGISTERS;
    bool is_ordinary =
        slot->kind <= SLOT_B_AS_C && !(slot->traits & (TRAIT_PAIR | TRAIT_TYPED | TRAIT_SOURCE_TYPED | TRAIT_UNIFORM));
    if (!is_plain || !is_ordinary || machine_is_uniform(encoder->info)) return false;
    if (slot->kind == SLOT_B && slot[1].kind == SLOT_C && !is_plain_register(encoder, slot + 1)) return false;
    put(encoder, slot->position, operand.value);
    if (slot->kind != SLOT_REGISTER && !encoder->form) encoder->form = FORM_REGISTERS;
    return true;
}

static void encode_slot(Encoder *encoder, const OperandSlot *slot) {
    MachineOperand operand = encoder->instruction->operands[slot->operand];
    if (operand.kind) {
        require(encoder, slot_accepts(encoder->info, slot, operand.kind), "an operand is of the wrong kind");
        require(encoder, !(operand.flags & ~slot_accepted_flags(slot)), "an operand cannot be modified in that way");
    }
    switch ((SlotKind)slot->kind) {
    case SLOT_REGISTER: {
        unsigned position = encoder->has_long_offset ? BIT_C : slot->position;
        put_register(encoder, position, operand, slot_file(encoder->info, slot),
                     slot_width(encoder->instruction, slot));
        put_flags(encoder, slot, position, operand);
        break;
    }
    case SLOT_B:
    case SLOT_C:
    case SLOT_B_AS_C: encode_flexible(encoder, slot, operand); break;
    case SLOT_PREDICATE:
        put_predicate(encoder, slot->position, operand, slot->traits & TRAIT_FALSE);
        if (slot->traits & TRAIT_ANY_FORM) put(encoder, BIT_UNIFORM_PREDICATE, operand.kind == SM_UNIFORM_PREDICATE);
        break;
    case SLOT_NUMBER:
    case SLOT_SPECIAL_REGISTER:
    case SLOT_BARRIER: put_unsigned(encoder, slot->number_position, slot->number_bits, operand.value); break;
    case SLOT_TRUTH_TABLE:
        put(encoder, 64, operand.value & 7);
        put_unsigned(encoder, 72, 5, operand.value >> 3);
        break;
    case SLOT_SMALL: encode_small(encoder, slot, operand); break;
    case SLOT_CONSTANT: encode_constant(encoder, slot, operand); break;
    case SLOT_ADDRESS: encode_address(encoder, slot); break;
    case SLOT_TARGET: {
        int64_t words = label_distance(encoder, operand) / 4;
        put(encoder, 16, words & 0xff);
        put_signed(encoder, 34, 48, words >> 8);
        break;
    }
    case SLOT_DISTANCE:
        put_signed(encoder, slot->number_position, slot->number_bits, label_distance(encoder, operand));
        break;
    case SLOT_END: break;
    }
}

static void encode_modifiers(Encoder *encoder) {
    MachineModifiers modifiers = encoder->instruction->modifiers;
    unsigned flags = modifiers.flags;
    for (const ModifierSlot *slot = encoder->info->modifiers; slot->group; slot++) {
        const ModifierGroup *group = &modifier_groups[slot->group];
        const ModifierChoice *choice = modifier_choice(group, &modifiers);
        require(encoder, choice, "a modifier does not apply");
        if (choice) put(encoder, slot->position, choice->bits);
        if (group->field == offsetof(MachineModifiers, flags)) flags &= ~group->mask;
    }
    require(encoder, !flags, "a flag does not apply");
}

static unsigned scoreboard_number(unsigned set) {
    return set ? __builtin_ctz(set) : NO_SCOREBOARD;
}

static void encode_control(Encoder *encoder, MachineControl control) {
    put(encoder, BIT_STALL, control.stall);
    put(encoder, BIT_KEEP_ISSUING, !control.yield);
    put(encoder, BIT_WRITE_SCOREBOARD, scoreboard_number(control.sets_on_write));
    put(encoder, BIT_READ_SCOREBOARD, scoreboard_number(control.sets_on_read));
    put(encoder, BIT_WAITS, control.waits);
    put(encoder, BIT_REUSE, control.reuse);
}

const char *encode_instruction(const MachineInstruction *instruction, uint32_t offset, const int32_t *labels,
                               Encoding *encoding) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    Encoder encoder = {.instruction = instruction, .info = info, .labels = labels, .offset = offset};
    put(&encoder, 64, info->high_bits);
    if (info->effects & EFFECT_ZERO_IN_A) put(&encoder, BIT_A, SM_RZ);
    if (info->effects & EFFECT_DIVERGENCE_TEST) put(&encoder, BIT_B, 2);
    require(&encoder, !instruction->guard.kind || instruction->guard.kind == guard_file(info),
            "the guard is of the wrong kind");
    if (instruction->guard.kind)
        put_predicate(&encoder, BIT_GUARD, instruction->guard, false);
    else
        put(&encoder, BIT_GUARD, SM_PT);
    for (const OperandSlot *slot = info->slots; slot->kind; slot++)
        if (!encode_common_slot(&encoder, slot)) encode_slot(&encoder, slot);
    encode_modifiers(&encoder);
    require(&encoder, is_valid_combination(instruction), "these modifiers and operands do not go together");
    encode_control(&encoder, instruction->control);

    unsigned code = encoder.form ? (info->code & low_mask(BIT_FORM)) | encoder.form << BIT_FORM : info->code;
    bool wide = sm_type_width(instruction->modifiers.type) > 1 || sm_type_width(instruction->modifiers.source_type) > 1;
    put(&encoder, 0, code + (info->effects & EFFECT_WIDENS && wide ? WIDENED_OPCODE_STEP : 0));
    *encoding = (Encoding){encoder.words[0], encoder.words[1]};
    return encoder.problem;
}

/* Returns the size of the code. */
static uint32_t place_labels(const MachineKernel *kernel, int32_t *labels) {
    for (uint32_t i = 0; i < kernel->label_count; i++) labels[i] = LABEL_UNPLACED;
    uint32_t offset = 0;
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        const MachineInstruction *instruction = &kernel->code.items[i];
        if (instruction->opcode == SM_LABEL)
            labels[instruction->sources[0].value] = (int32_t)offset;
        else
            offset += SM_INSTRUCTION_SIZE;
    }
    return offset;
}

static void note_external(Context *context, const Cubin *cubin, CubinKernel *kernel, uint32_t slot) {
    if (slot >= cubin->slots.count) return;
    uint32_t symbol = cubin->slots.items[slot];
    if (cubin->symbols.items[symbol].kind != CUBIN_DRIVER_FUNCTION) return;
    FOR_EACH (uint32_t, known, &kernel->externals)
        if (known == symbol) return;
    vector_push(&context->arena, &kernel->externals, symbol);
}

static void raise_to(uint32_t *value, uint32_t least) {
    if (*value < least) *value = least;
}

/* Records what the driver and the tools must be told about the instruction. */
static void describe(Context *context, const Cubin *cubin, CubinKernel *kernel, const MachineInstruction *instruction,
                     uint32_t offset) {
    enum { NAMED_BARRIERS = 16, DRIVER_CALL_REGISTERS = 24 };
    for (unsigned i = 0; cubin->slots.count && i < SM_SOURCES; i++) {
        MachineOperand operand = instruction->sources[i];
        if (operand.kind == SM_CONSTANT && operand.bank == CUBIN_ADDRESS_BANK)
            note_external(context, cubin, kernel, operand.value / 8);
    }
    if (instruction->opcode == SM_EXIT) vector_push(&context->arena, &kernel->exits, offset);
    if (instruction->opcode == SM_CALL_ABS) {
        vector_push(&context->arena, &kernel->calls, offset);
        raise_to(&kernel->register_count, DRIVER_CALL_REGISTERS);
    }
    if (instruction->opcode == SM_BAR || instruction->opcode == SM_BAR_RED) {
        MachineOperand barrier = instruction->sources[0];
        raise_to(&kernel->barrier_count, barrier.kind == SM_REGISTER ? NAMED_BARRIERS : barrier.value + 1);
    }
    if (cubin->line_table && instruction->location &&
        (!kernel->lines.count || vector_last(&kernel->lines).location != instruction->location))
        vector_push(&context->arena, &kernel->lines, (CubinLine){offset, instruction->location});
}

/* The processor fetches ahead, so the code ends with a branch to itself and at least a cache line of NOPs. */
static void pad(Encoding *code, uint32_t offset, uint32_t size) {
    int32_t here = (int32_t)offset;
    MachineInstruction filler = {.opcode = SM_BRA, .control.yield = true, .sources = {sm_target(0)}};
    encode_instruction(&filler, offset, &here, &code[offset / SM_INSTRUCTION_SIZE]);
    Encoding nothing;
    filler.opcode = SM_NOP;
    encode_instruction(&filler, offset, NULL, &nothing);
    for (uint32_t i = offset / SM_INSTRUCTION_SIZE + 1; i < size / SM_INSTRUCTION_SIZE; i++) code[i] = nothing;
}

void encode_kernel(Context *context, const Cubin *cubin, MachineKernel *kernel) {
    ArenaMark mark = arena_mark(&context->scratch);
    int32_t *labels = NEW_ARRAY(&context->scratch, int32_t, kernel->label_count);
    CubinKernel *description = &kernel->description;
    description->code_size =
        align_up(place_labels(kernel, labels) + SM_INSTRUCTION_SIZE, CODE_ALIGNMENT) + CODE_ALIGNMENT;

    Encoding *code = arena_reserve(&context->arena, description->code_size);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        const MachineInstruction *instruction = &kernel->code.items[i];
        if (instruction->opcode == SM_LABEL) continue;
        const char *problem = encode_instruction(instruction, offset, labels, &code[offset / SM_INSTRUCTION_SIZE]);
        if (problem) {
            Buffer text = {.arena = &context->scratch};
            machine_print_instruction(instruction, &text);
            fail_internal(context, instruction->location, "cannot encode '%s': %s", buffer_string(&text), problem);
        }
        describe(context, cubin, description, instruction, offset);
        offset += SM_INSTRUCTION_SIZE;
    }
    pad(code, offset, description->code_size);
    description->code = (const uint8_t *)code;
    arena_rewind(&context->scratch, mark);
}
