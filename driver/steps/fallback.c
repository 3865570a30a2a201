/* --fallback: the toolkit's nvcc compiles a file that kcc has refused as unsupported. */
#include <stdlib.h>
#include <sys/stat.h>

#include "driver/files/outputs.h"
#include "driver/files/rules.h"
#include "driver/files/workspace.h"
#include "driver/steps/unit.h"
#include "driver/tools/toolkit.h"
#include "support/system/file.h"

bool falls_back(const Driver *driver) {
    const char *variable = getenv("KCC_FALLBACK");
    bool is_asked = given(driver, OPTION_FALLBACK) || (variable && strcmp(variable, "1") == 0);
    return is_asked && !given(driver, OPTION_EMULATE) && (driver->phase == PHASE_PTX || driver->phase >= PHASE_CUBIN);
}

static const char *find_nvcc(Driver *driver) {
    const char *nvcc = toolkit_program(driver, "nvcc");
    struct stat found, self;
    if (stat(nvcc, &found) != 0 ||
        (stat("/proc/self/exe", &self) == 0 && self.st_dev == found.st_dev && self.st_ino == found.st_ino))
        fail(&driver->context, 0, "cannot fall back: '%s' is missing, or is kcc itself", nvcc);
    return nvcc;
}

static void add_targets(Driver *driver, Strings *command, Phase phase) {
    Arena *arena = driver_arena(driver);
    FOR_EACH (Target, target, &driver->targets) {
        const char *source = architecture_name(arena, "compute_", target.architecture);
        Strings codes = {0};
        FOR_EACH (Architecture, cubin, &target.cubins)
            if (phase != PHASE_PTX) vector_push(arena, &codes, architecture_name(arena, "sm_", cubin));
        if (phase == PHASE_CUBIN && !codes.count)
            vector_push(arena, &codes, architecture_name(arena, "sm_", target.architecture));
        if (phase == PHASE_PTX || (target.embeds_ptx && phase != PHASE_CUBIN)) vector_push(arena, &codes, source);
        FOR_EACH (const char *, code, &codes)
            vector_push(arena, command, arena_format(arena, "-gencode=arch=%s,code=%s", source, code));
    }
}

const char *make_with_nvcc(Unit *unit, Phase phase) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    const char *action = phase == PHASE_PTX      ? "-ptx"
                         : phase == PHASE_CUBIN  ? "-cubin"
                         : phase == PHASE_FATBIN ? "-fatbin"
                                                 : "-c";
    const char *result = temporary_path(driver, derive_name(arena, unit->path, ".o")),
               *rule_path = temporary_path(driver, "rule");
    Strings command = {0};
    vector_push(arena, &command, find_nvcc(driver));
    strings_append(arena, &command, driver->options.for_nvcc);
    add_targets(driver, &command, phase);
    if (given(driver, OPTION_MD) || given(driver, OPTION_MMD))
        strings_add(arena, &command, "-MT", "rule", "-MF", rule_path);
    strings_add(arena, &command, given(driver, OPTION_DEVICE_C) || given(driver, OPTION_CUDA) ? NULL : action, "-x",
                "cu", unit->path, "-o", result);

    /* The options hold these already. If that nvcc is another kcc after all, it must not fall back in its turn. */
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    unsetenv("KCC_FALLBACK");
    vector_push(arena, &driver->options.values[OPTION_FALLBACK], "");
    tool_run(driver, command, NULL);
    const char *rule = file_read(arena, rule_path, NULL);
    if (rule) add_dependencies(unit, read_prerequisites(arena, rule));
    return result;
}
