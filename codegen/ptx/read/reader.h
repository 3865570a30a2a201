/* What the parts of the PTX reader share. Registers become SSA variables as they are read. A narrow integer sits in an
 * i32 whose upper bits mean nothing, and each instruction extends what it reads. */
#pragma once

#include "ir/builder.h"
#include "ir/ssa.h"
#include "support/text/scanner.h"

/* `letter` is b, s, u or f as PTX has it, p for a predicate, or h for a 16-bit float or a pair of them. */
typedef struct PtxType {
    char letter;
    uint8_t bits;
    uint16_t flags; /* FLAG_BFLOAT and FLAG_PAIR */
} PtxType;

typedef enum SymbolKind {
    SYMBOL_REGISTER, /* also a scalar .param variable */
    SYMBOL_FAMILY,   /* %r<9> */
    SYMBOL_STORAGE,  /* a variable in memory */
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_PROTOTYPE, /* .callprototype */
    SYMBOL_TARGETS,   /* .branchtargets */
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    const Name *name;
    struct Symbol *hidden; /* of the same name, in an outer scope */
    uint32_t depth;
    Location location;
    PtxType type;
    SsaVariable *variable;
    uint32_t family_size;
    Map members;
    Value *address; /* in `space` */
    Space space;
    Parameter parameter; /* if it is a .param variable */
    Function *function;
    Block *block;
    bool is_defined; /* a label, as opposed to one that has only been jumped to */
    const Signature *signature;
    BlockList targets;
} Symbol;

typedef enum OperandKind {
    OPERAND_SINK,
    OPERAND_SYMBOL,
    OPERAND_INTEGER,
    OPERAND_FLOAT,
    OPERAND_SPECIAL,
    OPERAND_VECTOR
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    bool is_address; /* in brackets */
    bool is_negated; /* by `!` */
    bool is_single;  /* a float given as 32 bits */
    Symbol *symbol;
    uint64_t number; /* also a symbol's offset, or a special register's opcode */
    struct Operand *elements;
    uint32_t count;
} Operand;

enum { MOST_OPERANDS = 6, MOST_TYPES = 3 };

typedef struct Instruction {
    Word mnemonic;
    char key[40];        /* the mnemonic without its types and the modifiers that went into `operation` */
    Operation operation; /* modifiers only */
    bool has_rounding, rounds_to_integer;
    PtxType types[MOST_TYPES];
    uint32_t type_count;
    Operand operands[MOST_OPERANDS];
    uint32_t operand_count;
    Operand second_result; /* after `|` */
} Instruction;

/* What the reader noticed about a piece of inline assembly. */
typedef struct Findings {
    bool has_unknown;   /* an instruction that the IR does not model */
    bool has_composite; /* one that takes several IR operations, where ptxas would need fewer */
    bool needs_others;  /* uses a name or a carry that another statement must provide */
    bool serves_others; /* leaves a name or a carry that another statement could use */
    bool touches_memory;
} Findings;

typedef struct LineSource {
    Source *source;
    uint32_t file;
} LineSource;

typedef struct Reader {
    Context *context;
    Module *module;
    Arena *arena; /* for what is not needed once the text is read */
    Scanner scanner;
    Location statement; /* where the one being read starts */
    bool is_inline;
    bool takes_wider_registers; /* the current instruction does */
    Findings findings;

    Map symbols;
    VECTOR(Symbol *) declared;
    uint32_t depth;

    Map files, lines; /* from .file and .loc */
    VECTOR(LineSource) line_sources;
    Location line;

    Function *function;
    Builder builder;
    SsaBuilder ssa;
    SsaVariable *carry;
    Symbol *result;
} Reader;

#define refuse(reader, ...) fail((reader)->context, (reader)->statement, __VA_ARGS__)

/* symbols.c */

