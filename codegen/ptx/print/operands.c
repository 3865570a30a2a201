/* Names registers and symbols, and spells operands. A source variable's registers are `%name_0`, `%name_1` and so on.
 */
#include "codegen/ptx/print/printer.h"
#include "ir/builder.h"
#include "support/text/scanner.h"

static bool is_plain_name(const Name *name) {
    for (uint32_t i = 0; i < name->length; i++)
        if (!is_name_character(name->text[i])) return false;
    return name->length;
}

void print_symbol(Buffer *out, const Name *name) {
    for (uint32_t i = 0; i < name->length; i++) {
        bool plain = is_name_character(name->text[i]) && (name->length > 1 || name->text[0] != '_');
        buffer_char(out, plain ? name->text[i] : '$');
        if (!plain) buffer_hexadecimal(out, (unsigned char)name->text[i], 2);
    }
}

static const Name *usable_name(const Variable *variable) {
    return variable && variable->name && is_plain_name(variable->name) ? variable->name : NULL;
}

static void print_local_symbol(Buffer *out, const char *kind, uint32_t number, const Variable *variable) {
    buffer_text(out, kind);
    buffer_unsigned(out, number);
    if (!usable_name(variable)) return;
    buffer_char(out, '_');
    buffer_text(out, variable->name->text);
}

void print_parameter_name(Buffer *out, const Parameter *parameter, uint32_t number) {
    print_local_symbol(out, "$param", number, parameter->variable);
}

const char *slot_name(Printer *printer, const Slot *slot) {
    const char *name = map_get_pointer(&printer->slot_names, slot);
    if (name) return name;
    Buffer text = {.arena = printer->arena};
    print_local_symbol(&text, "$local", printer->slot_names.count, slot->variable);
    map_put_pointer(printer->arena, &printer->slot_names, slot, name = buffer_string(&text));
    return name;
}

static const struct {
    char type[6], prefix[4];
} register_classes[REGISTER_CLASSES] = {
    [IR_PREDICATE] = {".pred", "%p"}, [IR_I32] = {".b32", "%r"},  [IR_I64] = {".b64", "%rd"},
    [IR_F32] = {".f32", "%f"},        [IR_F64] = {".f64", "%fd"}, [REGISTER_16] = {".b16", "%rs"}};

const char *register_type(unsigned register_class) {
    return register_classes[register_class].type;
}

const char *typed(char letter, ValueType type) {
    static const char names[][2][5] = {{".s32", ".s64"}, {".u32", ".u64"}, {".b32", ".b64"}, {".f32", ".f64"}};
    if (type == IR_PREDICATE) return ".pred";
    return names[letter == 'u' ? 1 : letter == 'b' ? 2 : letter == 'f' ? 3 : 0][value_type_bits(type) == 64];
}

const char *memory_type(ValueType type, Narrowing narrowing) {
    static const char narrow[][5] = {"", ".u8", ".s8", ".u16", ".s16"};
    return narrowing ? narrow[narrowing] : typed(type_is_float(type) ? 'f' : 'u', type);
}

void print_register_declarations(const Printer *printer, Buffer *out) {
    for (unsigned kind = IR_PREDICATE; kind < REGISTER_CLASSES; kind++) {
        if (!printer->numbered[kind] && !printer->named[kind].count) continue;
        buffer_text(out, "\t.reg ");
        buffer_text(out, register_type(kind));
        buffer_char(out, ' ');
        buffer_bytes(out, printer->named[kind].items, printer->named[kind].count);
        if (printer->numbered[kind]) {
            buffer_text(out, printer->named[kind].count ? ", " : "");
            buffer_text(out, register_classes[kind].prefix);
            buffer_char(out, '<');
            buffer_unsigned(out, printer->numbered[kind]);
            buffer_char(out, '>');
        }
        buffer_text(out, ";\n");
    }
}

const char *new_register(Printer *printer, unsigned register_class) {
    Buffer name = {.arena = printer->arena};
    buffer_text(&name, register_classes[register_class].prefix);
    buffer_unsigned(&name, printer->numbered[register_class]++);
    return buffer_string(&name);
}

static const char *new_named_register(Printer *printer, ValueType type, const Name *variable) {
    enum { NAMES_WIDTH = 96 };
    uintptr_t copies = (uintptr_t)map_get_pointer(&printer->copies_of_name, variable);
    map_put_pointer(printer->arena, &printer->copies_of_name, variable, (void *)(copies + 1));
    Buffer name = {.arena = printer->arena}, *list = &printer->named[type];
    buffer_char(&name, '%');
    buffer_bytes(&name, variable->text, variable->length);
    buffer_char(&name, '_');
    buffer_unsigned(&name, copies);
    const char *text = buffer_string(&name);
    bool wraps = list->count / NAMES_WIDTH != (list->count + name.count + 2) / NAMES_WIDTH;
    if (list->count) buffer_text(list, wraps ? ",\n\t\t" : ", ");
    buffer_text(list, text);
    return text;
}

const char *register_of(Printer *printer, const Value *value) {
    const Value *leader = group_leader(printer->coalescing, value);
    const char **name = &printer->registers[leader->id];
    if (*name) return *name;
    const Name *variable = usable_name(leader->variable);
    /* Some special registers have the form of our names: %pm0_64, %reserved_smem_offset_0. */
    if (variable && (strncmp(variable->text, "pm", 2) == 0 || strncmp(variable->text, "reserved_", 9) == 0))
        variable = NULL;
    return *name = variable ? new_named_register(printer, value_type(value), variable)
                            : new_register(printer, value_type(value));
}

