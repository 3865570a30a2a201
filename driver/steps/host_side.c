/* The host side of a CUDA file: rewritten, and compiled to assembly while kcc compiles the device side. */

#include "driver/files/outputs.h"
#include "driver/files/rules.h"
#include "driver/files/workspace.h"
#include "driver/steps/unit.h"
#include "driver/tools/emulation.h"
#include "driver/tools/host_compiler.h"
#include "frontend/host/host.h"
#include "support/system/file.h"

typedef struct {
    Unit *unit;
    Context *stage;
    TranslationUnit tokens;
    HostSource source;
} Rewriting;

static void append(Buffer *out, const Buffer *text) {
    buffer_bytes(out, text->items, text->count);
}

static bool is_pedantic(const Driver *driver) {
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XCOMPILER])
        if (strstr(option, "pedantic")) return true;
    return false;
}

static void preprocess_for_host(void *argument) {
    Rewriting *rewriting = argument;
    Unit *unit = rewriting->unit;
    Driver *driver = unit->driver;
    rewriting->stage->hide_warnings = true; /* the device side and the host compiler give them */
    rewriting->stage->phase = "the host rewriting";
    PreprocessOptions source = {.path = unit->path,
                                .text = unit->text,
                                .oracle = &driver->oracle,
                                .for_host = true,
                                .plain_line_marks = is_pedantic(driver)};
    rewriting->tokens = compile_preprocess(rewriting->stage, &driver->compile, source);
}

static void rewrite(void *argument) {
    Rewriting *rewriting = argument;
    Driver *driver = rewriting->unit->driver;
    HostOptions options = {.is_emulated = uses_emulator_headers(driver),
                           .extended_lambdas = driver->compile.extended_lambdas,
                           .plain_line_marks = is_pedantic(driver),
                           .has_deduced_returns = driver->compile.standard > 201103};
    preprocess_for_host(rewriting);
    rewriting->source = host_rewrite(rewriting->stage, &rewriting->tokens, &options);
}

bool defines_main(Unit *unit) {
    Rewriting rewriting = {.unit = unit};
    run_reading(unit, &rewriting.stage, preprocess_for_host, &rewriting);
    driver_collect_diagnostics(unit->driver, rewriting.stage);
    for (const Token *token = rewriting.tokens.tokens.begin; token->kind != TOKEN_END; token = token_skip(token))
        if (token_is(token, "main")) return true;
    return false;
}

/* Macros such as NDEBUG and _FILE_OFFSET_BITS must come before the prelude. The rest follow it, so that it can be
 * shared. */
static void write_definitions(const Driver *driver, bool configuring, Buffer *out) {
    Buffer lines = {.arena = out->arena};
    compile_write_definitions(&lines, &driver->compile);
    char *position;
    for (char *line = strtok_r(buffer_string(&lines), "\n", &position); line; line = strtok_r(NULL, "\n", &position)) {
        const char *name = strchr(line, ' ') + 1;
        bool configures = (name[0] == '_' && !starts_with(name, "__CUDA_ARCH_LIST__")) || starts_with(name, "NDEBUG") ||
                          configures_system_headers(name);
        if (configures == configuring && !starts_with(name, "_OPENMP")) buffer_format(out, "%s\n\n", line);
    }
}

/* These would make the two sides disagree about types. */
static void refuse_other_layouts(Driver *driver) {
    static const char options[][16] = {"-funsigned-char", "-fshort-enums", "-fshort-wchar", "-fpack-struct", "-m32"};
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XCOMPILER])
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (starts_with(option, options[i]))
                fail_unsupported(&driver->context, 0, "%s is not supported for CUDA files", option);
}

static void prepare(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    HostSide *host = &unit->host;
    Rewriting rewriting = {.unit = unit};
    refuse_other_layouts(driver);
    run_reading(unit, &rewriting.stage, rewrite, &rewriting);
    driver_collect_diagnostics(driver, rewriting.stage);
    add_dependencies(unit, rewriting.tokens.files);

    /* The emulator's headers exist only during the build, so they cannot be precompiled. */
    const HostSource *source = &rewriting.source;
    Buffer *prelude = &host->prelude.prelude;
    prelude->arena = host->text.arena = arena;
    buffer_text(prelude, "#line 1 \"<kcc>\"\n");
    write_definitions(driver, true, prelude);
    append(prelude, &source->standard_headers);
    append(uses_emulator_headers(driver) ? &host->text : prelude, &source->runtime);
    write_definitions(driver, false, &host->text);
    append(&host->text, &source->text);

    /* Link-time optimization would leave no assembly to read. */
    host->command = host_compile_command(driver, false);
    vector_push(arena, &host->command, "-fno-lto");
    if (source->needs_leniency && !strstr(host->command.items[0], "clang"))
        vector_push(arena, &host->command, "-fpermissive");
}

