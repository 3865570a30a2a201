/* Tools write into the workspace. An output is written beside its final name and then renamed, with signals held. */
#include "driver/tools/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system/file.h"

static sigset_t interruptions(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGQUIT);
    return signals;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Passes interruptions on to the child until it ends. */
static int supervise(pid_t child, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(awaited, NULL);
        if (number > 0 && number != SIGCHLD) kill(child, number);
    }
    return status;
}

static char *workspace_pattern(Driver *driver) {
    const char *parent = getenv("TMPDIR");
    return arena_format(driver_arena(driver), "%s/kcc-XXXXXX", parent && *parent ? parent : "/tmp");
}

void borrow_workspace(Driver *driver, void (*work)(void *argument), void *argument) {
    if (driver->workspace) {
        work(argument);
        return;
    }
    char *folder = workspace_pattern(driver);
    sigset_t held = interruptions(), before;
    sigprocmask(SIG_BLOCK, &held, &before);
    driver->workspace = mkdtemp(folder);
    if (!driver->workspace)
        report(&driver->context, SEVERITY_ERROR, 0, "cannot work in '%s': %s", folder, strerror(errno));
    bool succeeded = driver->workspace && context_run(&driver->context, work, argument);
    if (driver->workspace) remove_tree(folder);
    driver->workspace = NULL;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!succeeded) unwind(&driver->context);
}

int run_in_workspace(Driver *driver, int (*work)(Driver *driver)) {
    char *folder = workspace_pattern(driver);
    sigset_t awaited = interruptions(), before;
    sigaddset(&awaited, SIGCHLD);
    driver_flush(driver);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    driver->workspace = mkdtemp(folder);
    pid_t child = driver->workspace ? fork() : -1;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        setenv("TMPDIR", folder, true); /* for the tools' own temporary files */
        return work(driver);
    }
    if (child < 0) report(&driver->context, SEVERITY_ERROR, 0, "cannot work in '%s': %s", folder, strerror(errno));
    int status = child < 0 ? W_EXITCODE(1, 0) : supervise(child, &awaited);
    if (driver->workspace) remove_tree(folder);
    driver_flush(driver);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (WIFSIGNALED(status)) raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

const char *temporary_path(Driver *driver, const char *name) {
    const char *folder = arena_format(driver_arena(driver), "%s/%u", driver->workspace, driver->temporary_count++);
    mkdir(folder, 0700); /* a failure shows when the file is written */
    return arena_format(driver_arena(driver), "%s/%s", folder, name);
}

static _Noreturn void fail_to_write(Driver *driver, const char *path) {
    fail(&driver->context, 0, "cannot write '%s': %s", path, strerror(errno));
}

void write_or_fail(Driver *driver, const char *path, const void *data, size_t size) {
    if (!file_write(path, data, size)) fail_to_write(driver, path);
}

const char *write_temporary(Driver *driver, const char *name, const Buffer *contents) {
    const char *path = temporary_path(driver, name);
    write_or_fail(driver, path, contents->items, contents->count);
    return path;
}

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
