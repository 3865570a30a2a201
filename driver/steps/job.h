/* One compilation of an input's device code, for one target. */
#pragma once

#include "driver/steps/unit.h"

typedef struct {
    CompileInput input; /* first, so that its callback finds the job */
    Unit *unit;
    Target target;
    CompileOptions options;
    Context *stage;
    Ptx ptx; /* with the module */
    bool gives_warnings, used_builtin;
    Buffer result; /* of the step that ran last */
} Job;

/* A cubin, which ptxas may still be working on. */
typedef struct {
    Job *job;
    Architecture architecture;
    Tool *ptxas;
} PendingCubin;

/* job.c. Only the first job of an input gives warnings. */
Job *job_compile(Unit *unit, Target target, bool is_first);
void job_make_ptx(Job *job);
/* Runs a step that writes the job's result, and returns that. */
Buffer job_write(Job *job, void (*step)(void *job));
bool may_use_builtin(const Driver *driver, Architecture architecture);

/* cubin.c. Under --emit=sass the result is the listing. */
PendingCubin cubin_start(Job *job, Architecture architecture);
Buffer cubin_finish(PendingCubin cubin);
Buffer cubin_from_listing(Unit *unit);
