/* Takes the inputs through the build one after another, while the host compiler already works on the next ones. */
#include "driver/steps/build.h"

#include <errno.h>
#include <unistd.h>

#include "driver/files/outputs.h"
#include "driver/files/rules.h"
#include "driver/steps/unit.h"
#include "support/system/file.h"
#include "support/system/workers.h"

static FileKind kind_of(Driver *driver, const char *path) {
    static const struct {
        char extension[6];
        FileKind kind;
    } kinds[] = {{".cu", FILE_CUDA},      {".c", FILE_C},        {".cpp", FILE_CXX},    {".cc", FILE_CXX},
                 {".cxx", FILE_CXX},      {".C", FILE_CXX},      {".ptx", FILE_PTX},    {".ir", FILE_IR},
                 {".sass", FILE_SASS},    {".o", FILE_LINKABLE}, {".a", FILE_LINKABLE}, {".so", FILE_LINKABLE},
                 {".obj", FILE_LINKABLE}, {".lo", FILE_LINKABLE}};
    size_t i = 0;
    while (i < COUNT_OF(kinds) && !ends_with(path, kinds[i].extension)) i++;
    if (i < COUNT_OF(kinds) ? kinds[i].kind == FILE_LINKABLE : strstr(path, ".so.") != NULL) return FILE_LINKABLE;
    const char *language = option_value(&driver->options, OPTION_LANGUAGE);
    if (language) return strcmp(language, "cu") == 0 ? FILE_CUDA : strcmp(language, "c") == 0 ? FILE_C : FILE_CXX;
    if (i == COUNT_OF(kinds))
        fail(&driver->context, 0, "cannot tell what kind of file '%s' is; -x names its language", path);
    return kinds[i].kind;
}

static Unit new_unit(Driver *driver, const char *path) {
    Unit unit = {.driver = driver, .path = path, .kind = kind_of(driver, path)};
    if (given(driver, OPTION_DRY_RUN)) {
        unit.text = "";
    } else if (strcmp(path, "-") == 0) {
        Buffer text = {.arena = driver_arena(driver)};
        if (!file_read_descriptor(STDIN_FILENO, &text))
            fail(&driver->context, 0, "cannot read standard input: %s", strerror(errno));
        unit.text = buffer_string(&text);
        if (strlen(unit.text) != text.count)
            fail(&driver->context, 0, "standard input holds a zero byte; if it is in UTF-16, convert it to UTF-8");
    }
    add_dependencies(&unit, (Strings){&unit.path, 1, 1});
    return unit;
}

void build_notice_lone_kernel(Driver *driver) {
    static const OptionId meant_to_link[] = {OPTION_LIBRARY, OPTION_SHARED,  OPTION_RUN,     OPTION_EMULATE,
                                             OPTION_LINK,    OPTION_DRY_RUN, OPTION_XLINKER, OPTION_RELOCATABLE_LINK};
    Strings inputs = driver->options.inputs;
    const char *output = option_value(&driver->options, OPTION_OUTPUT);
    if (driver->phase != PHASE_LINK || inputs.count != 1 || (output && !ends_with(output, ".cubin"))) return;
    for (size_t i = 0; i < COUNT_OF(meant_to_link); i++)
        if (given(driver, meant_to_link[i])) return;
    if (strcmp(inputs.items[0], "-") == 0 || kind_of(driver, inputs.items[0]) == FILE_LINKABLE) return;
    Unit unit = new_unit(driver, inputs.items[0]);
    if (unit.kind == FILE_C || unit.kind == FILE_CXX || (unit.kind == FILE_CUDA && defines_main(&unit))) return;
    driver->phase = PHASE_CUBIN;
    driver->is_lone_kernel = true;
    if (driver->names_architecture) return;
    driver->targets.items[0] = (Target){.architecture.number = BUILTIN_ARCHITECTURE};
    driver->compile.architecture_list = NULL;
}

bool build_needs_workspace(const Driver *driver) {
    return driver->phase >= PHASE_OBJECT || given(driver, OPTION_EMULATE) || falls_back(driver);
}

