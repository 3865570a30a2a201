/* One run of the kcc program: what the options ask for, and what its steps share. */
#pragma once

#include "driver/options/targets.h"
#include "support/map.h"

typedef enum {
    PHASE_PREPROCESS,
    PHASE_DEPENDENCIES,
    PHASE_CHECK,
    PHASE_IR,
    PHASE_SOURCE,
    PHASE_PTX,
    PHASE_SASS,
    PHASE_EXPLANATION,
    PHASE_CUBIN,
    PHASE_FATBIN,
    PHASE_OBJECT, /* from here on, a workspace is needed */
    PHASE_DEVICE_LINK,
    PHASE_ARCHIVE,
    PHASE_LINK,
} Phase;

typedef struct {
    bool was_sought;
    const char *root; /* NULL if there is none */
    const char *headers, *libraries;
    bool has_headers; /* ptxas may be installed alone */
    uint32_t runtime_version;
} Toolkit;

typedef struct Driver {
    HostOracle oracle; /* first, so that its functions find the driver */
    Context context;   /* its diagnostics collect those of every step and tool */
    bool is_embedded;  /* in the library, which never runs a host compiler */
    Options options;
    Phase phase;
    CompileOptions compile;
    Targets targets;
    bool names_architecture, is_lone_kernel;
    Strings files_read; /* which no output may replace */
    Buffer printed_ir;

    Toolkit toolkit;
    const char *workspace; /* a private temporary folder */
    uint32_t temporary_count;
    VECTOR(Context *) stages;
    VECTOR(struct Process *) running;
    Map host_answers; /* for the oracle */
    int exit_status;  /* of the program that -run runs */
} Driver;

static inline Arena *driver_arena(Driver *driver) {
    return &driver->context.arena;
}
static inline bool given(const Driver *driver, OptionId id) {
    return option_given(&driver->options, id);
}

/* settings.c: fills in the phase, the targets and the options for compiling. */
void driver_settle(Driver *driver);

/* A context for one run of the preprocessor and all that follows from it. It lives until the stages are released. */
Context *driver_new_stage(Driver *driver);
void driver_release_stages(Driver *driver);

/* Also abandons the tools. */
void driver_end_stages(Driver *driver);

/* Waits for the tools that a failed step left running, whose results nobody wants. */
void driver_abandon_tools(Driver *driver);

/* Runs work in a stage and passes its diagnostics on. If it fails, so does the driver. */
void driver_run_stage(Driver *driver, Context *stage, void (*work)(void *argument), void *argument);
void driver_collect_diagnostics(Driver *driver, Context *stage);

/* Drops the diagnostics that have not been written, before another try. */
void driver_forget_errors(Driver *driver);

/* Writes the diagnostics so far to standard error. */
void driver_flush(Driver *driver);
