/* The files that the user asked for. Each appears whole or not at all, and never replaces an input. */
#pragma once

#include "driver/driver.h"

/* The file's name without its folder and its extension, followed by the suffix. */
const char *derive_name(Arena *arena, const char *path, const char *suffix);

/* The path that -o gives, or else this name, in the folder that -odir gives. */
const char *output_path(Driver *driver, const char *default_name);

/* A path of NULL or "-" is standard output. */
void publish(Driver *driver, const char *path, const Buffer *contents);
void publish_file(Driver *driver, const char *path, const char *temporary);

/* Under --keep, saves an intermediate result under the source's name with this suffix. */
void keep(Driver *driver, const char *source, const char *suffix, const Buffer *contents);