static const char *output_for(const Unit *unit) {
    static const char suffixes[][8] = {
        [PHASE_PTX] = ".ptx", [PHASE_CUBIN] = ".cubin", [PHASE_FATBIN] = ".fatbin", [PHASE_OBJECT] = ".o"};
    Driver *driver = unit->driver;
    const char *suffix = suffixes[driver->phase < PHASE_OBJECT ? driver->phase : PHASE_OBJECT];
    if (given(driver, OPTION_CUDA)) suffix = ".cu.cpp.ii";
    bool is_printed = !*suffix || option_is(&driver->options, OPTION_EMIT, "ptx");
    return output_path(driver, is_printed ? NULL : derive_name(driver_arena(driver), unit->path, suffix));
}

static void write_rule_for(const Unit *unit, const char *target, Buffer *out) {
    const char *named = option_value(&unit->driver->options, OPTION_MT);
    write_rule(out, named ? named : target, named, unit->dependencies, given(unit->driver, OPTION_MP));
}

static void publish_rule(const Unit *unit) {
    Driver *driver = unit->driver;
    Arena *arena = driver_arena(driver);
    if (!given(driver, OPTION_MD) && !given(driver, OPTION_MMD)) return;
    const char *target = output_for(unit), *path = option_value(&driver->options, OPTION_MF);
    if (!target) target = derive_name(arena, unit->path, ".o");
    const char *slash = strrchr(target, '/');
    if (!path)
        path = arena_format(arena, "%.*s%s", slash ? (int)(slash + 1 - target) : 0, target,
                            derive_name(arena, target, ".d"));
    Buffer rule = {.arena = arena};
    write_rule_for(unit, target, &rule);
    publish(driver, path, &rule);
}

/* What is made from one source: bytes, or a file in the workspace. */
typedef struct {
    Unit unit;
    Buffer bytes;
    const char *file;
} Product;

static void make_product(void *argument) {
    Product *product = argument;
    Unit *unit = &product->unit;
    Driver *driver = unit->driver;
    if (driver->phase >= PHASE_OBJECT)
        product->file = make_object(unit);
    else if (unit->kind == FILE_C || unit->kind == FILE_CXX)
        fail(&driver->context, 0, "'%s' has no device code; -x cu makes it CUDA", unit->path);
    else
        product->bytes = device_side_make(unit, driver->phase);
}

/* The refusal gives way to a note that quotes its first line. */
static void fall_back(Product *product) {
    Driver *driver = product->unit.driver;
    Context *context = &driver->context;
    char *refusal = strstr(buffer_string(&context->diagnostics), "error: ");
    const char *reason = refusal ? arena_string(&context->arena, refusal + 7, strcspn(refusal + 7, "\n")) : "";
    driver_forget_errors(driver);
    report(context, SEVERITY_NOTE, 0, "nvcc compiles %s: %s", product->unit.path, reason);
    product->file = make_with_nvcc(&product->unit, driver->phase);
}

/* Returns the object file, if the source is to be linked. */
static const char *compile_source(Driver *driver, Unit unit) {
    Context *context = &driver->context;
    Product product = {.unit = unit};
    driver_flush(driver);
    if (!try_compiling_unit(&product.unit, make_product, &product)) {
        context->unsupported |= product.unit.reads_cccl; /* kcc compiles only part of those libraries */
        if (!context->unsupported || unit.kind != FILE_CUDA || !falls_back(driver)) unwind(context);
        fall_back(&product);
    }
    const char *output = output_for(&unit);
    FOR_EACH (const char *, header, &product.unit.dependencies)
        vector_push(&context->arena, &driver->files_read, header);
    publish_rule(&product.unit);
    if (driver->phase > PHASE_OBJECT) return product.file;
    if (product.file)
        publish_file(driver, output, product.file);
    else if (driver->phase != PHASE_CHECK)
        publish(driver, output, &product.bytes);
    if (driver->is_lone_kernel)
        report(context, SEVERITY_NOTE, 0, "%s has no main function, so it is compiled to %s", unit.path, output);
    return NULL;
}