const Name *read_name(Reader *reader, const char *what);
Symbol *declare_symbol(Reader *reader, SymbolKind kind, const Name *name);
Symbol *declare_register(Reader *reader, const Name *name, PtxType type);
Symbol *find_symbol(Reader *reader, Word word);
Block *label_block(Reader *reader, const Name *name);
void define_label(Reader *reader, const Name *name);
void enter_scope(Reader *reader);
void leave_scope(Reader *reader);

/* Goes on in a new block that nothing leads to yet. */
void start_block(Reader *reader, Block *block);

/* types.c */

bool parse_type(Word word, PtxType *type);
ValueType value_type_of(PtxType type);
Narrowing narrowing_of(PtxType type);

/* declarations.c */
/* Reads a variable's declaration, if one comes next. */
bool read_variable(Reader *reader, Linkage linkage, bool is_external);

/* Reads the lists of `(result) name (parameters)`, whose name the caller reads between the two calls. */
typedef VECTOR(Symbol) Formals;
Formals read_formals(Reader *reader);
Signature signature_from_formals(Reader *reader, const Formals *results, const Formals *parameters, bool of_kernel);
Symbol *declare_formal(Reader *reader, const Symbol *formal);

/* operands.c */

/* These return false for what the IR does not model. */
bool parse_mnemonic(Reader *reader, Instruction *instruction);
bool parse_operand(Reader *reader, Operand *operand);
bool parse_operands(Reader *reader, Instruction *instruction);
bool parse_number(Reader *reader, Operand *operand);

uint64_t number_as(const Operand *number, PtxType type);
Value *read_operand(Reader *reader, const Operand *operand, PtxType type);
void write_operand(Reader *reader, const Operand *operand, PtxType type, Value *value);
void expect_operands(Reader *reader, const Instruction *instruction, uint32_t count);

/* An integer at another width; it grows by its type's sign. */
Value *resize_integer(Reader *reader, Value *value, ValueType type, bool is_signed);

static const PtxType PTX_U32 = {'u', 32, 0}, PTX_U64 = {'u', 64, 0}, PTX_PREDICATE = {'p', 1, 0};

/* The instruction's operand at `index`, read as its first type; and its result, written as that. */
static inline Value *input(Reader *reader, const Instruction *instruction, uint32_t index) {
    return read_operand(reader, &instruction->operands[index], instruction->types[0]);
}
static inline bool output(Reader *reader, const Instruction *instruction, Value *value) {
    write_operand(reader, &instruction->operands[0], instruction->types[0], value);
    return true;
}
static inline bool key_is(const Instruction *instruction, const char *key) {
    return strcmp(instruction->key, key) == 0;
}

/* Takes `.keyword` out of the key, if it is there. */
bool take_keyword(Instruction *instruction, const char *keyword);

/* A translator returns false, having changed nothing, for a form that it does not know. */
typedef bool Translator(Reader *reader, Instruction *instruction);

/* The rest is in instructions/. */

/* spelled.c */
Translator translate_spelled;

/* dispatch.c */
void read_instruction(Reader *reader);

/* arithmetic.c */
Translator translate_add, translate_multiply, translate_unary, translate_difference, translate_bit_field,
    translate_bit_mask, translate_find_bit, translate_logic3, translate_funnel, translate_copy_sign;

/* comparisons.c */
Translator translate_compare, translate_select, translate_test;

/* conversions.c */
Translator translate_move, translate_convert, translate_address_conversion;

/* memory.c */
Translator translate_load, translate_store, translate_atomic, translate_prefetch, translate_fence;

/* threads.c */
Translator translate_barrier, translate_shuffle, translate_vote, translate_match;

/* control.c: these read their own operands */
void read_branch(Reader *reader, Value *condition);
void read_indexed_branch(Reader *reader);
void read_call(Reader *reader);
void read_return(Reader *reader);
void build_function_return(Reader *reader);
void bind_parameters(Reader *reader, const Formals *parameters);

/* opaque.c */
void read_opaque(Reader *reader, Word mnemonic);

/* body.c: reads statements until the scope that it starts in closes, or the text ends */
void read_statements(Reader *reader);
