/* The listing. Instructions are spelled as nvdisasm spells them; all that the assembler works out again is a comment.
 */
#include <math.h>
#include <stdlib.h>

#include "codegen/sm90/listing/spelling.h"
#include "codegen/sm90/machine.h"
#include "support/bits.h"

enum { COMMENT_COLUMN = 72, BYTES_PER_LINE = 32 };

static void print_hexadecimal(uint64_t number, Buffer *out) {
    buffer_text(out, "0x");
    buffer_hexadecimal(out, number, 1);
}

static void print_register(MachineOperand operand, Buffer *out) {
    if (operand.flags & SM_VIRTUAL) buffer_char(out, '%');
    buffer_text(out, register_prefixes[operand.kind]);
    if (operand.kind != SM_BARRIER && !sm_is_storage(operand))
        buffer_char(out, operand.kind <= SM_UNIFORM ? 'Z' : 'T');
    else
        buffer_unsigned(out, operand.value);
}

/* With as few digits as give the same bits back. */
static void print_real(uint32_t bits, bool is_double, Buffer *out) {
    double value = is_double ? double_from_bits((uint64_t)bits << 32) : float_from_bits(bits);
    if (!isfinite(value)) {
        print_hexadecimal(bits, out);
        return;
    }
    uint32_t start = out->count;
    for (int digits = 6;; digits++) {
        out->count = start;
        buffer_format(out, "%.*g", digits, value);
        const char *text = buffer_string(out) + start;
        if ((is_double ? strtod(text, NULL) : strtof(text, NULL)) == value) return;
    }
}

static void print_offset(int32_t offset, bool alone, Buffer *out) {
    if (!offset && !alone) return;
    if (!alone) buffer_char(out, '+');
    if (offset < 0) buffer_char(out, '-');
    print_hexadecimal(llabs(offset), out);
}

static void print_constant(MachineOperand constant, MachineOperand index, Buffer *out) {
    buffer_format(out, "c[0x%x][", constant.bank);
    if (sm_is_storage(index)) print_register(index, out);
    print_offset((int32_t)constant.value, !sm_is_storage(index), out);
    buffer_char(out, ']');
}

static void print_address(const MachineOperand *parts, bool wide, Buffer *out) {
    MachineOperand base = parts[0].kind ? parts[0] : sm_register(SM_RZ, 1), uniform = parts[2];
    if (uniform.flags & SM_DESCRIPTOR) {
        buffer_text(out, "desc[");
        print_register(uniform, out);
        buffer_char(out, ']');
    }
    buffer_char(out, '[');
    print_register(base, out);
    if (wide && uniform.kind && sm_is_storage(base)) buffer_text(out, base.width == 2 ? ".64" : ".U32");
    if (uniform.kind && !(uniform.flags & SM_DESCRIPTOR)) {
        buffer_char(out, '+');
        print_register(uniform, out);
    }
    print_offset((int32_t)parts[1].value, false, out);
    buffer_char(out, ']');
}

static void print_label(uint32_t label, Buffer *out) {
    buffer_text(out, ".L");
    buffer_unsigned(out, label);
}

static void print_immediate(const MachineInstruction *instruction, const OperandSlot *slot, uint32_t bits,
                            Buffer *out) {
    const char *name = slot->kind == SLOT_SPECIAL_REGISTER ? special_register_name(bits) : NULL;
    if (name)
        buffer_text(out, name);
    else if (slot->traits & TRAIT_REAL)
        print_real(bits, holds_double(instruction, slot), out);
    else if (slot->traits & TRAIT_NEGATE && !(slot->traits & TRAIT_SWIZZLE))
        print_offset((int32_t)bits, true, out);
    else
        print_hexadecimal(bits, out);
}

