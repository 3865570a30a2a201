/* What every step needs of an input: its text, and the list of the files that it depends on. */
#include "driver/steps/unit.h"

#include <errno.h>

#include "support/system/file.h"

Buffer read_input(Unit *unit) {
    Buffer contents = {.arena = driver_arena(unit->driver)};
    size_t size;
    const char *data = unit->text ? unit->text : file_read(contents.arena, unit->path, &size);
    if (!data) fail(&unit->driver->context, 0, "cannot read '%s': %s", unit->path, strerror(errno));
    buffer_bytes(&contents, data, unit->text ? strlen(data) : size);
    return contents;
}

void add_dependencies(Unit *unit, Strings paths) {
    Arena *arena = driver_arena(unit->driver);
    FOR_EACH (const char *, path, &paths)
        if (!strings_contain(unit->dependencies, path))
            vector_push(arena, &unit->dependencies, arena_string(arena, path, strlen(path)));
}

void run_reading(Unit *unit, Context **stage, void (*work)(void *argument), void *argument) {
    HostOracle *oracle = &unit->driver->oracle;
    oracle->reads_cccl = unit->reads_cccl;
    oracle->includes_cccl = false;
    do {
        unit->reads_cccl = oracle->reads_cccl;
        *stage = driver_new_stage(unit->driver);
        context_run(*stage, work, argument);
    } while (oracle->reads_cccl != unit->reads_cccl);
    unit->includes_cccl |= oracle->includes_cccl;
}

bool try_compiling_unit(Unit *unit, void (*work)(void *argument), void *argument) {
    Driver *driver = unit->driver;
    if (context_run(&driver->context, work, argument)) return true;
    if (!unit->includes_cccl || unit->reads_cccl || !driver->oracle.has_cccl(&driver->oracle)) return false;
    driver_forget_errors(driver);
    unit->host = (HostSide){0};
    unit->reads_cccl = true;
    return context_run(&driver->context, work, argument);
}
