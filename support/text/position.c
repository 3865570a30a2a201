/* Turns locations into paths, lines and columns. Lines are counted only when somebody asks. */
#include "support/context.h"

Source *source_at(const Context *context, Location location) {
    uint32_t rank = rank_among(context->source_starts.items, sizeof location, sizeof location,
                               context->source_starts.count, location);
    return rank ? context->sources.items[rank - 1] : NULL;
}

static void find_line_starts(Arena *arena, Source *source) {
    if (source->line_starts.count) return;
    const char *end = source->text + source->length;
    vector_push(arena, &source->line_starts, 0);
    for (const char *at = source->text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        vector_push(arena, &source->line_starts, (uint32_t)(at + 1 - source->text));
}

void source_find_all_lines(Context *context) {
    FOR_EACH (Source *, source, &context->sources) find_line_starts(&context->arena, source);
}

static uint32_t line_at(const Source *source, uint32_t offset) {
    return rank_among(source->line_starts.items, sizeof offset, sizeof offset, source->line_starts.count, offset);
}

Position source_position(Context *context, Location location) {
    Source *source = source_at(context, location);
    if (!source) return (Position){.path = ""};
    find_line_starts(&context->arena, source);
    uint32_t offset = location - source->start, line = line_at(source, offset);
    uint32_t begin = source->line_starts.items[line - 1];
    uint32_t end = line < source->line_starts.count ? source->line_starts.items[line] - 1 : source->length;
    if (begin == 0 && offset >= 3 && memcmp(source->text, "\xef\xbb\xbf", 3) == 0) begin = 3;
    if (end > begin && source->text[end - 1] == '\r') end--;
    Position position = {source, source->path, line, offset - begin + 1, source->text + begin, end - begin, line};
    uint32_t marks = vector_rank(&source->marks, offset, offset);
    if (marks) {
        const LineMark *mark = &source->marks.items[marks - 1];
        position.path = mark->path;
        position.line = mark->line + line - line_at(source, mark->offset);
    }
    return position;
}
