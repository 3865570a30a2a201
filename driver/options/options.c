/* Parses nvcc's spellings: --long, -short, a value after `=` or apart, and lists with commas. */
#include "driver/options/options.h"

#include <errno.h>

#include "support/system/file.h"

enum { OPTIONS_FILE_DEPTH_LIMIT = 16, LONGEST_SUGGESTED = 63 };

const OptionRow option_table[] = {
#define SECTION(title) {OPTION_SECTION, 0, "", "", "", title},
#define OPTION(id, long_name, short_name, form, argument, help)                                                        \
    {OPTION_##id, form, long_name, short_name, argument, help},
#define ACCEPTED(long_name, short_name, form) {OPTION_ACCEPTED, form, long_name, short_name, "", ""},
#define REFUSED(long_name, short_name, form) {OPTION_REFUSED, form, long_name, short_name, "", ""},
#include "driver/options/options.def"
};
const size_t option_table_size = COUNT_OF(option_table);

typedef struct {
    Context *context;
    Options *options;
    Strings unknown;
    uint32_t depth;
} Parser;

static void parse_arguments(Parser *parser, Strings arguments);

static bool takes_commas_itself(const char *word) {
    return starts_with(word, "-Wl,") || starts_with(word, "-Wa,") || starts_with(word, "-Wp,");
}

void split_words(Arena *arena, const char *text, const char *separators, Strings *words) {
    while (*(text += strspn(text, separators))) {
        Buffer word = {.arena = arena};
        bool keeps_commas = takes_commas_itself(text);
        for (char quote = 0; *text && (quote || !strchr(separators, *text) || (*text == ',' && keeps_commas)); text++) {
            if (*text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`", text[1])))
                buffer_char(&word, *++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                buffer_char(&word, *text);
        }
        vector_push(arena, words, buffer_string(&word));
    }
}

/* Commas inside quotes or brackets belong to the item, as does one after a backslash. */
static void split_list(Arena *arena, const char *text, Strings *items) {
    for (; *text; text += *text == ',') {
        Buffer item = {.arena = arena};
        bool quoted = false;
        for (int depth = 0; *text && (*text != ',' || quoted || depth > 0); text++) {
            if (text[0] == '\\' && text[1] == ',') text++;
            quoted ^= *text == '"';
            if (!quoted) depth += (*text == '(') - (*text == ')');
            buffer_char(&item, *text);
        }
        if (item.count) vector_push(arena, items, buffer_string(&item));
    }
}

static bool is_name(const char *name, const char *text, size_t length) {
    return name[0] == text[0] && strncmp(name, text, length) == 0 && !name[length];
}

/* Sets `*value` to what is attached to the name, or NULL. A whole name wins over a short one with its value joined. */
static const OptionRow *find_option(const char *argument, const char **value) {
    bool is_long = argument[1] == '-';
    const char *name = argument + 1 + is_long;
    size_t length = strcspn(name, "=");
    *value = name[length] ? name + length + 1 : NULL;
    for (const OptionRow *row = option_table; length && row < option_table + option_table_size; row++)
        if (is_name(is_long ? row->long_name : row->short_name, name, length)) return row;
    for (const OptionRow *row = option_table; !is_long && row < option_table + option_table_size; row++) {
        if (!(row->form & FORM_JOINED) || !starts_with(name, row->short_name)) continue;
        *value = name + strlen(row->short_name);
        bool wants_number = row->short_name[0] == 'm' || row->short_name[0] == 't';
        if (!wants_number || !(*value)[strspn(*value, "0123456789")]) return row;
    }
    return NULL;
}

static bool is_choice(const char *choices, const char *value) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (is_name(value, choices, length)) return true;
    }
    return false;
}

static void parse_file(Parser *parser, const char *path) {
    const char *text = file_read(&parser->context->arena, path, NULL);
    if (!text) fail(parser->context, 0, "cannot read the options file '%s': %s", path, strerror(errno));
    if (++parser->depth > OPTIONS_FILE_DEPTH_LIMIT)
        fail(parser->context, 0, "options files nest deeper than the limit of %d", OPTIONS_FILE_DEPTH_LIMIT);
    Strings words = {0};
    split_words(&parser->context->arena, starts_with(text, "\xef\xbb\xbf") ? text + 3 : text, " \t\r\n", &words);
    parse_arguments(parser, words);
    parser->depth--;
}

static void record(Parser *parser, const OptionRow *row, const char *value) {
    Arena *arena = &parser->context->arena;
    if (!(row->form & (FORM_OWN | FORM_PHASE))) {
        const char *spelling = arena_format(arena, "--%s", row->long_name);
        strings_add(arena, &parser->options->for_nvcc, spelling, row->form & FORM_FLAG ? NULL : value);
    }
    if (row->id == OPTION_ACCEPTED) return;
    if (strchr(row->argument, '|') && !is_choice(row->argument, value))
        fail(parser->context, 0, "--%s takes one of %s, not '%s'", row->long_name, row->argument, value);
    Strings values = {0};
    if (row->form & FORM_LIST)
        split_list(arena, value, &values);
    else if (row->form & FORM_WORDS)
        split_words(arena, value, ", \t\n", &values);
    else
        vector_push(arena, &values, value);
    strings_append(arena, &parser->options->values[row->id], values);
    if (row->id != OPTION_OPTIONS_FILE) return;
    FOR_EACH (const char *, path, &values) parse_file(parser, path);
}

static void parse_arguments(Parser *parser, Strings arguments) {
    Context *context = parser->context;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i], *value;
        if (argument[0] != '-' || !argument[1]) {
            if (argument[0] == '@')
                parse_file(parser, argument + 1);
            else if (argument[0])
                vector_push(&context->arena, &parser->options->inputs, argument);
            continue;
        }
        const OptionRow *row = find_option(argument, &value);
        if (!row) {
            vector_push(&context->arena, &parser->unknown, argument);
            continue;
        }
        if (row->id == OPTION_REFUSED) fail_unsupported(context, 0, "the option --%s is not supported", row->long_name);
        if (row->form & FORM_FLAG && value) fail(context, 0, "--%s takes no value", row->long_name);
        if (row->id == OPTION_OPTIMIZE && !value && argument[1] == 'O' &&
            (i + 1 == arguments.count || !is_choice("0|1|2|3", arguments.items[i + 1])))
            value = "1";
        if (row->form & FORM_OPTIONAL && !value)
            value = arena_string(&context->arena, row->argument, strcspn(row->argument, "|"));
        if (!(row->form & FORM_FLAG) && !value && i + 1 == arguments.count)
            fail(context, 0, "'%s' needs a value", argument);
        record(parser, row, row->form & FORM_FLAG ? "" : value ? value : arguments.items[++i]);
    }
}

static size_t edit_distance(const char *text, size_t length, const char *name) {
    size_t row[LONGEST_SUGGESTED + 1];
    for (size_t i = 0; i <= length; i++) row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (text[i - 1] != *name),
                   shifted = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}

static _Noreturn void refuse_unknown(Context *context, const char *argument) {
    const char *name = argument + strspn(argument, "-"), *best = NULL;
    size_t length = strcspn(name, "="), least = length / 3 + 2;
    for (const OptionRow *row = option_table; length <= LONGEST_SUGGESTED && row < option_table + option_table_size;
         row++) {
        for (int dashes = 1; dashes <= 2; dashes++) {
            const char *candidate = dashes == 1 ? row->short_name : row->long_name;
            size_t distance = edit_distance(name, length, candidate);
            if (!*candidate || distance >= least) continue;
            least = distance;
            best = arena_format(&context->arena, "%.*s%s", dashes, "--", candidate);
        }
    }
    if (best) fail(context, 0, "unknown option '%s'; did you mean '%s'?", argument, best);
    fail(context, 0, "unknown option '%s'; if it is for the host compiler, write -Xcompiler %s", argument, argument);
}

void options_parse(Context *context, Options *options, Strings arguments) {
    Parser parser = {.context = context, .options = options};
    parse_arguments(&parser, arguments);
    if (!parser.unknown.count) return;
    if (!option_given(options, OPTION_FORWARD) && !option_given(options, OPTION_FORWARD_TO_COMPILER) &&
        !option_given(options, OPTION_FORWARD_TO_LINKER))
        refuse_unknown(context, parser.unknown.items[0]);
    strings_append(&context->arena, &options->values[OPTION_XCOMPILER], parser.unknown);
    strings_append(&context->arena, &options->for_nvcc, parser.unknown);
}
