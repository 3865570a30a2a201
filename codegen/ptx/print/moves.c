/* Turns moves that happen at once into a sequence: a move goes when nothing waits to read its target,
 * and each cycle that remains is broken with a spare register. */
#include "codegen/ptx/print/printer.h"

void add_move(Printer *printer, MoveList *moves, const char *to, const Value *from) {
    if (value_is(from, OP_UNDEFINED)) return;
    const char *source = source_text(printer, from);
    if (source != to) vector_push(printer->arena, moves, (Move){value_type(from), to, source});
}

typedef struct Pending {
    Move move;
    struct Pending *writer; /* the move that overwrites this one's source */
    uint32_t readers;       /* moves that have yet to read this one's target */
    bool is_done;
} Pending;

static void print_chain(Printer *printer, Pending *pending) {
    for (; pending && !pending->is_done && !pending->readers; pending = pending->writer) {
        print_move(printer, pending->move.type, pending->move.to, pending->move.from);
        pending->is_done = true;
        if (pending->writer) pending->writer->readers--;
    }
}

void print_parallel_moves(Printer *printer, const MoveList *moves) {
    Pending *all = NEW_ARRAY(printer->arena, Pending, moves->count), *end = all + moves->count;
    Map by_target = {0};
    FOR_EACH (Move, move, moves) {
        all[move_index].move = move;
        map_put_pointer(printer->arena, &by_target, move.to, &all[move_index]);
    }
    for (Pending *pending = all; pending < end; pending++)
        if ((pending->writer = map_get_pointer(&by_target, pending->move.from))) pending->writer->readers++;
    for (Pending *pending = all; pending < end; pending++) print_chain(printer, pending);
    for (Pending *pending = all; pending < end; pending++) {
        if (pending->is_done) continue;
        const char *spare = new_register(printer, pending->move.type);
        print_move(printer, pending->move.type, spare, pending->move.from);
        Pending *unblocked = pending->writer;
        pending->move.from = spare;
        pending->writer = NULL;
        unblocked->readers--;
        print_chain(printer, unblocked);
    }
}
