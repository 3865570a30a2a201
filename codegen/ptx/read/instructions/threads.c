/* Barriers, and the warp instructions that have a second result. */
#include "codegen/ptx/read/reader.h"

static bool is_zero(const Operand *operand) {
    return operand->kind == OPERAND_INTEGER && !operand->number;
}

static bool translate_reducing_barrier(Reader *reader, const Instruction *instruction, Operation operation) {
    if (instruction->operand_count != 3 || !is_zero(&instruction->operands[1])) return false;
    Value *vote = read_operand(reader, &instruction->operands[2], PTX_PREDICATE);
    Value *result = build_operation(&reader->builder, operation, vote, NULL, NULL);
    write_operand(reader, &instruction->operands[0], operation.opcode == OP_BARRIER_COUNT ? PTX_U32 : PTX_PREDICATE,
                  result);
    return true;
}

bool translate_barrier(Reader *reader, Instruction *instruction) {
    if (key_is(instruction, "bar.warp.sync")) return translate_spelled(reader, instruction);
    bool is_aligned = take_keyword(instruction, "aligned") || instruction->key[3] != 'r';
    const char *form = strchr(instruction->key, '.');
    if (!form || instruction->operation.scope == MEMORY_SCOPE_CLUSTER) return false;
    Operation operation = {.flags = is_aligned ? 0 : FLAG_UNALIGNED_BARRIER};
    operation.opcode = !strcmp(form, ".red.popc")  ? OP_BARRIER_COUNT
                       : !strcmp(form, ".red.and") ? OP_BARRIER_ALL
                       : !strcmp(form, ".red.or")  ? OP_BARRIER_ANY
                                                   : OP_BARRIER;
    if (operation.opcode != OP_BARRIER) return translate_reducing_barrier(reader, instruction, operation);
    bool arrives = !strcmp(form, ".arrive"), counts = arrives || instruction->operand_count == 2;
    if (!arrives && strcmp(form, ".sync") != 0) return false;
    expect_operands(reader, instruction, 1 + counts);
    Value *number = NULL, *threads = NULL;
    if (counts || !is_zero(&instruction->operands[0])) {
        operation.opcode = arrives ? OP_BARRIER_ARRIVE : OP_NAMED_BARRIER;
        number = read_operand(reader, &instruction->operands[0], PTX_U32);
        threads = counts ? read_operand(reader, &instruction->operands[1], PTX_U32) : build_i32(&reader->builder, 0);
    }
    build_operation(&reader->builder, operation, number, threads, NULL);
    return true;
}

/* Whether a shuffle's source lane lies within the thread's segment. */
static Value *source_is_valid(Reader *reader, const Instruction *instruction) {
    Builder *builder = &reader->builder;
    Value *lane = build_nullary(builder, OP_LANE);
    Value *given = build_with_constant(builder, OP_AND, read_operand(reader, &instruction->operands[2], PTX_U32), 31);
    Value *control = read_operand(reader, &instruction->operands[3], PTX_U32);
    Value *segment = build_with_constant(builder, OP_AND, build_with_constant(builder, OP_SHR_U, control, 8), 31);
    Value *within = build_with_constant(builder, OP_XOR, segment, 31),
          *first = build_binary(builder, OP_AND, lane, segment);
    Value *bound = build_binary(builder, OP_OR, first, build_binary(builder, OP_AND, control, within)), *source;
    if (key_is(instruction, "shfl.sync.up"))
        return build_binary(builder, OP_LE_S, bound, build_binary(builder, OP_SUB, lane, given));
    if (key_is(instruction, "shfl.sync.idx"))
        source = build_binary(builder, OP_OR, first, build_binary(builder, OP_AND, given, within));
    else
        source = build_binary(builder, key_is(instruction, "shfl.sync.down") ? OP_ADD : OP_XOR, lane, given);
    return build_binary(builder, OP_LE_S, source, bound);
}

bool translate_shuffle(Reader *reader, Instruction *instruction) {
    /* The operands are read before the first result can overwrite one of them. */
    Value *valid = instruction->second_result.kind && instruction->operand_count == 5
                       ? source_is_valid(reader, instruction)
                       : NULL;
    if (!translate_spelled(reader, instruction)) return false;
    if (valid) write_operand(reader, &instruction->second_result, PTX_PREDICATE, valid);
    reader->findings.has_composite |= valid != NULL;
    return true;
}

/* Both vote.sync.all and vote.all.sync are in use. */
bool translate_vote(Reader *reader, Instruction *instruction) {
    if (!take_keyword(instruction, "sync")) return false;
    const char *key = arena_format(reader->arena, "vote.sync%s", instruction->key + strlen("vote"));
    memcpy(instruction->key, key, strlen(key) + 1);
    return translate_spelled(reader, instruction);
}

bool translate_match(Reader *reader, Instruction *instruction) {
    if (instruction->second_result.kind && instruction->operands[0].kind != OPERAND_SYMBOL) return false;
    if (!translate_spelled(reader, instruction)) return false;
    if (!instruction->second_result.kind) return true;
    Value *all_equal =
        build_with_constant(&reader->builder, OP_NE, read_operand(reader, &instruction->operands[0], PTX_U32), 0);
    write_operand(reader, &instruction->second_result, PTX_PREDICATE, all_equal);
    return true;
}
