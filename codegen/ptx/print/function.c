/* Prints a function's blocks, with moves on the edges for the phis that coalescing could not spare. */
#include "codegen/ptx/print/printer.h"
#include "ir/analysis/flow/loops.h"
#include "ir/builder.h"
#include "support/text/scanner.h"

static void print_label(Printer *printer, const Block *block) {
    buffer_text(printer->out, "$L");
    buffer_unsigned(printer->out, block->index);
    if (!block->label) return;
    buffer_char(printer->out, '_');
    for (const char *at = block->label; *at; at++) buffer_char(printer->out, is_name_character(*at) ? *at : '_');
}

static void print_guard(Printer *printer, const char *condition, bool when) {
    MNEMONIC(printer, when ? "@" : "@!", condition, " bra ");
}

static void print_target(Printer *printer, const Block *target) {
    print_label(printer, target);
    buffer_text(printer->out, ";\n");
}

static MoveList edge_moves(Printer *printer, const Block *from, const Block *to) {
    MoveList moves = {0};
    if (!value_is(to->first, OP_PHI)) return moves;
    uint32_t index = block_predecessor_index(to, from);
    FOR_EACH_PHI (phi, to) add_move(printer, &moves, register_of(printer, phi), operand(phi, index));
    return moves;
}

static void print_edge(Printer *printer, const MoveList *moves, const Block *to, const Block *next) {
    print_parallel_moves(printer, moves);
    if (to == next) return;
    MNEMONIC(printer, "bra ");
    print_target(printer, to);
}

/* Whether an edge's moves may come before the branch, where the other edge runs them too. */
static bool can_hoist(Printer *printer, const Block *from, const Block *to, const Block *other,
                      const MoveList *other_moves, const char *condition) {
    Map needed = {0};
    map_put_pointer(printer->arena, &needed, condition, condition);
    FOR_EACH (Move, move, other_moves) map_put_pointer(printer->arena, &needed, move.from, move.from);
    uint32_t index = block_predecessor_index(to, from);
    FOR_EACH_PHI (phi, to) {
        const char *target = register_of(printer, phi);
        if (source_text(printer, operand(phi, index)) == target) continue;
        if (map_get_pointer(&needed, target) || group_is_live_into(printer->coalescing, phi, other)) return false;
    }
    return true;
}

static void print_branch(Printer *printer, const Block *block, const Block *next) {
    const char *condition = register_text(printer, operand(block->last, 0));
    /* The taken edge is the one that goes back, or else the one that does not fall through. */
    bool when =
        block->successors[0] != next && (block->successors[1] == next || block->successors[1]->index > block->index);
    const Block *taken = block->successors[!when], *other = block->successors[when];
    MoveList taken_moves = edge_moves(printer, block, taken), other_moves = edge_moves(printer, block, other);
    if (!taken_moves.count || can_hoist(printer, block, taken, other, &other_moves, condition)) {
        print_parallel_moves(printer, &taken_moves);
        print_guard(printer, condition, when);
        print_target(printer, taken);
    } else {
        uint32_t label = printer->label_count++;
        print_guard(printer, condition, !when);
        buffer_format(printer->out, "$else%u;\n", label);
        print_edge(printer, &taken_moves, taken, NULL);
        buffer_format(printer->out, "$else%u:\n", label);
    }
    print_edge(printer, &other_moves, other, next);
}

/* 0 if it is not listed. */
static uint32_t file_number(const Strings *files, const char *path) {
    FOR_EACH (const char *, known, files)
        if (strcmp(known, path) == 0) return known_index + 1;
    return 0;
}

static void list_file(const Module *module, Strings *files, Location location) {
    Position position = source_position(module->context, location);
    if (position.source && !position.source->built_in && !file_number(files, position.path))
        vector_push(module->arena, files, position.path);
}

Strings list_source_files(const Module *module) {
    Strings files = {0};
    FOR_EACH (Function *, function, &module->functions) {
        if (function_is_defined(function)) list_file(module, &files, function->location);
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block) list_file(module, &files, value->location);
    }
    return files;
}

/* Code from kcc's own headers counts as part of the line that it was inlined into. */
static void print_source_line(Printer *printer, Location location) {
    Position position = source_position(printer->module->context, location);
    if (!position.source || position.source->built_in) return;
    uint32_t file = file_number(printer->files, position.path);
    if (file == printer->last_file && position.line == printer->last_line) return;
    buffer_format(printer->out, "\t.loc %u %u %u\n", file, position.line, position.column);
    printer->last_file = file;
    printer->last_line = position.line;
}

static void note_origin(Printer *printer, Location location) {
    if (printer->files->count) print_source_line(printer, location);
    if (location && (!printer->origins.count || vector_last(&printer->origins).location != location))
        vector_push(printer->arena, &printer->origins, (Origin){printer->out->count, location});
}

