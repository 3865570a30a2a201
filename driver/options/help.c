/* The option table as help text, as a manual page and as shell completion. */
#include "driver/options/architectures.h"
#include "driver/options/options.h"

enum { HELP_COLUMN = 44, HELP_WIDTH = 110 };

#define FOR_EACH_ROW(row) for (const OptionRow *row = option_table; row < option_table + option_table_size; row++)

static const char accepted_title[] = "Accepted, since they cannot change what a program computes";
static const char refused_title[] = "Options of nvcc that kcc refuses";

static const char *spellings(Arena *arena, const OptionRow *row) {
    if (!*row->short_name)
        return arena_format(arena, "--%s%s%s", row->long_name, *row->argument ? "=" : "", row->argument);
    bool same = strcmp(row->long_name, row->short_name) == 0;
    return arena_format(arena, "-%s%s%s%s%s", row->short_name, same ? "" : ", --", same ? "" : row->long_name,
                        *row->argument ? " " : "", row->argument);
}

static void write_names(Buffer *out, OptionId id) {
    uint32_t line_start = out->count;
    FOR_EACH_ROW(row) {
        if (row->id != id) continue;
        if (out->count - line_start + strlen(row->long_name) > HELP_WIDTH) {
            buffer_char(out, '\n');
            line_start = out->count;
        }
        buffer_format(out, "%s--%s", out->count == line_start ? "  " : " ", row->long_name);
    }
    buffer_char(out, '\n');
}

void write_help(Buffer *out, uint32_t runtime_version) {
    buffer_text(out, "Usage: kcc [options] file...\n\nEvery option of nvcc may be spelled as for nvcc.\n");
    FOR_EACH_ROW(row) {
        if (row->id == OPTION_SECTION) buffer_format(out, "\n%s:\n", row->help);
        if (row->id >= OPTION_COUNT) continue;
        const char *names = spellings(out->arena, row);
        if (strlen(names) < HELP_COLUMN)
            buffer_format(out, "  %-*s%s\n", HELP_COLUMN, names, row->help);
        else
            buffer_format(out, "  %s\n  %*s%s\n", names, HELP_COLUMN, "", row->help);
    }
    buffer_format(out, "\n%s:\n", accepted_title);
    write_names(out, OPTION_ACCEPTED);
    buffer_format(out, "\n%s:\n", refused_title);
    write_names(out, OPTION_REFUSED);
    buffer_text(out, "\nArchitectures:\n");
    FOR_EACH_ARCHITECTURE(number, runtime_version) {
        buffer_format(out, "  'compute_%u', 'sm_%u'\n", number, number);
    }
}

static void write_roff(Buffer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '-') buffer_char(out, '\\');
        buffer_char(out, *text);
    }
    buffer_char(out, '\n');
}

static void write_roff_names(Buffer *out, const char *title, OptionId id) {
    buffer_format(out, ".SS %s\n", title);
    FOR_EACH_ROW(row) {
        if (row->id == id) write_roff(out, arena_format(out->arena, "--%s", row->long_name));
    }
}

void write_manual_page(Buffer *out) {
    buffer_text(out, ".TH KCC 1\n.SH NAME\nkcc \\- compile CUDA programs\n.SH SYNOPSIS\n.B kcc\n[options] file...\n"
                     ".SH DESCRIPTION\nkcc takes the place of nvcc, and the same options.\n.SH OPTIONS\n");
    FOR_EACH_ROW(row) {
        if (row->id == OPTION_SECTION) buffer_format(out, ".SS %s\n", row->help);
        if (row->id >= OPTION_COUNT) continue;
        buffer_text(out, ".TP\n.B ");
        write_roff(out, spellings(out->arena, row));
        write_roff(out, row->help);
    }
    write_roff_names(out, accepted_title, OPTION_ACCEPTED);
    write_roff_names(out, refused_title, OPTION_REFUSED);
    buffer_text(out, ".SH ENVIRONMENT\n.TP\n.B CUDA_HOME\nThe toolkit, if it is not the one on PATH.\n"
                     ".TP\n.B NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS, NVCC_CCBIN\nAs for nvcc.\n"
                     ".TP\n.B KCC_FALLBACK\nIf 1, the same as \\-\\-fallback.\n"
                     ".TP\n.B KCC_CACHE_DIR\nThe folder for precompiled headers. If it is empty, none are kept.\n");
}

void write_completion(Buffer *out) {
    buffer_text(out, "complete -o default -W '");
    FOR_EACH_ROW(row) {
        if (row->id > OPTION_ACCEPTED) continue;
        buffer_format(out, "\n--%s", row->long_name);
        if (*row->short_name) buffer_format(out, " -%s", row->short_name);
    }
    buffer_text(out, "' kcc\n");
}
