/* Writes the statements out. A variable is declared in the innermost braces that hold all its mentions, by its first
 * assignment if that is at their level. C++ lets no goto pass an initializer, so one that is jumped over is split. */
#include "codegen/cuda/printer.h"
#include "ir/analysis/flow/loops.h"

typedef struct Scope {
    struct Scope *parent;
    const Statement *holder; /* the parent's statement that it is part of */
    uint32_t depth;
} Scope;

typedef struct Label {
    uint32_t number, first_goto;
} Label;

typedef struct Writer {
    Printer *printer;
    Buffer out;
    LocalList locals;
    Map declarations;       /* the LocalList that each statement opens */
    Map is_jumped_over;     /* by statement */
    const Statement *first; /* of the function */
    bool jumps_backward;
    Label *labels; /* by a block's index */
    uint32_t statement_count;
} Writer;

static void mention(Writer *writer, const LocalList *locals, Scope *scope, const Statement *statement) {
    FOR_EACH (Local *, local, locals) {
        if (local->is_parameter) continue;
        if (!local->scope) {
            local->scope = scope;
            local->opening = statement;
            vector_push(writer->printer->arena, &writer->locals, local);
        }
        for (const Scope *other = scope; other != local->scope;) {
            if (other->depth > local->scope->depth) {
                other = other->parent;
            } else {
                local->opening = local->scope->holder;
                local->scope = local->scope->parent;
            }
        }
    }
}

/* For a label, returns the number of the first goto to it. */
static uint32_t note_jump(Writer *writer, const Statement *statement) {
    if (statement->kind != STATEMENT_LABEL && statement->kind != STATEMENT_GOTO) return UINT32_MAX;
    Label *label = &writer->labels[statement->block->index];
    if (statement->kind == STATEMENT_GOTO) {
        writer->jumps_backward |= label->number;
        if (!label->first_goto) label->first_goto = writer->statement_count;
        return UINT32_MAX;
    }
    label->number = ++writer->printer->label_count;
    return label->first_goto;
}

/* Statements are numbered as they are written. Returns the number of the first goto to any label in the sequence. */
static uint32_t find_scopes(Writer *writer, const Sequence *sequence, Scope *parent, const Statement *holder) {
    Arena *arena = writer->printer->arena;
    Scope *scope = NEW(arena, Scope);
    *scope = (Scope){parent, holder, parent ? parent->depth + 1 : 0};
    uint32_t earliest = UINT32_MAX, *numbers = NEW_ARRAY(arena, uint32_t, sequence->count);
    FOR_EACH (Statement *, statement, sequence) {
        numbers[statement_index] = ++writer->statement_count;
        mention(writer, &statement->mentions, scope, statement);
        mention(writer, &statement->condition.mentions, scope, statement);
        uint32_t jump = note_jump(writer, statement);
        uint32_t inner[] = {find_scopes(writer, &statement->body, scope, statement),
                            find_scopes(writer, &statement->otherwise, scope, statement)};
        for (unsigned i = 0; i < 2; i++) jump = inner[i] < jump ? inner[i] : jump;
        for (uint32_t i = statement_index; i-- && numbers[i] > jump;)
            map_put_pointer(arena, &writer->is_jumped_over, sequence->items[i], writer);
        earliest = jump < earliest ? jump : earliest;
    }
    return earliest;
}

/* Going back past a declaration would lose the variable's value, so then all are declared first. */
static void place_declarations(Writer *writer) {
    Arena *arena = writer->printer->arena;
    FOR_EACH (Local *, local, &writer->locals) {
        const Statement *opening = writer->jumps_backward ? writer->first : local->opening;
        LocalList *list = map_get_pointer(&writer->declarations, opening);
        if (!list) map_put_pointer(arena, &writer->declarations, opening, list = NEW(arena, LocalList));
        vector_push(arena, list, local);
    }
}

static void start_line(Writer *writer, unsigned depth) {
    memset(buffer_extend(&writer->out, 2 * depth), ' ', 2 * depth);
}

/* "float " or "const int *" */
static const char *type_prefix(Printer *printer, const Local *local) {
    return local->vector_type ? FORMAT("%s ", local->vector_type) : declaration_text(printer->arena, local->type, "");
}

/* Returns the type that the statement itself is to start with. */
static const char *write_declarations(Writer *writer, const Statement *statement, unsigned depth) {
    const LocalList *locals = map_get_pointer(&writer->declarations, statement);
    const char *own = "", *open = NULL;
    if (!locals) return own;
    uint32_t line_start = 0;
    FOR_EACH (Local *, local, locals) {
        const char *prefix = type_prefix(writer->printer, local);
        bool initializes = local == statement->assigned && starts_with(statement->text + strlen(local->name), " = ");
        if (initializes && !map_get_pointer(&writer->is_jumped_over, statement)) {
            own = prefix;
        } else if (open && strcmp(open, prefix) == 0 && writer->out.count - line_start < 100) {
            writer->out.count -= (uint32_t)strlen(";\n");
            buffer_format(&writer->out, ", %s%s;\n", local->type.is_pointer ? "*" : "", local->name);
        } else {
            line_start = writer->out.count;
            start_line(writer, depth);
            buffer_format(&writer->out, "%s%s;\n", open = prefix, local->name);
        }
    }
    return own;
}

