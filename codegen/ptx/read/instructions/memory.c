/* Loads, stores, atomics, prefetches and fences. */
#include "codegen/ptx/read/reader.h"
#include "codegen/ptx/spelling.h"

typedef struct Access {
    Operation operation;
    Value *base;
    int64_t offset;
} Access;

static Access read_access(Reader *reader, const Instruction *instruction, const Operand *address) {
    if (!address->is_address || (address->kind != OPERAND_SYMBOL && address->kind != OPERAND_INTEGER))
        refuse(reader, "expected an address in brackets");
    PtxType type = instruction->types[0];
    Access access = {instruction->operation, NULL, (int64_t)address->number};
    access.operation.source = value_type_of(type);
    access.operation.narrowing = narrowing_of(type);
    reader->findings.touches_memory = true;
    const Symbol *symbol = address->symbol;
    if (symbol && symbol->kind == SYMBOL_STORAGE) {
        access.operation.space = symbol->space;
        access.base = symbol->address;
    } else if (symbol) {
        PtxType width = symbol->type.bits == 64 ? PTX_U64 : PTX_U32;
        access.base = read_operand(reader, &(Operand){.kind = OPERAND_SYMBOL, .symbol = address->symbol}, width);
        access.base = resize_integer(reader, access.base, address_type(access.operation.space), false);
    } else {
        access.base = value_constant(reader->function, address_type(access.operation.space), 0);
    }
    /* A function's parameters are in its frame. */
    if (access.operation.space == SPACE_PARAMETER && !reader->function->is_kernel) access.operation.space = SPACE_LOCAL;
    if (access.offset != (int32_t)access.offset) {
        access.base = build_with_constant(&reader->builder, OP_POINTER_ADD, access.base, (uint64_t)access.offset);
        access.offset = 0;
    }
    return access;
}

static Value *build_access(Reader *reader, const Access *access, Opcode opcode, Value **operands, uint32_t count) {
    Recipe recipe = {access->operation, access->offset, NULL, operands, count};
    recipe.operation.opcode = opcode;
    operands[0] = access->base;
    return build(&reader->builder, &recipe);
}

/* The register that stands for a scalar .param variable, if that is what the address names. */
static Operand scalar_parameter(Reader *reader, const Instruction *instruction, const Operand *address) {
    const Symbol *symbol = address->symbol;
    if (instruction->operation.space != SPACE_PARAMETER || !symbol || symbol->kind != SYMBOL_REGISTER ||
        !symbol->parameter.size)
        return (Operand){0};
    if (address->number || instruction->operation.lanes)
        fail_unsupported(reader->context, reader->statement,
                         "access to a part of the scalar parameter '%s' is not supported", symbol->name->text);
    return (Operand){.kind = OPERAND_SYMBOL, .symbol = address->symbol};
}

static bool is_plain_access(const Instruction *instruction) {
    PtxType type = instruction->types[0];
    return !strchr(instruction->key, '.') && instruction->type_count == 1 && type.letter != 'p' &&
           access_lanes(&instruction->operation) * type.bits <= 128;
}

static const Operand *lane_operands(Reader *reader, const Instruction *instruction, const Operand *data) {
    if (data->count != instruction->operation.lanes)
        refuse(reader, "the instruction moves %u values", access_lanes(&instruction->operation));
    return data->count ? data->elements : data;
}

bool translate_load(Reader *reader, Instruction *instruction) {
    if (!is_plain_access(instruction)) return false;
    expect_operands(reader, instruction, 2);
    Operand parameter = scalar_parameter(reader, instruction, &instruction->operands[1]);
    if (parameter.symbol) return output(reader, instruction, read_operand(reader, &parameter, instruction->types[0]));
    const Operand *lanes = lane_operands(reader, instruction, &instruction->operands[0]);
    Access access = read_access(reader, instruction, &instruction->operands[1]);
    Value *loaded = build_load(&reader->builder, access.operation, access.base, access.offset);
    for (uint32_t i = 0; i < access_lanes(&access.operation); i++)
        write_operand(reader, &lanes[i], instruction->types[0], build_extract(&reader->builder, loaded, i));
    return true;
}

bool translate_store(Reader *reader, Instruction *instruction) {
    if (!is_plain_access(instruction)) return false;
    expect_operands(reader, instruction, 2);
    Operand parameter = scalar_parameter(reader, instruction, &instruction->operands[0]);
    if (parameter.symbol) {
        write_operand(reader, &parameter, instruction->types[0], input(reader, instruction, 1));
        return true;
    }
    const Operand *lanes = lane_operands(reader, instruction, &instruction->operands[1]);
    if (instruction->types[0].letter == 's') instruction->types[0].letter = 'u';
    Access access = read_access(reader, instruction, &instruction->operands[0]);
    /* The store itself drops the upper bits, which the type of 16-bit floats leaves alone. */
    PtxType type = instruction->types[0];
    if (type.bits < 32) type.letter = 'h';
    Value *operands[5];
    uint32_t count = access_lanes(&access.operation);
    for (uint32_t i = 0; i < count; i++) operands[1 + i] = read_operand(reader, &lanes[i], type);
    build_access(reader, &access, OP_STORE, operands, 1 + count);
    return true;
}

bool translate_atomic(Reader *reader, Instruction *instruction) {
    PtxType type = instruction->types[0];
    bool has_result = instruction->key[0] == 'a';
    const char *which = strchr(instruction->key, '.');
    Opcode opcode = which ? ptx_find_spelling(arena_format(reader->arena, "atom%s", which), type.letter) : OPCODE_COUNT;
    if (opcode == OPCODE_COUNT || instruction->operation.lanes || type.letter == 'p' ||
        (opcode_table[opcode].shape[0] == 'w' && type.bits == 64))
        return false;
    uint32_t count = (uint32_t)strlen(opcode_table[opcode].shape + 2);
    expect_operands(reader, instruction, has_result + count);
    Access access = read_access(reader, instruction, &instruction->operands[has_result]);
    access.operation.flags |= type.flags;
    Value *operands[3];
    for (uint32_t i = 1; i < count; i++) operands[i] = input(reader, instruction, has_result + i);
    Value *old = build_access(reader, &access, opcode, operands, count);
    return !has_result || output(reader, instruction, old);
}

bool translate_prefetch(Reader *reader, Instruction *instruction) {
    if (take_keyword(instruction, "L2"))
        instruction->operation.cache = CACHE_GLOBAL;
    else if (!take_keyword(instruction, "L1"))
        return false;
    if (!key_is(instruction, "prefetch") || instruction->operation.space > SPACE_GLOBAL) return false;
    expect_operands(reader, instruction, 1);
    Access access = read_access(reader, instruction, &instruction->operands[0]);
    build_access(reader, &access, OP_PREFETCH, (Value *[1]){0}, 1);
    return true;
}

bool translate_fence(Reader *reader, Instruction *instruction) {
    take_keyword(instruction, "gl");
    if (strchr(instruction->key, '.') || instruction->operation.space) return false;
    expect_operands(reader, instruction, 0);
    bool is_sequential = key_is(instruction, "membar") || instruction->operation.ordering == ORDER_SEQUENTIAL;
    Operation fence = {.opcode = OP_FENCE,
                       .scope = instruction->operation.scope,
                       .ordering = is_sequential ? ORDER_SEQUENTIAL : ORDER_ACQUIRE_RELEASE};
    build_operation(&reader->builder, fence, NULL, NULL, NULL);
    return true;
}
