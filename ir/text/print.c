/* Prints the IR as text. Values are named after their source variables, or else numbered in order. */
#include <math.h>

#include "ir/builder.h"
#include "ir/text/text.h"
#include "support/bits.h"

typedef struct Printer {
    Buffer *out;
    Arena *arena;
    const char **value_names, **block_names; /* by id and by index */
    Map taken;
    uint32_t next_number;
} Printer;

static const char *unique_name(Printer *printer, const char *sigil, const char *wanted) {
    if (!wanted) return arena_format(printer->arena, "%s%u", *sigil ? sigil : "b", printer->next_number++);
    const char *name = arena_format(printer->arena, "%s%s", sigil, wanted);
    uint64_t key = hash_bytes(name, strlen(name));
    uintptr_t copies = (uintptr_t)map_get(&printer->taken, key);
    map_put(printer->arena, &printer->taken, key, (void *)(copies + 1));
    return copies ? arena_format(printer->arena, "%s.%u", name, (unsigned)copies) : name;
}

static void name_value(Printer *printer, const Value *value, const char *sigil, const Variable *variable) {
    printer->value_names[value->id] =
        unique_name(printer, sigil, variable && variable->name ? variable->name->text : NULL);
}

static void name_everything(Printer *printer, const Function *function) {
    printer->value_names = NEW_ARRAY(printer->arena, const char *, function->value_count);
    printer->block_names = NEW_ARRAY(printer->arena, const char *, function->blocks.count);
    FOR_EACH (Value *, parameter, &function->parameters) name_value(printer, parameter, "%", parameter->variable);
    FOR_EACH (Slot *, slot, &function->slots) name_value(printer, slot->address, "$", slot->variable);
    FOR_EACH (Block *, block, &function->blocks) {
        printer->block_names[block->index] = unique_name(printer, "", block->label);
        FOR_EACH_VALUE (value, block) {
            if (value_type(value) != IR_VOID) name_value(printer, value, "%", value->variable);
        }
    }
}

static void print_float(Buffer *out, const Value *constant) {
    bool single = value_type(constant) == IR_F32;
    double number = single ? float_from_bits((uint32_t)constant->bits) : double_from_bits(constant->bits);
    if (!isfinite(number)) {
        buffer_text(out, single ? "0f" : "0d");
        buffer_hexadecimal(out, constant->bits, single ? 8 : 16);
        return;
    }
    uint32_t start = out->count;
    buffer_format(out, "%.*g", single ? 9 : 17, number);
    if (!strpbrk(buffer_string(out) + start, ".e")) buffer_text(out, ".0");
    if (single) buffer_char(out, 'f');
}

static void print_constant(Buffer *out, const Value *constant) {
    if (value_type(constant) == IR_PREDICATE)
        buffer_text(out, constant->bits ? "true" : "false");
    else if (type_is_float(value_type(constant)))
        print_float(out, constant);
    else
        buffer_signed(out, constant_signed(constant));
    if (value_type(constant) == IR_I64) buffer_char(out, 'l');
}

static void print_symbol(Buffer *out, const Name *name, int64_t offset) {
    buffer_format(out, offset ? "@%s%+lld" : "@%s", name->text, (long long)offset);
}

static void print_operand(const Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    if (!value)
        buffer_text(out, "<missing>");
    else if (value_is(value, OP_CONSTANT))
        print_constant(out, value);
    else if (value_is(value, OP_UNDEFINED))
        buffer_format(out, "undefined.%s", value_type_name(value_type(value)));
    else if (value_is(value, OP_GLOBAL_ADDRESS))
        print_symbol(out, value->global->name, value->immediate);
    else if (value_is(value, OP_FUNCTION_ADDRESS))
        print_symbol(out, value->function->name, 0);
    else
        buffer_text(out, printer->value_names[value->id] ? printer->value_names[value->id] : "<removed>");
}

/* Returns the piece after the parameter's last. */
static uint32_t print_parameter(const Printer *printer, const Parameter *parameter, uint32_t number,
                                const PieceList *pieces, uint32_t first, Value *const *values) {
    Buffer *out = printer->out;
    if (parameter->is_aggregate) buffer_format(out, "aggregate %u align %u (", parameter->size, parameter->alignment);
    uint32_t at = first;
    for (; at < pieces->count && pieces->items[at].parameter == number; at++) {
        Piece piece = pieces->items[at];
        if (at > first) buffer_text(out, ", ");
        if (values) buffer_format(out, "%s: ", printer->value_names[values[at]->id]);
        buffer_format(out, "%s%s", value_type_name(piece.type),
                      (const char *[]){"", " u8", " s8", " u16", " s16"}[piece.narrowing]);
        if (parameter->is_aggregate) buffer_format(out, " at %u", piece.offset);
    }
    buffer_format(out, "%s%s%s", parameter->is_aggregate ? ")" : "", parameter->is_pointer ? " pointer" : "",
                  parameter->is_restrict ? " restrict" : "");
    return at;
}

static void print_signature(const Printer *printer, const Signature *signature, Value *const *values) {
    uint32_t piece = 0;
    buffer_char(printer->out, '(');
    FOR_EACH (Parameter, parameter, &signature->parameters) {
        if (parameter_index) buffer_text(printer->out, ", ");
        piece = print_parameter(printer, &parameter, parameter_index, &signature->pieces, piece, values);
    }
    buffer_text(printer->out, signature->result.size ? ") -> " : ")");
    if (signature->result.size) print_parameter(printer, &signature->result, 0, &signature->result_pieces, 0, NULL);
}

