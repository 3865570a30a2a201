/* asm statements: the source's own, and those that stand for an operation that C cannot name. */
#include "codegen/cuda/printer.h"

#include "codegen/cuda/values/template.h"
#include "ir/builder.h"

static char constraint_of(ValueType type) {
    return type == IR_I64 ? 'l' : type == IR_F32 ? 'f' : type == IR_F64 ? 'd' : 'r';
}

static uint32_t result_count(const Value *value) {
    return value_type(value) == IR_TUPLE ? tuple_size(value) : value_type(value) != IR_VOID;
}

/* asm has no constraint for a predicate, so one travels as an int. */
void replace_with_assembly(Printer *printer, Value *value) {
    Builder builder;
    builder_initialize(&builder, printer->function, printer->arena);
    builder.simplifies = false;
    builder.location = value->location;
    builder_move(&builder, value->block, value);

    Buffer inputs = {.arena = printer->arena}, outputs = {.arena = printer->arena};
    Value **operands = NEW_ARRAY(printer->arena, Value *, value->operand_count);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Value *input = operand(value, i);
        if (value_is(input, OP_CONSTANT)) continue;
        if (value_type(input) == IR_PREDICATE)
            input = build_select(&builder, input, build_i32(&builder, 1), build_i32(&builder, 0));
        operands[inputs.count] = input;
        buffer_char(&inputs, constraint_of(value_type(input)));
    }
    for (uint32_t i = 0; i < result_count(value); i++)
        buffer_char(&outputs,
                    constraint_of(value_type(value) == IR_TUPLE ? tuple_element_type(value, i) : value_type(value)));

    uint32_t properties = value_properties(value);
    Assembly assembly = {ptx_template(printer->arena, value),
                         buffer_string(&outputs),
                         buffer_string(&inputs),
                         NULL,
                         !(properties & IS_PURE),
                         properties & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY)};
    Value *statement =
        build(&builder, &(Recipe){.operation = {.opcode = OP_ASSEMBLY, .type = outputs.count ? IR_TUPLE : IR_VOID},
                                  .target = arena_copy(printer->arena, &assembly, sizeof assembly),
                                  .operands = operands,
                                  .operand_count = inputs.count});
    Value *result = outputs.count && value_type(value) != IR_TUPLE ? build_extract(&builder, statement, 0) : statement;
    if (value_type(value) == IR_PREDICATE) result = build_binary(&builder, OP_NE, result, build_i32(&builder, 0));
    value_replace(value, result);
}

static const Value *output_of(const Value *statement, uint32_t index) {
    FOR_EACH_USE (use, statement)
        if (use->user->immediate == index) return use->user;
    return NULL;
}

static CType operand_type(char constraint) {
    return constraint == 'h' ? (CType){.scalar = C_UNSIGNED_SHORT} : number_type(constraint_type(constraint), SIGNED);
}

static const char *input_text(Printer *printer, const Value *input, char constraint) {
    CType type = constraint == 'n' ? number_type(value_type(input), SIGNED) : operand_type(constraint);
    Expression expression = value_is_floating(input) ? read_as(printer, input, type) : read_value(printer, input);
    if (expression.type.is_pointer && constraint == 'l') return expression.text;
    if (expression.type.is_pointer)
        expression = converted(printer, expression, number_type(value_type(input), UNSIGNED));
    bool is_promoted = value_is(input, OP_LOAD) || value_is(input, OP_EXTRACT) || value_is(input, OP_SIGN_EXTEND8) ||
                       value_is(input, OP_SIGN_EXTEND16);
    bool needs_cast = constraint == 'h' || (constraint == 'r' && is_promoted && printer->is_inlined[input->id]);
    return needs_cast ? cast(printer, expression, type).text : expression.text;
}

/* An output goes through a variable of its own if it is also an input, is never used or has another type. */
void add_assembly(Printer *printer, Sequence *sequence, const Value *statement) {
    const Assembly *assembly = statement->assembly;
    uint32_t count = (uint32_t)strlen(assembly->outputs);
    Local **locals = NEW_ARRAY(printer->arena, Local *, count);
    for (uint32_t i = 0; assembly->tied && i < statement->operand_count; i++) {
        int32_t output = assembly->tied[i];
        if (output < 0) continue;
        locals[output] = new_local(printer, "t", operand_type(assembly->outputs[output]));
        add_assignment(printer, sequence, locals[output],
                       read_assignable(printer, operand(statement, i), locals[output]->type));
    }

    Buffer text = {.arena = printer->arena};
    buffer_text(&text, assembly->is_volatile ? "asm volatile(" : "asm(");
    buffer_format(&text, "%s :", string_literal(printer, assembly->text));
    for (uint32_t i = 0; i < count; i++) {
        char mode = locals[i] ? '+' : '=', constraint = assembly->outputs[i];
        const Value *output = output_of(statement, i);
        if (!locals[i] && output && constraint != 'h' && !local_of(printer, output)->type.is_pointer)
            locals[i] = local_of(printer, output);
        if (!locals[i]) locals[i] = new_local(printer, "t", operand_type(constraint));
        vector_push(printer->arena, &printer->mentions, locals[i]);
        buffer_format(&text, "%s \"%c%c\"(%s)", i ? "," : "", mode, constraint, locals[i]->name);
    }
    if (statement->operand_count || assembly->clobbers_memory) buffer_text(&text, " :");
    for (uint32_t i = 0; i < statement->operand_count && !(assembly->tied && assembly->tied[i] >= 0); i++)
        buffer_format(&text, "%s \"%c\"(%s)", i ? "," : "", assembly->inputs[i],
                      input_text(printer, operand(statement, i), assembly->inputs[i]));
    buffer_text(&text, assembly->clobbers_memory ? " : \"memory\")" : ")");
    add_statement(printer, sequence, STATEMENT_SIMPLE, buffer_string(&text))->location = statement->location;

    FOR_EACH_USE (use, statement) {
        Local *from = locals[use->user->immediate], *to = local_of(printer, use->user);
        if (from != to) add_assignment(printer, sequence, to, read_local(printer, from));
    }
}
