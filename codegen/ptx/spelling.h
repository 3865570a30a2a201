/* How PTX spells the operations that are one instruction with operands in the IR's order. The printer and the reader
 * share it. */
#pragma once

#include "ir/operation/operation.h"

/* The letter of the instruction's type, or one of these. */
enum {
    KIND_INTEGER = 'i', /* printed as signed; any integer type is read */
    KIND_NUMBER = 'n',  /* an unsigned integer, or a float */
    KIND_HALF = 'h',
    KIND_REGISTER = '%', /* the text is a special register */
    KIND_UNTYPED = '-',
};

typedef struct Spelling {
    char text[19];
    char kind;
} Spelling;

/* By opcode; the text is empty where there is no such instruction. */
extern const Spelling ptx_spellings[OPCODE_COUNT];

/* The operation that a mnemonic, stripped of types and common modifiers, means for a type with this letter; or
 * OPCODE_COUNT. */
Opcode ptx_find_spelling(const char *text, char type_letter);

/* These, written without a rounding, may be fused into a multiply-add. */
static inline bool ptx_rounding_is_optional(Opcode opcode) {
    return (opcode >= OP_FADD && opcode <= OP_FMUL) || (opcode >= OP_HALF_ADD && opcode <= OP_HALF_MUL);
}
