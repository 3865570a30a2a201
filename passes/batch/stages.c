/* The state of the loop is held in SSA variables, which spares the stages from placing their own phis. */
#include "passes/batch/stages.h"

#include "passes/edit/edges.h"

static SsaVariable *variable_carrying(const Stages *stages, const Value *source) {
    FOR_EACH (Carried, carried, &stages->carried)
        if (carried.source == source) return carried.variable;
    return NULL;
}

static void carry(Stages *stages, Value *source, Value *phi) {
    Block *preheader = loop_preheader(stages->loop);
    SsaVariable *variable = ssa_new_variable(&stages->ssa, value_type(source), (phi ? phi : source)->variable);
    ssa_write(&stages->ssa, variable, preheader,
              phi ? phi_operand_from(phi, preheader) : value_undefined(stages->pass->function, variable->type));
    vector_push(stages->pass->arena, &stages->carried, (Carried){source, phi, variable});
}

void begin_stages(Stages *stages, Pass *pass, Copier *copier, const Loop *loop, const Counter *counter,
                  uint32_t least_trips) {
    const Block *latch = loop_latch(loop);
    *stages = (Stages){.pass = pass, .copier = copier, .loop = loop, .exit = loop_exit_of(loop, latch)};
    stages->sure_trips = least_trips;
    close_loop(pass, loop);
    ssa_initialize(&stages->ssa, pass->function, pass->arena);
    FOR_EACH_PHI (phi, loop->header) carry(stages, phi_operand_from(phi, latch), phi);
    FOR_EACH_PHI (phi, stages->exit)
        if (!variable_carrying(stages, phi_operand_from(phi, latch))) carry(stages, phi_operand_from(phi, latch), NULL);
    stages->checks = begin_checks(pass, loop, counter, least_trips);
    stages->trips_left = ssa_new_variable(&stages->ssa, IR_I32, NULL);
    ssa_write(&stages->ssa, stages->trips_left, pass->builder.block,
              build_with_constant(&pass->builder, OP_ADD, stages->checks.last_trip, 1));
    copier_begin(copier, &loop->blocks);
}

Value *read_here(Stages *stages, SsaVariable *variable) {
    return ssa_read(&stages->ssa, variable, stages->pass->builder.block);
}

void read_carried(Stages *stages) {
    FOR_EACH (Carried, carried, &stages->carried)
        if (carried.phi) copier_bind(stages->copier, carried.phi, read_here(stages, carried.variable));
}

void write_carried(Stages *stages) {
    FOR_EACH (Carried, carried, &stages->carried)
        ssa_write(&stages->ssa, carried.variable, stages->pass->builder.block, copy_of(stages->copier, carried.source));
}

static Value *current_value(void *copier, Value *phi) {
    return copy_of(copier, phi);
}

Value *build_in_copy(Copier *copier, Builder *builder, const Loop *loop, Value *value) {
    return build_in_trip(builder, loop, value, current_value, copier);
}

Block *stay_at_latch(const Loop *loop, const Block *block) {
    return block == loop_latch(loop) ? loop->header : NULL;
}

void leave_unless(Stages *stages, Value *condition, Block *next) {
    Builder *builder = &stages->pass->builder;
    FOR_EACH_PHI (phi, stages->exit) {
        SsaVariable *variable = variable_carrying(stages, phi_operand_from(phi, loop_latch(stages->loop)));
        value_append_operand(builder->function, phi, read_here(stages, variable));
    }
    build_branch(builder, condition, next, stages->exit);
    builder_advance(builder, next, NULL);
}

void open_stage(Stages *stages, const char *label, uint32_t trips, Value *condition) {
    Builder *builder = &stages->pass->builder;
    commit_checks(&stages->checks);
    stages->header = block_new(builder->function, label);
    stages->header->unroll = UNROLL_NEVER;
    stages->next = block_new(builder->function, NULL);
    stages->trips = build_i32(builder, trips);
    stages->left_before = read_here(stages, stages->trips_left);
    Value *has_enough = trips <= stages->sure_trips
                            ? build_predicate(builder, true)
                            : build_binary(builder, OP_LE_U, stages->trips, stages->left_before);
    stages->sure_trips = 0;
    continue_if(builder, build_binary(builder, OP_AND, has_enough, condition), stages->next);
    continue_in(builder, stages->header);
    stages->left = read_here(stages, stages->trips_left);
}

void close_stage(Stages *stages) {
    Builder *builder = &stages->pass->builder;
    builder->location = loop_location(stages->loop);
    Value *left = build_binary(builder, OP_SUB, stages->left, stages->trips);
    ssa_write(&stages->ssa, stages->trips_left, builder->block, left);
    continue_if(builder, build_binary(builder, OP_LT_U, left, stages->trips), stages->header);
    if (value_is(stages->left_before, OP_CONSTANT))
        left = build_binary(builder, OP_REM_U, stages->left_before, stages->trips);
    ssa_write(&stages->ssa, stages->trips_left, builder->block, left);
    leave_unless(stages, build_with_constant(builder, OP_NE, left, 0), stages->next);
}

void end_stages(Stages *stages) {
    Block *as_written = stages->checks.otherwise, *header = stages->loop->header;
    build_jump(&stages->pass->builder, as_written);
    uint32_t entrance = block_predecessor_index(header, as_written);
    FOR_EACH (Carried, carried, &stages->carried)
        if (carried.phi) value_set_operand(carried.phi, entrance, ssa_read(&stages->ssa, carried.variable, as_written));
    ssa_finish(&stages->ssa);
    header->unroll = UNROLL_NEVER;
}
