/* Each kernel holds its own copy of the functions that it calls, so a function's address is only a number. An indirect
 * call becomes a call to a dispatcher, which searches for it among the functions that could be meant. */
#include "codegen/sm90/expand/expander.h"

static void find_targets(Module *module, Dispatchers *dispatchers) {
    Function **taken = NEW_ARRAY(module->arena, Function *, module->function_count);
    FOR_EACH (Global *, global, &module->globals)
        FOR_EACH (DataAddress, address, &global->addresses)
            if (address.function) taken[address.function->index] = address.function;
    FOR_EACH (Function *, function, &module->functions)
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block)
                for (uint32_t i = 0; i < value->operand_count; i++)
                    if (value_is(operand(value, i), OP_FUNCTION_ADDRESS))
                        taken[operand(value, i)->function->index] = operand(value, i)->function;
    for (uint32_t i = 0; i < module->function_count; i++)
        if (taken[i] && !taken[i]->is_kernel) vector_push(module->arena, &dispatchers->targets, taken[i]);
    dispatchers->has_targets = true;
}

/* `skipped` pieces at the start of `a` do not count. */
static bool same_types(const PieceList *a, uint32_t skipped, const PieceList *b) {
    if (a->count != b->count + skipped) return false;
    for (uint32_t i = 0; i < b->count; i++)
        if (a->items[i + skipped].type != b->items[i].type) return false;
    return true;
}

static bool fits(const Function *function, uint32_t skipped, const Signature *signature) {
    return same_types(&function->signature.pieces, skipped, &signature->pieces) &&
           same_types(&function->signature.result_pieces, 0, &signature->result_pieces);
}

static void call_and_return(Builder *builder, Function *target) {
    Value *call = build_call(builder, target, builder->function->parameters.items + 1);
    uint32_t count = target->signature.result_pieces.count;
    Value **results = NEW_ARRAY(builder->arena, Value *, count);
    for (uint32_t i = 0; i < count; i++) results[i] = build_extract(builder, call, i);
    build_return(builder, results, count);
}

static void search(Builder *builder, Function **targets, uint32_t count) {
    if (!count) {
        build_nullary(builder, OP_TRAP);
        return;
    }
    Function *function = builder->function;
    Block *first = block_new(function, NULL), *second = block_new(function, NULL);
    Value *middle = value_function_address(function, targets[count / 2]);
    build_branch(builder, build_binary(builder, count == 1 ? OP_EQ : OP_LT_U, function->parameters.items[0], middle),
                 first, second);
    builder_move(builder, first, NULL);
    if (count == 1)
        call_and_return(builder, targets[0]);
    else
        search(builder, targets, count / 2);
    builder_move(builder, second, NULL);
    search(builder, targets + count / 2, count == 1 ? 0 : count - count / 2);
}

static Function *dispatcher_for(Builder *caller, Dispatchers *dispatchers, const Signature *signature) {
    Module *module = caller->function->module;
    FOR_EACH (Function *, known, &dispatchers->made)
        if (fits(known, 1, signature)) return known;
    VECTOR(Function *) targets = {0};
    FOR_EACH (Function *, target, &dispatchers->targets)
        if (fits(target, 0, signature)) vector_push(caller->arena, &targets, target);

    Function *function = module_add_function(
        module, intern_string(module->context, arena_format(module->arena, "$dispatch.%u", dispatchers->made.count)));
    vector_push(module->arena, &dispatchers->made, function);
    function->inlining = INLINE_NEVER;
    signature_add_scalar(module->arena, &function->signature, IR_I64, NARROW_NONE);
    FOR_EACH (Piece, piece, &signature->pieces)
        signature_add_scalar(module->arena, &function->signature, piece.type, NARROW_NONE);
    function->signature.result = signature->result;
    function->signature.result_pieces = signature->result_pieces;
    Builder builder;
    builder_initialize(&builder, function, caller->arena);
    builder.simplifies = false;
    builder_move(&builder, function_define(function), NULL);
    search(&builder, targets.items, targets.count);
    return function;
}

void expand_indirect_call(Builder *builder, Dispatchers *dispatchers, Value *call) {
    if (!dispatchers->has_targets) find_targets(builder->function->module, dispatchers);
    Function *dispatcher = dispatcher_for(builder, dispatchers, call->signature);
    call->operation.opcode = OP_CALL;
    call->function = dispatcher;
}
