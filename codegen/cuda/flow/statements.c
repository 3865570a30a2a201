/* Turns a block's values, and the phis' moves along an edge, into statements. */
#include "codegen/cuda/printer.h"

static bool is_statement(const Printer *printer, const Value *value) {
    bool is_output = value_is(value, OP_EXTRACT) && value_is(operand(value, 0), OP_ASSEMBLY);
    return !printer->is_inlined[value->id] && !value_is(value, OP_PHI) && !is_output && value != value->block->last;
}

bool block_has_statements(const Printer *printer, const Block *block) {
    FOR_EACH_VALUE (value, block)
        if (is_statement(printer, value)) return true;
    return false;
}

static void add_value(Printer *printer, Sequence *sequence, const Value *value) {
    Statement *statement;
    if (value_is(value, OP_STORE))
        statement = add_statement(printer, sequence, STATEMENT_SIMPLE, store_text(printer, value));
    else if (value->uses)
        statement = add_assignment(printer, sequence, local_of(printer, value), computation(printer, value));
    else
        statement =
            add_statement(printer, sequence, STATEMENT_SIMPLE,
                          FORMAT(value_type(value) == IR_PREDICATE || value_is(value, OP_LOAD) ? "(void)(%s)" : "%s",
                                 computation(printer, value).text));
    statement->location = value->location;
    statement->variable = value->variable;
}

void add_values(Printer *printer, Sequence *sequence, const Block *block) {
    FOR_EACH_VALUE (value, block)
        if (is_statement(printer, value))
            (value_is(value, OP_ASSEMBLY) ? add_assembly : add_value)(printer, sequence, value);
}

void add_departure(Printer *printer, Sequence *sequence, const Value *terminator) {
    const char *text = "return";
    if (terminator->operand_count) {
        Buffer results = {.arena = printer->arena};
        for (uint32_t i = 0; i < terminator->operand_count; i++) {
            CType type = number_type(value_type(operand(terminator, i)), SIGNED);
            Expression result =
                (terminator->operand_count > 1 ? read_as : read_assignable)(printer, operand(terminator, i), type);
            buffer_format(&results, "%s%s", i ? ", " : "", result.text);
        }
        text = FORMAT(terminator->operand_count > 1 ? "return {%s}" : "return %s", buffer_string(&results));
    } else if (value_is(terminator, OP_TRAP)) {
        text = "__trap()";
    } else if (!value_is(terminator, OP_RETURN) && !printer->function->is_kernel) {
        text = "asm volatile(\"exit;\")";
    }
    add_statement(printer, sequence, STATEMENT_LEAVE, text)->location = terminator->location;
}

/* Moves. */

typedef struct Move {
    Local *to, *from; /* `from` is NULL for a value that no variable holds */
    const Value *value;
} Move;

static Move move_for(const Printer *printer, const Value *phi, uint32_t edge) {
    const Value *value = operand(phi, edge);
    return (Move){local_of(printer, phi), value_is_floating(value) ? NULL : local_of(printer, value), value};
}

bool edge_has_moves(const Printer *printer, const Block *from, const Block *to) {
    FOR_EACH_PHI (phi, to) {
        Move move = move_for(printer, phi, block_predecessor_index(to, from));
        if (move.to != move.from) return true;
    }
    return false;
}

static void add_move(Printer *printer, Sequence *sequence, Move move) {
    if (value_is(move.value, OP_UNDEFINED)) { /* its variable must be declared no later than here */
        read_local(printer, move.to);
        add_statement(printer, sequence, STATEMENT_SIMPLE, NULL);
    } else {
        add_assignment(printer, sequence, move.to,
                       move.from ? read_local(printer, move.from) : read_assignable(printer, move.value, move.to->type))
            ->assigns_constant = !move.from;
    }
}

static bool is_read_by(const Move *moves, uint32_t count, const Local *local) {
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].from == local) return true;
    return false;
}

/* A move goes once no other needs what it overwrites. A cycle is broken by saving one variable. */
void add_edge_moves(Printer *printer, Sequence *sequence, const Block *from, const Block *to) {
    VECTOR(Move) moves = {0};
    FOR_EACH_PHI (phi, to) {
        Move move = move_for(printer, phi, block_predecessor_index(to, from));
        if (move.to != move.from) vector_push(printer->arena, &moves, move);
    }
    while (moves.count) {
        uint32_t next = 0;
        while (next < moves.count && is_read_by(moves.items, moves.count, moves.items[next].to)) next++;
        if (next == moves.count) {
            Local *overwritten = moves.items[0].to, *saved = new_local(printer, "saved", overwritten->type);
            add_assignment(printer, sequence, saved, read_local(printer, overwritten));
            for (Move *move = moves.items; move < moves.items + moves.count; move++)
                if (move->from == overwritten) move->from = saved;
            continue;
        }
        add_move(printer, sequence, moves.items[next]);
        memmove(moves.items + next, moves.items + next + 1, (--moves.count - next) * sizeof(Move));
    }
}