static void print_operand(const MachineInstruction *instruction, const OperandSlot *slot, MachineOperand operand,
                          Buffer *out) {
    bool complements = slot->traits & TRAIT_COMPLEMENT || instruction->modifiers.flags & MOD_X;
    if (operand.flags & SM_NEGATED) buffer_char(out, slot->kind == SLOT_PREDICATE ? '!' : complements ? '~' : '-');
    if (operand.flags & SM_ABSOLUTE) buffer_char(out, '|');
    if (operand.kind == SM_IMMEDIATE)
        print_immediate(instruction, slot, operand.value, out);
    else if (operand.kind == SM_TARGET)
        print_label(operand.value, out);
    else if (operand.kind != SM_CONSTANT)
        print_register(operand, out);
    else
        print_constant(operand, slot->kind == SLOT_CONSTANT ? instruction->sources[1] : (MachineOperand){0}, out);
    if (operand.flags & SM_ABSOLUTE) buffer_char(out, '|');
    if (operand.kind == SM_REGISTER && slot->operand >= SM_RESULTS &&
        instruction->control.reuse >> slot_collector(slot) & 1)
        buffer_text(out, ".reuse");
    if (operand.flags & SM_LOW_HALVES) buffer_text(out, ".H0_H0");
    if (operand.flags & SM_HIGH_HALVES) buffer_text(out, ".H1_H1");
}

/* What an operand that is left out stands for. */
static MachineOperand neutral_operand(const MachineOpcodeInfo *info, const OperandSlot *slot) {
    if (!slot_accepts(info, slot, slot_file(info, slot)) || slot->kind == SLOT_SMALL) return sm_immediate(0);
    MachineOperandKind file = slot_file(info, slot);
    return (MachineOperand){
        .kind = file, .flags = slot->traits & TRAIT_FALSE ? SM_NEGATED : 0, .value = sm_fixed_register(file)};
}

static bool is_listed(const MachineInstruction *instruction, const OperandSlot *slot) {
    unsigned flags = instruction->modifiers.flags;
    if (slot->traits & TRAIT_WITH_X) return flags & MOD_X;
    if (!(slot->traits & TRAIT_OPTIONAL)) return true;
    if (slot->traits & TRAIT_WITH_HIGH && (flags & (MOD_HIGH | MOD_SX32)) == MOD_HIGH) return true;
    MachineOperand operand = instruction->operands[slot->operand],
                   neutral = neutral_operand(machine_info(instruction), slot);
    if (operand.kind &&
        (operand.kind != neutral.kind || operand.flags != neutral.flags || operand.value != neutral.value))
        return true;
    /* Of two optional neighbours, the second cannot stand without the first. */
    return slot[1].kind == slot->kind && slot[1].traits & TRAIT_OPTIONAL && is_listed(instruction, slot + 1);
}

void machine_print_instruction(const MachineInstruction *instruction, Buffer *out) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    if (sm_is_storage(instruction->guard) || instruction->guard.flags) {
        buffer_text(out, instruction->guard.flags & SM_NEGATED ? "@!" : "@");
        print_register(instruction->guard, out);
        buffer_char(out, ' ');
    }
    buffer_text(out, info->mnemonic);
    for (const ModifierSlot *slot = info->modifiers; slot->group; slot++) {
        const ModifierChoice *choice = modifier_choice(&modifier_groups[slot->group], &instruction->modifiers);
        buffer_text(out, choice ? choice->text : ".?");
    }
    const char *separator = " ";
    for (const OperandSlot *slot = info->slots; slot->kind; slot++) {
        if (!is_listed(instruction, slot)) continue;
        buffer_text(out, separator);
        separator = ", ";
        const MachineOperand *operand = &instruction->operands[slot->operand];
        if (slot->kind == SLOT_ADDRESS)
            print_address(operand, slot->traits & TRAIT_PAIR, out);
        else
            print_operand(instruction, slot, operand->kind ? *operand : neutral_operand(info, slot), out);
    }
}

static void print_scoreboards(const char *word, unsigned set, Buffer *out) {
    if (set) buffer_text(out, word);
    for (; set; set &= set - 1) buffer_format(out, " %d", __builtin_ctz(set));
}

static void print_line(const MachineInstruction *instruction, uint32_t offset, Buffer *out) {
    uint32_t start = out->count;
    buffer_text(out, "    /*");
    buffer_hexadecimal(out, offset, 4);
    buffer_text(out, "*/  ");
    machine_print_instruction(instruction, out);
    buffer_char(out, ';');
    do buffer_char(out, ' ');
    while (out->count - start < COMMENT_COLUMN);
    MachineControl control = instruction->control;
    buffer_format(out, "// stall %u%s", control.stall, control.yield ? ", yield" : "");
    print_scoreboards(", wait", control.waits, out);
    print_scoreboards(", write", control.sets_on_write, out);
    print_scoreboards(", read", control.sets_on_read, out);
    if (instruction->variable) buffer_format(out, " | %s", instruction->variable);
    buffer_char(out, '\n');
}

