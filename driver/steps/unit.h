/* One input on its way through the build. */
#pragma once

#include "driver/tools/header_cache.h"
#include "driver/tools/ptxas.h"
#include "frontend/host/registration.h"

typedef enum { FILE_CUDA, FILE_C, FILE_CXX, FILE_PTX, FILE_IR, FILE_SASS, FILE_LINKABLE } FileKind;

typedef struct {
    Buffer text; /* all that the compiler is given, but for a precompiled prelude */
    Strings command;
    CachedPrelude prelude;
    Tool *compiler;                      /* NULL until it is started */
    const char *rule_path, *object_path; /* the latter only for a C or C++ file */
    bool is_finished;
    Context *stage; /* that holds the assembly */
    HostAssembly assembly;
} HostSide;

typedef struct {
    Driver *driver;
    const char *path;
    const char *text; /* if it is not to be read from the path */
    FileKind kind;
    Strings dependencies;
    bool includes_cccl, reads_cccl;
    const char *module_id; /* for relocatable device code */
    DeviceSymbols symbols;
    HostSide host;

    /* For the library, which may want PTX, a cubin and the report from one compilation. */
    bool wants_ptx;
    Buffer ptx, explanation;
    Strings lowered_names;
} Unit;

/* unit.c */
Buffer read_input(Unit *unit);
/* Runs work that preprocesses the input in a new stage, and in another if it finds that it needs Thrust, CUB or
 * libcu++. The diagnostics stay in the stage. */
void run_reading(Unit *unit, Context **stage, void (*work)(void *argument), void *argument);
/* Runs work that compiles the input in the driver's context. If that fails, the part of libcu++ that kcc's library has
 * may lack what either side needs, so it runs again with the toolkit's. */
bool try_compiling_unit(Unit *unit, void (*work)(void *argument), void *argument);
void add_dependencies(Unit *unit, Strings paths);

/* host_side.c */
void host_side_start(Unit *unit);
void host_side_finish(Unit *unit);
/* Adds the headers of the host side to the dependencies, without compiling it. */
void host_side_list_headers(Unit *unit);
bool defines_main(Unit *unit);

/* device_side.c: the result of a phase from PHASE_CHECK to PHASE_FATBIN */
Buffer device_side_make(Unit *unit, Phase phase);

/* object.c */
/* Starts the host compiler, unless that is done. What it leaves in the unit outlives the stages. */
void start_object(Unit *unit);
/* Returns the object's path in the workspace. */
const char *make_object(Unit *unit);
Buffer preprocess_only(Unit *unit);
void list_headers(Unit *unit);

/* fallback.c: nvcc makes what this phase asks for. Returns its path in the workspace. */
bool falls_back(const Driver *driver);
const char *make_with_nvcc(Unit *unit, Phase phase);

/* link.c: each returns a path in the workspace */
const char *link_device_code(Driver *driver, Strings objects);
const char *link_program(Driver *driver, Strings objects);
const char *make_archive(Driver *driver, Strings objects);
