/* One trial. Each variant has a context of its own, as it would in a process of its own. */
#include "tests/fuzz/runner/trial.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "support/system/process.h"
#include "tests/fuzz/runner/compile.h"

enum { PROCESSOR_SECONDS = 30 };

typedef struct Trial {
    Driver *driver;
    Context *context; /* the driver's */
    const Settings *settings;
    Batch *batch;
    uint32_t index;
    Verdict *verdict;
    Plan plan;
    uint8_t *wanted; /* in the batch's arena */
} Trial;

/* Each program gets a namespace, and its kernel a numbered name. Their header stays outside. */
static Image compile_batch_with_nvcc(Context *context, const Settings *settings, const Variant *variant, Batch *batch) {
    Buffer source = {.arena = &context->arena}, errors = {.arena = &context->arena};
    buffer_text(&source, "#include \"threads.h\"\n");
    for (uint32_t i = 0; i < BATCH_SIZE; i++)
        if (batch->programs[i])
            buffer_format(&source, "#define fuzz fuzz%u\nnamespace program%u {\n%s}\n#undef fuzz\n", i, i,
                          batch->programs[i]);

    Strings arguments = {0};
    strings_append(&context->arena, &arguments, variant->words);
    strings_add(&context->arena, &arguments, settings->gpu ? "-cubin" : "-ptx", "-arch=sm_90", "-fmad=false", "-w",
                "-I", settings->include_folder, "-x", "cu", "-", "-o", "/dev/stdout");
    vector_push(&context->arena, &arguments, NULL);
    Buffer output = {.arena = &batch->context->arena};
    Process nvcc = {.arguments = arguments.items,
                    .input = source.items,
                    .input_size = source.count,
                    .output = &output,
                    .errors = &errors};
    if (process_run(context, &nvcc)) fail(context, 0, "%s", buffer_string(&errors));
    return (Image){buffer_string(&output), output.count, NULL, settings->gpu};
}

static Image compile_variant(Trial *trial, const Variant *variant) {
    Batch *batch = trial->batch;
    if (strcmp(variant->words.items[0], "nvcc") != 0)
        return compile_with_kcc(trial->driver, trial->settings, variant, batch->programs[trial->index]);
    if (!batch->nvcc_images)
        batch->nvcc_images = NEW_ARRAY(&batch->context->arena, Image, trial->settings->variants.count);
    Image *image = &batch->nvcc_images[trial->verdict->variant];
    if (!image->bytes) *image = compile_batch_with_nvcc(trial->context, trial->settings, variant, batch);
    image->kernel = arena_format(&batch->context->arena, "fuzz%u", trial->index);
    return *image;
}

static void check_result(Trial *trial, const uint8_t *memory) {
    if (!trial->wanted) {
        trial->wanted = arena_copy(&trial->batch->context->arena, memory, trial->plan.memory_size);
        if (trial->plan.has_checksum) memcpy(trial->wanted, &trial->plan.checksum, sizeof trial->plan.checksum);
    }
    const char *difference = plan_compare_memory(&trial->context->arena, &trial->plan, memory, trial->wanted);
    if (difference) fail(trial->context, 0, "%s", difference);
}

static void try_variant(void *argument) {
    Trial *trial = argument;
    Context *context = trial->context;
    trial->verdict->stage = STAGE_COMPILING;
    plan_read(context, trial->batch->programs[trial->index], &trial->plan);
    Image image = compile_variant(trial, &trial->settings->variants.items[trial->verdict->variant]);

    trial->verdict->stage = STAGE_RUNNING;
    uint8_t *memory = plan_initial_memory(&context->arena, &trial->plan);
    if (trial->settings->gpu && image.is_cubin)
        run_on_gpu(context, trial->settings->gpu, &image, &trial->plan, memory);
    else
        run_on_cpu(context, &image, &trial->plan, memory);

    trial->verdict->stage = STAGE_COMPARING;
    check_result(trial, memory);
}

void run_trial(const Settings *settings, Batch *batch, uint32_t index, Verdict *verdict) {
    Driver driver;
    Context *context = &driver.context;
    Trial trial = {&driver, context, settings, batch, index, .verdict = verdict};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = PROCESSOR_SECONDS}, NULL);
    for (verdict->variant = 0; verdict->variant < settings->variants.count; verdict->variant++) {
        driver = (Driver){0};
        context_initialize(context);
        bool passed = context_run(context, try_variant, &trial);
        snprintf(verdict->message, sizeof verdict->message, "%s", buffer_string(&context->diagnostics));
        driver_end_stages(&driver);
        context_release(context);
        if (!passed) return;
    }
    verdict->stage = STAGE_PASSED;
}

void verdict_record_death(Verdict *verdict, int wait_status) {
    const char *cause = !WIFSIGNALED(wait_status)          ? "the process exited"
                        : WTERMSIG(wait_status) == SIGPROF ? "it does not finish"
                                                           : strsignal(WTERMSIG(wait_status));
    snprintf(verdict->message, sizeof verdict->message, "error: %s\n", cause);
}

void verdict_print(const Settings *settings, const char *path, const Verdict *verdict) {
    static const char *const outcomes[] = {"passes", "does not compile", "does not run", "gives a wrong result"};
    if (verdict->stage == STAGE_PASSED)
        printf("%s passes\n", path);
    else
        printf("%s %s with '%s': %.*s\n", path, outcomes[verdict->stage],
               settings->variants.items[verdict->variant].text, (int)strcspn(verdict->message, "\n"), verdict->message);
    fflush(stdout);
}