/* Keeps the text on one line, so that it stays in its comment. */
static void print_comment_text(const char *text, size_t length, Buffer *out) {
    for (size_t i = 0; i < length; i++) buffer_char(out, (unsigned char)text[i] < ' ' ? ' ' : text[i]);
}

static void print_source_line(Context *context, Location location, Position *shown, Buffer *out) {
    Position position = source_position(context, location);
    if (!position.source || position.source->built_in || position.line_text == shown->line_text) return;
    *shown = position;
    const char *slash = strrchr(position.path, '/'), *name = slash ? slash + 1 : position.path;
    uint32_t indent = 0;
    while (indent < position.line_length && (unsigned char)position.line_text[indent] <= ' ') indent++;
    buffer_text(out, "    // ");
    print_comment_text(name, strlen(name), out);
    buffer_format(out, ":%u: ", position.line);
    print_comment_text(position.line_text + indent, position.line_length - indent, out);
    buffer_char(out, '\n');
}

static void print_kernel(Context *context, const MachineKernel *kernel, OriginList *origins, Buffer *out) {
    const CubinKernel *description = &kernel->description;
    buffer_format(out, "\n.kernel %s // %u registers\n", description->name, description->register_count);
    FOR_EACH (CubinParameter, parameter, &description->parameters)
        buffer_format(out, ".parameter %u %u // c[0x0][0x%x]\n", parameter.offset, parameter.size,
                      CUBIN_PARAMETERS + parameter.offset);
    if (description->shared_size || description->shared_alignment)
        buffer_format(out, ".shared %u %u\n", description->shared_size, description->shared_alignment);
    if (description->stack_size) buffer_format(out, ".stack %u\n", description->stack_size);
    const uint32_t *bounds = description->max_threads;
    if (bounds[0]) buffer_format(out, ".max_threads %u %u %u\n", bounds[0], bounds[1], bounds[2]);

    Position shown = {0};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        const MachineInstruction *instruction = &kernel->code.items[i];
        if (instruction->opcode == SM_LABEL) {
            print_label(instruction->sources[0].value, out);
            buffer_text(out, ":\n");
            continue;
        }
        vector_push(&context->arena, origins, (Origin){out->count, instruction->location});
        print_source_line(context, instruction->location, &shown, out);
        print_line(instruction, offset, out);
        offset += SM_INSTRUCTION_SIZE;
    }
    vector_push(&context->arena, origins, (Origin){out->count, 0});
}

static void print_symbol(const Cubin *cubin, const CubinSymbol *symbol, Buffer *out) {
    if (symbol->kind == CUBIN_DRIVER_FUNCTION) {
        buffer_format(out, ".extern %s\n", symbol->name);
        return;
    }
    const char *directive = symbol->kind == CUBIN_CONSTANT ? ".constant" : symbol->managed ? ".managed" : ".global";
    buffer_format(out, "%s %s %llu %u", directive, symbol->name, (unsigned long long)symbol->size, symbol->alignment);
    if (symbol->kind == CUBIN_CONSTANT) buffer_format(out, " // c[0x3][0x%x]", symbol->bank_offset);
    for (uint64_t i = 0; symbol->bytes && i < symbol->size; i++) {
        if (i % BYTES_PER_LINE == 0) buffer_text(out, "\n.bytes ");
        buffer_hexadecimal(out, symbol->bytes[i], 2);
    }
    buffer_char(out, '\n');
    FOR_EACH (CubinPointer, pointer, &symbol->pointers)
        buffer_format(out, ".pointer %llu %s %lld\n", (unsigned long long)pointer.offset,
                      cubin->symbols.items[pointer.symbol].name, (long long)pointer.addend);
}

OriginList machine_print(Context *context, const MachineModule *module, Buffer *out) {
    const Cubin *cubin = &module->cubin;
    buffer_text(out, cubin->specific ? ".target sm_90a\n" : ".target sm_90\n");
    for (uint32_t i = 0; i < cubin->symbols.count; i++) print_symbol(cubin, &cubin->symbols.items[i], out);
    for (uint32_t i = 0; i < cubin->slots.count; i++)
        buffer_format(out, ".address %s // c[0x4][0x%x]\n", cubin->symbols.items[cubin->slots.items[i]].name, 8 * i);
    OriginList origins = {0};
    FOR_EACH (const MachineKernel *, kernel, &module->kernels) print_kernel(context, kernel, &origins, out);
    return origins;
}
