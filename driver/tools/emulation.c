/* The files come from emulator_files.s, which the build writes. */
#include "driver/tools/emulation.h"

#include <sys/stat.h>

#include "driver/tools/files.h"

typedef struct {
    const char *name, *begin, *end;
} EmbeddedFile;

/* The library first, then the headers, then one with no name. */
extern const EmbeddedFile emulator_files[];

bool emulator_has_header(const char *name) {
    for (const EmbeddedFile *file = emulator_files + 1; file->name; file++)
        if (strcmp(file->name, name) == 0) return true;
    return false;
}

static const char *unpack(Session *session, const char *folder, const EmbeddedFile *file) {
    const char *path = arena_format(session_arena(session), "%s/%s", folder, file->name);
    write_or_fail(session, path, file->begin, (size_t)(file->end - file->begin));
    return path;
}

const char *emulator_headers(Session *session) {
    const char *folder = arena_format(session_arena(session), "%s/emulator", session->workspace);
    if (mkdir(folder, 0700) == 0)
        for (const EmbeddedFile *file = emulator_files + 1; file->name; file++) unpack(session, folder, file);
    return folder;
}

const char *emulator_library(Session *session) {
    return unpack(session, session->workspace, emulator_files);
}
