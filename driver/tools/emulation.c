/* The files come from emulator_files.s, which the build writes. */
#include "driver/tools/emulation.h"

#include <sys/stat.h>

#include "driver/files/workspace.h"
#include "driver/tools/toolkit.h"

typedef struct {
    const char *name, *begin, *end;
} EmbeddedFile;

/* The library first, then the headers, then one with no name. */
extern const EmbeddedFile emulator_files[];

bool uses_emulator_headers(Driver *driver) {
    bool is_device_only = driver->phase >= PHASE_CHECK && driver->phase < PHASE_OBJECT;
    return given(driver, OPTION_EMULATE) || (is_device_only && !toolkit_find(driver)->has_headers);
}

bool emulator_has_header(const char *name) {
    for (const EmbeddedFile *file = emulator_files + 1; file->name; file++)
        if (strcmp(file->name, name) == 0) return true;
    return false;
}

static const char *unpack(Driver *driver, const char *folder, const EmbeddedFile *file) {
    const char *path = arena_format(driver_arena(driver), "%s/%s", folder, file->name);
    write_or_fail(driver, path, file->begin, (size_t)(file->end - file->begin));
    return path;
}

const char *emulator_headers(Driver *driver) {
    const char *folder = arena_format(driver_arena(driver), "%s/emulator", driver->workspace);
    if (mkdir(folder, 0700) == 0)
        for (const EmbeddedFile *file = emulator_files + 1; file->name; file++) unpack(driver, folder, file);
    return folder;
}

const char *emulator_library(Driver *driver) {
    return unpack(driver, driver->workspace, emulator_files);
}
