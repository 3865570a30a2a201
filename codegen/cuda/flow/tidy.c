/* Makes the nested statements read as a person's would: a goto falls through or becomes break or continue, an arm that
 * leaves becomes a guard, and a loop's first or last guard becomes its test. */
#include "codegen/cuda/printer.h"

/* From these depths on, an early return is kept as a guard, and so is any early exit even if that takes a goto. */
enum { RETURN_NESTING_LIMIT = 2, NESTING_LIMIT = 12 };

/* Where control goes without a goto. */
typedef struct Surroundings {
    const Block *next;            /* on falling off the end */
    bool ends_function;           /* likewise */
    const Block *header, *follow; /* on continue and on break */
    unsigned depth;
} Surroundings;

typedef struct Tidier {
    Printer *printer;
    const Block **aliases; /* by index: the block that a label only jumps on to, or NULL */
} Tidier;

static const Block *destination(const Tidier *tidier, const Block *block) {
    for (uint32_t steps = tidier->printer->layout.count; tidier->aliases[block->index] && steps--;)
        block = tidier->aliases[block->index];
    return block;
}

static void find_aliases(Tidier *tidier, const Sequence *sequence) {
    FOR_EACH (Statement *, statement, sequence) {
        const Statement *next = statement_index + 1 < sequence->count ? sequence->items[statement_index + 1] : NULL;
        if (statement->kind == STATEMENT_LABEL && next && next->kind == STATEMENT_GOTO &&
            next->block != statement->block)
            tidier->aliases[statement->block->index] = next->block;
        find_aliases(tidier, &statement->body);
        find_aliases(tidier, &statement->otherwise);
    }
}

static bool leaves(const Sequence *sequence) {
    return sequence->count &&
           (vector_last(sequence)->kind == STATEMENT_GOTO || vector_last(sequence)->kind == STATEMENT_LEAVE);
}

static bool is_blank(const Sequence *sequence) {
    FOR_EACH (Statement *, statement, sequence)
        if (statement->kind != STATEMENT_SIMPLE || statement->text) return false;
    return true;
}

static void swap_arms(Statement *branch) {
    Sequence body = branch->body;
    branch->body = branch->otherwise;
    branch->otherwise = body;
    branch->condition = negated(branch->condition);
}

static void append_all(Tidier *tidier, Sequence *sequence, Sequence *more) {
    FOR_EACH (Statement *, statement, more) vector_push(tidier->printer->arena, sequence, statement);
    *more = (Sequence){0};
}

static void tidy_into(Tidier *tidier, Sequence *out, const Sequence *sequence, Surroundings outer);

static Sequence tidy(Tidier *tidier, const Sequence *sequence, Surroundings surroundings) {
    Sequence out = {0};
    tidy_into(tidier, &out, sequence, surroundings);
    return out;
}

static bool only_leaves(const Sequence *sequence) {
    return sequence->count == 1 && leaves(sequence);
}

static void tidy_if(Tidier *tidier, Sequence *out, Statement *branch, Surroundings surroundings) {
    if (only_leaves(&branch->otherwise)) swap_arms(branch);
    bool stays_flat =
        only_leaves(&branch->body) && branch->otherwise.count > 2 &&
        surroundings.depth >= (branch->body.items[0]->kind == STATEMENT_LEAVE ? RETURN_NESTING_LIMIT : NESTING_LIMIT);
    Surroundings inner = surroundings;
    inner.depth++;
    branch->body = tidy(tidier, &branch->body,
                        stays_flat ? (Surroundings){NULL, false, inner.header, inner.follow, inner.depth} : inner);
    if (leaves(&branch->body) && branch->body.count <= 2 && branch->otherwise.count > 2) {
        /* A guard already. What follows goes straight out, so that a long chain of them is not copied again and again.
         */
        Sequence rest = branch->otherwise;
        branch->otherwise = (Sequence){0};
        vector_push(tidier->printer->arena, out, branch);
        tidy_into(tidier, out, &rest, surroundings);
        return;
    }
    branch->otherwise = tidy(tidier, &branch->otherwise, leaves(&branch->body) ? surroundings : inner);
    bool is_other_the_guard =
        leaves(&branch->otherwise) && (!leaves(&branch->body) || branch->otherwise.count < branch->body.count);
    if (is_other_the_guard || (is_blank(&branch->body) && !is_blank(&branch->otherwise))) swap_arms(branch);
    vector_push(tidier->printer->arena, out, branch);
    if (leaves(&branch->body) || is_blank(&branch->otherwise)) append_all(tidier, out, &branch->otherwise);
}

static bool is_word(const Statement *statement, const char *word) {
    return statement->kind == STATEMENT_LEAVE && strcmp(statement->text, word) == 0;
}

static bool is_guard(const Statement *statement, const char *word) {
    return statement->kind == STATEMENT_IF && statement->body.count == 1 && is_word(statement->body.items[0], word) &&
           !statement->otherwise.count;
}

