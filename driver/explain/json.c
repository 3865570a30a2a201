/* The report as JSON. docs/explain.md lists the fields. */
#include "driver/explain/report.h"

typedef struct Writer {
    Explanation *explanation;
    Buffer *out;
    bool for_page;
    VECTOR(const Source *) sources; /* those that the page must show */
    Map source_numbers;             /* each plus one */
} Writer;

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static size_t character_length(const unsigned char *text, size_t available) {
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc2 || text[0] > 0xf4 || length > available) return 0;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    bool is_overlong = (text[0] == 0xe0 && text[1] < 0xa0) || (text[0] == 0xf0 && text[1] < 0x90);
    bool is_no_character = (text[0] == 0xed && text[1] >= 0xa0) || (text[0] == 0xf4 && text[1] >= 0x90);
    return is_overlong || is_no_character ? 0 : length;
}

/* How many bytes at `text` stand for themselves in a string. `<` does not, so that no text can end a script element. */
static size_t plain_length(const unsigned char *text, size_t available) {
    size_t length = 0;
    for (size_t step = 1; step && length < available; length += step) {
        unsigned char byte = text[length];
        step = byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\' && byte != '<'
                           : character_length(text + length, available - length);
    }
    return length;
}

/* A byte that is not UTF-8 is taken as Latin-1. */
static void write_characters(Buffer *out, const char *text, size_t length) {
    const unsigned char *at = (const unsigned char *)text, *end = at + length;
    buffer_char(out, '"');
    for (;; at++) {
        size_t plain = plain_length(at, (size_t)(end - at));
        buffer_bytes(out, at, plain);
        if ((at += plain) == end) break;
        buffer_text(out, *at == '\n' ? "\\n" : *at == '\t' ? "\\t" : "\\u");
        if (*at != '\n' && *at != '\t') buffer_hexadecimal(out, *at, 4);
    }
    buffer_char(out, '"');
}

/* Starts a member, or with no key an element, after a comma if one is due. */
static void begin(Writer *writer, const char *key) {
    Buffer *out = writer->out;
    if (!strchr("[{", out->items[out->count - 1])) buffer_char(out, ',');
    if (!key) return;
    buffer_char(out, '"');
    buffer_text(out, key);
    buffer_text(out, "\":");
}

static void open_bracket(Writer *writer, const char *key, char bracket) {
    begin(writer, key);
    buffer_char(writer->out, bracket);
}

static void put_number(Writer *writer, const char *key, uint64_t number) {
    begin(writer, key);
    buffer_unsigned(writer->out, number);
}

static void put_truth(Writer *writer, const char *key, bool truth) {
    begin(writer, key);
    buffer_text(writer->out, truth ? "true" : "false");
}

/* What is not known is left out. */
static void put_string(Writer *writer, const char *key, const char *text) {
    if (!text) return;
    begin(writer, key);
    write_characters(writer->out, text, strlen(text));
}

/* The page addresses a line of the user's source by the source's number and the line's place in its text. */
static void put_anchor(Writer *writer, const char *key, Location location) {
    Arena *arena = writer->explanation->arena;
    Position position = source_position(writer->explanation->module->context, location);
    if (!position.source || position.source->built_in) {
        put_string(writer, key, "");
        return;
    }
    uintptr_t number = (uintptr_t)map_get_pointer(&writer->source_numbers, position.source);
    if (!number) {
        vector_push(arena, &writer->sources, position.source);
        map_put_pointer(arena, &writer->source_numbers, position.source, (void *)(number = writer->sources.count));
    }
    put_string(writer, key, arena_format(arena, "%u:%u", (unsigned)number - 1, position.physical_line));
}

static void put_location(Writer *writer, const char *key, Location location) {
    Position position = source_position(writer->explanation->module->context, location);
    open_bracket(writer, key, '{');
    put_string(writer, "file", position.path);
    put_number(writer, "line", position.line);
    if (writer->for_page) put_anchor(writer, "anchor", location);
    buffer_char(writer->out, '}');
}

static void put_row(Writer *writer, const VariableRow *row) {
    open_bracket(writer, NULL, '{');
    put_string(writer, "name", row->variable->name->text);
    put_string(writer, "function", row->variable->function);
    if (writer->for_page) put_string(writer, "label", row->label);
    put_string(writer, "type", row->variable->type);
    put_location(writer, "declared", row->variable->location);
    put_string(writer, "place", home_name(row->home));
    put_string(writer, "registers", row->registers);
    if (row->home >= HOME_LOCAL) put_number(writer, "bytes", row->size);
    put_string(writer, "reason", row->reason);
    put_location(writer, "cause", row->cause);
    put_string(writer, "remedy", row->remedy);
    if (row->place) put_truth(writer, "live_at_peak", row->place->is_live_at_peak);
    if (row->place && writer->for_page) {
        open_bracket(writer, "live", '[');
        FOR_EACH (LiveSpan, span, &row->place->live) {
            put_number(writer, NULL, span.first);
            put_number(writer, NULL, span.end);
        }
        buffer_char(writer->out, ']');
    }
    buffer_char(writer->out, '}');
}

