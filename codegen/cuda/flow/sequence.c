/* Appends statements to a sequence. Each takes over the locals that were mentioned since the one before. */
#include "codegen/cuda/printer.h"

Statement *add_statement(Printer *printer, Sequence *sequence, StatementKind kind, const char *text) {
    Statement *statement = NEW(printer->arena, Statement);
    *statement = (Statement){.kind = kind, .text = text, .mentions = printer->mentions};
    printer->mentions = (LocalList){0};
    vector_push(printer->arena, sequence, statement);
    return statement;
}

Statement *add_assignment(Printer *printer, Sequence *sequence, Local *local, Expression value) {
    vector_push(printer->arena, &printer->mentions, local);
    const char *text =
        assignment_text(printer, local->name, local->vector_type ? value : assignable(printer, value, local->type));
    Statement *statement = add_statement(printer, sequence, STATEMENT_SIMPLE, text);
    statement->assigned = local;
    return statement;
}
