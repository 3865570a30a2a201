/* PTX's types, and what they are in the IR. */
#include "codegen/ptx/read/reader.h"

bool parse_type(Word word, PtxType *type) {
    static const struct {
        char text[7];
        PtxType type;
    } named[] = {{"pred", {'p', 1, 0}},
                 {"f16", {'h', 16, 0}},
                 {"f16x2", {'h', 32, FLAG_PAIR}},
                 {"bf16", {'h', 16, FLAG_BFLOAT}},
                 {"bf16x2", {'h', 32, FLAG_BFLOAT | FLAG_PAIR}}};
    if (word.length < 2) return false;
    Word digits = {word.text + 1, word.length - 1};
    uint8_t bits = word_is(digits, "32")   ? 32
                   : word_is(digits, "64") ? 64
                   : word_is(digits, "16") ? 16
                   : word_is(digits, "8")  ? 8
                                           : 0;
    char letter = word.text[0];
    if (bits && (letter == 'b' || letter == 's' || letter == 'u' || (letter == 'f' && bits >= 32))) {
        *type = (PtxType){letter, bits, 0};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (!word_is(word, named[i].text)) continue;
        *type = named[i].type;
        return true;
    }
    return false;
}

ValueType value_type_of(PtxType type) {
    if (type.letter == 'p') return IR_PREDICATE;
    if (type.letter == 'f') return type.bits == 64 ? IR_F64 : IR_F32;
    return type.bits == 64 ? IR_I64 : IR_I32;
}

Narrowing narrowing_of(PtxType type) {
    if (type.bits == 8) return type.letter == 's' ? NARROW_S8 : NARROW_U8;
    if (type.bits == 16) return type.letter == 's' ? NARROW_S16 : NARROW_U16;
    return NARROW_NONE;
}
