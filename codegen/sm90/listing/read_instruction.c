/* Reads one instruction. The operands are read first, as they are spelled; the row of the table is then the first
 * whose mnemonic, modifiers and slots they fit. */
#include <stdlib.h>

#include "codegen/sm90/isa/encode.h"
#include "codegen/sm90/listing/reader.h"
#include "codegen/sm90/listing/spelling.h"
#include "support/bits.h"

typedef struct Spelled {
    MachineOperand parts[3]; /* an address's three; a constant and its index */
    bool is_address, is_decimal, is_integer;
    double real; /* of a decimal number, whose meaning depends on its slot */
    float single;
} Spelled;

/* A name may hold any character outside ASCII, as the source's may. */
Name *listing_read_name(Scanner *scanner, const char *what) {
    scanner_peek(scanner);
    const char *start = scanner->at;
    while (is_name_character(*scanner->at) || *scanner->at == '.' || *scanner->at & 0x80) scanner->at++;
    if (scanner->at == start) scanner_expected(scanner, what);
    return intern(scanner->context, start, scanner->at - start);
}

int64_t listing_read_integer(Scanner *scanner, int64_t least, int64_t most) {
    Location location = scanner_location(scanner);
    int64_t value = (int64_t)scanner_integer(scanner);
    if (value < least || value > most)
        fail(scanner->context, location, "this number must be from %lld to %lld", (long long)least, (long long)most);
    return value;
}

Label *listing_read_label(Scanner *scanner, Labels *labels) {
    Location location = scanner_location(scanner);
    const Name *name = listing_read_name(scanner, "a label");
    Label *label = map_get_pointer(&labels->by_name, name);
    if (label) return label;
    Arena *arena = &scanner->context->arena;
    label = NEW(arena, Label);
    *label = (Label){.name = name, .number = labels->list.count, .first_use = location};
    map_put_pointer(arena, &labels->by_name, name, label);
    vector_push(arena, &labels->list, label);
    return label;
}

/* Registers and their suffixes run together, so they are not read as words. */
static bool accept_text(Scanner *scanner, const char *text) {
    scanner_peek(scanner);
    if (strncmp(scanner->at, text, strlen(text)) != 0) return false;
    scanner->at += strlen(text);
    return true;
}

static bool read_register(Scanner *scanner, MachineOperand *operand) {
    Location location = scanner_location(scanner);
    const char *start = scanner->at;
    for (MachineOperandKind file = SM_REGISTER; file <= SM_BARRIER; file++) {
        scanner->at = start;
        if (!accept_text(scanner, register_prefixes[file])) continue;
        *operand = (MachineOperand){.kind = file, .width = 1, .value = sm_fixed_register(file)};
        if (file != SM_BARRIER && accept_text(scanner, file <= SM_UNIFORM ? "Z" : "T")) return true;
        if (!is_digit(*scanner->at)) continue;
        unsigned long number = strtoul(scanner->at, (char **)&scanner->at, 10);
        if (number >= (file == SM_BARRIER ? SM_BARRIER_COUNT : operand->value))
            fail(scanner->context, location, "there is no such register");
        operand->value = number;
        return true;
    }
    scanner->at = start;
    return false;
}

static MachineOperand read_word(Scanner *scanner) {
    return sm_immediate(listing_read_integer(scanner, INT32_MIN, UINT32_MAX));
}

/* Terms joined by `+`, up to `]`. */
static void read_terms(Scanner *scanner, MachineOperand parts[3]) {
    do {
        Location location = scanner_location(scanner);
        MachineOperand term;
        if (!read_register(scanner, &term))
            term = read_word(scanner);
        else if (accept_text(scanner, ".64"))
            term.width = 2;
        else
            accept_text(scanner, ".U32");
        MachineOperand *part = &parts[term.kind == SM_IMMEDIATE ? 1 : term.kind == SM_UNIFORM ? 2 : 0];
        if (part->kind)
            fail(scanner->context, location, "an address has one register, one uniform register and one offset");
        *part = term;
    } while (scanner_accept(scanner, '+') || scanner_peek(scanner) == '-');
    scanner_expect(scanner, ']');
}

static void read_constant(Scanner *scanner, Spelled *operand) {
    unsigned bank = listing_read_integer(scanner, 0, 31);
    scanner_expect(scanner, ']');
    scanner_expect(scanner, '[');
    Location location = scanner_location(scanner);
    MachineOperand terms[3] = {0};
    read_terms(scanner, terms);
    if (terms[2].kind) fail(scanner->context, location, "a constant's index must be an ordinary register");
    int32_t offset = (int32_t)terms[1].value;
    operand->parts[0] = sm_constant(bank, offset < 0 && offset >= INT16_MIN ? (uint16_t)offset : terms[1].value);
    if (sm_is_storage(terms[0])) operand->parts[1] = terms[0];
}

