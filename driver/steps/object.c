/* Object files, from CUDA, C and C++ sources; and the phases that only preprocess them. */
#include "driver/files/outputs.h"
#include "driver/files/rules.h"
#include "driver/files/workspace.h"
#include "driver/steps/unit.h"
#include "driver/tools/host_compiler.h"
#include "support/system/file.h"

/* It must differ between the files of a program, and be the same on every run. */
static const char *make_module_id(Unit *unit) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < unit->host.text.count; i++) hash = hash_mix(hash, (unsigned char)unit->host.text.items[i]);
    return arena_format(driver_arena(unit->driver), "_%016jx", (uintmax_t)hash);
}

typedef struct {
    HostSide *host;
    Registration registration;
} Registering;

static void register_device_code(void *argument) {
    Registering *registering = argument;
    host_assembly_register(registering->host->stage, &registering->host->assembly, &registering->registration);
}

/* -cuda asks for a file that the host compiler alone can make the object from. */
static const char *wrap_in_source(Driver *driver, const Buffer *assembly) {
    Buffer source = {.arena = driver_arena(driver)};
    buffer_text(&source, "__asm__(");
    buffer_quoted(&source, assembly->items, assembly->count);
    buffer_text(&source, " \"\\n.text\");\n");
    return write_temporary(driver, "source.ii", &source);
}

static const char *make_cuda_object(Unit *unit, const char *name) {
    Driver *driver = unit->driver;
    /* The emulator links device code when the program runs. */
    if (driver->compile.relocatable && !given(driver, OPTION_EMULATE)) unit->module_id = make_module_id(unit);
    Buffer fat_binary = device_side_make(unit, PHASE_FATBIN);
    keep(driver, unit->path, ".fatbin", &fat_binary);
    host_side_finish(unit);
    Registering registering = {&unit->host, {unit->symbols, fat_binary, unit->module_id, driver->compile.relocatable}};
    if (unit->symbols.count || unit->host.assembly.kernels.count || driver->compile.relocatable)
        driver_run_stage(driver, unit->host.stage, register_device_code, &registering);
    const Buffer *assembly = &unit->host.assembly.text;
    return given(driver, OPTION_CUDA) ? wrap_in_source(driver, assembly) : assemble(driver, name, assembly);
}

/* Starts the host compiler on the source as it is. A CUDA file is seen as nvcc's device pass would see it. */
static Tool *start_plain(Unit *unit, Strings actions) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    Strings command = host_compile_command(driver, unit->kind == FILE_C);
    if (unit->kind == FILE_CUDA)
        strings_add(arena, &command, "-D__CUDACC__", "-include", "cuda_runtime.h",
                    arena_format(arena, "-D__CUDA_ARCH__=%u0", vector_last(&driver->targets).architecture.number));
    add_preprocessor_options(driver, &command);
    strings_append(arena, &command, actions);
    strings_add(arena, &command, "-x", unit->kind == FILE_C ? "c" : "c++", unit->path);
    Buffer input = {.arena = arena};
    if (unit->text) buffer_text(&input, unit->text);
    return tool_start(driver, command, unit->text ? &input : NULL);
}

void start_object(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    HostSide *host = &unit->host;
    if (host->compiler) return;
    if (unit->kind == FILE_CUDA) {
        host_side_start(unit);
        return;
    }
    if (unit->kind != FILE_C && unit->kind != FILE_CXX)
        fail(&driver->context, 0, "'%s' has no host code to make an object file from; use -cubin or -fatbin",
             unit->path);
    host->object_path = temporary_path(driver, derive_name(arena, unit->path, ".o"));
    host->rule_path = temporary_path(driver, "rule");
    Strings actions = {0};
    if (given(driver, OPTION_MD) || given(driver, OPTION_MMD))
        strings_add(arena, &actions, given(driver, OPTION_MD) ? "-MD" : "-MMD", "-MT", "rule", "-MF", host->rule_path);
    strings_add(arena, &actions, "-c", "-o", host->object_path);
    host->compiler = start_plain(unit, actions);
}

const char *make_object(Unit *unit) {
    Arena *arena = driver_arena(unit->driver);
    start_object(unit);
    if (unit->kind == FILE_CUDA) return make_cuda_object(unit, derive_name(arena, unit->path, ".o"));
    tool_finish(unit->driver, unit->host.compiler);
    const char *rule = file_read(arena, unit->host.rule_path, NULL);
    if (rule) add_dependencies(unit, read_prerequisites(arena, rule));
    return unit->host.object_path;
}

static Buffer run_plain(Unit *unit, const char *action) {
    Tool *compiler = start_plain(unit, (Strings){&action, 1, 1});
    tool_finish(unit->driver, compiler);
    return compiler->output;
}

Buffer preprocess_only(Unit *unit) {
    return run_plain(unit, "-E");
}

typedef struct {
    Unit *unit;
    Context *stage;
    CompileOptions options;
} Listing;

static void list_device_headers(void *argument) {
    Listing *listing = argument;
    Unit *unit = listing->unit;
    PreprocessOptions source = {.path = unit->path, .text = unit->text, .oracle = &unit->driver->oracle};
    add_dependencies(unit, compile_preprocess(listing->stage, &listing->options, source).files);
}

void list_headers(Unit *unit) {
    Driver *driver = unit->driver;
    if (unit->kind != FILE_CUDA) {
        Buffer rule = run_plain(unit, given(driver, OPTION_M) ? "-M" : "-MM");
        add_dependencies(unit, read_prerequisites(driver_arena(driver), buffer_string(&rule)));
        return;
    }
    FOR_EACH (Target, target, &driver->targets) {
        Listing listing = {.unit = unit, .options = driver->compile};
        listing.options.architecture = target.architecture;
        run_reading(unit, &listing.stage, list_device_headers, &listing);
        driver_collect_diagnostics(driver, listing.stage);
    }
    host_side_list_headers(unit);
}
