/* The command line, parsed by the table in options.def. */
#pragma once

#include "support/context.h"
#include "support/strings.h"

typedef enum {
#define SECTION(title)
#define OPTION(id, ...) OPTION_##id,
#define ACCEPTED(...)
#define REFUSED(...)
#include "driver/options/options.def"
    OPTION_COUNT,
    OPTION_ACCEPTED,
    OPTION_REFUSED,
    OPTION_SECTION, /* a title in the table, held in `help` */
} OptionId;

enum {
    FORM_FLAG = 1 << 0,
    FORM_VALUE = 1 << 1,    /* after `=`, or as the next argument */
    FORM_LIST = 1 << 2,     /* a value that is split at commas */
    FORM_WORDS = 1 << 3,    /* split at commas and spaces, with quotes as in a shell */
    FORM_JOINED = 1 << 4,   /* the value may follow the short name directly */
    FORM_OPTIONAL = 1 << 5, /* a value only after `=`; the first choice otherwise */
    FORM_OWN = 1 << 6,      /* nvcc is not given it when a file falls back, as it is kcc's own, */
    FORM_PHASE = 1 << 7,    /* or as the driver says anew what to make */
};

typedef struct {
    OptionId id;
    uint32_t form;
    const char *long_name, *short_name, *argument, *help;
} OptionRow;

extern const OptionRow option_table[];
extern const size_t option_table_size;

typedef struct {
    Strings values[OPTION_COUNT]; /* in order; a flag has an empty string each time that it is given */
    Strings inputs;
    Strings for_nvcc;
} Options;

void options_parse(Context *context, Options *options, Strings arguments);

static inline bool option_given(const Options *options, OptionId id) {
    return options->values[id].count;
}

/* The last value given, or NULL. */
static inline const char *option_value(const Options *options, OptionId id) {
    return option_given(options, id) ? vector_last(&options->values[id]) : NULL;
}

static inline bool option_is(const Options *options, OptionId id, const char *value) {
    return option_given(options, id) && strcmp(option_value(options, id), value) == 0;
}

/* Splits text as a shell would, at any of the separators, but expands nothing. */
void split_words(Arena *arena, const char *text, const char *separators, Strings *words);

/* help.c */
void write_help(Buffer *out, uint32_t runtime_version);
void write_manual_page(Buffer *out);
void write_completion(Buffer *out);