static const char *label_text(const Writer *writer, const Block *block) {
    return arena_format(writer->printer->arena, "join%u", writer->labels[block->index].number);
}

static void write_sequence(Writer *writer, const Sequence *sequence, unsigned depth);

static void write_braced(Writer *writer, const Sequence *sequence, unsigned depth) {
    buffer_text(&writer->out, "{\n");
    write_sequence(writer, sequence, depth + 1);
    start_line(writer, depth);
    buffer_char(&writer->out, '}');
}

static bool stands_alone(const Writer *writer, const Sequence *sequence) {
    return sequence->count == 1 && !sequence->items[0]->comments.count &&
           !map_get_pointer(&writer->declarations, sequence->items[0]);
}

static const char *simple_text(Writer *writer, const Statement *statement) {
    Printer *printer = writer->printer;
    return statement->kind == STATEMENT_GOTO ? FORMAT("goto %s", label_text(writer, statement->block))
                                             : statement->text;
}

static void write_if(Writer *writer, const Statement *branch, unsigned depth) {
    Buffer *out = &writer->out;
    buffer_format(out, "if (%s) ", branch->condition.is_true.text);
    const char *only = stands_alone(writer, &branch->body) && !branch->otherwise.count
                           ? simple_text(writer, branch->body.items[0])
                           : NULL;
    if (only && strlen(only) + strlen(branch->condition.is_true.text) < 100) {
        buffer_format(out, "%s;", only);
        return;
    }
    write_braced(writer, &branch->body, depth);
    if (!branch->otherwise.count) return;
    buffer_text(out, " else ");
    if (stands_alone(writer, &branch->otherwise) && branch->otherwise.items[0]->kind == STATEMENT_IF)
        write_if(writer, branch->otherwise.items[0], depth);
    else
        write_braced(writer, &branch->otherwise, depth);
}

/* Once nvcc has unrolled a loop that waits for another thread, ptxas may no longer let that thread run. */
static bool may_wait(const Loop *loop) {
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (value->uses && value_properties(value) & READS_MEMORY && !value_is_removable(value)) return true;
    return false;
}

static void write_loop(Writer *writer, const Statement *loop, unsigned depth) {
    Buffer *out = &writer->out;
    if (loop->block->unroll == UNROLL_NEVER || may_wait(loop->block->loop)) {
        buffer_text(out, "#pragma unroll 1\n");
        start_line(writer, depth);
    }
    if (loop->test == TEST_FIRST)
        buffer_format(out, "while (%s) ", loop->condition.is_true.text);
    else
        buffer_text(out, loop->test == TEST_LAST ? "do " : "for (;;) ");
    write_braced(writer, &loop->body, depth);
    if (loop->test == TEST_LAST) buffer_format(out, " while (%s);", loop->condition.is_true.text);
}

static void write_sequence(Writer *writer, const Sequence *sequence, unsigned depth) {
    Buffer *out = &writer->out;
    FOR_EACH (Statement *, statement, sequence) {
        FOR_EACH (const char *, comment, &statement->comments) {
            start_line(writer, depth);
            buffer_format(out, "// %s\n", comment);
        }
        const char *type = write_declarations(writer, statement, depth);
        if (statement->kind == STATEMENT_SIMPLE && !statement->text) continue;
        start_line(writer, depth - (statement->kind == STATEMENT_LABEL));
        switch (statement->kind) {
        case STATEMENT_IF: write_if(writer, statement, depth); break;
        case STATEMENT_LOOP: write_loop(writer, statement, depth); break;
        case STATEMENT_LABEL: buffer_format(out, "%s:;", label_text(writer, statement->block)); break;
        default: buffer_format(out, "%s%s;", type, simple_text(writer, statement));
        }
        buffer_char(out, '\n');
    }
}

const char *write_body(Printer *printer, Sequence *body) {
    Writer writer = {.printer = printer,
                     .out.arena = printer->arena,
                     .first = body->count ? body->items[0] : NULL,
                     .labels = NEW_ARRAY(printer->arena, Label, printer->layout.count)};
    find_scopes(&writer, body, NULL, NULL);
    place_declarations(&writer);
    buffer_text(&writer.out, buffer_string(&printer->array_text));
    write_sequence(&writer, body, 1);
    return wrap_lines(printer->arena, buffer_string(&writer.out));
}
