/* The opcode table, and the spelling of operations with their modifiers. */
#include "ir/operation/operation.h"

#include <stdlib.h>

enum {
    FLOATING = IS_FLOATING,
    PURE = IS_PURE,
    COMMUTATIVE = IS_COMMUTATIVE,
    COMPARISON = IS_COMPARISON,
    EXPENSIVE = IS_EXPENSIVE,
    APPROXIMATE = IS_APPROXIMATE,
    ON_DEVICE = IS_ON_DEVICE,
    PER_THREAD = IS_PER_THREAD,
    ACCESS = IS_ACCESS,
    CONVERGENT = IS_CONVERGENT,
    TERMINATOR = IS_TERMINATOR,
    READS = READS_MEMORY,
    WRITES = WRITES_MEMORY,
    EFFECT = HAS_EFFECT,
    ROUNDS = TAKES_ROUNDING,
    FLUSHES = TAKES_FLUSH,
    ATOMIC = IS_ATOMIC | ACCESS | READS | WRITES | EFFECT | PER_THREAD,
    SYNCHRONIZES = ORDERS_MEMORY | READS | WRITES | EFFECT,
    WARP_WIDE = CONVERGENT | EFFECT | PER_THREAD,
    OPAQUE = SYNCHRONIZES | WARP_WIDE,
};

const OpcodeInfo opcode_table[OPCODE_COUNT] = {
#define OP(name, mnemonic, shape, types, properties) {mnemonic, shape, CLASS_##types, properties},
#include "ir/operation/opcodes.def"
#undef OP
};

/* A modifier is a flag, or a value of one of an operation's byte fields. */
typedef struct Modifier {
    char text[10];
    uint8_t field;
    uint16_t value;
} Modifier;

#define FIELD(name) offsetof(Operation, name)

/* clang-format off */
static const Modifier modifiers[] = {
    {"global", FIELD(space), SPACE_GLOBAL}, {"shared", FIELD(space), SPACE_SHARED}, {"local", FIELD(space), SPACE_LOCAL},
    {"const", FIELD(space), SPACE_CONSTANT}, {"param", FIELD(space), SPACE_PARAMETER},
    {"rz", FIELD(rounding), ROUND_ZERO}, {"rm", FIELD(rounding), ROUND_DOWN}, {"rp", FIELD(rounding), ROUND_UP},
    {"rn", FIELD(rounding), ROUND_NEAREST},
    {"nsw", FIELD(flags), FLAG_NO_SIGNED_WRAP}, {"nuw", FIELD(flags), FLAG_NO_UNSIGNED_WRAP},
    {"contract", FIELD(flags), FLAG_CONTRACT}, {"ftz", FIELD(flags), FLAG_FLUSH}, {"sat", FIELD(flags), FLAG_SATURATE},
    {"bfloat", FIELD(flags), FLAG_BFLOAT}, {"pair", FIELD(flags), FLAG_PAIR}, {"volatile", FIELD(flags), FLAG_VOLATILE},
    {"nc", FIELD(flags), FLAG_READ_ONLY}, {"unaligned", FIELD(flags), FLAG_UNALIGNED_BARRIER},
    {"v2", FIELD(lanes), 2}, {"v4", FIELD(lanes), 4},
    {"u8", FIELD(narrowing), NARROW_U8}, {"s8", FIELD(narrowing), NARROW_S8},
    {"u16", FIELD(narrowing), NARROW_U16}, {"s16", FIELD(narrowing), NARROW_S16},
    {"relaxed", FIELD(ordering), ORDER_RELAXED}, {"acquire", FIELD(ordering), ORDER_ACQUIRE},
    {"release", FIELD(ordering), ORDER_RELEASE}, {"acq_rel", FIELD(ordering), ORDER_ACQUIRE_RELEASE},
    {"sc", FIELD(ordering), ORDER_SEQUENTIAL},
    {"cta", FIELD(scope), MEMORY_SCOPE_BLOCK}, {"cluster", FIELD(scope), MEMORY_SCOPE_CLUSTER},
    {"sys", FIELD(scope), MEMORY_SCOPE_SYSTEM}, {"gpu", FIELD(scope), MEMORY_SCOPE_GPU},
    {"ca", FIELD(cache), CACHE_ALL}, {"cg", FIELD(cache), CACHE_GLOBAL}, {"cs", FIELD(cache), CACHE_STREAM},
    {"lu", FIELD(cache), CACHE_LAST_USE}, {"cv", FIELD(cache), CACHE_VOLATILE}, {"wb", FIELD(cache), CACHE_WRITE_BACK},
    {"wt", FIELD(cache), CACHE_WRITE_THROUGH},
    {"align1", FIELD(alignment), 1}, {"align2", FIELD(alignment), 2}, {"align4", FIELD(alignment), 4},
    {"align8", FIELD(alignment), 8}, {"align16", FIELD(alignment), 16}, {"align32", FIELD(alignment), 32},
    {"align64", FIELD(alignment), 64}, {"align128", FIELD(alignment), 128},
};
/* clang-format on */

