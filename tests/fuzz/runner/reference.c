/* Runs programs through g++, and caches the results. */
#include "tests/fuzz/runner/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "support/system/file.h"
#include "support/system/process.h"

const char *with_checksum(Context *context, const Settings *settings, const char *program) {
    if (strncmp(program, CHECKSUM_COMMENT "\n", strlen(CHECKSUM_COMMENT "\n")) != 0) return program;
    const char *executable = arena_format(&context->arena, "./reference-%d", getpid());
    /* clang-format off */
    const char *compile[] = {
        "g++", "-O0", "-pipe", "-Wno-narrowing", "-Werror=return-type", "-fsanitize=signed-integer-overflow",
        "-fsanitize-undefined-trap-on-error", "-I", settings->include_folder, "-x", "c++", "-", "-o", executable, NULL};
    /* clang-format on */
    Buffer checksum = {.arena = &context->arena}, ignored = {.arena = &context->arena};
    Process compiler = {.arguments = compile, .input = program, .input_size = strlen(program), .errors = &ignored};
    if (process_run(context, &compiler)) return NULL;
    int status = process_run(context, &(Process){.arguments = (const char *[]){executable, NULL}, .output = &checksum});
    unlink(executable);
    if (status) return NULL;
    return arena_format(&context->arena, CHECKSUM_COMMENT " %s%s", buffer_string(&checksum), strchr(program, '\n') + 1);
}

/* An empty file stands for a program that was dropped. */
const char *program_for_seed(Context *context, const Settings *settings, uint64_t seed) {
    if (!settings->cache_folder) return with_checksum(context, settings, settings->fuzzer->generate(context, seed));
    const char *path =
        arena_format(&context->arena, "%s/%s-%" PRIu64 ".cu", settings->cache_folder, settings->fuzzer->name, seed);
    const char *program = file_read(&context->arena, path, NULL);
    if (program) return *program ? program : NULL;
    const char *generated = settings->fuzzer->generate(context, seed);
    program = with_checksum(context, settings, generated);
    if (program != generated) file_write(path, program ? program : "", program ? strlen(program) : 0);
    return program;
}
