/* What the parts of the PTX printer share. */
#pragma once

#include "codegen/ptx/print/coalesce.h"
#include "codegen/ptx/ptx.h"
#include "support/strings.h"

/* The IR's value types, and PTX's 16-bit registers. */
enum { REGISTER_16 = IR_TUPLE, REGISTER_CLASSES };

/* For one function. What it points to lives in `arena`. */
typedef struct Printer {
    Module *module;
    const Strings *files; /* in the order of their .file directives; none without line information */
    OriginList origins;
    Buffer *out;
    Arena *arena;
    Function *function;
    Coalescing *coalescing;
    const char **registers;              /* by value id */
    Buffer named[REGISTER_CLASSES];      /* lists of the registers named after variables */
    uint32_t numbered[REGISTER_CLASSES]; /* counts of the others */
    Map copies_of_name;
    Map addresses; /* registers that hold a symbol's address, within the current block */
    Map slot_names;
    uint32_t label_count;
    uint32_t last_file, last_line;
} Printer;

/* operands.c */

void print_symbol(Buffer *out, const Name *name);
void print_parameter_name(Buffer *out, const Parameter *parameter, uint32_t number);
const char *slot_name(Printer *printer, const Slot *slot);
const char *register_type(unsigned register_class);
/* The suffix for a type of this size, by PTX's letter: b, s, u or f. */
const char *typed(char letter, ValueType type);
const char *memory_type(ValueType type, Narrowing narrowing);
void print_register_declarations(const Printer *printer, Buffer *out);
const char *new_register(Printer *printer, unsigned register_class);
const char *register_of(Printer *printer, const Value *value);

/* A register, a number or a symbol: what `mov` takes. */
const char *source_text(Printer *printer, const Value *value);

/* These may first print a move. A register or number; a register; a 16-bit register; `[base+offset]`. */
const char *operand_text(Printer *printer, const Value *value);
const char *register_text(Printer *printer, const Value *value);
const char *register16_text(Printer *printer, const Value *value);
const char *address_text(Printer *printer, const Value *access);

/* An instruction is printed in two steps: its mnemonic, from parts, and then its operands. Both lists end with NULL. */
void print_mnemonic(Printer *printer, const char *const *parts);
void print_operands(Printer *printer, const char *const *operands);
#define MNEMONIC(printer, ...) print_mnemonic(printer, (const char *const[]){__VA_ARGS__, NULL})
#define OPERANDS(printer, ...) print_operands(printer, (const char *const[]){__VA_ARGS__, NULL})

void print_move(Printer *printer, ValueType type, const char *to, const char *from);

/* A register for each element of a tuple, or for a single result. */
const char **result_registers(Printer *printer, const Value *value);

/* instruction.c */
void print_instruction(Printer *printer, const Value *value);

/* call.c */
void print_function_header(Buffer *out, const Function *function);
void print_parameter_loads(Printer *printer);
void print_call(Printer *printer, const Value *call);
void print_return(Printer *printer, const Value *value);

/* moves.c: moves that all happen at once */

typedef struct Move {
    ValueType type;
    const char *to, *from; /* equal registers are equal pointers */
} Move;

typedef VECTOR(Move) MoveList;

void add_move(Printer *printer, MoveList *moves, const char *to, const Value *from);
void print_parallel_moves(Printer *printer, const MoveList *moves);

/* assembly.c */
void print_assembly(Printer *printer, const Value *statement);

/* function.c */
typedef struct FunctionText {
    Buffer text;
    OriginList origins;
} FunctionText;

/* For a text that is put at `offset` in another. */
void append_origins(Arena *arena, OriginList *list, const OriginList *more, uint32_t offset);

/* The files of the user's that the module's code comes from. */
Strings list_source_files(const Module *module);
FunctionText print_function(Function *function, const Strings *files);
