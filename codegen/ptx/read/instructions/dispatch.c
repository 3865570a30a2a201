/* Reads one instruction: its guard, then its translation, which its stem decides. */
#include <stdlib.h>

#include "codegen/ptx/read/reader.h"

typedef struct Stem {
    char text[24];
    Translator *translate;
} Stem;

/* Every instruction of PTX ISA 9.0, sorted. One with no translator passes through as text. */
/* clang-format off */
static const Stem stems[] = {
    {"abs", translate_unary}, {"activemask", translate_spelled}, {"add", translate_add}, {"addc", translate_add},
    {"alloca", NULL}, {"and", translate_spelled}, {"applypriority", NULL}, {"atom", translate_atomic},
    {"bar", translate_barrier}, {"barrier", translate_barrier}, {"bfe", translate_bit_field}, {"bfi", translate_bit_field},
    {"bfind", translate_find_bit}, {"bmsk", translate_bit_mask}, {"bra", NULL}, {"brev", translate_spelled}, {"brkpt", NULL}, {"brx", NULL},
    {"call", NULL}, {"clusterlaunchcontrol", NULL}, {"clz", translate_spelled}, {"cnot", translate_unary},
    {"copysign", translate_copy_sign}, {"cos", translate_spelled}, {"cp", NULL}, {"createpolicy", NULL},
    {"cvt", translate_convert}, {"cvta", translate_address_conversion}, {"discard", NULL}, {"div", translate_spelled},
    {"dp2a", NULL}, {"dp4a", translate_spelled}, {"elect", NULL}, {"ex2", translate_spelled}, {"exit", translate_spelled},
    {"fence", translate_fence}, {"fma", translate_spelled}, {"fns", NULL}, {"getctarank", NULL}, {"griddepcontrol", NULL},
    {"isspacep", translate_address_conversion}, {"istypep", NULL}, {"ld", translate_load}, {"ldmatrix", NULL},
    {"ldu", translate_load}, {"lg2", translate_spelled}, {"lop3", translate_logic3}, {"mad", translate_multiply},
    {"mad24", translate_multiply}, {"madc", translate_multiply}, {"mapa", NULL}, {"match", translate_match},
    {"max", translate_spelled}, {"mbarrier", NULL}, {"membar", translate_fence}, {"min", translate_spelled}, {"mma", NULL},
    {"mov", translate_move}, {"movmatrix", NULL}, {"mul", translate_multiply}, {"mul24", translate_multiply},
    {"multimem", NULL}, {"nanosleep", translate_spelled}, {"neg", translate_unary}, {"not", translate_unary},
    {"or", translate_spelled}, {"pmevent", NULL}, {"popc", translate_spelled}, {"prefetch", translate_prefetch},
    {"prefetchu", NULL}, {"prmt", translate_spelled}, {"rcp", translate_spelled}, {"red", translate_atomic},
    {"redux", translate_spelled}, {"rem", translate_spelled}, {"ret", NULL}, {"rsqrt", translate_spelled},
    {"sad", translate_difference}, {"selp", translate_select}, {"set", translate_compare}, {"setmaxnreg", NULL},
    {"setp", translate_compare}, {"shf", translate_funnel}, {"shfl", translate_shuffle}, {"shl", translate_spelled},
    {"shr", translate_spelled}, {"sin", translate_spelled}, {"slct", translate_select}, {"sqrt", translate_spelled},
    {"st", translate_store}, {"stackrestore", NULL}, {"stacksave", NULL}, {"stmatrix", NULL}, {"sub", translate_add},
    {"subc", translate_add}, {"suld", NULL}, {"suq", NULL}, {"sured", NULL}, {"sust", NULL}, {"szext", NULL},
    {"tanh", translate_spelled}, {"tcgen05", NULL}, {"tensormap", NULL}, {"testp", translate_test}, {"tex", NULL},
    {"tld4", NULL}, {"trap", translate_spelled}, {"txq", NULL}, {"vabsdiff", NULL}, {"vabsdiff2", NULL}, {"vabsdiff4", NULL},
    {"vadd", NULL}, {"vadd2", NULL}, {"vadd4", NULL}, {"vavrg2", NULL}, {"vavrg4", NULL}, {"vmad", NULL}, {"vmax", NULL},
    {"vmax2", NULL}, {"vmax4", NULL}, {"vmin", NULL}, {"vmin2", NULL}, {"vmin4", NULL}, {"vote", translate_vote},
    {"vset", NULL}, {"vset2", NULL}, {"vset4", NULL}, {"vshl", NULL}, {"vshr", NULL}, {"vsub", NULL}, {"vsub2", NULL},
    {"vsub4", NULL}, {"wgmma", NULL}, {"wmma", NULL}, {"xor", translate_spelled},
};
/* clang-format on */

static int compare_stem(const void *word, const void *stem) {
    const Word *wanted = word;
    const char *text = ((const Stem *)stem)->text;
    int order = strncmp(wanted->text, text, wanted->length);
    return order ? order : -(text[wanted->length] != '\0');
}

static void read_unguarded(Reader *reader, const Stem *stem, Word mnemonic) {
    const char *operands = reader->scanner.at;
    reader->takes_wider_registers =
        stem->translate == translate_load || stem->translate == translate_store || stem->translate == translate_convert;
    Instruction instruction = {.mnemonic = mnemonic};
    if (stem->translate && parse_mnemonic(reader, &instruction) && parse_operands(reader, &instruction) &&
        stem->translate(reader, &instruction))
        return;
    reader->scanner.at = operands;
    if (strcmp(stem->text, "call") == 0 && !reader->is_inline)
        read_call(reader);
    else if (strcmp(stem->text, "ret") == 0 && !reader->is_inline)
        read_return(reader);
    else if (strcmp(stem->text, "brx") == 0)
        read_indexed_branch(reader);
    else
        read_opaque(reader, mnemonic);
}

static Value *read_guard(Reader *reader) {
    if (!scanner_accept(&reader->scanner, '@')) return NULL;
    Scanner before = reader->scanner;
    Operand guard;
    if (parse_operand(reader, &guard)) return read_operand(reader, &guard, PTX_PREDICATE);
    if (!reader->is_inline) scanner_expected(&before, "a predicate register");
    reader->findings.needs_others = true;
    return NULL;
}

void read_instruction(Reader *reader) {
    Value *guard = read_guard(reader);
    Word mnemonic = scanner_expect_word(&reader->scanner, "an instruction"), first = mnemonic;
    const char *dot = memchr(mnemonic.text, '.', mnemonic.length);
    if (dot) first.length = (uint32_t)(dot - mnemonic.text);
    const Stem *stem =
        first.length < sizeof stem->text ? bsearch(&first, stems, COUNT_OF(stems), sizeof *stems, compare_stem) : NULL;
    if (!stem) refuse(reader, "PTX has no instruction '%.*s'", (int)mnemonic.length, mnemonic.text);
    if (word_is(first, "bra")) {
        read_branch(reader, guard);
    } else if (guard) {
        Block *guarded = block_new(reader->function, NULL), *after = block_new(reader->function, NULL);
        build_branch(&reader->builder, guard, guarded, after);
        ssa_seal(&reader->ssa, guarded);
        start_block(reader, guarded);
        read_unguarded(reader, stem, mnemonic);
        build_jump(&reader->builder, after);
        start_block(reader, after);
    } else {
        read_unguarded(reader, stem, mnemonic);
    }
}
