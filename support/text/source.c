/* Turns locations into paths, lines and columns. Lines are counted only when somebody asks. */
#include "support/text/source.h"

#include "support/context.h"

Source *source_add(Context *context, const char *path, const char *text, size_t length) {
    const Source *last = context->sources.count ? vector_last(&context->sources) : NULL;
    uint64_t start = last ? (uint64_t)last->start + last->length + 1 : 1;
    if (start + length >= UINT32_MAX) fail(context, 0, "%s: the sources exceed the limit of 4 GiB", path);
    Source *source = NEW(&context->arena, Source);
    *source = (Source){.path = path, .text = text, .length = (uint32_t)length, .start = (Location)start};
    vector_push(&context->arena, &context->sources, source);
    vector_push(&context->arena, &context->source_starts, source->start);
    return source;
}

void source_mark_line(Context *context, Source *source, uint32_t offset, uint32_t line, const char *path) {
    if (source->marks.count && vector_last(&source->marks).offset >= offset) return; /* the text is being read again */
    vector_push(&context->arena, &source->marks, (LineMark){offset, line, path});
}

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
