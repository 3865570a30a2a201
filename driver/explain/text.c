/* The report as text for a terminal. */
#include "driver/explain/report.h"

/* A longer list of registers goes on a line of its own. */
enum { WIDEST_PLACE = 26 };

const char *home_name(Home home) {
    static const char *const names[] = {"optimized away", "registers", "spilled", "local",
                                        "shared",         "constant",  "global",  "parameter"};
    return names[home];
}

const char *limit_name(OccupancyLimit limit) {
    return (const char *[]){"warps", "blocks", "registers", "shared memory"}[limit];
}

typedef struct Writer {
    Explanation *explanation;
    const KernelReport *report;
    Buffer *out;
} Writer;

static Position position_of(const Writer *writer, Location location) {
    return source_position(writer->explanation->module->context, location);
}

/* A line of the kernel's own file goes by its number alone. */
static const char *line_text(const Writer *writer, Location location) {
    Position position = position_of(writer, location);
    bool is_home = strcmp(position.path, position_of(writer, writer->report->kernel->location).path) == 0;
    return arena_format(writer->explanation->arena, "%s%s%u", is_home ? "" : position.path, is_home ? "" : ":",
                        position.line);
}

static const char *place_text(const Writer *writer, const VariableRow *row) {
    Arena *arena = writer->explanation->arena;
    const char *home = home_name(row->home);
    if (row->home == HOME_REGISTERS) return row->registers ? row->registers : "PTX registers";
    if (row->home == HOME_SHARED && !row->size) return "shared, dynamic";
    if (row->home >= HOME_LOCAL && row->home < HOME_PARAMETER)
        return arena_format(arena, "%s, %llu bytes", home, (unsigned long long)row->size);
    return row->registers ? arena_format(arena, "%s, %s", home, row->registers) : home;
}

static uint32_t percent(uint32_t warps, const Occupancy *occupancy) {
    return (100 * warps + occupancy->most_warps / 2) / occupancy->most_warps;
}

static void write_occupancy(const Writer *writer) {
    const KernelReport *report = writer->report;
    const Occupancy *occupancy = &report->occupancy;
    Buffer *out = writer->out;
    if (!occupancy->most_warps) return;
    buffer_format(out, "  occupancy  %u%% with blocks of %u%s%s", percent(occupancy->warps, occupancy),
                  occupancy->block_size, report->kernel->max_threads ? "" : " (assumed)",
                  report->has_dynamic_shared ? " and no dynamic shared memory" : "");
    if (occupancy->warps < occupancy->most_warps)
        buffer_format(out, ", limited by %s", occupancy->next_warps ? limit_name(occupancy->limit) : "the block size");
    if (occupancy->next_warps) {
        bool by_registers = occupancy->next_registers < report->registers,
             by_shared = occupancy->next_shared < report->shared_size;
        buffer_format(out, "; %u%% needs ", percent(occupancy->next_warps, occupancy));
        if (by_registers) buffer_format(out, "%u registers%s", occupancy->next_registers, by_shared ? " and " : "");
        if (by_shared) buffer_format(out, "%u shared bytes", occupancy->next_shared);
    }
    buffer_char(out, '\n');
}

static void write_peak(const Writer *writer) {
    const KernelUsage *usage = writer->report->usage;
    if (!usage || !usage->peak_registers) return;
    buffer_format(writer->out, "  peak       %u registers live at line %s", usage->peak_registers,
                  line_text(writer, usage->peak));
    const char *separator = ": ";
    FOR_EACH (VariableRow *, row, &writer->report->rows) {
        if (!row->place || !row->place->is_live_at_peak) continue;
        buffer_format(writer->out, "%s%s", separator, row->label);
        separator = ", ";
    }
    buffer_char(writer->out, '\n');
}

