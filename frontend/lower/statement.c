/* Statements. Code that cannot be reached is left out, unless a label may lead into it. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/lower/lower.h"
#include "ir/analysis/flow/dominance.h"

static void lower_statement(Lowerer *lowerer, const Statement *statement);

static bool is_reachable(const Lowerer *lowerer) {
    const Block *block = lowerer->builder->block;
    return block->predecessors.count || block == function_entry(block->function) || block == lowerer->latest_label;
}

void resume_in(Lowerer *lowerer, Block *block) {
    ssa_seal(&lowerer->ssa, block);
    builder_move(lowerer->builder, block, NULL);
}

void jump_to(Lowerer *lowerer, Block *target) {
    if (is_reachable(lowerer))
        build_jump(lowerer->builder, target);
    else
        build_nullary(lowerer->builder, OP_UNREACHABLE);
}

void branch_on(Lowerer *lowerer, Value *condition, Block *if_true, Block *if_false) {
    if (value_is(condition, OP_CONSTANT) || !is_reachable(lowerer))
        jump_to(lowerer, value_is_constant(condition, 0) ? if_false : if_true);
    else
        build_branch(lowerer->builder, condition, if_true, if_false);
}

static Block *label_block(Lowerer *lowerer, Label *label, const char *hint) {
    if (!label->block) label->block = new_block(lowerer, hint);
    return label->block;
}

/* More jumps may lead here later, so the block is not sealed, and counts as reachable. */
static void enter_open_block(Lowerer *lowerer, Block *block) {
    jump_to(lowerer, block);
    builder_move(lowerer->builder, lowerer->latest_label = block, NULL);
}

static void destroy_variables(Lowerer *lowerer, const Object *from, const Object *to) {
    for (; from != to && is_reachable(lowerer); from = from->outer_live) lower_effects(lowerer, from->destruction);
}

static bool holds_label(const Statement *statement) {
    for (const Statement *inner = statement->body; inner; inner = inner->next)
        if (holds_label(inner)) return true;
    return statement->kind == STATEMENT_LABEL ||
           (statement->kind == STATEMENT_IF && statement->otherwise && holds_label(statement->otherwise));
}

void begin_block(Lowerer *lowerer, const Statement *block) {
    for (const Statement *statement = block->body; statement; statement = statement->next)
        if (is_reachable(lowerer) || holds_label(statement)) lower_statement(lowerer, statement);
}

void end_block(Lowerer *lowerer, const Statement *block) {
    destroy_variables(lowerer, block->live, block->outer_live);
}

static void lower_if(Lowerer *lowerer, const Statement *statement) {
    Block *then = new_block(lowerer, "then"), *otherwise = statement->otherwise ? new_block(lowerer, "else") : NULL,
          *join = new_block(lowerer, "join");
    lower_condition(lowerer, statement->value, then, otherwise ? otherwise : join);
    resume_in(lowerer, then);
    lower_statement(lowerer, statement->body);
    jump_to(lowerer, join);
    if (otherwise) {
        resume_in(lowerer, otherwise);
        lower_statement(lowerer, statement->otherwise);
        jump_to(lowerer, join);
    }
    resume_in(lowerer, join);
}

static void lower_loop(Lowerer *lowerer, const Statement *loop) {
    Block *header = new_block(lowerer, "loop"), *exit = label_block(lowerer, loop->exit, "done");
    header->unroll = loop->unroll;
    enter_open_block(lowerer, header);
    if (loop->value && !loop->tests_last) {
        Block *body = new_block(lowerer, "body");
        lower_condition(lowerer, loop->value, body, exit);
        resume_in(lowerer, body);
    }
    lower_statement(lowerer, loop->body);
    if (loop->label->block) {
        jump_to(lowerer, loop->label->block);
        resume_in(lowerer, loop->label->block);
    }
    if (loop->step) lower_effects(lowerer, loop->step);
    if (loop->tests_last)
        lower_condition(lowerer, loop->value, header, exit);
    else
        jump_to(lowerer, header);
    ssa_seal(&lowerer->ssa, header);
    resume_in(lowerer, exit);
}

