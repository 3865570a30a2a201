/* The kcc_fuzz program. docs/testing.md describes its use. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "driver/options/options.h"
#include "support/system/file.h"
#include "tests/fuzz/generators/generators.h"
#include "tests/fuzz/runner/campaign.h"
#include "tests/fuzz/runner/reduce.h"
#include "tests/fuzz/runner/reference.h"

static const char usage[] =
    "usage: kcc_fuzz [options] csmith|syntax|classes|threads|loops|math|grids|FILE.cu...\n"
    "  --with 'OPTIONS'  a way to compile: kcc's options, or nvcc and its options (default: -O0, and -O3)\n"
    "  --gpu             run on the GPU instead of the CPU\n"
    "  --seed N          the first seed (default: from the clock)\n"
    "  --count N         programs for each fuzzer (default: 100)\n"
    "  --seconds N       stop each fuzzer early\n"
    "  --jobs N          processes (default: one for each processor)\n"
    "  --keep FOLDER     where failing programs go (default: here)\n"
    "  --cache FOLDER    keep programs that needed g++ for later runs\n"
    "  --include FOLDER  where tests/fuzz/include is\n"
    "  --print           print the first seed's program\n"
    "  --reduce          print a small program that fails as the file does\n";

static const Fuzzer fuzzers[] = {
    {"csmith", generate_csmith},   {"syntax", generate_syntax},   {"threads", generate_threads},
    {"loops", generate_loops},     {"math", generate_math_loops}, {"grids", generate_grids},
    {"classes", generate_classes},
};

typedef struct Command {
    Context *context;
    int argument_count;
    char **arguments;
    Settings settings;
    const char *keep_folder;
    bool uses_gpu, prints, reduces, passed;
} Command;

static void add_variant(Command *command, const char *text) {
    Arena *arena = &command->context->arena;
    Strings words = {0};
    split_words(arena, text, " ", &words);
    if (!words.count) fail(command->context, 0, "--with needs at least one option");
    vector_push(arena, &command->settings.variants, (Variant){text, words});
}

static uint64_t number_option(Context *context) {
    char *end;
    uint64_t number = strtoull(optarg, &end, 10);
    if (end == optarg || *end) fail(context, 0, "'%s' is not a number", optarg);
    return number;
}

/* Makes the folder if it is missing. The path is absolute, since the program changes its own folder. */
static const char *folder_option(Context *context) {
    char path[PATH_MAX];
    mkdir(optarg, 0777);
    if (!realpath(optarg, path)) fail(context, 0, "cannot use '%s': %s", optarg, strerror(errno));
    return arena_string(&context->arena, path, strlen(path));
}

static void read_options(Command *command) {
    static const struct option options[] = {
        {"with", 1, NULL, 'w'},    {"gpu", 0, NULL, 'g'},   {"seed", 1, NULL, 's'},   {"count", 1, NULL, 'n'},
        {"seconds", 1, NULL, 't'}, {"jobs", 1, NULL, 'j'},  {"keep", 1, NULL, 'k'},   {"cache", 1, NULL, 'c'},
        {"include", 1, NULL, 'I'}, {"print", 0, NULL, 'p'}, {"reduce", 0, NULL, 'r'}, {0},
    };
    Context *context = command->context;
    Settings *settings = &command->settings;
    for (int option; (option = getopt_long(command->argument_count, command->arguments, "", options, NULL)) >= 0;) {
        switch (option) {
        case 'w': add_variant(command, optarg); break;
        case 'g': command->uses_gpu = true; break;
        case 's': settings->seed = number_option(context); break;
        case 'n': settings->count = number_option(context); break;
        case 't': settings->seconds = number_option(context); break;
        case 'j': settings->jobs = number_option(context); break;
        case 'k': command->keep_folder = folder_option(context); break;
        case 'c': settings->cache_folder = folder_option(context); break;
        case 'I': settings->include_folder = folder_option(context); break;
        case 'p': command->prints = true; break;
        case 'r': command->reduces = true; break;
        default: fail(context, 0, "%s", usage);
        }
    }
    if (optind == command->argument_count) fail(context, 0, "%s", usage);
    if (settings->variants.count) return;
    add_variant(command, "-O0");
    add_variant(command, "-O3");
}

static bool run_file(Command *command, const char *path) {
    Context *context = command->context;
    const char *program = file_read(&context->arena, path, NULL);
    if (!program) fail(context, 0, "cannot read '%s': %s", path, strerror(errno));
    program = with_checksum(context, &command->settings, program);
    if (!program) fail(context, 0, "g++ cannot compile and run '%s'", path);
    Verdict verdict = run_isolated(context, &command->settings, program);
    if (command->reduces && verdict.stage != STAGE_PASSED) {
        fputs(reduce(context, &command->settings, program, &verdict), stdout);
        return true;
    }
    verdict_print(&command->settings, path, &verdict);
    if (verdict.stage != STAGE_PASSED) fputs(strchrnul(verdict.message, '\n'), stdout);
    return verdict.stage == STAGE_PASSED;
}

static bool run_fuzzer(Command *command, const Fuzzer *fuzzer) {
    Context *context = command->context;
    command->settings.fuzzer = fuzzer;
    if (command->keep_folder && chdir(command->keep_folder))
        fail(context, 0, "cannot enter '%s': %s", command->keep_folder, strerror(errno));
    if (!command->prints) return run_campaign(context, &command->settings);
    fputs(fuzzer->generate(context, command->settings.seed), stdout);
    return true;
}

static void run(void *argument) {
    Command *command = argument;
    read_options(command);
    if (command->uses_gpu) command->settings.gpu = gpu_start(command->context);
    for (char **name = command->arguments + optind; *name; name++) {
        const Fuzzer *fuzzer = fuzzers, *end = fuzzers + COUNT_OF(fuzzers);
        while (fuzzer < end && strcmp(fuzzer->name, *name) != 0) fuzzer++;
        command->passed &= fuzzer < end ? run_fuzzer(command, fuzzer) : run_file(command, *name);
    }
}

int main(int argument_count, char **arguments) {
    Context context;
    context_initialize(&context);
    Settings defaults = {.seed = time(NULL) % 1000000 * 1000,
                         .count = 100,
                         .jobs = sysconf(_SC_NPROCESSORS_ONLN),
                         .include_folder = FUZZ_INCLUDE_FOLDER};
    Command command = {&context, argument_count, arguments, defaults, .passed = true};
    bool succeeded = context_run(&context, run, &command);
    if (command.settings.gpu) gpu_stop(command.settings.gpu);
    fputs(buffer_string(&context.diagnostics), stderr);
    context_release(&context);
    return succeeded && command.passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