static void read_number(Scanner *scanner, Spelled *operand) {
    Location location = scanner_location(scanner);
    const char *start = scanner->at;
    scanner->at += *start == '-' || *start == '+';
    bool hexadecimal = accept_text(scanner, "0x");
    scanner->at = start;
    if (hexadecimal) {
        operand->parts[0] = read_word(scanner);
        return;
    }
    while (*scanner->at && strchr("0123456789+-.eEINF", *scanner->at)) scanner->at++;
    char *text = arena_string(&scanner->context->arena, start, scanner->at - start), *end;
    operand->real = strtod(text, &end);
    if (*end || end == text) fail(scanner->context, location, "expected an operand");
    operand->single = strtof(text, NULL);
    operand->is_decimal = true;
    operand->is_integer = !strpbrk(text, ".eEI") && operand->real >= INT32_MIN && operand->real <= UINT32_MAX;
    operand->parts[0] = sm_immediate(operand->is_integer ? (uint32_t)(int64_t)operand->real : 0);
}

static MachineOperand read_special_register(Scanner *scanner) {
    Location location = scanner_location(scanner);
    const Name *name = listing_read_name(scanner, "a register");
    int number = special_register_number(name->text, name->length);
    if (number < 0) fail(scanner->context, location, "unknown special register '%s'", name->text);
    return sm_immediate(number);
}

static bool read_memory_operand(Scanner *scanner, Spelled *operand) {
    if (accept_text(scanner, "desc[")) {
        if (!read_register(scanner, &operand->parts[2])) scanner_expected(scanner, "a uniform register");
        operand->parts[2].flags = SM_DESCRIPTOR;
        scanner_expect(scanner, ']');
        scanner_expect(scanner, '[');
    } else if (!scanner_accept(scanner, '[')) {
        return false;
    }
    read_terms(scanner, operand->parts);
    return operand->is_address = true;
}

static unsigned read_suffixes(Scanner *scanner) {
    accept_text(scanner, ".reuse");
    return accept_text(scanner, ".H0_H0") ? SM_LOW_HALVES : accept_text(scanner, ".H1_H1") ? SM_HIGH_HALVES : 0;
}

static Spelled read_operand(Scanner *scanner, Labels *labels) {
    Spelled operand = {0};
    if (read_memory_operand(scanner, &operand)) return operand;
    const char *start = scanner->at;
    bool negated = scanner_accept(scanner, '-') || scanner_accept(scanner, '~') || scanner_accept(scanner, '!');
    bool absolute = scanner_accept(scanner, '|');
    if (accept_text(scanner, "c[")) {
        read_constant(scanner, &operand);
    } else if (!read_register(scanner, operand.parts)) {
        scanner->at = start;
        if (scanner_peek(scanner) == '.')
            operand.parts[0] = sm_target(listing_read_label(scanner, labels)->number);
        else if (scanner_peek(scanner) == 'S')
            operand.parts[0] = read_special_register(scanner);
        else
            read_number(scanner, &operand);
        return operand;
    }
    unsigned halves = read_suffixes(scanner);
    if (absolute) scanner_expect(scanner, '|');
    if (!halves) halves = read_suffixes(scanner);
    operand.parts[0].flags = (negated ? SM_NEGATED : 0) | (absolute ? SM_ABSOLUTE : 0) | halves;
    return operand;
}

/* The length of `part`, if the text begins with it and a dot or the end follows; otherwise -1. */
static int match_part(const char *text, const char *part) {
    size_t length = strlen(part);
    return !strncmp(text, part, length) && (!length || !text[length] || text[length] == '.') ? (int)length : -1;
}

static bool match_mnemonic(const char *text, MachineInstruction *instruction) {
    static const char *const remarks[] = {".MOV", ".IADD", ".SHL"}; /* nvdisasm adds these to some IMADs */
    const MachineOpcodeInfo *info = machine_info(instruction);
    int length = match_part(text, info->mnemonic);
    if (length <= 0) return false;
    text += length;
    for (size_t i = 0; instruction->opcode == SM_IMAD && i < COUNT_OF(remarks); i++)
        if (match_part(text, remarks[i]) > 0) text += strlen(remarks[i]);
    for (const ModifierSlot *slot = info->modifiers; slot->group; slot++) {
        const ModifierGroup *group = &modifier_groups[slot->group];
        int longest = -1;
        for (unsigned i = 0; i < group->count; i++) {
            length = match_part(text, group->choices[i].text);
            if (length <= longest) continue;
            longest = length;
            modifier_choose(group, &group->choices[i], &instruction->modifiers);
        }
        if (longest < 0) return false;
        text += longest;
    }
    return !*text;
}

