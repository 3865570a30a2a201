/* Has the PTX printer print a copy of the operation in a function of its own, with asm's operands as its registers. */
#include "codegen/cuda/values/template.h"

#include "codegen/ptx/print/printer.h"
#include "ir/builder.h"
#include "support/text/scanner.h"

/* Stands for the percent sign of an asm operand until the registers' own have been dealt with. */
#define OPERAND_MARK "\1"

static ValueList build_copy(Arena *arena, Function *function, const Value *model) {
    for (uint32_t i = 0; i < model->operand_count; i++) {
        ValueType type = value_type(operand(model, i));
        if (!value_is(operand(model, i), OP_CONSTANT))
            signature_add_scalar(arena, &function->signature, type == IR_PREDICATE ? IR_I32 : type, NARROW_NONE);
    }
    Builder builder;
    builder_initialize(&builder, function, arena);
    builder.simplifies = false;
    builder_move(&builder, function_define(function), NULL);
    Value **operands = NEW_ARRAY(arena, Value *, model->operand_count);
    for (uint32_t i = 0, next = 0; i < model->operand_count; i++) {
        const Value *input = operand(model, i);
        operands[i] = value_is(input, OP_CONSTANT) ? value_constant(function, value_type(input), input->bits)
                                                   : function->parameters.items[next++];
        if (value_type(operands[i]) != value_type(input))
            operands[i] = build_binary(&builder, OP_NE, operands[i], build_i32(&builder, 0));
    }
    Value *copy = build_copy_of(&builder, model, operands);
    copy->variable = NULL;

    ValueList results = {0};
    if (value_type(copy) == IR_PREDICATE)
        copy = build_select(&builder, copy, build_i32(&builder, 1), build_i32(&builder, 0));
    uint32_t count = value_type(copy) == IR_TUPLE ? tuple_size(copy) : value_type(copy) != IR_VOID;
    for (uint32_t i = 0; i < count; i++) vector_push(arena, &results, build_extract(&builder, copy, i));
    return results;
}

/* The printer's own registers lose their percent signs, so that they cannot hide the compiler's. */
static void append_escaped(Buffer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '%') {
            size_t length = strspn(text + 1, "prfds");
            buffer_text(out, is_digit(text[1 + length]) || text[1 + length] == '<' ? "kcc_" : "%%");
        } else if (*text != '\t') {
            buffer_char(out, *text == *OPERAND_MARK ? '%' : *text == '\n' ? ' ' : *text);
        }
    }
}

const char *ptx_template(Arena *arena, const Value *value) {
    const Module *owner = value->block->function->module;
    Module *module = module_new(owner->context, owner->architecture);
    Function *function = module_add_function(module, intern_string(owner->context, "asm"));
    ValueList numbered = build_copy(arena, function, value);
    FOR_EACH (Value *, parameter, &function->parameters) vector_push(arena, &numbered, parameter);

    Buffer code = {.arena = arena}, declarations = {.arena = arena}, text = {.arena = arena};
    Printer printer = {.module = module,
                       .out = &code,
                       .arena = arena,
                       .function = function,
                       .coalescing = coalesce_values(function, &function->blocks, arena),
                       .registers = NEW_ARRAY(arena, const char *, function->value_count)};
    FOR_EACH (Value *, item, &numbered)
        printer.registers[item->id] = arena_format(arena, OPERAND_MARK "%u", item_index);
    FOR_EACH_VALUE (step, function_entry(function))
        if (!value_is(step, OP_EXTRACT)) print_instruction(&printer, step);
    print_register_declarations(&printer, &declarations);

    if (declarations.count) buffer_text(&text, "{ ");
    append_escaped(&text, buffer_string(&declarations));
    append_escaped(&text, buffer_string(&code));
    if (declarations.count) buffer_text(&text, "} ");
    text.count--;
    return buffer_string(&text);
}
