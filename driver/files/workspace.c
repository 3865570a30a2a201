/* A parent process outlives the work, and so can remove the workspace after a crash or an interrupt too. */
#include "driver/files/workspace.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system/file.h"

sigset_t interruptions(void) {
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

_Noreturn void fail_to_write(Driver *driver, const char *path) {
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