static bool fill_number(MachineInstruction *instruction, const OperandSlot *slot, const Spelled *operand) {
    if (!(slot->traits & TRAIT_REAL)) return operand->is_integer && !(slot->traits & TRAIT_SWIZZLE);
    uint64_t bits = holds_double(instruction, slot) ? double_to_bits(operand->real)
                                                    : (uint64_t)float_to_bits(operand->single) << 32;
    instruction->operands[slot->operand].value = bits >> 32;
    return !(uint32_t)bits;
}

static bool fill_slot(MachineInstruction *instruction, const OperandSlot *slot, const Spelled *operand) {
    if (operand->is_address != (slot->kind == SLOT_ADDRESS)) return false;
    MachineOperand *filled = &instruction->operands[slot->operand];
    unsigned width = slot_width(instruction, slot);
    if (operand->is_address) {
        memcpy(filled, operand->parts, sizeof operand->parts);
        if (filled[2].kind)
            filled[2].width = width;
        else if (filled[0].kind)
            filled[0].width = width;
        return true;
    }
    if (!slot_accepts(machine_info(instruction), slot, operand->parts[0].kind)) return false;
    if (operand->parts[1].kind && slot->kind != SLOT_CONSTANT) return false;
    if (operand->parts[1].kind) filled[1] = operand->parts[1];
    *filled = operand->parts[0];
    if (filled->kind <= SM_UNIFORM) filled->width = width;
    return !operand->is_decimal || fill_number(instruction, slot, operand);
}

static bool fill_slots(MachineInstruction *instruction, const Spelled *operands, unsigned count) {
    unsigned next = 0;
    for (const OperandSlot *slot = machine_info(instruction)->slots; slot->kind; slot++) {
        if (slot->traits & TRAIT_WITH_X && !(instruction->modifiers.flags & MOD_X)) continue;
        if (next < count && fill_slot(instruction, slot, &operands[next]))
            next++;
        else if (!(slot->traits & TRAIT_OPTIONAL))
            return false;
    }
    return next == count;
}

/* The encoder knows the remaining rules. Labels are checked at the kernel's end. */
static void check_encoding(Context *context, MachineInstruction instruction) {
    for (unsigned i = 0; i < SM_SOURCES; i++)
        if (instruction.sources[i].kind == SM_TARGET) instruction.sources[i].value = 0;
    Encoding encoding;
    const char *problem = encode_instruction(&instruction, 0, (const int32_t[]){0}, &encoding);
    if (problem) fail(context, instruction.location, "%s", problem);
}

MachineInstruction listing_read_instruction(Scanner *scanner, Labels *labels) {
    Location location = scanner_location(scanner);
    MachineOperand guard = {0};
    if (scanner_accept(scanner, '@')) {
        bool negated = scanner_accept(scanner, '!');
        if (!read_register(scanner, &guard)) scanner_expected(scanner, "a predicate");
        if (negated) guard = sm_negate(guard);
    }
    const char *mnemonic = listing_read_name(scanner, "an instruction")->text;
    Spelled operands[SM_OPERANDS];
    unsigned count = 0;
    if (scanner_peek(scanner) != ';') {
        do operands[count++] = read_operand(scanner, labels);
        while (count < SM_OPERANDS && scanner_accept(scanner, ','));
    }
    scanner_expect(scanner, ';');

    bool known = false;
    for (unsigned opcode = 0; opcode < SM_LABEL; opcode++) {
        if (machine_opcodes[opcode].mnemonic[0] != mnemonic[0]) continue;
        MachineInstruction instruction = {.opcode = opcode, .guard = guard, .location = location};
        if (!match_mnemonic(mnemonic, &instruction)) continue;
        known = true;
        if (!fill_slots(&instruction, operands, count)) continue;
        check_encoding(scanner->context, instruction);
        return instruction;
    }
    if (known) fail(scanner->context, location, "'%s' does not take these operands", mnemonic);
    fail(scanner->context, location, "unknown instruction '%s'", mnemonic);
}
