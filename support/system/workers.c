/* Each thread has a context of its own, and takes the next task until none is left or one has failed. Tasks start in
 * order and all that start finish, so the first one that fails is always found. */
#include "support/system/workers.h"

#include <sched.h>
#include <stdatomic.h>

#include "support/system/stack.h"

typedef struct Queue {
    Task *task;
    void *argument;
    uint32_t count;
    atomic_uint next;
} Queue;

typedef struct Worker {
    Queue *queue;
    Context *context;
    uint32_t index; /* of its latest task */
    bool has_failed;
    pthread_t thread;
} Worker;

static void take_tasks(void *argument) {
    Worker *worker = argument;
    Queue *queue = worker->queue;
    while ((worker->index = atomic_fetch_add(&queue->next, 1)) < queue->count)
        queue->task(worker->context, worker->index, queue->argument);
}

static void *work(void *argument) {
    Worker *worker = argument;
    worker->has_failed = !context_run(worker->context, take_tasks, worker);
    atomic_store(&worker->queue->next, worker->queue->count);
    return NULL;
}

/* Contexts are kept from one run to the next, with the pages that they have. */
static Context *worker_context(Context *parent, uint32_t index) {
    if (index == parent->workers.count) {
        Context *created = NEW(&parent->arena, Context);
        context_initialize(created);
        vector_push(&parent->arena, &parent->workers, created);
    }
    Context *context = parent->workers.items[index];
    context->sources = parent->sources;
    context->source_starts = parent->source_starts;
    context->colour = parent->colour;
    context->phase = parent->phase;
    return context;
}

static void pass_failure_on(Context *context, const Worker *workers, uint32_t count) {
    const Worker *first = NULL;
    for (const Worker *worker = workers; worker < workers + count; worker++)
        if (worker->has_failed && (!first || worker->index < first->index)) first = worker;
    if (!first) return;
    context_take_diagnostics(context, first->context);
    unwind(context);
}

void run_tasks(Context *context, uint32_t count, uint32_t thread_count, Task *task, void *argument) {
    if (thread_count > count) thread_count = count;
    if (thread_count <= 1) {
        for (uint32_t index = 0; index < count; index++) task(context, index, argument);
        return;
    }
    source_find_all_lines(context);
    Queue queue = {task, argument, count, 0};
    Worker *workers = NEW_ARRAY(&context->arena, Worker, thread_count);
    for (uint32_t i = 0; i < thread_count; i++)
        workers[i] = (Worker){.queue = &queue, .context = worker_context(context, i)};

    /* If the system refuses a thread, the others do its share. */
    uint32_t started = 1;
    while (started < thread_count && thread_start(&workers[started].thread, work, &workers[started])) started++;
    work(&workers[0]);
    for (uint32_t i = 1; i < started; i++) pthread_join(workers[i].thread, NULL);
    pass_failure_on(context, workers, started);
}

uint32_t processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}
