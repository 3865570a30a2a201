/* What the parts of the CUDA C printer share. A function goes through prepare.c, types.c and locals.c. The files of
 * flow/ then make its statements, and those of values/ spell the expressions in them. */
#pragma once

#include "codegen/cuda/cuda.h"
#include "codegen/ptx/print/coalesce.h"
#include "support/strings.h"

/* Types. */

typedef enum Scalar {
    C_UNKNOWN,
    C_BOOL,
    C_CHAR,
    C_SIGNED_CHAR,
    C_UNSIGNED_CHAR,
    C_SHORT,
    C_UNSIGNED_SHORT,
    C_INT,
    C_UNSIGNED,
    C_LONG,
    C_UNSIGNED_LONG,
    C_LONG_LONG,
    C_UNSIGNED_LONG_LONG,
    C_FLOAT,
    C_DOUBLE,
    SCALAR_COUNT
} Scalar;

typedef struct ScalarInfo {
    char name[19], vector_name[10];
    uint8_t size;
    bool is_unsigned, is_float;
} ScalarInfo;

extern const ScalarInfo scalar_table[SCALAR_COUNT];

/* An address in any space is an ordinary pointer. Its space says what it becomes as an integer. */
typedef struct CType {
    Scalar scalar; /* for a pointer, what it points at */
    bool is_pointer, is_const;
    Space space;
} CType;

typedef enum Sign { SIGNED, UNSIGNED } Sign;

CType number_type(ValueType type, Sign sign);
Scalar accessed_scalar(const Operation *access);

/* Reads "const float *" or "int [4]". The scalar is unknown for what is not so simple. */
CType declared_type(const Variable *variable);

/* "int", or "const float *" */
const char *type_text(Arena *arena, CType type);

/* "int x", or "const float *x" */
const char *declaration_text(Arena *arena, CType type, const char *name);

/* Expressions. */

typedef enum Precedence {
    CONDITIONAL,
    LOGICAL_OR,
    LOGICAL_AND,
    BITWISE_OR,
    BITWISE_XOR,
    BITWISE_AND,
    EQUALITY,
    RELATIONAL,
    SHIFT,
    ADDITIVE,
    MULTIPLICATIVE,
    UNARY,
    PRIMARY
} Precedence;

typedef struct Expression {
    const char *text;
    Precedence precedence;
    CType type;
    const char *left, *symbol, *right; /* of a binary operator, which an assignment may absorb */
    const struct Expression *index;    /* of a pointer plus an index: those two */
    const struct Expression *uncast;   /* of a cast that keeps the bits: its operand */
} Expression;

/* Statements. */

typedef struct Statement Statement;

typedef VECTOR(Statement *) Sequence;

/* A C variable: one value, or several whose lives do not overlap. */
typedef struct Local {
    const char *name; /* for a parameter, perhaps after a cast */
    CType type;
    const char *vector_type; /* if it holds a tuple */
    bool is_parameter;

    /* For write.c. */
    struct Scope *scope;      /* the innermost that holds every mention */
    const Statement *opening; /* the statement of that scope that holds the first */
} Local;

typedef VECTOR(Local *) LocalList;

typedef struct Condition {
    Expression is_true, is_false;
    LocalList mentions;
} Condition;

typedef enum StatementKind {
    STATEMENT_SIMPLE, /* `text`, which may be NULL */
    STATEMENT_IF,
    STATEMENT_LOOP, /* endless, unless it has a test */
    STATEMENT_LABEL,
    STATEMENT_GOTO,
    STATEMENT_LEAVE /* `text` is a break, continue or return */
} StatementKind;

typedef enum LoopTest { TEST_NONE, TEST_FIRST, TEST_LAST } LoopTest;

struct Statement {
    StatementKind kind;
    const char *text;
    Local *assigned; /* by a simple statement that can also declare it */
    bool assigns_constant;
    LocalList mentions;
    Condition condition;
    LoopTest test;
    Sequence body, otherwise;
    const Block *block; /* of a label or a goto; a loop's header */
    Location location;
    const Variable *variable; /* that it computes */
    Strings comments;
};

/* The printer. */

typedef struct Printer {
    Module *module;
    CudaOptions options;
    Arena *arena;
    CudaText text;
    Map file_names;            /* those that are taken, and the name of each function */
    Map last_numbers;          /* that new_file_name gave to each stem */
    const RemarkList *remarks; /* by function index */
    Map file_arrays;           /* the Expression for each global that is declared outside the functions */
    Map result_types;          /* the structs of functions with several results, likewise */
    VECTOR(Function *) pending_functions;

    /* For the current function. The arrays are by a value's id. */
    Function *function;
    BlockList layout;
    bool *is_inlined; /* it is written within its user's expression */
    CType *types;     /* of pointers; others are unknown */
    Local **locals;   /* by the leader of a group */
    Coalescing *coalescing;
    Map taken_names;
    Map arrays;            /* the Expression for each slot and each global */
    Buffer array_text;     /* their declarations */
    LocalList mentions;    /* since the last statement */
    uint32_t *goto_counts; /* by a block's index */
    uint32_t label_count;  /* in the whole file, since the instances of a template share one body */
} Printer;