static bool is_number(const Value *value) {
    return value_is(value, OP_CONSTANT) || value_is(value, OP_UNDEFINED);
}

static bool is_symbol(const Printer *printer, const Value *value) {
    return value_is(value, OP_PARAMETER) ? is_kernel_aggregate(printer->function, value)
                                         : value_is_floating(value) && !is_number(value);
}

static void print_offset(Buffer *out, int64_t offset) {
    if (!offset) return;
    buffer_char(out, '+');
    buffer_signed(out, offset);
}

static void print_symbolic(Printer *printer, Buffer *out, const Value *value, int64_t offset) {
    if (value_is(value, OP_PARAMETER)) {
        uint32_t number = printer->function->signature.pieces.items[value->immediate].parameter;
        print_parameter_name(out, &printer->function->signature.parameters.items[number], number);
    } else if (value_is(value, OP_SLOT_ADDRESS)) {
        buffer_text(out, slot_name(printer, value->slot));
    } else {
        print_symbol(out, value_is(value, OP_GLOBAL_ADDRESS) ? value->global->name : value->function->name);
        offset += value->immediate;
    }
    print_offset(out, offset);
}

static void print_number(Buffer *out, const Value *constant) {
    if (!type_is_float(value_type(constant))) {
        buffer_signed(out, constant_signed(constant));
        return;
    }
    buffer_text(out, value_type(constant) == IR_F32 ? "0f" : "0d");
    buffer_hexadecimal(out, constant->bits, value_type_bits(value_type(constant)) / 4);
}

const char *source_text(Printer *printer, const Value *value) {
    if (!is_number(value) && !is_symbol(printer, value)) return register_of(printer, value);
    const char **text = &printer->registers[value->id];
    if (*text) return *text;
    Buffer out = {.arena = printer->arena};
    if (is_number(value))
        print_number(&out, value);
    else
        print_symbolic(printer, &out, value, 0);
    return *text = buffer_string(&out);
}

const char *register_text(Printer *printer, const Value *value) {
    if (!is_number(value) && !is_symbol(printer, value)) return register_of(printer, value);
    const char *holder = map_get_pointer(&printer->addresses, value);
    if (holder) return holder;
    holder = new_register(printer, value_type(value));
    print_move(printer, value_type(value), holder, source_text(printer, value));
    map_put_pointer(printer->arena, &printer->addresses, value, holder);
    return holder;
}

const char *operand_text(Printer *printer, const Value *value) {
    return is_number(value) && value_type(value) != IR_PREDICATE ? source_text(printer, value)
                                                                 : register_text(printer, value);
}

const char *register16_text(Printer *printer, const Value *value) {
    const char *wide = operand_text(printer, value), *narrow = new_register(printer, REGISTER_16);
    MNEMONIC(printer, "cvt.u16.u32");
    OPERANDS(printer, narrow, wide);
    return narrow;
}

/* A symbol in brackets stands for its address in the access's space, which for a generic access is not its value. */
static bool can_name_directly(const Printer *printer, const Value *base, Space space) {
    if (value_is(base, OP_GLOBAL_ADDRESS))
        return base->global->space == space && base->immediate == (int32_t)base->immediate;
    return value_is(base, OP_SLOT_ADDRESS) ? space == SPACE_LOCAL
                                           : is_kernel_aggregate(printer->function, base) && space == SPACE_PARAMETER;
}

const char *address_text(Printer *printer, const Value *access) {
    const Value *base = operand(access, 0);
    const char *holder =
        can_name_directly(printer, base, access->operation.space) ? NULL : register_text(printer, base);
    Buffer out = {.arena = printer->arena};
    buffer_char(&out, '[');
    if (holder) {
        buffer_text(&out, holder);
        print_offset(&out, access->immediate);
    } else {
        print_symbolic(printer, &out, base, access->immediate);
    }
    buffer_char(&out, ']');
    return buffer_string(&out);
}

void print_mnemonic(Printer *printer, const char *const *parts) {
    buffer_char(printer->out, '\t');
    while (*parts) buffer_text(printer->out, *parts++);
}

void print_operands(Printer *printer, const char *const *operands) {
    for (uint32_t i = 0; operands[i]; i++) {
        if (i) buffer_char(printer->out, ',');
        buffer_char(printer->out, ' ');
        buffer_text(printer->out, operands[i]);
    }
    buffer_bytes(printer->out, ";\n", 2);
}

void print_move(Printer *printer, ValueType type, const char *to, const char *from) {
    MNEMONIC(printer, "mov", type_is_integer(type) ? memory_type(type, NARROW_NONE) : register_type(type));
    OPERANDS(printer, to, from);
}

const char **result_registers(Printer *printer, const Value *value) {
    uint32_t count = value_type(value) == IR_TUPLE ? tuple_size(value) : value_type(value) != IR_VOID;
    const char **registers = NEW_ARRAY(printer->arena, const char *, count + 1);
    if (value_type(value) != IR_TUPLE) {
        if (count) registers[0] = register_of(printer, value);
        return registers;
    }
    FOR_EACH_USE (use, value) registers[use->user->immediate] = register_of(printer, use->user);
    for (uint32_t i = 0; i < count; i++)
        if (!registers[i]) registers[i] = new_register(printer, tuple_element_type(value, i));
    return registers;
}