static bool has_continue(const Sequence *sequence) {
    FOR_EACH (Statement *, statement, sequence)
        if (is_word(statement, "continue") || (statement->kind == STATEMENT_IF &&
                                               (has_continue(&statement->body) || has_continue(&statement->otherwise))))
            return true;
    return false;
}

static void tidy_loop(Tidier *tidier, Statement *loop, Surroundings surroundings) {
    Sequence *body = &loop->body;
    *body =
        tidy(tidier, body, (Surroundings){loop->block, false, loop->block, surroundings.next, surroundings.depth + 1});
    if (body->count && surroundings.ends_function && is_guard(vector_last(body), "return"))
        vector_last(body)->body.items[0]->text = "break";
    if (body->count && is_guard(body->items[0], "break")) {
        loop->test = TEST_FIRST;
        loop->condition = negated(body->items[0]->condition);
        *body = (Sequence){body->items + 1, body->count - 1, 0};
    } else if (body->count && is_guard(vector_last(body), "break") && !has_continue(body)) {
        loop->test = TEST_LAST;
        loop->condition = negated(vector_pop(body)->condition);
    }
}

static void tidy_goto(Tidier *tidier, Sequence *out, Statement *jump, Surroundings surroundings) {
    const Block *target = jump->block = destination(tidier, jump->block);
    if (target == surroundings.next) return;
    if (target == surroundings.header || target == surroundings.follow) {
        jump->kind = STATEMENT_LEAVE;
        jump->text = target == surroundings.header ? "continue" : "break";
    } else {
        tidier->printer->goto_counts[target->index]++;
    }
    vector_push(tidier->printer->arena, out, jump);
}

static bool is_alias(const Tidier *tidier, const Statement *statement) {
    return statement->kind == STATEMENT_LABEL && tidier->aliases[statement->block->index];
}

static void tidy_into(Tidier *tidier, Sequence *out, const Sequence *sequence, Surroundings outer) {
    FOR_EACH (Statement *, statement, sequence) {
        Surroundings surroundings = outer;
        if (statement_index + 1 < sequence->count) {
            const Statement *next = sequence->items[statement_index + 1];
            surroundings.next = next->kind == STATEMENT_LABEL ? destination(tidier, next->block) : NULL;
            surroundings.ends_function = false;
        }
        if (statement->kind == STATEMENT_LOOP) tidy_loop(tidier, statement, surroundings);
        if (statement->kind == STATEMENT_IF)
            tidy_if(tidier, out, statement, surroundings);
        else if (statement->kind == STATEMENT_GOTO)
            tidy_goto(tidier, out, statement, surroundings);
        else if (!is_alias(tidier, statement) && !(surroundings.ends_function && is_word(statement, "return")))
            vector_push(tidier->printer->arena, out, statement);
    }
}

/* A constant that a variable is known to hold, and those that were known before it. */
typedef struct Known {
    const Statement *assignment;
    const struct Known *earlier;
} Known;

static bool is_known(const Known *known, const Statement *assignment) {
    while (known && known->assignment->assigned != assignment->assigned) known = known->earlier;
    return known && strcmp(known->assignment->text, assignment->text) == 0;
}

/* Several ways into a block often give a phi the same constant. Anything but an assignment ends what is known. */
static void drop_repeated_constants(Arena *arena, const Sequence *sequence, const Known *known) {
    FOR_EACH (Statement *, statement, sequence) {
        const Known *inherited = statement->kind == STATEMENT_IF ? known : NULL;
        drop_repeated_constants(arena, &statement->body, inherited);
        drop_repeated_constants(arena, &statement->otherwise, inherited);
        if (statement->assigns_constant && is_known(known, statement))
            *statement = (Statement){.mentions = statement->mentions};
        else
            known = statement->assigned ? arena_copy(arena, &(Known){statement, known}, sizeof(Known)) : NULL;
    }
}

static void drop_unused_labels(const Printer *printer, Sequence *sequence) {
    uint32_t kept = 0;
    FOR_EACH (Statement *, statement, sequence) {
        drop_unused_labels(printer, &statement->body);
        drop_unused_labels(printer, &statement->otherwise);
        if (statement->kind != STATEMENT_LABEL || printer->goto_counts[statement->block->index])
            sequence->items[kept++] = statement;
    }
    sequence->count = kept;
}

void tidy_function(Printer *printer, Sequence *body) {
    Tidier tidier = {printer, NEW_ARRAY(printer->arena, const Block *, printer->layout.count)};
    printer->goto_counts = NEW_ARRAY(printer->arena, uint32_t, printer->layout.count);
    drop_repeated_constants(printer->arena, body, NULL);
    find_aliases(&tidier, body);
    *body = tidy(&tidier, body, (Surroundings){.ends_function = true});
    drop_unused_labels(printer, body);
}
