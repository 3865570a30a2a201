/* Source texts and positions in them. All texts share one range of offsets, so a location is 32 bits. */
#pragma once

#include "support/vector.h"

typedef struct Context Context;

/* 0 is nowhere. */
typedef uint32_t Location;

/* Printed text from `offset` on came from `location`. */
typedef struct Origin {
    uint32_t offset;
    Location location;
} Origin;

typedef VECTOR(Origin) OriginList;

/* The effect of a #line directive. */
typedef struct LineMark {
    uint32_t offset, line;
    const char *path;
} LineMark;

typedef struct Source {
    const char *path;
    const char *text;
    uint32_t length;
    Location start;               /* of text[0] */
    Location included_from;       /* the directive that first brought it in */
    bool built_in;                /* part of kcc, not of the user's program */
    VECTOR(uint32_t) line_starts; /* filled when first needed */
    VECTOR(LineMark) marks;
} Source;

typedef struct Position {
    const Source *source; /* NULL for nowhere */
    const char *path;
    uint32_t line, column; /* from 1; the column counts bytes */
    const char *line_text; /* not terminated */
    uint32_t line_length;
    uint32_t physical_line; /* whatever #line says */
} Position;

/* Neither path nor text is copied. */
Source *source_add(Context *context, const char *path, const char *text, size_t length);

/* The line that starts at `offset` is from now on called `line` of `path`. Marks come in order. */
void source_mark_line(Context *context, Source *source, uint32_t offset, uint32_t line, const char *path);

Source *source_at(const Context *context, Location location);
Position source_position(Context *context, Location location);

/* After this, source_position changes nothing, so that many threads may call it. */
void source_find_all_lines(Context *context);
