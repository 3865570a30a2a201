/* PTX's calling convention, as nvcc uses it: everything passes through .param variables,
 * and between functions a scalar takes at least 32 bits. */
#include "codegen/ptx/print/printer.h"
#include "ir/builder.h"

static void print_parameter_type(Buffer *out, const Parameter *parameter, const Piece *piece, bool of_kernel) {
    buffer_text(out, ".param ");
    if (parameter->is_aggregate)
        buffer_format(out, ".align %u .b8", parameter->alignment);
    else
        buffer_text(out, of_kernel              ? memory_type(piece->type, piece->narrowing)
                         : parameter->size == 8 ? ".b64"
                                                : ".b32");
    buffer_char(out, ' ');
}

static void print_extent(Buffer *out, const Parameter *parameter) {
    if (parameter->is_aggregate) buffer_format(out, "[%u]", parameter->size);
}

static void declare(Buffer *out, const Parameter *parameter, const char *name) {
    print_parameter_type(out, parameter, NULL, false);
    buffer_text(out, name);
    print_extent(out, parameter);
}

void print_function_header(Buffer *out, const Function *function) {
    const Signature *signature = &function->signature;
    buffer_text(out, !function_is_defined(function) ? ".extern "
                                                    : (const char *[]){"", ".visible ", ".weak "}[function->linkage]);
    buffer_text(out, function->is_kernel ? ".entry " : ".func ");
    if (signature->result.size) {
        buffer_char(out, '(');
        declare(out, &signature->result, "$result");
        buffer_text(out, ") ");
    }
    print_symbol(out, function->name);
    buffer_char(out, '(');
    FOR_EACH (Parameter, parameter, &signature->parameters) {
        buffer_text(out, parameter_index ? ",\n\t" : "\n\t");
        print_parameter_type(out, &parameter, function->is_kernel ? &signature->pieces.items[parameter_index] : NULL,
                             function->is_kernel);
        print_parameter_name(out, &parameter, parameter_index);
        print_extent(out, &parameter);
    }
    buffer_char(out, ')');
}

/* Loads or stores one piece. Only an aggregate's pieces, and a kernel's, are narrow in memory. */
static void transfer(Printer *printer, bool is_store, const char *variable, Piece piece, bool is_narrow,
                     const char *data) {
    Buffer place = {.arena = printer->arena};
    buffer_char(&place, '[');
    buffer_text(&place, variable);
    if (piece.offset) buffer_format(&place, "+%u", piece.offset);
    buffer_char(&place, ']');
    const char *address = buffer_string(&place);
    MNEMONIC(printer, is_store ? "st.param" : "ld.param",
             memory_type(piece.type, is_narrow ? piece.narrowing : NARROW_NONE));
    OPERANDS(printer, is_store ? address : data, is_store ? data : address);
}

void print_parameter_loads(Printer *printer) {
    const Function *function = printer->function;
    FOR_EACH (Value *, value, &function->parameters) {
        if (!value->uses || is_kernel_aggregate(function, value)) continue;
        Piece piece = function->signature.pieces.items[value_index];
        const Parameter *parameter = &function->signature.parameters.items[piece.parameter];
        Buffer name = {.arena = printer->arena};
        print_parameter_name(&name, parameter, piece.parameter);
        const char *variable = buffer_string(&name);
        transfer(printer, false, variable, piece, function->is_kernel || parameter->is_aggregate,
                 register_of(printer, value));
    }
}

void print_return(Printer *printer, const Value *value) {
    const Signature *signature = &printer->function->signature;
    FOR_EACH (Piece, piece, &signature->result_pieces)
        transfer(printer, true, "$result", piece, signature->result.is_aggregate,
                 operand_text(printer, operand(value, piece_index)));
    buffer_text(printer->out, "\tret;\n");
}

static void print_prototype(Buffer *out, const Signature *signature, const char *label) {
    buffer_format(out, "\t%s: .callprototype (", label);
    if (signature->result.size) declare(out, &signature->result, "_");
    buffer_text(out, ") _ (");
    FOR_EACH (Parameter, parameter, &signature->parameters) {
        if (parameter_index) buffer_text(out, ", ");
        declare(out, &parameter, "_");
    }
    buffer_text(out, ");\n");
}

static void declare_for_call(Buffer *out, const Parameter *parameter, const char *name) {
    buffer_char(out, '\t');
    declare(out, parameter, name);
    buffer_text(out, ";\n");
}

static const char *argument_name(Printer *printer, uint32_t number) {
    return arena_format(printer->arena, "$argument%u", number);
}

void print_call(Printer *printer, const Value *call) {
    Buffer *out = printer->out;
    const Signature *signature = call_signature(call);
    bool is_indirect = value_is(call, OP_CALL_INDIRECT);
    const char **operands = NEW_ARRAY(printer->arena, const char *, call->operand_count);
    for (uint32_t i = 0; i < call->operand_count; i++)
        operands[i] = (is_indirect && !i ? register_text : operand_text)(printer, operand(call, i));

    buffer_text(out, "\t{\n");
    FOR_EACH (Parameter, parameter, &signature->parameters)
        declare_for_call(out, &parameter, argument_name(printer, parameter_index));
    FOR_EACH (Piece, piece, &signature->pieces) {
        bool is_narrow = signature->parameters.items[piece.parameter].is_aggregate;
        transfer(printer, true, argument_name(printer, piece.parameter), piece, is_narrow,
                 operands[is_indirect + piece_index]);
    }
    if (signature->result.size) declare_for_call(out, &signature->result, "$returned");
    const char *prototype = is_indirect ? arena_format(printer->arena, "$prototype%u", printer->label_count++) : NULL;
    if (is_indirect) print_prototype(out, signature, prototype);

    buffer_text(out, signature->result.size ? "\tcall ($returned), " : "\tcall ");
    if (is_indirect)
        buffer_text(out, operands[0]);
    else
        print_symbol(out, call->function->name);
    buffer_text(out, ", (");
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        buffer_format(out, "%s%s", i ? ", " : "", argument_name(printer, i));
    buffer_format(out, ")%s%s;\n", is_indirect ? ", " : "", is_indirect ? prototype : "");
    if (call->uses) {
        const char **results = result_registers(printer, call);
        FOR_EACH (Piece, piece, &signature->result_pieces)
            transfer(printer, false, "$returned", piece, signature->result.is_aggregate, results[piece_index]);
    }
    buffer_text(out, "\t}\n");
}
