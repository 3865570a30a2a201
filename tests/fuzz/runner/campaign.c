/* Workers claim batches of seeds from a counter in shared memory, and note there what they are doing. When one dies,
 * the supervisor reports its program and starts another, which goes on with the batch. */
#include "tests/fuzz/runner/campaign.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/system/file.h"
#include "tests/fuzz/runner/reference.h"

/* Programs are dropped one in several. This many in a row means that g++ cannot do its part. */
enum { MAX_DROPPED_IN_A_ROW = 100 };

typedef struct Worker {
    pid_t process;
    uint64_t seed, end; /* what is left of its batch */
    Verdict verdict;
} Worker;

typedef struct Campaign {
    const Settings *settings;
    time_t start;
    _Atomic uint64_t next_seed, claimed, tried, failed, dropped_in_a_row;
    Worker workers[];
} Campaign;

static void *shared_memory(Context *context, size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail(context, 0, "cannot share memory: %s", strerror(errno));
    return memory;
}

static pid_t start_child(Context *context) {
    fflush(stdout);
    pid_t child = fork();
    if (child < 0) fail(context, 0, "cannot start a process: %s", strerror(errno));
    if (!child) prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

Verdict run_isolated(Context *context, const Settings *settings, const char *program) {
    Verdict *shared = shared_memory(context, sizeof *shared);
    pid_t child = start_child(context);
    if (!child) {
        run_trial(settings, &(Batch){.context = context, .programs = {program}}, 0, shared);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (status) verdict_record_death(shared, status);
    Verdict verdict = *shared;
    munmap(shared, sizeof *shared);
    return verdict;
}

static void finish_trial(Context *context, Campaign *campaign, Worker *worker, const char *program) {
    campaign->tried++;
    if (worker->verdict.stage == STAGE_PASSED) return;
    campaign->failed++;
    const char *path =
        arena_format(&context->arena, "%s-%" PRIu64 ".cu", campaign->settings->fuzzer->name, worker->seed);
    if (!file_write(path, program, strlen(program))) fail(context, 0, "cannot write '%s': %s", path, strerror(errno));
    verdict_print(campaign->settings, path, &worker->verdict);
    worker->verdict.stage = STAGE_PASSED;
}

static bool is_out_of_time(const Campaign *campaign) {
    return campaign->settings->seconds && time(NULL) - campaign->start >= (time_t)campaign->settings->seconds;
}

static bool wants_more(const Campaign *campaign) {
    return campaign->claimed < campaign->settings->count && campaign->dropped_in_a_row < MAX_DROPPED_IN_A_ROW &&
           !is_out_of_time(campaign);
}

/* A batch that is resumed has been counted already. */
static void run_batch(Context *context, Campaign *campaign, Worker *worker) {
    bool is_resumed = worker->seed < worker->end;
    if (!is_resumed) {
        worker->seed = atomic_fetch_add(&campaign->next_seed, BATCH_SIZE);
        worker->end = worker->seed + BATCH_SIZE;
    }
    Batch batch = {.context = context};
    for (uint64_t seed = worker->seed; seed < worker->end; seed++) {
        const char *program = program_for_seed(context, campaign->settings, seed);
        campaign->dropped_in_a_row = program ? 0 : campaign->dropped_in_a_row + 1;
        if (program && !is_resumed && campaign->claimed++ >= campaign->settings->count) worker->end = seed;
        batch.programs[seed - worker->seed] = seed < worker->end ? program : NULL;
    }
    for (uint32_t i = 0; worker->seed < worker->end && !is_out_of_time(campaign); i++, worker->seed++) {
        if (!batch.programs[i]) continue;
        run_trial(campaign->settings, &batch, i, &worker->verdict);
        finish_trial(context, campaign, worker, batch.programs[i]);
    }
}

typedef struct Shift {
    Context *context;
    Campaign *campaign;
    Worker *worker;
} Shift;

static void work(void *argument) {
    Shift *shift = argument;
    ArenaMark mark = arena_mark(&shift->context->arena);
    do {
        run_batch(shift->context, shift->campaign, shift->worker);
        arena_rewind(&shift->context->arena, mark);
    } while (wants_more(shift->campaign));
}

static void start_worker(Context *context, Campaign *campaign, Worker *worker) {
    pid_t child = start_child(context);
    if (child) {
        worker->process = child;
        return;
    }
    bool succeeded = context_run(context, work, &(Shift){context, campaign, worker});
    fputs(buffer_string(&context->diagnostics), stderr);
    _exit(!succeeded);
}

/* Returns whether every worker that died did so within a trial. */
static bool supervise(Context *context, Campaign *campaign) {
    bool is_sound = true;
    for (uint64_t running = campaign->settings->jobs; running;) {
        int status = 0;
        pid_t ended = wait(&status);
        Worker *worker = campaign->workers, *end = worker + campaign->settings->jobs;
        while (worker < end && worker->process != ended) worker++;
        if (worker == end) fail(context, 0, "the process that runs the GPU has ended");
        if (status && worker->verdict.stage != STAGE_PASSED) {
            verdict_record_death(&worker->verdict, status);
            finish_trial(context, campaign, worker, program_for_seed(context, campaign->settings, worker->seed));
            worker->seed++;
            start_worker(context, campaign, worker);
        } else {
            is_sound &= !status;
            running--;
        }
    }
    return is_sound;
}

bool run_campaign(Context *context, const Settings *settings) {
    size_t size = sizeof(Campaign) + settings->jobs * sizeof(Worker);
    Campaign *campaign = shared_memory(context, size);
    campaign->settings = settings;
    campaign->start = time(NULL);
    campaign->next_seed = settings->seed;
    /* On its first run in a folder Csmith writes a file there, over which the workers would race. */
    settings->fuzzer->generate(context, settings->seed);
    printf("%s: from seed %" PRIu64 "\n", settings->fuzzer->name, settings->seed);
    for (uint64_t i = 0; i < settings->jobs; i++) start_worker(context, campaign, &campaign->workers[i]);
    if (!supervise(context, campaign)) fail(context, 0, "a worker failed between trials");
    if (campaign->dropped_in_a_row >= MAX_DROPPED_IN_A_ROW) fail(context, 0, "g++ runs none of the programs");
    printf("%s: %" PRIu64 " programs, %" PRIu64 " failed, in %lld s\n", settings->fuzzer->name, campaign->tried,
           campaign->failed, (long long)(time(NULL) - campaign->start));
    bool passed = campaign->tried && !campaign->failed;
    munmap(campaign, size);
    return passed;
}
