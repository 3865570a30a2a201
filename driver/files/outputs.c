/* An output is written beside its final name and then renamed, with signals held. */
#include "driver/files/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/files/workspace.h"
#include "support/system/file.h"

const char *derive_name(Arena *arena, const char *path, const char *suffix) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    Buffer derived = {.arena = arena};
    buffer_bytes(&derived, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    buffer_text(&derived, suffix);
    return buffer_string(&derived);
}

static const char *in_folder(Driver *driver, OptionId folder, const char *name) {
    if (!given(driver, folder) || !name || name[0] == '/') return name;
    return arena_format(driver_arena(driver), "%s/%s", option_value(&driver->options, folder), name);
}

const char *output_path(Driver *driver, const char *default_name) {
    const char *name = option_value(&driver->options, OPTION_OUTPUT);
    return in_folder(driver, OPTION_OUTPUT_DIRECTORY, name ? name : default_name);
}

static void protect_inputs(Driver *driver, const char *path, const struct stat *output) {
    FOR_EACH (const char *, input, &driver->files_read) {
        struct stat status;
        if (stat(input, &status) == 0 && status.st_dev == output->st_dev && status.st_ino == output->st_ino)
            fail(&driver->context, 0, "the output '%s' would overwrite the input '%s'", path, input);
    }
}

/* Renaming over a file makes ext4 start writing to the disk, which takes as long as a compilation. Swapping does not.
 */
static bool move_into_place(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) != 0) return rename(from, to) == 0;
    unlink(from);
    return true;
}

static bool replace_file(Driver *driver, const char *path, const Buffer *contents, mode_t mode) {
    const char *slash = strrchr(path, '/');
    Buffer beside = {.arena = driver_arena(driver)};
    buffer_bytes(&beside, path, slash ? (size_t)(slash + 1 - path) : 0);
    buffer_text(&beside, ".kcc-");
    buffer_unsigned(&beside, (uint64_t)getpid());
    const char *temporary = buffer_string(&beside);

    sigset_t held = interruptions(), before;
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, &before);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool done = descriptor >= 0 && file_write_descriptor(descriptor, contents->items, contents->count);
    done = descriptor >= 0 && close(descriptor) == 0 && done && move_into_place(temporary, path);
    int cause = errno;
    if (!done && descriptor >= 0) unlink(temporary);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return done;
}

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* The file to replace, past any symbolic link. NULL for what can only be written into, such as /dev/null or a pipe. */
static const char *replaceable_path(Driver *driver, const char *path) {
    struct stat status;
    char resolved[PATH_MAX];
    if (is_standard_output(path)) return NULL;
    if (lstat(path, &status) != 0) return path;
    if (S_ISLNK(status.st_mode) && stat(path, &status) == 0 && realpath(path, resolved))
        path = arena_string(driver_arena(driver), resolved, strlen(resolved));
    if (!S_ISREG(status.st_mode)) return NULL;
    protect_inputs(driver, path, &status);
    return path;
}

static void publish_with_mode(Driver *driver, const char *path, const Buffer *contents, mode_t mode) {
    if (given(driver, OPTION_DRY_RUN)) return;
    const char *replaceable = replaceable_path(driver, path);
    bool done = replaceable                ? replace_file(driver, replaceable, contents, mode)
                : is_standard_output(path) ? file_write_descriptor(STDOUT_FILENO, contents->items, contents->count)
                                           : file_write(path, contents->items, contents->count);
    if (!done) fail_to_write(driver, path ? path : "standard output");
}

void publish(Driver *driver, const char *path, const Buffer *contents) {
    publish_with_mode(driver, path, contents, 0666);
}

void publish_file(Driver *driver, const char *path, const char *temporary) {
    if (given(driver, OPTION_DRY_RUN)) return;
    const char *replaceable = replaceable_path(driver, path);
    if (replaceable && move_into_place(temporary, replaceable)) return; /* or it lies on another file system */
    struct stat status;
    size_t size;
    char *data = file_read(driver_arena(driver), temporary, &size);
    if (!data || stat(temporary, &status) != 0)
        fail(&driver->context, 0, "cannot read '%s': %s", temporary, strerror(errno));
    publish_with_mode(driver, path, &(Buffer){.items = data, .count = (uint32_t)size},
                      status.st_mode & S_IXUSR ? 0777 : 0666);
}

void keep(Driver *driver, const char *source, const char *suffix, const Buffer *contents) {
    if (!given(driver, OPTION_KEEP) && !given(driver, OPTION_SAVE_TEMPS)) return;
    publish(driver, in_folder(driver, OPTION_KEEP_DIRECTORY, derive_name(driver_arena(driver), source, suffix)),
            contents);
}