static void put_occupancy(Writer *writer, const KernelReport *report) {
    const Occupancy *occupancy = &report->occupancy;
    open_bracket(writer, "occupancy", '{');
    put_number(writer, "block_size", occupancy->block_size);
    put_truth(writer, "block_size_assumed", !report->kernel->max_threads);
    put_number(writer, "blocks", occupancy->blocks);
    put_number(writer, "warps", occupancy->warps);
    put_number(writer, "most_warps", occupancy->most_warps);
    put_string(writer, "limit", limit_name(occupancy->limit));
    if (occupancy->next_warps) {
        open_bracket(writer, "next", '{');
        put_number(writer, "registers", occupancy->next_registers);
        put_number(writer, "shared_bytes", occupancy->next_shared);
        put_number(writer, "warps", occupancy->next_warps);
        buffer_char(writer->out, '}');
    }
    buffer_char(writer->out, '}');
}

static void put_pressure(Writer *writer, const KernelUsage *usage) {
    open_bracket(writer, "peak", '{');
    put_number(writer, "registers", usage->peak_registers);
    put_location(writer, "at", usage->peak);
    buffer_char(writer->out, '}');
    if (!writer->for_page) return;
    open_bracket(writer, "pressure", '[');
    FOR_EACH (PressurePoint, point, &usage->pressure) {
        open_bracket(writer, NULL, '[');
        put_number(writer, NULL, point.registers);
        put_anchor(writer, NULL, point.location);
        buffer_char(writer->out, ']');
    }
    buffer_char(writer->out, ']');
}

static void put_kernel(Writer *writer, const KernelReport *report) {
    open_bracket(writer, NULL, '{');
    put_string(writer, "name", report->kernel->source_name);
    put_string(writer, "symbol", report->kernel->name->text);
    put_location(writer, "declared", report->kernel->location);
    put_number(writer, "registers", report->registers);
    put_number(writer, "shared_bytes", report->shared_size);
    put_number(writer, "constant_bytes", report->constant_size);
    put_number(writer, "local_bytes", report->local_size);
    put_number(writer, "spill_store_bytes", report->spill_stores);
    put_number(writer, "spill_load_bytes", report->spill_loads);
    if (report->occupancy.most_warps) put_occupancy(writer, report);
    if (report->usage) put_pressure(writer, report->usage);
    open_bracket(writer, "inlined", '[');
    FOR_EACH (const Function *, function, &report->inlined) put_string(writer, NULL, function->source_name);
    buffer_text(writer->out, "],\"variables\":[");
    FOR_EACH (VariableRow *, row, &report->rows) put_row(writer, row);
    buffer_text(writer->out, "],\"decisions\":[");
    FOR_EACH (Remark, decision, &report->decisions) {
        open_bracket(writer, NULL, '{');
        put_string(writer, "pass", decision.pass);
        put_truth(writer, "done", decision.done);
        put_location(writer, "at", decision.location);
        put_string(writer, "text", decision.text);
        buffer_char(writer->out, '}');
    }
    buffer_text(writer->out, "]}");
}

/* A listing is a list of [anchor, text] stretches. */
static void put_listing(Writer *writer, const char *key, const Listing *listing) {
    open_bracket(writer, key, '[');
    Origin origin = {0};
    for (uint32_t i = 0; i <= listing->origins.count && listing->text.count; i++) {
        Origin next = i < listing->origins.count ? listing->origins.items[i] : (Origin){listing->text.count, 0};
        open_bracket(writer, NULL, '[');
        put_anchor(writer, NULL, origin.location);
        begin(writer, NULL);
        write_characters(writer->out, listing->text.items + origin.offset, next.offset - origin.offset);
        buffer_char(writer->out, ']');
        origin = next;
    }
    buffer_char(writer->out, ']');
}

static void put_page_data(Writer *writer) {
    put_listing(writer, "ir", &writer->explanation->ir);
    put_listing(writer, "ptx", &writer->explanation->ptx);
    put_listing(writer, "machine", &writer->explanation->machine);
    open_bracket(writer, "sources", '[');
    FOR_EACH (const Source *, source, &writer->sources) {
        open_bracket(writer, NULL, '{');
        put_string(writer, "file", source->path);
        begin(writer, "text");
        write_characters(writer->out, source->text, source->length);
        buffer_char(writer->out, '}');
    }
    buffer_char(writer->out, ']');
}

void write_json(Explanation *explanation, bool for_page, Buffer *out) {
    Writer writer = {.explanation = explanation, .out = out, .for_page = for_page};
    buffer_char(out, '{');
    put_number(&writer, "architecture", explanation->architecture);
    put_string(&writer, "backend", explanation->by_ptxas ? "ptxas" : "builtin");
    open_bracket(&writer, "kernels", '[');
    FOR_EACH (KernelReport *, report, &explanation->kernels) put_kernel(&writer, report);
    buffer_char(out, ']');
    if (for_page) put_page_data(&writer);
    buffer_text(out, "}\n");
}