static void preprocess_sources(Driver *driver) {
    Buffer out = {.arena = driver_arena(driver)};
    FOR_EACH (const char *, path, &driver->options.inputs) {
        Unit unit = new_unit(driver, path);
        if (unit.kind > FILE_CXX) continue;
        if (driver->phase == PHASE_PREPROCESS) {
            Buffer text = preprocess_only(&unit);
            buffer_bytes(&out, text.items, text.count);
            continue;
        }
        list_headers(&unit);
        const char *folder = option_value(&driver->options, OPTION_OUTPUT_DIRECTORY),
                   *object = derive_name(out.arena, path, ".o");
        write_rule_for(&unit, folder ? arena_format(out.arena, "%s/%s", folder, object) : object, &out);
        driver_end_stages(driver);
    }
    bool has_rule_file = driver->phase == PHASE_DEPENDENCIES && given(driver, OPTION_MF);
    publish(driver,
            has_rule_file ? option_value(&driver->options, OPTION_MF) : option_value(&driver->options, OPTION_OUTPUT),
            &out);
}

static void run_program(Driver *driver, const char *path) {
    Arena *arena = driver_arena(driver);
    Strings command = {0};
    vector_push(arena, &command, strchr(path, '/') ? path : arena_format(arena, "./%s", path));
    strings_append(arena, &command, driver->options.values[OPTION_RUN_ARGS]);
    show_step(driver, "%s", quote_command(arena, command));
    driver_flush(driver);
    vector_push(arena, &command, NULL);
    if (!given(driver, OPTION_DRY_RUN))
        driver->exit_status = process_run(&driver->context, &(Process){.arguments = command.items});
}

static void combine(Driver *driver, Strings objects) {
    if (driver->phase == PHASE_DEVICE_LINK) {
        publish_file(driver, output_path(driver, "a_dlink.o"), link_device_code(driver, objects));
    } else if (driver->phase == PHASE_ARCHIVE) {
        publish_file(driver, output_path(driver, "a.a"), make_archive(driver, objects));
    } else {
        const char *program = output_path(driver, "a.out");
        publish_file(driver, program, link_program(driver, objects));
        if (given(driver, OPTION_RUN)) run_program(driver, program);
    }
}

static void start_unit(void *unit) {
    start_object(unit);
}

/* A failure here is forgotten. It comes again when the unit has its turn. */
static void start_ahead(Unit *unit) {
    Context *context = &unit->driver->context;
    Unit started = *unit;
    driver_flush(unit->driver);
    if (context_run(context, start_unit, &started))
        *unit = started;
    else
        driver_forget_errors(unit->driver);
}

/* Returns what there is to link. */
static Strings compile_inputs(Driver *driver, bool looks_ahead) {
    Arena *arena = driver_arena(driver);
    VECTOR(Unit) units = {0};
    FOR_EACH (const char *, path, &driver->options.inputs) vector_push(arena, &units, new_unit(driver, path));
    uint32_t width = !looks_ahead ? 0 : driver->compile.threads ? driver->compile.threads : processor_count();
    Strings objects = {0};
    for (uint32_t i = 0, ahead = 0; i < units.count; i++) {
        for (; ahead < units.count && ahead < i + width; ahead++)
            if (units.items[ahead].kind != FILE_LINKABLE) start_ahead(&units.items[ahead]);
        Unit unit = units.items[i];
        strings_add(arena, &objects, unit.kind == FILE_LINKABLE ? unit.path : compile_source(driver, unit));
        if (i + 1 < units.count) driver_release_stages(driver);
    }
    return objects;
}

void build_inputs(Driver *driver) {
    if (driver->phase <= PHASE_DEPENDENCIES) {
        preprocess_sources(driver);
        return;
    }
    Strings inputs = driver->options.inputs;
    uint32_t source_count = 0;
    FOR_EACH (const char *, path, &inputs) source_count += kind_of(driver, path) != FILE_LINKABLE;
    if (driver->phase <= PHASE_OBJECT && source_count > 1 && given(driver, OPTION_OUTPUT))
        fail(&driver->context, 0, "-o names one file, but there are %u sources to compile", source_count);
    if (driver->phase <= PHASE_OBJECT && !source_count)
        fail(&driver->context, 0, "none of the inputs is a source to compile");
    Strings objects = compile_inputs(driver, driver->phase >= PHASE_OBJECT && source_count > 1);
    if (driver->phase > PHASE_OBJECT) combine(driver, objects);
}
