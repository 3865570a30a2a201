/* An entry is a folder named by a hash of the compiler, its options and the prelude. It holds the prelude, its
 * precompiled form, and a stamp with the size and time of every header in it. The folder is built under another name
 * and renamed, so it is whole or absent. g++ checks the precompiled form too, and reads the plain one if it does not
 * fit. */
#include "driver/tools/header_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/files/rules.h"
#include "driver/files/workspace.h"
#include "driver/tools/tool.h"
#include "support/system/file.h"

enum { CACHE_SIZE_LIMIT = 1 << 30, LOWEST_PRIORITY = 19 };

static const char *cache_folder(Arena *arena) {
    const char *chosen = getenv("KCC_CACHE_DIR"), *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen) return *chosen ? chosen : NULL;
    if (base && *base) return arena_format(arena, "%s/kcc", base);
    return home && *home ? arena_format(arena, "%s/.cache/kcc", home) : NULL;
}

static void write_stamp_line(Buffer *out, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    buffer_format(out, "%jd %jd.%ld %s\n", (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                  status.st_ctim.tv_nsec, path);
}

static const char *entry_name(Arena *arena, Strings command, const Buffer *prelude) {
    static const char variables[][20] = {"CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"};
    Buffer key = {.arena = arena};
    write_stamp_line(&key, find_program(arena, command.items[0]));
    buffer_text(&key, quote_command(arena, command));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        buffer_format(&key, "\n%s", getenv(variables[i]) ? getenv(variables[i]) : "");
    buffer_bytes(&key, prelude->items, prelude->count);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < key.count; i++) hash = hash_mix(hash, (unsigned char)key.items[i]);
    return arena_format(arena, "prelude-%016jx", (uintmax_t)hash);
}

static const char *beside(Arena *arena, const char *path, const char *name) {
    return arena_format(arena, "%.*s%s", (int)(strrchr(path, '/') - path), path, name);
}

static bool is_current(Arena *arena, CachedPrelude *entry) {
    const char *stamp = file_read(arena, beside(arena, entry->header, "/stamp"), NULL);
    if (!stamp) return false;
    Buffer now = {.arena = arena};
    for (const char *line = stamp, *path; (path = strchr(line, '/')); line = path + strcspn(path, "\n")) {
        vector_push(arena, &entry->dependencies, arena_string(arena, path, strcspn(path, "\n")));
        write_stamp_line(&now, vector_last(&entry->dependencies));
    }
    return now.count && strcmp(stamp, buffer_string(&now)) == 0;
}

/* What #include calls the header: "bits/move.h" for /usr/include/c++/12/bits/move.h. */
static const char *included_name(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    for (const char *at = path; (at = strstr(at, "/include/")); at++) name = at + strlen("/include/");
    if (starts_with(name, "x86_64-")) name = strchr(name, '/') + 1;
    const char *version = starts_with(name, "c++/") ? strchr(name + strlen("c++/"), '/') : NULL;
    return version ? version + 1 : name;
}

static bool has_rival(Arena *arena, const char *folder, const char *path) {
    struct stat ours, theirs;
    return stat(arena_format(arena, "%s/%s", folder, included_name(path)), &theirs) == 0 &&
           (stat(path, &ours) != 0 || ours.st_ino != theirs.st_ino);
}

/* The prelude was compiled without the user's folders, so none of them may hold a header that would take the place of
 * one in it, such as limits.h or sys/types.h. Each folder is listed once, which spares trying every header in it. */
static bool is_shadowed(Driver *driver, const CachedPrelude *entry) {
    Context *context = &driver->context;
    FOR_EACH (const char *, folder, &driver->compile.directories) {
        Map items = {0};
        DIR *listing = opendir(folder);
        if (!listing) continue;
        for (const struct dirent *item; (item = readdir(listing));)
            map_put_pointer(&context->arena, &items, intern_string(context, item->d_name), folder);
        closedir(listing);
        FOR_EACH (const char *, path, &entry->dependencies) {
            const char *name = included_name(path);
            if (map_get_pointer(&items, intern(context, name, strcspn(name, "/"))) &&
                has_rival(&context->arena, folder, path))
                return true;
        }
    }
    return false;
}

