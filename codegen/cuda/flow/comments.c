/* Says what the optimizer did, from the passes' remarks and from whose variables the statements compute. */
#include "codegen/cuda/printer.h"

/* A remark goes to a statement at most this many lines below its own. */
enum { REMARK_REACH = 3 };

static void list_statements(Arena *arena, Sequence *all, const Sequence *sequence) {
    FOR_EACH (Statement *, statement, sequence) {
        if (statement->text || statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP)
            vector_push(arena, all, statement);
        list_statements(arena, all, &statement->body);
        list_statements(arena, all, &statement->otherwise);
    }
}

/* The first loop of the remark's line, else the first statement near it, else the first of all. */
static Statement *place_for(const Sequence *all, const Position *positions, Position wanted) {
    Statement *nearby = NULL;
    FOR_EACH (Statement *, statement, all) {
        uint32_t distance = positions[statement_index].line - wanted.line;
        if (positions[statement_index].source != wanted.source || distance > REMARK_REACH) continue;
        if (statement->kind == STATEMENT_LOOP && !distance) return statement;
        if (!nearby) nearby = statement;
    }
    return nearby ? nearby : all->items[0];
}

static void add_remarks(Printer *printer, const Sequence *all) {
    Context *context = printer->module->context;
    Position *positions = NEW_ARRAY(printer->arena, Position, all->count);
    FOR_EACH (Statement *, statement, all) positions[statement_index] = source_position(context, statement->location);
    Map seen = {0};
    FOR_EACH (Remark, remark, &printer->remarks[printer->function->index]) {
        Position position = source_position(context, remark.location);
        if (!remark.done || remark.variable || !position.source || position.source->built_in) continue;
        const Name *text = intern_string(context, FORMAT("Line %u: %s.", position.line, remark.text));
        if (map_get_pointer(&seen, text)) continue;
        map_put_pointer(printer->arena, &seen, text, text);
        vector_push(printer->arena, &place_for(all, positions, position)->comments, text->text);
    }
}

/* The library keeps no names, so its code is known by its file. */
static const char *origin_of(Printer *printer, const Statement *statement) {
    const Source *source = source_at(printer->module->context, statement->location);
    if (source && source->built_in && strstr(source->path, "math/")) return "Math library code";
    return statement->variable ? statement->variable->function : NULL;
}

static void mark_inlined_code(Printer *printer, const Sequence *all) {
    const char *name = printer->function->source_name, *own = FORMAT("%.*s", (int)strcspn(name, "<"), name),
               *current = own;
    FOR_EACH (Statement *, statement, all) {
        const char *origin = origin_of(printer, statement);
        if (!origin || strcmp(origin, current) == 0) continue;
        if (!ends_with(own, origin)) vector_push(printer->arena, &statement->comments, FORMAT("%s, inlined.", origin));
        current = origin;
    }
}

void add_comments(Printer *printer, Sequence *body) {
    Sequence all = {0};
    list_statements(printer->arena, &all, body);
    if (!all.count) return;
    add_remarks(printer, &all);
    mark_inlined_code(printer, &all);
}