static Tool *start_compiler(Unit *unit, Strings actions) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    HostSide *host = &unit->host;
    Strings command = {0};
    Buffer text = {.arena = arena};
    strings_append(arena, &command, host->command);
    add_user_folders(driver, &command);
    add_runtime_folders(driver, &command);
    const char *slash = strrchr(unit->path, '/');
    if (slash)
        strings_add(arena, &command, "-iquote", arena_string(arena, unit->path, (size_t)(slash + 1 - unit->path)));
    if (host->prelude.is_ready)
        strings_add(arena, &command, "-include", host->prelude.header);
    else
        append(&text, &host->prelude.prelude);
    append(&text, &host->text);
    strings_append(arena, &command, actions);
    strings_add(arena, &command, "-x", "c++", "-");
    return tool_start(driver, command, &text);
}

static void compile_to_assembly(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    Strings actions = {0};
    if (given(driver, OPTION_MD) && driver->workspace) {
        unit->host.rule_path = temporary_path(driver, "rule");
        strings_add(arena, &actions, "-MD", "-MT", "rule", "-MF", unit->host.rule_path);
    }
    strings_add(arena, &actions, "-S", "-o", "-");
    unit->host.compiler = start_compiler(unit, actions);
}

void host_side_start(Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    HostSide *host = &unit->host;
    prepare(unit);
    /* When only the kernel instances are wanted, the host code need not be good. */
    if (driver->phase < PHASE_OBJECT) strings_add(arena, &host->command, "-O0", "-g0", "-w");
    Strings command = {0};
    strings_append(arena, &command, host->command);
    if (!uses_emulator_headers(driver)) add_runtime_folders(driver, &command);
    host->prelude = header_cache_find(driver, command, host->prelude.prelude);
    Buffer whole = {.arena = arena};
    append(&whole, &host->prelude.prelude);
    append(&whole, &host->text);
    keep(driver, unit->path, ".host.cpp", &whole);
    compile_to_assembly(unit);
}

/* The emulator's headers and the cache's files are kcc's own business. */
static void add_system_headers(Unit *unit, Strings headers) {
    const char *workspace = unit->driver->workspace, *cached = unit->host.prelude.header;
    FOR_EACH (const char *, header, &headers) {
        if ((workspace && starts_with(header, workspace)) || (cached && starts_with(header, cached)) ||
            header[0] == '<')
            continue;
        add_dependencies(unit, (Strings){&header, 1, 1});
    }
}

static void read_assembly(void *argument) {
    HostSide *host = argument;
    host->assembly = host_assembly_read(host->stage, buffer_string(&host->compiler->output));
}

void host_side_finish(Unit *unit) {
    Driver *driver = unit->driver;
    HostSide *host = &unit->host;
    if (host->is_finished) return;
    if (!host->compiler) host_side_start(unit);
    if (!tool_wait(driver, host->compiler) && host->prelude.is_ready) {
        host->prelude =
            (CachedPrelude){.prelude = host->prelude.prelude}; /* the cache may have been deleted meanwhile */
        compile_to_assembly(unit);
    }
    tool_finish(driver, host->compiler);
    host->is_finished = true;
    host->stage = driver_new_stage(driver);
    driver_run_stage(driver, host->stage, read_assembly, host);
    header_cache_fill(driver, &host->prelude);
    const char *rule = host->rule_path ? file_read(driver_arena(driver), host->rule_path, NULL) : NULL;
    if (!rule) return;
    if (host->prelude.is_ready) add_system_headers(unit, host->prelude.dependencies);
    add_system_headers(unit, read_prerequisites(driver_arena(driver), rule));
}

void host_side_list_headers(Unit *unit) {
    Driver *driver = unit->driver;
    prepare(unit);
    if (!given(driver, OPTION_M)) return;
    Strings actions = {0};
    strings_add(driver_arena(driver), &actions, "-M", "-MT", "rule");
    Tool *compiler = start_compiler(unit, actions);
    tool_finish(driver, compiler);
    add_system_headers(unit, read_prerequisites(driver_arena(driver), buffer_string(&compiler->output)));
}