/* A binary search, down to a few cases that are tested in turn. */
static void lower_cases(Lowerer *lowerer, Value *value, bool is_signed, const Case *cases, uint32_t count,
                        Block *otherwise) {
    enum { TESTED_IN_TURN = 4 };
    Builder *builder = lowerer->builder;
    if (count > TESTED_IN_TURN) {
        Block *low = new_block(lowerer, "search"), *high = new_block(lowerer, "search");
        branch_on(lowerer, build_with_constant(builder, is_signed ? OP_LT_S : OP_LT_U, value, cases[count / 2].first),
                  low, high);
        resume_in(lowerer, low);
        lower_cases(lowerer, value, is_signed, cases, count / 2, otherwise);
        resume_in(lowerer, high);
        lower_cases(lowerer, value, is_signed, cases + count / 2, count - count / 2, otherwise);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        Block *next = new_block(lowerer, "search");
        uint64_t span = cases[i].last - cases[i].first;
        Value *matches = span ? build_with_constant(builder, OP_LE_U,
                                                    build_with_constant(builder, OP_SUB, value, cases[i].first), span)
                              : build_with_constant(builder, OP_EQ, value, cases[i].first);
        branch_on(lowerer, matches, label_block(lowerer, cases[i].label, "case"), next);
        resume_in(lowerer, next);
    }
    jump_to(lowerer, otherwise);
}

static void lower_switch(Lowerer *lowerer, const Statement *statement) {
    Value *value = lower_value(lowerer, statement->value);
    Block *exit = label_block(lowerer, statement->exit, "done");
    lower_cases(lowerer, value, is_signed(statement->value->type), statement->cases.items, statement->cases.count,
                statement->label ? label_block(lowerer, statement->label, "default") : exit);
    resume_in(lowerer, new_block(lowerer, NULL));
    lower_statement(lowerer, statement->body);
    jump_to(lowerer, exit);
    resume_in(lowerer, exit);
}

static void lower_label(Lowerer *lowerer, Label *label) {
    Block *block = label_block(lowerer, label, "label");
    if (label->name) {
        enter_open_block(lowerer, block);
    } else {
        jump_to(lowerer, block);
        resume_in(lowerer, block);
    }
}

static void lower_return_statement(Lowerer *lowerer, const Statement *statement) {
    const Expression *result = statement->value;
    Value *value = NULL;
    const Object *named = lowerer->routine->named_result;
    if (named) {
        destroy_variables(lowerer, statement->live, named->destruction ? named : NULL);
        if (named->destruction) destroy_variables(lowerer, named->outer_live, NULL);
    } else if (result && is_record(result->type))
        lower_into(lowerer, result, lowerer->result);
    else if (result && is_void(result->type))
        lower_effects(lowerer, result);
    else if (result)
        value = lower_value(lowerer, result);
    if (!named) destroy_variables(lowerer, statement->live, NULL);
    lowerer->builder->location = statement->location;
    lower_return(lowerer, value);
    resume_in(lowerer, new_block(lowerer, NULL));
}

static Value *asm_input(Lowerer *lowerer, char letter, Value *value) {
    value = as_bits(lowerer, value);
    ValueType integer = integer_type_like(value_type(value));
    return build_bitcast(lowerer->builder, letter == 'f' ? IR_F32 : letter == 'd' ? IR_F64 : integer, value);
}

static void lower_asm(Lowerer *lowerer, const AsmStatement *statement, Location location) {
    Arena *arena = lowerer->module->arena;
    const AsmOperand *operands = statement->operands.items;
    uint32_t outputs = statement->output_count, total = statement->operands.count, count = 0;
    char *output_letters = NEW_ARRAY(arena, char, outputs + 1), *input_letters = NEW_ARRAY(arena, char, total + 1);
    int32_t *tied = NEW_ARRAY(arena, int32_t, total);
    Value **inputs = NEW_ARRAY(arena, Value *, total);
    Lvalue *places = NEW_ARRAY(arena, Lvalue, outputs);
    for (uint32_t i = 0; i < outputs; i++) {
        output_letters[i] = operands[i].letter;
        places[i] = lower_place(lowerer, operands[i].value);
    }
    /* The written inputs come first, and then the outputs that are also read. */
    for (uint32_t turn = 0; turn < total; turn++) {
        uint32_t i = (turn + outputs) % total;
        if (!operands[i].is_read) continue;
        Value *value = i < outputs ? load_scalar(lowerer, places[i], operands[i].value->type)
                                   : lower_value(lowerer, operands[i].value);
        input_letters[count] = operands[i].letter;
        tied[count] = i < outputs ? (int32_t)i : operands[i].tied;
        inputs[count++] = asm_input(lowerer, operands[i].letter, value);
    }
    Assembly assembly = {statement->text,           output_letters, input_letters, tied, statement->is_volatile,
                         statement->clobbers_memory};
    Recipe recipe = {.operation = {.opcode = OP_ASSEMBLY, .type = outputs ? IR_TUPLE : IR_VOID},
                     .target = arena_copy(arena, &assembly, sizeof assembly),
                     .operands = inputs,
                     .operand_count = count};
    lowerer->builder->location = location;
    Value *results = build(lowerer->builder, &recipe);
    for (uint32_t i = 0; i < outputs; i++) {
        const CType *type = operands[i].value->type;
        Value *value = build_bitcast(lowerer->builder, lowered_type(type), build_extract(lowerer->builder, results, i));
        store_scalar(lowerer, places[i], type, build_narrowed(lowerer->builder, lowered_narrowing(type), value));
    }
}

