/* Machine code in SSA form, as the register allocator sees it: which values each instruction defines and uses, and
 * nothing of what it does. Every value is one register wide. An operand that needs an aligned pair or quad is a
 * vector of values, so that each of them lives, moves and spills on its own. */
#pragma once

#include "ir/ir.h"

/* A virtual register. 0 is none: as a phi's operand, it leaves the phi undefined on that edge. */
typedef uint32_t Virtual;
typedef VECTOR(Virtual) VirtualList;

/* A physical register. The files share one numbering. */
typedef uint16_t Place;

enum { FILE_COUNT = 3, MAX_PLACES = 384, NO_PLACE = MAX_PLACES, MAX_VECTOR = 4 };

/* Only the main file can spill. Whoever makes the code keeps the others within their size. */
enum { MAIN_FILE = 0 };

typedef struct Reference {
    Virtual value;
    Place place;
    uint8_t width;      /* of the vector that starts here; 0 in its later members */
    uint8_t slot : 5;   /* which of the instruction's operands this is; the allocator does not look */
    bool is_last : 1;   /* the value is dead after this node */
    bool is_tied : 1;   /* in a node's last vector, if that must be in the registers of its only result */
    bool uses_bank : 1; /* the node is faster if such uses are split between even and odd registers */
} Reference;

typedef enum NodeKind {
    NODE_INSTRUCTION,
    NODE_FIXED, /* an instruction whose places are given: an entry, a call or a return */
    NODE_PHI,   /* one use for each predecessor; a phi that has no place is in its stack slot */
    NODE_COPY,  /* defines a value as its use */

    /* The allocator adds these. Their references only name places. */
    NODE_MOVE,
    NODE_SWAP,
    NODE_SPILL,
    NODE_RELOAD,
    NODE_REMAKE, /* runs the value's definition again */
} NodeKind;

typedef struct Node {
    Reference *references; /* definitions, then uses */
    uint32_t use_count;
    uint16_t definition_count;
    uint8_t kind;
    bool has_effect;
    uint8_t clobbers[FILE_COUNT]; /* a call destroys this many registers at the start of each file */
    union {
        uint32_t position;   /* even; uses are read at it, and definitions are written just after it */
        uint32_t stack_slot; /* of a spill or a reload */
    };
} Node;

typedef VECTOR(Node *) NodeList;

typedef struct Residence {
    Virtual value;
    Place place;
} Residence;

typedef VECTOR(Residence) ResidenceList;

/* No edge leads from a block with two successors to one with several predecessors, and only those have phis. */
typedef struct CodeBlock {
    NodeList phis, nodes;
    VECTOR(struct CodeBlock *) predecessors;
    struct CodeBlock *successors[2];
    uint32_t successor_count;
    uint32_t index;
    uint32_t edge;   /* with one successor: this block's place among its predecessors */
    uint32_t weight; /* how often it runs, compared with other blocks */
    bool is_cold;
    struct CodeBlock *loop, *loop_last; /* the innermost loop's header, and in a header the loop's last block */

    /* See liveness.h. */
    VirtualList live_in; /* without the block's own phis */
    uint32_t start, end;
    uint32_t pressure, demand; /* of the main file, with and without what can be remade */

    ResidenceList entry; /* after allocation: what is in registers here, phis apart */
} CodeBlock;

/* A half-open run of positions, in a sorted list. */
typedef struct Segment {
    uint32_t start, end;
    struct Segment *next;
} Segment;

typedef struct VirtualInfo {
    Node *definition;
    CodeBlock *block; /* NULL for a floating value: one that is remade for each phi or fixed node that uses it */
    const Variable *variable;
    Segment *segments;   /* where it is live; planning uses them up */
    uint32_t start, end; /* their bounds */
    uint32_t stack_slot; /* if it is spilled */
    uint8_t file;
    bool can_remake; /* its definition has no uses and may run again anywhere */
    bool is_uniform; /* the whole warp defines it at once, and alike; the allocator does not look */
    bool is_spilled; /* its stack slot holds it for as long as it lives */
} VirtualInfo;

typedef struct Code {
    Context *context;
    Arena *arena;
    VECTOR(CodeBlock *) blocks; /* each after its dominator, and the blocks of a loop together */
    VECTOR(VirtualInfo) values;
    uint32_t stack_slot_count;

    /* See liveness.h. */
    uint32_t pressure[FILE_COUNT];
    uint32_t demand;      /* the main file's pressure, without what can be remade and without calls */
    uint32_t call_demand; /* likewise, at the calls that destroy only some registers */
} Code;

void code_initialize(Code *code, Context *context, Arena *arena);
Virtual code_new_value(Code *code, unsigned file);

/* Gives the node zeroed references. */
void node_initialize(Code *code, Node *node, NodeKind kind, uint32_t definition_count, uint32_t use_count);
Node *node_new(Code *code, NodeKind kind, uint32_t definition_count, uint32_t use_count);

/* Records the node as the definition of its values. */
void node_define(Code *code, Node *node, CodeBlock *block);

/* Drops the nodes that no effect depends on. */
void code_remove_dead(Code *code);

static inline VirtualInfo *value_info(const Code *code, Virtual value) {
    return &code->values.items[value];
}
static inline Reference *node_uses(const Node *node) {
    return node->references + node->definition_count;
}

/* The first of the node's tied uses, of which it has one for each definition; or NULL. */
static inline Reference *tied_uses(const Node *node) {
    Reference *end = node_uses(node) + node->use_count;
    return node->use_count && end[-1].is_tied ? end - node->definition_count : NULL;
}

#define FOR_EACH_DEFINITION(reference, node)                                                                           \
    for (Reference *reference = (node)->references; reference < node_uses(node); reference++)
#define FOR_EACH_OPERAND(reference, node)                                                                              \
    for (Reference *reference = node_uses(node), *reference##_end = reference + (node)->use_count;                     \
         reference < reference##_end; reference++)
