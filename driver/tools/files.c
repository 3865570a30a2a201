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

#include "support/file.h"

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

int run_in_workspace(Session *session, int (*work)(Session *session)) {
    const char *parent = getenv("TMPDIR");
    char *folder = arena_format(session_arena(session), "%s/kcc-XXXXXX", parent && *parent ? parent : "/tmp");
    sigset_t awaited = interruptions(), before;
    sigaddset(&awaited, SIGCHLD);
    session_flush(session);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    session->workspace = mkdtemp(folder);
    pid_t child = session->workspace ? fork() : -1;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        setenv("TMPDIR", folder, true); /* for the tools' own temporary files */
        return work(session);
    }
    if (child < 0) report(&session->context, SEVERITY_ERROR, 0, "cannot work in '%s': %s", folder, strerror(errno));
    int status = child < 0 ? W_EXITCODE(1, 0) : supervise(child, &awaited);
    if (session->workspace) remove_tree(folder);
    session_flush(session);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (WIFSIGNALED(status)) raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

const char *temporary_path(Session *session, const char *name) {
    const char *folder = arena_format(session_arena(session), "%s/%u", session->workspace, session->temporary_count++);
    mkdir(folder, 0700); /* a failure shows when the file is written */
    return arena_format(session_arena(session), "%s/%s", folder, name);
}

static _Noreturn void fail_to_write(Session *session, const char *path) {
    fail(&session->context, 0, "cannot write '%s': %s", path, strerror(errno));
}

void write_or_fail(Session *session, const char *path, const void *data, size_t size) {
    if (!file_write(path, data, size)) fail_to_write(session, path);
}

const char *write_temporary(Session *session, const char *name, const Buffer *contents) {
    const char *path = temporary_path(session, name);
    write_or_fail(session, path, contents->items, contents->count);
    return path;
}

const char *derive_name(Arena *arena, const char *path, const char *suffix) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    Buffer derived = {.arena = arena};
    buffer_bytes(&derived, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    buffer_text(&derived, suffix);
    return buffer_string(&derived);
}

static const char *in_folder(Session *session, OptionId folder, const char *name) {
    if (!given(session, folder) || !name || name[0] == '/') return name;
    return arena_format(session_arena(session), "%s/%s", option_value(&session->options, folder), name);
}

const char *output_path(Session *session, const char *default_name) {
    const char *name = option_value(&session->options, OPTION_OUTPUT);
    return in_folder(session, OPTION_OUTPUT_DIRECTORY, name ? name : default_name);
}

static void protect_inputs(Session *session, const char *path, const struct stat *output) {
    FOR_EACH (const char *, input, &session->files_read) {
        struct stat status;
        if (stat(input, &status) == 0 && status.st_dev == output->st_dev && status.st_ino == output->st_ino)
            fail(&session->context, 0, "the output '%s' would overwrite the input '%s'", path, input);
    }
}

static bool replace_file(Session *session, const char *path, const Buffer *contents, mode_t mode) {
    const char *slash = strrchr(path, '/');
    Buffer beside = {.arena = session_arena(session)};
    buffer_bytes(&beside, path, slash ? (size_t)(slash + 1 - path) : 0);
    buffer_text(&beside, ".kcc-");
    buffer_unsigned(&beside, (uint64_t)getpid());
    const char *temporary = buffer_string(&beside);

    sigset_t held = interruptions(), before;
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, &before);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool done = descriptor >= 0 && file_write_descriptor(descriptor, contents->items, contents->count);
    done = descriptor >= 0 && close(descriptor) == 0 && done && rename(temporary, path) == 0;
    int cause = errno;
    if (!done && descriptor >= 0) unlink(temporary);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return done;
}

static void publish_with_mode(Session *session, const char *path, const Buffer *contents, mode_t mode) {
    if (given(session, OPTION_DRY_RUN)) return;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        if (!file_write_descriptor(STDOUT_FILENO, contents->items, contents->count))
            fail_to_write(session, "standard output");
        return;
    }
    struct stat status;
    char resolved[PATH_MAX];
    if (lstat(path, &status) == 0) {
        if (S_ISLNK(status.st_mode) && stat(path, &status) == 0 && realpath(path, resolved)) path = resolved;
        if (!S_ISREG(status.st_mode)) { /* /dev/null or a pipe cannot be replaced */
            write_or_fail(session, path, contents->items, contents->count);
            return;
        }
        protect_inputs(session, path, &status);
    }
    if (!replace_file(session, path, contents, mode)) fail_to_write(session, path);
}

void publish(Session *session, const char *path, const Buffer *contents) {
    publish_with_mode(session, path, contents, 0666);
}

void publish_file(Session *session, const char *path, const char *temporary) {
    if (given(session, OPTION_DRY_RUN)) return;
    struct stat status;
    size_t size;
    char *data = file_read(session_arena(session), temporary, &size);
    if (!data || stat(temporary, &status) != 0)
        fail(&session->context, 0, "cannot read '%s': %s", temporary, strerror(errno));
    publish_with_mode(session, path, &(Buffer){.items = data, .count = (uint32_t)size},
                      status.st_mode & S_IXUSR ? 0777 : 0666);
}

void keep(Session *session, const char *source, const char *suffix, const Buffer *contents) {
    if (!given(session, OPTION_KEEP) && !given(session, OPTION_SAVE_TEMPS)) return;
    publish(session, in_folder(session, OPTION_KEEP_DIRECTORY, derive_name(session_arena(session), source, suffix)),
            contents);
}