static void print_assembly(Buffer *out, const Assembly *assembly) {
    buffer_quoted(out, assembly->text, strlen(assembly->text));
    buffer_format(out, " \"%s\" \"%s\"", assembly->outputs, assembly->inputs);
    for (uint32_t i = 0; assembly->tied && assembly->inputs[i]; i++)
        if (assembly->tied[i] >= 0) buffer_format(out, " tie %u %d", i, assembly->tied[i]);
    buffer_format(out, "%s%s", assembly->is_volatile ? " volatile" : "", assembly->clobbers_memory ? " memory" : "");
}

static void print_instruction(const Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    const Block *block = value->block;
    ValueType shown = value_is(value, OP_LOAD) ? value->operation.source : value_type(value);
    buffer_text(out, "    ");
    if (shown) buffer_format(out, "%s: %s = ", printer->value_names[value->id], value_type_name(shown));
    operation_print(out, &value->operation);
    bool has_target = value_is(value, OP_CALL) || value_is(value, OP_CALL_INDIRECT) || value_is(value, OP_ASSEMBLY);
    if (has_target) buffer_char(out, ' ');
    if (value_is(value, OP_CALL)) print_symbol(out, value->function->name, 0);
    if (value_is(value, OP_CALL_INDIRECT)) print_signature(printer, value->signature, NULL);
    if (value_is(value, OP_ASSEMBLY)) print_assembly(out, value->assembly);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        buffer_text(out, i || has_target ? ", " : " ");
        if (value_is(value, OP_PHI) && i < block->predecessors.count)
            buffer_format(out, "%s ", printer->block_names[block->predecessors.items[i]->index]);
        print_operand(printer, operand(value, i));
        if (i == 0 && value->immediate && opcode_has(value_opcode(value), IS_ACCESS))
            buffer_format(out, " + %lld", (long long)value->immediate);
    }
    if (value_is(value, OP_EXTRACT)) buffer_format(out, ", %u", (unsigned)value->immediate);
    for (uint32_t i = 0; value == block->last && i < block->successor_count; i++)
        buffer_format(out, "%s%s", value->operand_count ? ", " : " ",
                      printer->block_names[block->successors[i]->index]);
    buffer_char(out, '\n');
}

static void print_linkage(Buffer *out, Linkage linkage) {
    buffer_text(out, (const char *[]){"", " external", " weak"}[linkage]);
}

static void print_header(const Printer *printer, const Function *function) {
    Buffer *out = printer->out;
    buffer_format(out, "%s @%s", function->is_kernel ? "kernel" : "function", function->name->text);
    print_signature(printer, &function->signature, function->parameters.items);
    if (!function->is_kernel || function->linkage == LINKAGE_WEAK) print_linkage(out, function->linkage);
    buffer_text(out, (const char *[]){"", " inline", " noinline"}[function->inlining]);
    if (function->max_threads) buffer_format(out, " max_threads %u", function->max_threads);
    if (function->min_blocks) buffer_format(out, " min_blocks %u", function->min_blocks);
    if (function->max_registers) buffer_format(out, " max_registers %u", function->max_registers);
    const uint32_t *cluster = function->cluster_size;
    if (cluster[0]) buffer_format(out, " cluster %u %u %u", cluster[0], cluster[1], cluster[2]);
}

static void print_function(Buffer *out, const Function *function, OriginList *origins) {
    vector_push(function->module->arena, origins, (Origin){out->count, function->location});
    Printer printer = {.out = out, .arena = function->module->arena};
    name_everything(&printer, function);
    print_header(&printer, function);
    buffer_text(out, function_is_defined(function) ? " {\n" : "\n");
    FOR_EACH (Slot *, slot, &function->slots)
        buffer_format(out, "    slot %s size %u align %u\n", printer.value_names[slot->address->id], slot->size,
                      slot->alignment);
    FOR_EACH (Block *, block, &function->blocks) {
        buffer_format(out, "%s:%s", printer.block_names[block->index], block->is_cold ? " cold" : "");
        if (block->unroll == UNROLL_FULLY)
            buffer_text(out, " unroll fully");
        else if (block->unroll)
            buffer_format(out, " unroll %u", block->unroll);
        buffer_char(out, '\n');
        FOR_EACH_VALUE (value, block) {
            vector_push(printer.arena, origins, (Origin){out->count, value->location});
            print_instruction(&printer, value);
        }
    }
    if (function_is_defined(function)) buffer_text(out, "}\n");
}

static void print_global(Buffer *out, const Global *global) {
    buffer_format(out, "global %s @%s size %llu align %u", space_name(global->space), global->name->text,
                  (unsigned long long)global->size, global->alignment);
    print_linkage(out, global->linkage);
    buffer_format(out, "%s%s%s%s", global->is_defined ? "" : " undefined", global->is_host_visible ? " host" : "",
                  global->is_immutable ? " immutable" : "", global->is_managed ? " managed" : "");
    if (global->data) {
        buffer_text(out, " data ");
        buffer_quoted(out, (const char *)global->data, global->size);
    }
    FOR_EACH (DataAddress, address, &global->addresses) {
        buffer_format(out, " address %llu ", (unsigned long long)address.offset);
        print_symbol(out, address.global ? address.global->name : address.function->name, address.addend);
    }
    buffer_char(out, '\n');
}

OriginList ir_print_traced(Buffer *out, const Module *module) {
    OriginList origins = {0};
    FOR_EACH (Global *, global, &module->globals) print_global(out, global);
    FOR_EACH (Function *, function, &module->functions) {
        if (function_index || module->globals.count) buffer_char(out, '\n');
        print_function(out, function, &origins);
    }
    return origins;
}

void ir_print_module(Buffer *out, const Module *module) {
    ir_print_traced(out, module);
}

void ir_print_function(Buffer *out, const Function *function) {
    print_function(out, function, &(OriginList){0});
}