static void lower_declaration(Lowerer *lowerer, const Statement *statement) {
    Object *object = statement->object;
    Lvalue place = object_place(lowerer, object, statement->location);
    place.is_volatile = is_volatile(object->type);
    if (statement->value)
        lower_into(lowerer, statement->value, place);
    else if (place.variable)
        ssa_write(&lowerer->ssa, place.variable, lowerer->builder->block,
                  value_undefined(lowerer->builder->function, place.variable->type));
}

static void lower_statement(Lowerer *lowerer, const Statement *statement) {
    lowerer->builder->location = statement->location;
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        begin_block(lowerer, statement);
        end_block(lowerer, statement);
        break;
    case STATEMENT_EXPRESSION: lower_effects(lowerer, statement->value); break;
    case STATEMENT_DECLARE: lower_declaration(lowerer, statement); break;
    case STATEMENT_IF: lower_if(lowerer, statement); break;
    case STATEMENT_LOOP: lower_loop(lowerer, statement); break;
    case STATEMENT_SWITCH: lower_switch(lowerer, statement); break;
    case STATEMENT_LABEL: lower_label(lowerer, statement->label); break;
    case STATEMENT_GOTO:
        destroy_variables(lowerer, statement->live, statement->label->live);
        jump_to(lowerer, label_block(lowerer, statement->label, statement->label->name ? "label" : "next"));
        resume_in(lowerer, new_block(lowerer, NULL));
        break;
    case STATEMENT_RETURN: lower_return_statement(lowerer, statement); break;
    case STATEMENT_ASM: lower_asm(lowerer, statement->assembly, statement->location); break;
    }
}

/* A function that stands for an operation needs a body only when its address is taken. */
static Value *lower_bound_operation(Lowerer *lowerer) {
    const Routine *routine = lowerer->routine;
    Value **operands = NEW_ARRAY(lowerer->checker->arena, Value *, routine->parameters.count);
    FOR_EACH (Object *, parameter, &routine->parameters)
        operands[parameter_index] = load_scalar(lowerer, object_place(lowerer, parameter, 0), parameter->type);
    return lower_operation(lowerer, bound_operation(lowerer, routine), routine->type->target, operands,
                           routine->parameters.count);
}

static void lower_written_body(Lowerer *lowerer) {
    const Routine *routine = lowerer->routine;
    receive_parameters(lowerer);
    if (routine->named_result) home_of(lowerer, routine->named_result)->address = lowerer->result.address;
    FOR_EACH (Object *, local, &routine->locals) source_variable(lowerer, local);
    if (routine->body) lower_statement(lowerer, routine->body);
    if (routine->body && is_reachable(lowerer) && !is_void(routine->type->target) &&
        !lowerer->builder->function->is_built_in)
        report(lowerer->checker->context, SEVERITY_WARNING, routine->body_brace[routine->body_brace->partner].location,
               "'%s' can reach its end without returning a value", spell_routine(lowerer->checker, routine));
    lower_return(lowerer, routine->body ? NULL : lower_bound_operation(lowerer));
}

void lower_body(Lowerer *lowerer) {
    Function *function = lowerer->routine->lowered;
    Arena *scratch = &lowerer->checker->context->scratch;
    ArenaMark start = arena_mark(scratch);
    Builder builder;
    builder_initialize(lowerer->builder = &builder, function, scratch);
    ssa_initialize(&lowerer->ssa, function, scratch);
    resume_in(lowerer, function_define(function));
    builder.location = function->location;
    (lowerer->routine->forwards_to ? lower_thunk : lower_written_body)(lowerer);
    ssa_finish(&lowerer->ssa);
    function_order_blocks(function);
    lowerer->builder = NULL;
    arena_rewind(scratch, start);
}
