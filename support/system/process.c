/* Subprocesses, by posix_spawn. */
#include "support/system/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/system/file.h"

static void close_streams(Process *process) {
    for (int stream = 0; stream < 3; stream++)
        if (process->descriptors[stream] >= 0) close(process->descriptors[stream]);
}

/* Returns 0 or an error number. */
static int redirect_streams(Process *process, posix_spawn_file_actions_t *actions) {
    bool wanted[] = {process->input, process->output, process->errors};
    memset(process->descriptors, -1, sizeof process->descriptors);
    for (int stream = 0; stream < 3; stream++) {
        if (!wanted[stream]) continue;
        if ((process->descriptors[stream] = memfd_create("kcc", MFD_CLOEXEC)) < 0) return errno;
        posix_spawn_file_actions_adddup2(actions, process->descriptors[stream], stream);
    }
    if (!process->input) return 0;
    if (!file_write_descriptor(process->descriptors[0], process->input, process->input_size)) return errno;
    lseek(process->descriptors[0], 0, SEEK_SET);
    return 0;
}

void process_start(Context *context, Process *process) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = redirect_streams(process, &actions);
    if (!error)
        error = posix_spawnp(&process->id, process->arguments[0], &actions, NULL, (char *const *)process->arguments,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error) return;
    close_streams(process);
    fail(context, 0, "cannot run '%s': %s", process->arguments[0], strerror(error));
}

static bool collect(int descriptor, Buffer *into) {
    return !into || (lseek(descriptor, 0, SEEK_SET) == 0 && file_read_descriptor(descriptor, into));
}

int process_wait(Process *process) {
    int status = 0;
    pid_t ended;
    do ended = waitpid(process->id, &status, 0);
    while (ended < 0 && errno == EINTR);
    bool complete = ended >= 0 && collect(process->descriptors[1], process->output) &&
                    collect(process->descriptors[2], process->errors);
    close_streams(process);
    if (!complete) return 1;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int process_run(Context *context, Process *process) {
    process_start(context, process);
    return process_wait(process);
}
