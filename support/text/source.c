/* Gives each source text its range of locations, and keeps its #line marks. */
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
