/* Prints inline assembly that was left as text, with its operands filled in. */
#include <stdlib.h>

#include "codegen/ptx/print/printer.h"
#include "support/text/scanner.h"

static const char *input_text(Printer *printer, const Value *statement, uint32_t index) {
    const Value *input = operand(statement, index);
    char constraint = statement->assembly->inputs[index];
    if (constraint == 'h') return register16_text(printer, input);
    if (constraint != 'n') return register_text(printer, input);
    if (!value_is(input, OP_CONSTANT))
        fail(printer->module->context, statement->location,
             "an asm operand with the constraint 'n' must be a constant");
    return source_text(printer, input);
}

static void print_template(Printer *printer, const Value *statement, const char **operands, uint32_t count) {
    Buffer *out = printer->out;
    buffer_char(out, '\t');
    for (const char *at = statement->assembly->text; *at;) {
        if (at[0] != '%' || !is_digit(at[1])) {
            buffer_char(out, *at);
            at += at[0] == '%' && at[1] == '%' ? 2 : 1;
            continue;
        }
        char *end;
        unsigned long number = strtoul(at + 1, &end, 10);
        if (number >= count)
            fail(printer->module->context, statement->location, "this asm statement has no operand %%%lu", number);
        buffer_text(out, operands[number]);
        at = end;
    }
    buffer_char(out, '\n');
}

void print_assembly(Printer *printer, const Value *statement) {
    const Assembly *assembly = statement->assembly;
    uint32_t outputs = (uint32_t)strlen(assembly->outputs), count = outputs + statement->operand_count;
    const char **results = result_registers(printer, statement),
               **operands = NEW_ARRAY(printer->arena, const char *, count);
    for (uint32_t i = 0; i < outputs; i++)
        operands[i] = assembly->outputs[i] == 'h' ? new_register(printer, REGISTER_16) : results[i];
    MoveList moves = {0};
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        int32_t output = assembly->tied ? assembly->tied[i] : -1;
        if (output < 0)
            operands[outputs + i] = input_text(printer, statement, i);
        else if (assembly->outputs[output] == 'h')
            operands[output] = register16_text(printer, operand(statement, i));
        else
            add_move(printer, &moves, results[output], operand(statement, i));
        if (output >= 0) operands[outputs + i] = operands[output];
    }
    print_parallel_moves(printer, &moves);
    if (*assembly->text) print_template(printer, statement, operands, count);
    for (uint32_t i = 0; i < outputs; i++) {
        if (assembly->outputs[i] != 'h') continue;
        MNEMONIC(printer, "cvt.u32.u16");
        OPERANDS(printer, results[i], operands[i]);
    }
    printer->addresses = (Map){0}; /* the text may hold a label, or open a scope */
}
