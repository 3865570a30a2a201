/* Expands sums and constant multiples, through an extension only where the narrow operation cannot wrap. */
#include "ir/analysis/values/linear.h"

#include "ir/analysis/values/range.h"

enum { MAX_STEPS = 48 };

typedef struct Expansion {
    Linear *form;
    unsigned steps_left;
    bool is_full;
} Expansion;

static void add_addend(Expansion *expansion, Addend addend) {
    Linear *form = expansion->form;
    if (addend.extension == EXTENSION_UNSIGNED && value_is_non_negative(addend.value))
        addend.extension = EXTENSION_SIGNED;
    uint32_t at = 0;
    for (; at < form->count && form->addends[at].value->id <= addend.value->id; at++) {
        Addend *known = &form->addends[at];
        if (known->value != addend.value || known->extension != addend.extension) continue;
        known->factor += addend.factor;
        if (!known->factor) memmove(known, known + 1, (--form->count - at) * sizeof *known);
        return;
    }
    if (form->count == MAX_ADDENDS) {
        expansion->is_full = true;
        return;
    }
    memmove(form->addends + at + 1, form->addends + at, (form->count++ - at) * sizeof addend);
    form->addends[at] = addend;
}

static uint64_t extended_constant(const Value *constant, Extension extension) {
    return extension == EXTENSION_UNSIGNED ? constant->bits : (uint64_t)constant_signed(constant);
}

/* Whether extending the result equals extending the operands. For a result that is not negative either kind may serve,
 * and `*extension` becomes the one that does. */
static bool distributes(const Value *value, Extension *extension) {
    if (*extension == EXTENSION_NONE || value_never_wraps(value, *extension == EXTENSION_SIGNED)) return true;
    if (*extension == EXTENSION_SIGNED || !value_never_wraps(value, true) || !value_is_non_negative(value))
        return false;
    *extension = EXTENSION_SIGNED;
    return true;
}

static void expand(Expansion *expansion, const Value *value, uint64_t factor, Extension extension);

static bool expand_operation(Expansion *expansion, const Value *value, uint64_t factor, Extension extension) {
    Opcode opcode = value_opcode(value);
    int64_t scale;
    switch (opcode) {
    case OP_POINTER_ADD:
    case OP_ADD:
    case OP_SUB:
        if (opcode == OP_POINTER_ADD ? extension != EXTENSION_NONE : !distributes(value, &extension)) return false;
        expand(expansion, operand(value, 0), factor, extension);
        expand(expansion, operand(value, 1), opcode == OP_SUB ? -factor : factor, extension);
        return true;
    case OP_MUL:
    case OP_SHL:
        if (!value_is_scaled(value, &scale) || !distributes(value, &extension)) return false;
        if (extension == EXTENSION_UNSIGNED) scale = (uint32_t)scale;
        expand(expansion, operand(value, 0), factor * (uint64_t)scale, extension);
        return true;
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U:
        if (!value_is(operand(value, 1), OP_CONSTANT)) return false;
        extension = opcode == OP_MUL_WIDE_S ? EXTENSION_SIGNED : EXTENSION_UNSIGNED;
        expand(expansion, operand(value, 0), factor * extended_constant(operand(value, 1), extension), extension);
        return true;
    case OP_EXTEND_S:
    case OP_EXTEND_U:
        expand(expansion, operand(value, 0), factor, opcode == OP_EXTEND_S ? EXTENSION_SIGNED : EXTENSION_UNSIGNED);
        return true;
    default: return false;
    }
}

static void expand(Expansion *expansion, const Value *value, uint64_t factor, Extension extension) {
    if (value_is(value, OP_CONSTANT)) {
        expansion->form->constant += factor * extended_constant(value, extension);
        return;
    }
    if (expansion->steps_left) {
        expansion->steps_left--;
        if (expand_operation(expansion, value, factor, extension)) return;
    }
    add_addend(expansion, (Addend){value, factor, extension});
}

void linear_form(const Value *value, Linear *form) {
    Expansion expansion = {.form = form, .steps_left = MAX_STEPS};
    form->constant = form->count = 0;
    expand(&expansion, value, 1, EXTENSION_NONE);
    if (!expansion.is_full) return;
    form->constant = 0;
    form->count = 1;
    form->addends[0] = (Addend){value, 1, EXTENSION_NONE};
}

bool linear_difference(const Value *a, const Value *b, Linear *form) {
    Expansion expansion = {.form = form, .steps_left = MAX_STEPS};
    form->constant = form->count = 0;
    expand(&expansion, a, 1, EXTENSION_NONE);
    expand(&expansion, b, UINT64_MAX, EXTENSION_NONE);
    return !expansion.is_full;
}

bool linear_is_parallel(const Linear *a, const Linear *b) {
    if (a->count != b->count) return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const Addend *x = &a->addends[i], *y = &b->addends[i];
        if (x->value != y->value || x->factor != y->factor || x->extension != y->extension) return false;
    }
    return true;
}

uint64_t linear_hash(const Linear *form) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < form->count; i++)
        hash = hash_mix(hash_mix(hash, form->addends[i].value->id + 1), form->addends[i].factor);
    return hash >> 1;
}
