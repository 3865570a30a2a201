/* --fallback: the toolkit's nvcc compiles a file that kcc has refused as unsupported. */
#include <stdlib.h>
#include <sys/stat.h>

#include "driver/steps/dependencies.h"
#include "driver/steps/unit.h"
#include "driver/tools/files.h"
#include "driver/tools/toolkit.h"
#include "support/file.h"

bool falls_back(const Session *session) {
    const char *variable = getenv("KCC_FALLBACK");
    bool is_asked = given(session, OPTION_FALLBACK) || (variable && strcmp(variable, "1") == 0);
    return is_asked && !given(session, OPTION_EMULATE) &&
           (session->phase == PHASE_PTX || session->phase >= PHASE_CUBIN);
}

static const char *find_nvcc(Session *session) {
    const char *nvcc = toolkit_program(session, "nvcc");
    struct stat found, self;
    if (stat(nvcc, &found) != 0 ||
        (stat("/proc/self/exe", &self) == 0 && self.st_dev == found.st_dev && self.st_ino == found.st_ino))
        fail(&session->context, 0, "cannot fall back: '%s' is missing, or is kcc itself", nvcc);
    return nvcc;
}

static void add_targets(Session *session, Strings *command, Phase phase) {
    Arena *arena = session_arena(session);
    FOR_EACH (Target, target, &session->targets) {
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
    Session *session = unit->session;
    Arena *arena = session_arena(session);
    const char *action = phase == PHASE_PTX      ? "-ptx"
                         : phase == PHASE_CUBIN  ? "-cubin"
                         : phase == PHASE_FATBIN ? "-fatbin"
                                                 : "-c";
    const char *result = temporary_path(session, derive_name(arena, unit->path, ".o")),
               *rule_path = temporary_path(session, "rule");
    Strings command = {0};
    vector_push(arena, &command, find_nvcc(session));
    strings_append(arena, &command, session->options.for_nvcc);
    add_targets(session, &command, phase);
    if (given(session, OPTION_MD) || given(session, OPTION_MMD))
        strings_add(arena, &command, "-MT", "rule", "-MF", rule_path);
    strings_add(arena, &command, given(session, OPTION_DEVICE_C) ? NULL : action, "-x", "cu", unit->path, "-o", result);

    /* The options hold these already. If that nvcc is another kcc after all, it must not fall back in its turn. */
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    unsetenv("KCC_FALLBACK");
    vector_push(arena, &session->options.values[OPTION_FALLBACK], "");
    tool_run(session, command, NULL);
    const char *rule = file_read(arena, rule_path, NULL);
    if (rule) add_dependencies(unit, read_prerequisites(arena, rule));
    return result;
}
