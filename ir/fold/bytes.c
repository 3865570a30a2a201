/* Rules for words that are put together from the bytes of others. Each byte is traced back through shifts, masks and
 * permutations, and the word is rebuilt straight from where its bytes come. */
#include "ir/fold/rules.h"

enum { WORD_BYTES = 4, MAX_DEPTH = 5 };

/* Byte `index` of `source`, or zero if there is no source. */
typedef struct Byte {
    Value *source;
    unsigned index;
} Byte;

typedef struct Word {
    Byte bytes[WORD_BYTES];
    bool was_joined; /* the trace went through an OR or a permutation */
} Word;

static unsigned byte_of(uint64_t bits, unsigned index) {
    return bits >> 8 * index & 0xff;
}

static Word whole_word(Value *value) {
    Word word = {0};
    uint64_t possible = value_possible_bits(value);
    for (unsigned i = 0; i < WORD_BYTES; i++)
        if (byte_of(possible, i)) word.bytes[i] = (Byte){value, i};
    return word;
}

static bool moves_whole_bytes(Opcode opcode, const Value *b, const Value *c) {
    if (opcode == OP_PERMUTE) return is_constant(c) && !(c->bits & 0x8888);
    if (opcode == OP_OR) return !is_constant(b);
    if ((opcode != OP_AND && opcode != OP_SHL && opcode != OP_SHR_U) || !is_constant(b)) return false;
    if (opcode != OP_AND) return b->bits % 8 == 0 && b->bits < 32;
    return b->bits == (b->bits & 0x01010101) * 0xff;
}

static bool is_byte_operation(const Value *value) {
    return value->operand_count >= 2 &&
           moves_whole_bytes(value_opcode(value), operand(value, 1), operand(value, value->operand_count - 1));
}

static bool join_words(Word *word, const Word *other) {
    for (unsigned i = 0; i < WORD_BYTES; i++) {
        if (word->bytes[i].source && other->bytes[i].source) return false;
        if (other->bytes[i].source) word->bytes[i] = other->bytes[i];
    }
    return word->was_joined = true;
}

static Word trace(Value *value, unsigned depth);

static bool trace_operation(Opcode opcode, Value *a, Value *b, const Value *c, unsigned depth, Word *word) {
    Word first = trace(a, depth), second = opcode == OP_OR || opcode == OP_PERMUTE ? trace(b, depth) : first;
    *word = first;
    if (opcode == OP_OR) return join_words(word, &second);
    word->was_joined |= opcode == OP_PERMUTE;
    for (unsigned i = 0; i < WORD_BYTES; i++) {
        if (opcode == OP_PERMUTE) {
            unsigned choice = c->bits >> 4 * i & 7;
            word->bytes[i] = (choice < WORD_BYTES ? first : second).bytes[choice % WORD_BYTES];
            continue;
        }
        unsigned from = opcode == OP_AND ? i : opcode == OP_SHL ? i - (unsigned)b->bits / 8 : i + (unsigned)b->bits / 8;
        bool is_kept = from < WORD_BYTES && (opcode != OP_AND || byte_of(b->bits, i));
        word->bytes[i] = is_kept ? first.bytes[from] : (Byte){0};
    }
    return true;
}

static Word trace(Value *value, unsigned depth) {
    Word word;
    bool is_traced = depth && is_byte_operation(value) &&
                     trace_operation(value_opcode(value), operand(value, 0), operand(value, 1),
                                     operand(value, value->operand_count - 1), depth - 1, &word);
    return is_traced ? word : whole_word(value);
}

/* A word whose bytes all come from one value, and have all moved the same way, is a shift and a mask. */
static Value *build_field(const Term *term, const Word *word) {
    Value *source = NULL;
    int distance = 0;
    uint32_t mask = 0;
    for (unsigned i = 0; i < WORD_BYTES; i++) {
        const Byte *byte = &word->bytes[i];
        if (!byte->source) continue;
        if (source && (byte->source != source || (int)byte->index - (int)i != distance)) return NULL;
        source = byte->source, distance = (int)byte->index - (int)i, mask |= 0xffU << 8 * i;
    }
    if (!source) return constant_result(term, 0);
    if (distance)
        source = build_with_constant(term->builder, distance > 0 ? OP_SHR_U : OP_SHL, source,
                                     8 * (distance > 0 ? distance : -distance));
    return build_with_constant(term->builder, OP_AND, source, mask);
}

/* The selector's digit for a byte of one of two sources, taking an empty place if need be; -1 if there is none. */
static int choose_byte(const Term *term, Value *sources[2], Byte byte) {
    for (unsigned i = 0; i < 2; i++) {
        if (!sources[i]) sources[i] = byte.source ? byte.source : constant_result(term, 0);
        if (sources[i] == byte.source) return (int)(WORD_BYTES * i + byte.index);
        for (unsigned index = 0; !byte.source && index < WORD_BYTES; index++)
            if (!byte_of(value_possible_bits(sources[i]), index)) return (int)(WORD_BYTES * i + index);
    }
    return -1;
}

static Value *build_permutation(const Term *term, const Word *word) {
    Value *sources[2] = {NULL, NULL};
    uint32_t selector = 0;
    for (int wants_zero = 0; wants_zero < 2; wants_zero++)
        for (unsigned i = 0; i < WORD_BYTES; i++) {
            if ((word->bytes[i].source == NULL) != wants_zero) continue;
            int choice = choose_byte(term, sources, word->bytes[i]);
            if (choice < 0) return NULL;
            selector |= (uint32_t)choice << 4 * i;
        }
    if (!sources[1]) sources[1] = sources[0];
    return build_operation(term->builder, (Operation){.opcode = OP_PERMUTE}, sources[0], sources[1],
                           build_i32(term->builder, selector));
}

Value *fold_bytes(const Term *term) {
    bool joins = term->opcode == OP_OR || term->opcode == OP_PERMUTE;
    if (term->type != IR_I32 || !moves_whole_bytes(term->opcode, term->b, term->c)) return NULL;
    if (!is_byte_operation(term->a) && !(joins && is_byte_operation(term->b))) return NULL;
    /* A shallower trace has fewer sources. */
    for (unsigned depth = MAX_DEPTH; depth; depth /= 2) {
        Word word;
        if (!trace_operation(term->opcode, term->a, term->b, term->c, depth, &word) || !word.was_joined) return NULL;
        Value *rebuilt = build_field(term, &word);
        if (!rebuilt && term->opcode == OP_OR) rebuilt = build_permutation(term, &word);
        if (rebuilt || term->opcode != OP_OR) return rebuilt;
    }
    return NULL;
}