static bool spells(const char *word, size_t capacity, const char *text, size_t length) {
    return length < capacity && word[0] == text[0] && word[length] == '\0' && memcmp(word, text, length) == 0;
}

bool operation_parse_modifier(const char *text, size_t length, Operation *operation) {
    for (const Modifier *modifier = modifiers; length && modifier < modifiers + COUNT_OF(modifiers); modifier++) {
        if (!spells(modifier->text, sizeof modifier->text, text, length)) continue;
        if (modifier->field == FIELD(flags))
            operation->flags |= modifier->value;
        else
            ((uint8_t *)operation)[modifier->field] = (uint8_t)modifier->value;
        return true;
    }
    size_t stem = strlen("owner");
    if (length <= stem || memcmp(text, "owner", stem) != 0) return false;
    char *end;
    operation->owner = (uint8_t)strtoul(text + stem, &end, 10);
    return end == text + length;
}

bool operation_parse(const char *text, size_t length, Operation *operation) {
    const char *end = text + length, *stop = text;
    while (stop < end && *stop != '.') stop++;
    if (stop == text) return false;
    unsigned opcode = 0;
    while (!spells(opcode_table[opcode].mnemonic, sizeof opcode_table->mnemonic, text, (size_t)(stop - text)))
        if (++opcode == OPCODE_COUNT) return false;
    *operation = (Operation){.opcode = (uint8_t)opcode};
    while (stop < end) {
        for (text = ++stop; stop < end && *stop != '.';) stop++;
        if (!operation_parse_modifier(text, (size_t)(stop - text), operation)) return false;
    }
    operation->type = operation_shape_type(operation, opcode_table[opcode].shape[0]);
    return true;
}

void operation_print(Buffer *out, const Operation *operation) {
    buffer_text(out, opcode_table[operation->opcode].mnemonic);
    for (const Modifier *modifier = modifiers; modifier < modifiers + COUNT_OF(modifiers); modifier++) {
        bool present = modifier->field == FIELD(flags)
                           ? operation->flags & modifier->value
                           : ((const uint8_t *)operation)[modifier->field] == modifier->value;
        if (!present || !modifier->value) continue;
        buffer_char(out, '.');
        buffer_text(out, modifier->text);
    }
    if (operation->owner) buffer_format(out, ".owner%u", operation->owner);
}

ValueType operation_shape_type(const Operation *operation, char letter) {
    switch (letter) {
    case 't': return operation->type;
    case 's': return operation->source;
    case 'p': return IR_PREDICATE;
    case 'w': return IR_I32;
    case 'l': return IR_I64;
    case 'f': return IR_F32;
    case 'a': return address_type(operation->space);
    default: return IR_VOID;
    }
}

ValueType operation_operand_type(const Operation *operation, uint32_t index) {
    const char *letters = opcode_table[operation->opcode].shape + 2;
    if (operation->opcode == OP_STORE && index > 0) return operation->source;
    if (operation->opcode == OP_PHI) return operation->type;
    return index < strlen(letters) ? operation_shape_type(operation, letters[index]) : IR_VOID;
}

Opcode comparison_inverse(Opcode opcode, bool *swap) {
    /* not (a < b) is b <= a, and for floats "or unordered" */
    static const uint8_t pairs[][2] = {{OP_EQ, OP_NE},
                                       {OP_LT_S, OP_LE_S},
                                       {OP_LT_U, OP_LE_U},
                                       {OP_FEQ, OP_FNE_UNORDERED},
                                       {OP_FNE, OP_FEQ_UNORDERED},
                                       {OP_FLT, OP_FLE_UNORDERED},
                                       {OP_FLE, OP_FLT_UNORDERED},
                                       {OP_FORDERED, OP_FUNORDERED}};
    *swap = !opcode_has(opcode, IS_COMMUTATIVE);
    size_t i = 0;
    while (i + 1 < COUNT_OF(pairs) && pairs[i][0] != opcode && pairs[i][1] != opcode) i++;
    return pairs[i][pairs[i][0] == opcode];
}

const char *value_type_name(ValueType type) {
    static const char names[][6] = {"void", "pred", "i32", "i64", "f32", "f64", "tuple"};
    return names[type];
}

const char *space_name(Space space) {
    static const char names[][8] = {"generic", "global", "shared", "local", "const", "param"};
    return names[space];
}