CachedPrelude header_cache_find(Driver *driver, Strings command, Buffer prelude) {
    Arena *arena = driver_arena(driver);
    CachedPrelude entry = {.command = command, .prelude = prelude};
    const char *folder = cache_folder(arena);
    if (!folder || strstr(command.items[0], "clang") || given(driver, OPTION_DRY_RUN)) return entry;
    entry.header = arena_format(arena, "%s/%s/prelude.h", folder, entry_name(arena, command, &prelude));
    if (!is_current(arena, &entry)) return entry;
    entry.is_ready = !is_shadowed(driver, &entry);
    if (entry.is_ready)
        utimensat(AT_FDCWD, beside(arena, entry.header, ""), NULL, 0);
    else
        entry.header = NULL;
    return entry;
}

/* Removes the entries used longest ago, until the rest fit. */
static void evict(Arena *arena, const char *folder) {
    for (;;) {
        const char *oldest = NULL;
        time_t oldest_time = 0;
        off_t total = 0;
        DIR *listing = opendir(folder);
        for (const struct dirent *item; listing && (item = readdir(listing));) {
            const char *path = arena_format(arena, "%s/%s", folder, item->d_name);
            struct stat status, compiled;
            if (!starts_with(item->d_name, "prelude-") || stat(path, &status) != 0) continue;
            if (stat(arena_format(arena, "%s/prelude.h.gch", path), &compiled) == 0) total += compiled.st_size;
            if (!oldest || status.st_mtime < oldest_time) oldest = path, oldest_time = status.st_mtime;
        }
        if (listing) closedir(listing);
        if (total <= CACHE_SIZE_LIMIT) return;
        remove_tree(oldest);
        if (access(oldest, F_OK) == 0) return;
    }
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

typedef struct {
    Driver *driver;
    CachedPrelude entry;
} Filling;

/* One lock serves the whole cache, so that a parallel build precompiles one prelude at a time. */
static void fill(void *argument) {
    Filling *filling = argument;
    Driver *driver = filling->driver;
    Arena *arena = driver_arena(driver);
    CachedPrelude *entry = &filling->entry;
    const char *place = beside(arena, entry->header, ""), *folder = beside(arena, place, "");
    char *draft = arena_format(arena, "%s/draft/prelude.h", folder);
    make_folders(arena_format(arena, "%s", place));
    int lock = open(arena_format(arena, "%s/lock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) return;
    entry->dependencies.count = 0;
    if (is_current(arena, entry)) return;

    remove_tree(beside(arena, draft, ""));
    make_folders(draft);
    setenv("TMPDIR", beside(arena, draft, ""), true);
    write_or_fail(driver, draft, entry->prelude.items, entry->prelude.count);
    strings_add(arena, &entry->command, "-x", "c++-header", draft, "-o", beside(arena, draft, "/prelude.h.gch"), "-MD",
                "-MF", "/dev/stdout");
    Tool *compiler = tool_start(driver, entry->command, &(Buffer){0});
    tool_finish(driver, compiler);
    Buffer stamp = {.arena = arena};
    Strings headers = read_prerequisites(arena, buffer_string(&compiler->output));
    for (uint32_t i = 1; i < headers.count; i++) {
        if (headers.items[i][0] != '/') return; /* it would mean another file in another folder */
        write_stamp_line(&stamp, headers.items[i]);
    }
    write_or_fail(driver, beside(arena, draft, "/stamp"), stamp.items, stamp.count);
    remove_tree(place);
    rename(beside(arena, draft, ""), place);
    evict(arena, folder);
}

void header_cache_fill(Driver *driver, const CachedPrelude *entry) {
    if (!entry->header || entry->is_ready || fork() != 0) return;
    /* It holds none of the build's pipes open, and outlives an interrupt of the build. */
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = 0; stream < 3; stream++) dup2(nowhere, stream);
    close_range(3, ~0U, 0);
    setsid();
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    driver->running.count = 0;
    context_run(&driver->context, fill, &(Filling){driver, *entry});
    _exit(0);
}