static void print_value(Printer *printer, const Value *value, const Block *next) {
    const Block *block = value->block;
    if (value_is(value, OP_PHI) || value_is(value, OP_EXTRACT)) return;
    note_origin(printer, value->location);
    switch (value_opcode(value)) {
    case OP_JUMP: {
        MoveList moves = edge_moves(printer, block, block->successors[0]);
        print_edge(printer, &moves, block->successors[0], next);
        break;
    }
    case OP_BRANCH: print_branch(printer, block, next); break;
    case OP_RETURN: print_return(printer, value); break;
    case OP_CALL:
    case OP_CALL_INDIRECT: print_call(printer, value); break;
    case OP_ASSEMBLY: print_assembly(printer, value); break;
    default: print_instruction(printer, value);
    }
}

static void print_block(Printer *printer, const Block *block, const Block *previous, const Block *next) {
    bool only_fallen_into = block->predecessors.count == 1 && block->predecessors.items[0] == previous;
    if (previous && !only_fallen_into) {
        print_label(printer, block);
        buffer_text(printer->out, ":\n");
    }
    if (block->unroll == UNROLL_NEVER && block->loop && block->loop->header == block)
        buffer_text(printer->out, "\t.pragma \"nounroll\";\n");
    printer->addresses = (Map){0};
    printer->last_line = 0;
    FOR_EACH_VALUE (value, block) print_value(printer, value, next);
}

/* An instruction writes each element to one register. */
static void merge_repeated_extracts(Printer *printer, const Value *tuple) {
    Value **first = NEW_ARRAY(printer->arena, Value *, tuple_size(tuple));
    FOR_EACH_USE (use, tuple) {
        Value **element = &first[use->user->immediate];
        if (*element)
            value_replace(use->user, *element);
        else
            *element = use->user;
    }
}

static void print_directives(Buffer *out, const Function *function) {
    const uint32_t *cluster = function->cluster_size;
    if (!function->is_kernel) return;
    if (function->max_threads) buffer_format(out, "\n.maxntid %u", function->max_threads);
    if (function->min_blocks) buffer_format(out, "\n.minnctapersm %u", function->min_blocks);
    if (function->max_registers) buffer_format(out, "\n.maxnreg %u", function->max_registers);
    if (cluster[0])
        buffer_format(out, "\n.explicitcluster\n.reqnctapercluster %u, %u, %u", cluster[0], cluster[1], cluster[2]);
}

static void print_body(Printer *printer) {
    Function *function = printer->function;
    BlockList layout = function_layout(function, printer->arena);
    FOR_EACH (Block *, block, &layout) {
        for (const Value *value = block->first; value; value = value->next)
            if (value_type(value) == IR_TUPLE) merge_repeated_extracts(printer, value);
    }
    printer->coalescing = coalesce_values(function, &layout, printer->arena);
    printer->registers = NEW_ARRAY(printer->arena, const char *, function->value_count);
    note_origin(printer, function->location);
    print_parameter_loads(printer);
    FOR_EACH (Block *, block, &layout)
        print_block(printer, block, block_index ? layout.items[block_index - 1] : NULL,
                    block_index + 1 < layout.count ? layout.items[block_index + 1] : NULL);
}

void append_origins(Arena *arena, OriginList *list, const OriginList *more, uint32_t offset) {
    FOR_EACH (Origin, origin, more) vector_push(arena, list, (Origin){offset + origin.offset, origin.location});
}

/* What comes before the code, and is known only after it. */
static void print_head(Printer *printer, Buffer *out) {
    const Function *function = printer->function;
    print_function_header(out, function);
    print_directives(out, function);
    buffer_text(out, "\n{\n");
    FOR_EACH (Slot *, slot, &function->slots) {
        if (slot->address->uses)
            buffer_format(out, "\t.local .align %u .b8 %s[%u];\n", slot->alignment, slot_name(printer, slot),
                          slot->size ? slot->size : 1);
    }
    print_register_declarations(printer, out);
    buffer_char(out, '\n');
}

FunctionText print_function(Function *function, const Strings *files) {
    Module *module = function->module;
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Buffer head = {.arena = scratch}, body = {.arena = scratch};
    Printer printer = {.module = module, .files = files, .out = &body, .arena = scratch, .function = function};
    for (unsigned kind = 0; kind < REGISTER_CLASSES; kind++) printer.named[kind].arena = scratch;
    print_body(&printer);
    buffer_text(&body, "}\n");
    print_head(&printer, &head);

    FunctionText printed = {.text.arena = module->arena};
    vector_reserve(module->arena, &printed.text, head.count + body.count + 1);
    buffer_bytes(&printed.text, head.items, head.count);
    buffer_bytes(&printed.text, body.items, body.count);
    vector_push(module->arena, &printed.origins, (Origin){0, function->location});
    append_origins(module->arena, &printed.origins, &printer.origins, head.count);
    arena_rewind(scratch, mark);
    return printed;
}