static void write_summary(const Writer *writer) {
    const KernelReport *report = writer->report;
    Buffer *out = writer->out;
    Position position = position_of(writer, report->kernel->location);
    buffer_format(out, "%s:%u: kernel %s, for sm_%u\n", position.path, position.line, report->kernel->source_name,
                  writer->explanation->architecture);
    buffer_format(out, "  uses       %u registers; bytes: %u shared, %u constant, %u local\n", report->registers,
                  report->shared_size, report->constant_size, report->local_size);
    if (report->spill_stores)
        buffer_format(out, "  spills     %u bytes stored, %u loaded\n", report->spill_stores, report->spill_loads);
    write_occupancy(writer);
    write_peak(writer);
    FOR_EACH (const Function *, function, &report->inlined)
        buffer_format(out, "%s%s", function_index ? ", " : "  inlined    ", function->source_name);
    if (report->inlined.count) buffer_char(out, '\n');
    FOR_EACH (SharedRegisters, shared, &report->sharing)
        buffer_format(out, "  reuse      %s shares %s with the functions before it\n", shared.function,
                      shared.registers);
    if (writer->explanation->by_ptxas)
        buffer_text(out,
                    "  The totals are ptxas's. It does not say which PTX registers it keeps and which it spills.\n");
}

/* In characters, not bytes. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++) width += (*text & 0xc0) != 0x80;
    return width;
}

enum { COLUMNS = 3 };

static void write_cells(Buffer *out, const char *const *cells, const int *widths) {
    for (int column = 0; column < COLUMNS; column++) {
        int padding = widths[column] - width_of(cells[column]);
        buffer_format(out, "  %s", cells[column]);
        if (padding < 0)
            buffer_format(out, "\n%*s", widths[0] + widths[1] + widths[2] + 2 * COLUMNS, "");
        else
            buffer_format(out, "%*s", padding, "");
    }
}

static void write_variables(const Writer *writer) {
    const KernelReport *report = writer->report;
    Buffer *out = writer->out;
    static const char *const headings[COLUMNS] = {"variable", "line", "place"};
    int widths[COLUMNS] = {width_of(headings[0]), width_of(headings[1]), width_of(headings[2])};
    const char **cells = NEW_ARRAY(writer->explanation->arena, const char *, COLUMNS * report->rows.count);
    FOR_EACH (VariableRow *, row, &report->rows) {
        const char *texts[COLUMNS] = {row->label, line_text(writer, row->variable->location), place_text(writer, row)};
        for (int column = 0; column < COLUMNS; column++) {
            int width = width_of(cells[COLUMNS * row_index + column] = texts[column]);
            if (width > widths[column] && (column < COLUMNS - 1 || width <= WIDEST_PLACE)) widths[column] = width;
        }
    }
    buffer_char(out, '\n');
    write_cells(out, headings, widths);
    buffer_text(out, "  why\n");
    FOR_EACH (VariableRow *, row, &report->rows) {
        const char **own = cells + COLUMNS * row_index, *cause = line_text(writer, row->cause);
        write_cells(out, own, widths);
        buffer_format(out, strcmp(cause, own[1]) != 0 ? "  %s (line %s)\n" : "  %s\n", row->reason, cause);
        if (!row->remedy) continue;
        write_cells(out, (const char *[]){"", "", ""}, widths);
        buffer_format(out, "  remedy: %s\n", row->remedy);
    }
}

void write_text(Explanation *explanation, Buffer *out) {
    if (!explanation->kernels.count) buffer_text(out, "There are no kernels.\n");
    FOR_EACH (KernelReport *, report, &explanation->kernels) {
        Writer writer = {explanation, report, out};
        if (report_index) buffer_char(out, '\n');
        write_summary(&writer);
        if (report->rows.count) write_variables(&writer);
        if (report->decisions.count) buffer_char(out, '\n');
        FOR_EACH (Remark, decision, &report->decisions)
            buffer_format(out, "  line %s: %s\n", line_text(&writer, decision.location), decision.text);
    }
}
