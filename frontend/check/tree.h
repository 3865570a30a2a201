/* Checked expressions and statements, which constant evaluation runs and lowering turns into IR.
 *
 * Nothing is implicit in them. References have become pointers, operators on classes have become calls, and every
 * conversion, temporary and destructor is spelled out. A prvalue of class or array type is evaluated into a
 * destination that its user supplies. */
#pragma once

#include "frontend/check/entities.h"

typedef enum {
    EXPRESSION_CONSTANT, /* `bits`: an integer extended to 64 bits, a floating-point number's bits or a pointer */
    EXPRESSION_OBJECT,   /* a variable; one of reference type appears as a pointer */
    EXPRESSION_ROUTINE,
    EXPRESSION_DEREFERENCE,
    EXPRESSION_ADDRESS,
    EXPRESSION_MEMBER,      /* the part of `left` at `bits` bytes: `field`, or a base if that is NULL */
    EXPRESSION_LOAD,        /* the value of a glvalue: for a class, a trivial copy */
    EXPRESSION_CONVERT,     /* between scalars, or to void */
    EXPRESSION_UNARY,       /* - ~ ! */
    EXPRESSION_BINARY,      /* both operands have one type, except in a shift */
    EXPRESSION_OFFSET,      /* the pointer `left` plus the integer `right` times `bits` bytes */
    EXPRESSION_CONDITIONAL, /* `condition ? left : right`, also for && and || */
    EXPRESSION_COMMA,
    EXPRESSION_ASSIGN,     /* stores `right`, evaluated first, in `left` */
    EXPRESSION_MODIFY,     /* evaluates `condition` if any, then stores in `left` a `right` that uses its old value */
    EXPRESSION_OLD_VALUE,  /* within a modification: that of its place, or of its `condition` */
    EXPRESSION_INITIALIZE, /* evaluates `right` into `left` */
    EXPRESSION_TEMPORARY,  /* evaluates `left` into `object`, and designates that */
    EXPRESSION_FULL,       /* evaluates `left`, then destroys those of `temporaries` that it made */
    EXPRESSION_CALL,       /* of `left`, a function pointer. A constructor gets the destination as `this` */
    EXPRESSION_AGGREGATE,
    EXPRESSION_REPEAT,     /* evaluates `right` for each value of `object` from 0 up to `left` */
    EXPRESSION_OPERATION,  /* the IR operation named by `mnemonic` */
    EXPRESSION_STATEMENTS, /* ({ ...; left; }) */
    /* These await a context, and never leave the checker. */
    EXPRESSION_OVERLOADS,
    EXPRESSION_BRACES,
    EXPRESSION_BOUND, /* the member function `right`, with `left` for `this` */
} ExpressionKind;

enum { OLD_PLACE, OLD_OPERAND };

typedef enum { PRVALUE, LVALUE, XVALUE } Category;

typedef struct {
    uint64_t offset;
    const Field *bit_field;
    Expression *value;
} Element;

/* Clears the destination if asked, evaluates the elements into it, and last evaluates `finish`. */
typedef struct {
    bool clears;
    VECTOR(Element) elements;
    Object *self; /* if set, points at the destination meanwhile */
    Expression *finish;
} Aggregate;

typedef struct {
    Name *name;
    Entities candidates;
    Expression *object; /* of a member call */
    Arguments arguments;
    bool has_arguments, is_qualified;
    bool allows_argument_lookup;
    bool is_member_address; /* `&Class::name` */
} Overloads;

/* `.field =`, GNU's `[index] =`, or neither. */
typedef struct {
    Name *field;
    const Expression *index;
} Designator;

typedef struct {
    Expressions items;
    VECTOR(Designator) designators; /* for the leading items */
    bool is_parenthesized;          /* C++20's list for an aggregate, which may narrow but not leave out braces */
} Braces;

struct Expression {
    uint8_t kind;       /* ExpressionKind */
    uint8_t category;   /* Category */
    uint8_t punctuator; /* TokenKind */
    bool is_postfix : 1, constructs : 1;
    bool has_self : 1;                   /* a call's first argument is `this` */
    bool is_assignment : 1;              /* a call written as one, whose second argument is evaluated first */
    bool is_null_literal : 1;            /* 0 as written, which converts to any pointer */
    bool is_likely : 1, is_unlikely : 1; /* a conversion that stands for __builtin_expect */
    bool is_true_in_constants : 1;       /* a conversion of false that stands for __builtin_is_constant_evaluated */
    bool is_named : 1; /* written as a name or a member, without parentheses, which matters to decltype */
    bool is_string_literal : 1;
    bool chooses_bit_field : 1; /* a conditional that has loaded its arms, since no address could stand for them */
    bool is_library : 1;        /* arithmetic of the device headers, which is never contracted */
    Location location;
    CType *type;
    Expression *left;
    union {
        Expression *right;
        const Field *field;
        Expressions *arguments;
    };
    union {
        uint64_t bits;
        Object *object;
        Routine *routine;
        Expression *condition;
        Objects *temporaries;
        Aggregate *aggregate;
        const char *mnemonic;
        Statement *statement;
        Overloads *overloads;
        Braces *braces;
    };
};

struct Label {
    Name *name;
    Location location;
    bool is_defined;
    Object *live;        /* the latest variable in scope there that needs destroying */
    struct Block *block; /* lowering's */
};

typedef struct {
    uint64_t first, last;
    uint64_t order; /* by which a switch's cases ascend */
    Label *label;
} Case;

typedef struct {
    char letter; /* of its constraint */
    bool is_read;
    int32_t tied;      /* the output whose register an input shares, or -1 */
    Expression *value; /* an lvalue for an output */
} AsmOperand;

typedef struct {
    const char *text;
    VECTOR(AsmOperand) operands;
    uint32_t output_count;
    bool is_volatile, clobbers_memory;
} AsmStatement;

typedef enum {
    STATEMENT_BLOCK, /* runs `body` and its successors, then destroys the variables from `live` to `outer_live` */
    STATEMENT_EXPRESSION,
    STATEMENT_DECLARE, /* `object` begins to exist, and `value` if any initializes it */
    STATEMENT_IF,
    STATEMENT_LOOP,   /* tests `value`, runs `body`, then `step` at `label`; leaves to `exit` */
    STATEMENT_SWITCH, /* goes to one of `cases`, or else to `label` or `exit` */
    STATEMENT_LABEL,
    STATEMENT_GOTO,   /* also break and continue; destroys the variables from `live` to the label's */
    STATEMENT_RETURN, /* evaluates `value`, then destroys the variables from `live` */
    STATEMENT_ASM,
} StatementKind;

struct Statement {
    StatementKind kind;
    Location location;
    Statement *next;
    Expression *value;
    Statement *body;
    Label *label;
    Object *live;
    union {
        Object *object;
        Object *outer_live;
        Statement *otherwise;
        AsmStatement *assembly;
        struct {
            Label *exit;
            Expression *step;
            bool tests_last;
            uint32_t unroll; /* as in a Block */
            VECTOR(Case) cases;
        };
    };
};
