/* Branches, calls, returns, and the passing of parameters. A scalar .param variable is a register and an aggregate one
 * is a slot, from which a call loads the pieces. */
#include "codegen/ptx/read/reader.h"

void read_branch(Reader *reader, Value *condition) {
    Block *target = label_block(reader, read_name(reader, "a label")), *after = block_new(reader->function, NULL);
    scanner_expect(&reader->scanner, ';');
    if (condition)
        build_branch(&reader->builder, condition, target, after);
    else
        build_jump(&reader->builder, target);
    ssa_seal(&reader->ssa, after);
    start_block(reader, after);
}

/* The IR has no jump tables, so the index is found by halving. */
static void branch_among(Reader *reader, Value *index, const BlockList *targets, uint32_t first, uint32_t end) {
    if (end - first == 1) {
        build_jump(&reader->builder, targets->items[first]);
        return;
    }
    uint32_t middle = (first + end) / 2;
    Block *below = block_new(reader->function, NULL), *above = block_new(reader->function, NULL);
    build_branch(&reader->builder, build_with_constant(&reader->builder, OP_LT_U, index, middle), below, above);
    start_block(reader, below);
    branch_among(reader, index, targets, first, middle);
    start_block(reader, above);
    branch_among(reader, index, targets, middle, end);
}

static Operand expect_operand(Reader *reader) {
    Scanner before = reader->scanner;
    Operand operand;
    if (!parse_operand(reader, &operand)) scanner_expected(&before, "a declared name or a number");
    return operand;
}

static Symbol *expect_symbol(Reader *reader, SymbolKind kind, const char *what) {
    Scanner before = reader->scanner;
    Symbol *symbol = expect_operand(reader).symbol;
    if (!symbol || symbol->kind != kind) scanner_expected(&before, what);
    return symbol;
}

void read_indexed_branch(Reader *reader) {
    Operand index = expect_operand(reader);
    scanner_expect(&reader->scanner, ',');
    const BlockList *targets = &expect_symbol(reader, SYMBOL_TARGETS, "a list of branch targets")->targets;
    scanner_expect(&reader->scanner, ';');
    reader->findings.has_composite = true;
    branch_among(reader, read_operand(reader, &index, PTX_U32), targets, 0, targets->count);
    start_block(reader, block_new(reader->function, NULL));
}

static Operation piece_access(Piece piece) {
    return (Operation){.source = piece.type, .narrowing = piece.narrowing, .space = SPACE_LOCAL};
}

static PtxType piece_type(Piece piece) {
    return (PtxType){type_is_float(piece.type) ? 'f' : 'b', (uint8_t)(8 * stored_size(piece.type, piece.narrowing)), 0};
}

static Value *aggregate_address(Reader *reader, const Operand *holder, const Parameter *parameter) {
    const Symbol *symbol = holder->symbol;
    if (!symbol || symbol->space != SPACE_LOCAL || symbol->parameter.size != parameter->size)
        refuse(reader, "expected a .param variable of %u bytes", parameter->size);
    return symbol->address;
}

static Value *take_piece(Reader *reader, const Operand *holder, const Parameter *parameter, Piece piece) {
    if (!parameter->is_aggregate) return read_operand(reader, holder, piece_type(piece));
    return build_load(&reader->builder, piece_access(piece), aggregate_address(reader, holder, parameter),
                      piece.offset);
}

static void put_piece(Reader *reader, const Operand *holder, const Parameter *parameter, Piece piece, Value *value) {
    if (!parameter->is_aggregate)
        write_operand(reader, holder, piece_type(piece), value);
    else
        build_store(&reader->builder, piece_access(piece), aggregate_address(reader, holder, parameter), piece.offset,
                    value);
}

void bind_parameters(Reader *reader, const Formals *parameters) {
    Function *function = reader->function;
    Operand *holders = NEW_ARRAY(reader->arena, Operand, parameters->count);
    FOR_EACH (Symbol, formal, parameters) {
        bool stays_in_place = function->is_kernel && formal.parameter.is_aggregate;
        Symbol *symbol =
            stays_in_place ? declare_symbol(reader, SYMBOL_STORAGE, formal.name) : declare_formal(reader, &formal);
        if (stays_in_place) {
            symbol->address = function->parameters.items[formal_index];
            symbol->space = SPACE_PARAMETER;
        }
        holders[formal_index] = (Operand){.kind = OPERAND_SYMBOL, .symbol = symbol};
    }
    FOR_EACH (Value *, value, &function->parameters) {
        Piece piece = function->signature.pieces.items[value_index];
        if (!is_kernel_aggregate(function, value))
            put_piece(reader, &holders[piece.parameter], &function->signature.parameters.items[piece.parameter], piece,
                      value);
    }
}

typedef VECTOR(Operand) OperandList;

static OperandList read_list(Reader *reader) {
    OperandList list = {0};
    scanner_expect(&reader->scanner, '(');
    if (scanner_accept(&reader->scanner, ')')) return list;
    do vector_push(reader->arena, &list, expect_operand(reader));
    while (scanner_accept(&reader->scanner, ','));
    scanner_expect(&reader->scanner, ')');
    return list;
}

void read_call(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    OperandList results = {0}, arguments = {0};
    if (scanner_peek(scanner) == '(') {
        results = read_list(reader);
        scanner_expect(scanner, ',');
    }
    Operand callee = expect_operand(reader);
    bool more = scanner_accept(scanner, ',');
    if (more && scanner_peek(scanner) == '(') {
        arguments = read_list(reader);
        more = scanner_accept(scanner, ',');
    }
    Function *function = callee.symbol ? callee.symbol->function : NULL;
    if (!function && !more) scanner_expected(scanner, "the prototype of an indirect call");
    if (function && function->is_kernel) refuse(reader, "a kernel cannot be called");
    const Signature *signature =
        function ? &function->signature : expect_symbol(reader, SYMBOL_PROTOTYPE, "a prototype")->signature;
    scanner_expect(scanner, ';');
    if (arguments.count != signature->parameters.count || results.count > !!signature->result.size)
        refuse(reader, "the call does not match the function's declaration");

    ValueList operands = {0};
    if (!function) vector_push(reader->arena, &operands, read_operand(reader, &callee, PTX_U64));
    FOR_EACH (Piece, piece, &signature->pieces)
        vector_push(reader->arena, &operands,
                    take_piece(reader, &arguments.items[piece.parameter], &signature->parameters.items[piece.parameter],
                               piece));
    Operation operation = {.opcode = function ? OP_CALL : OP_CALL_INDIRECT, .type = signature_result_type(signature)};
    Value *call = build(&reader->builder, &(Recipe){operation, 0, function ? (void *)function : (void *)signature,
                                                    operands.items, operands.count});
    if (!results.count) return;
    FOR_EACH (Piece, piece, &signature->result_pieces)
        put_piece(reader, &results.items[0], &signature->result, piece,
                  build_extract(&reader->builder, call, piece_index));
}

void build_function_return(Reader *reader) {
    const Signature *signature = &reader->function->signature;
    Operand holder = {.kind = OPERAND_SYMBOL, .symbol = reader->result};
    ValueList pieces = {0};
    FOR_EACH (Piece, piece, &signature->result_pieces)
        vector_push(reader->arena, &pieces, take_piece(reader, &holder, &signature->result, piece));
    build_return(&reader->builder, pieces.items, pieces.count);
}

void read_return(Reader *reader) {
    scanner_expect(&reader->scanner, ';');
    build_function_return(reader);
    start_block(reader, block_new(reader->function, NULL));
}