#define FORMAT(...) arena_format(printer->arena, __VA_ARGS__)

/* prepare.c: rewrites the function until each value is either a statement or directly before the one that it is in. */
void prepare_function(Printer *printer);

/* types.c */
const char *vector_type_text(Printer *printer, const Operation *access);
CType piece_type(const Signature *signature, uint32_t index);
void infer_pointers(Printer *printer);

/* locals.c */
void assign_locals(Printer *printer);
Local *local_of(const Printer *printer, const Value *value);
Expression read_local(Printer *printer, Local *local);
Local *new_local(Printer *printer, const char *stem, CType type);

/* After the variable if there is one, and else from the stem. */
const char *new_local_name(Printer *printer, const Variable *variable, const char *stem);

/* A name from outside the function, qualified if something nearer could hide it. */
const char *outer_name(Printer *printer, const char *name);

/* file_names.c. A new name is one that the source has nowhere, so that it can clash with nothing. */
const char *new_file_name(Printer *printer, const char *stem, const char *suffix);
const char *function_name(Printer *printer, Function *function);
const char *result_type_text(Printer *printer, Function *function);

/* symbols.c: the source's own name for a variable, or NULL; a string that the global holds there, or NULL. */
const char *source_name_of(Arena *arena, const Global *global);
const char *string_at(const Value *address);
bool is_user_variable(const Printer *printer, const Variable *variable);
bool is_read_before(const Context *context, Location a, Location b);

/* spelling.c */
Expression primary(const char *text, CType type);
Expression unary(Printer *printer, const char *symbol, Expression operand, CType type);
Expression binary(Printer *printer, Expression left, const char *symbol, Expression right, CType type);
const char *parenthesized(Printer *printer, Expression expression, Precedence least);
Expression literal(Printer *printer, uint64_t bits, CType type);
const char *string_literal(Printer *printer, const char *text);
Expression cast(Printer *printer, Expression expression, CType type);
const char *assignment_text(Printer *printer, const char *target, Expression value);

/* The same bits as that type. The second leaves to C what an assignment would convert. */
Expression converted(Printer *printer, Expression expression, CType type);
Expression assignable(Printer *printer, Expression expression, CType type);

/* expression.c: how the value is computed; and how it is read, which is by name unless it is inlined. */
Expression computation(Printer *printer, const Value *value);
Expression read_value(Printer *printer, const Value *value);
Expression read_as(Printer *printer, const Value *value, CType type);
Expression read_assignable(Printer *printer, const Value *value, CType type);
Expression read_condition(Printer *printer, const Value *value, bool truth);

/* arrays.c */
Expression array_expression(Printer *printer, const Value *address);

/* access.c */
Expression pointer_sum(Printer *printer, const Value *sum);
Expression displaced(Printer *printer, Expression pointer, int64_t bytes);
Expression load_expression(Printer *printer, const Value *load);
const char *store_text(Printer *printer, const Value *store);

/* A pointer of exactly this type to what the value accesses. */
Expression access_pointer(Printer *printer, const Value *access, Scalar scalar);

/* intrinsics.c */
bool has_c_form(const Printer *printer, const Value *value);
Expression intrinsic_expression(Printer *printer, const Value *value);

Expression call_expression(Printer *printer, const Value *call); /* calls.c */

/* assembly.c */
void replace_with_assembly(Printer *printer, Value *value);
void add_assembly(Printer *printer, Sequence *sequence, const Value *statement);

/* sequence.c */
Statement *add_statement(Printer *printer, Sequence *sequence, StatementKind kind, const char *text);
Statement *add_assignment(Printer *printer, Sequence *sequence, Local *local, Expression value);

/* statements.c: these too append to the sequence. */
void add_values(Printer *printer, Sequence *sequence, const Block *block);
void add_edge_moves(Printer *printer, Sequence *sequence, const Block *from, const Block *to);
void add_departure(Printer *printer, Sequence *sequence, const Value *terminator);
bool block_has_statements(const Printer *printer, const Block *block);
bool edge_has_moves(const Printer *printer, const Block *from, const Block *to);

Sequence structure_function(Printer *printer);            /* structure.c */
void tidy_function(Printer *printer, Sequence *body);     /* tidy.c */
void add_comments(Printer *printer, Sequence *body);      /* comments.c */
const char *write_body(Printer *printer, Sequence *body); /* write.c */

const char *wrap_lines(Arena *arena, const char *text); /* wrap.c */

static inline Condition negated(Condition condition) {
    return (Condition){condition.is_false, condition.is_true, condition.mentions};
}
