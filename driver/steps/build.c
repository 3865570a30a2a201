/* Takes the inputs through the build one after another. */
#include "driver/steps/build.h"

#include <errno.h>
#include <unistd.h>

#include "driver/steps/dependencies.h"
#include "driver/steps/unit.h"
#include "driver/tools/files.h"
#include "support/file.h"

static FileKind kind_of(Session *session, const char *path) {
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
    const char *language = option_value(&session->options, OPTION_LANGUAGE);
    if (language) return strcmp(language, "cu") == 0 ? FILE_CUDA : strcmp(language, "c") == 0 ? FILE_C : FILE_CXX;
    if (i == COUNT_OF(kinds))
        fail(&session->context, 0, "cannot tell what kind of file '%s' is; -x names its language", path);
    return kinds[i].kind;
}

static Unit new_unit(Session *session, const char *path) {
    Unit unit = {.session = session, .path = path, .kind = kind_of(session, path)};
    if (given(session, OPTION_DRY_RUN)) {
        unit.text = "";
    } else if (strcmp(path, "-") == 0) {
        Buffer text = {.arena = session_arena(session)};
        if (!file_read_descriptor(STDIN_FILENO, &text))
            fail(&session->context, 0, "cannot read standard input: %s", strerror(errno));
        unit.text = buffer_string(&text);
    }
    return unit;
}

void build_notice_lone_kernel(Session *session) {
    static const OptionId meant_to_link[] = {OPTION_LIBRARY, OPTION_SHARED,  OPTION_RUN,     OPTION_EMULATE,
                                             OPTION_LINK,    OPTION_DRY_RUN, OPTION_XLINKER, OPTION_RELOCATABLE_LINK};
    Strings inputs = session->options.inputs;
    const char *output = option_value(&session->options, OPTION_OUTPUT);
    if (session->phase != PHASE_LINK || inputs.count != 1 || (output && !ends_with(output, ".cubin"))) return;
    for (size_t i = 0; i < COUNT_OF(meant_to_link); i++)
        if (given(session, meant_to_link[i])) return;
    if (strcmp(inputs.items[0], "-") == 0 || kind_of(session, inputs.items[0]) == FILE_LINKABLE) return;
    Unit unit = new_unit(session, inputs.items[0]);
    if (unit.kind == FILE_C || unit.kind == FILE_CXX || (unit.kind == FILE_CUDA && defines_main(&unit))) return;
    session->phase = PHASE_CUBIN;
    session->is_lone_kernel = true;
    if (session->names_architecture) return;
    session->targets.items[0] = (Target){.architecture.number = BUILTIN_ARCHITECTURE};
    session->compile.architecture_list = NULL;
}

bool build_needs_workspace(const Session *session) {
    return session->phase >= PHASE_OBJECT || given(session, OPTION_EMULATE) || falls_back(session);
}

static const char *output_for(const Unit *unit) {
    static const char suffixes[][8] = {
        [PHASE_PTX] = ".ptx", [PHASE_CUBIN] = ".cubin", [PHASE_FATBIN] = ".fatbin", [PHASE_OBJECT] = ".o"};
    Session *session = unit->session;
    const char *suffix = suffixes[session->phase < PHASE_OBJECT ? session->phase : PHASE_OBJECT];
    bool is_printed = !*suffix || option_is(&session->options, OPTION_EMIT, "ptx");
    return output_path(session, is_printed ? NULL : derive_name(session_arena(session), unit->path, suffix));
}

static void write_rule_for(const Unit *unit, const char *target, Buffer *out) {
    const char *named = option_value(&unit->session->options, OPTION_MT);
    write_rule(out, named ? named : target, named, unit->dependencies, given(unit->session, OPTION_MP));
}

static void publish_rule(const Unit *unit) {
    Session *session = unit->session;
    Arena *arena = session_arena(session);
    if (!given(session, OPTION_MD) && !given(session, OPTION_MMD)) return;
    const char *target = output_for(unit), *path = option_value(&session->options, OPTION_MF);
    if (!target) target = derive_name(arena, unit->path, ".o");
    const char *slash = strrchr(target, '/');
    if (!path)
        path = arena_format(arena, "%.*s%s", slash ? (int)(slash + 1 - target) : 0, target,
                            derive_name(arena, target, ".d"));
    Buffer rule = {.arena = arena};
    write_rule_for(unit, target, &rule);
    publish(session, path, &rule);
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
    Session *session = unit->session;
    if (session->phase >= PHASE_OBJECT)
        product->file = make_object(unit);
    else if (unit->kind == FILE_C || unit->kind == FILE_CXX)
        fail(&session->context, 0, "'%s' has no device code; -x cu makes it CUDA", unit->path);
    else
        product->bytes = device_side_make(unit, session->phase);
}

/* The refusal gives way to a note that quotes its first line. */
static void fall_back(Product *product) {
    Session *session = product->unit.session;
    Context *context = &session->context;
    char *refusal = strstr(buffer_string(&context->diagnostics), "error: ");
    const char *reason = refusal ? arena_string(&context->arena, refusal + 7, strcspn(refusal + 7, "\n")) : "";
    context->diagnostics.count = context->error_count = 0;
    context->unsupported = false;
    report(context, SEVERITY_NOTE, 0, "nvcc compiles %s: %s", product->unit.path, reason);
    product->file = make_with_nvcc(&product->unit, session->phase);
}

/* Returns the object file, if the source is to be linked. */
static const char *compile_source(Session *session, Unit unit) {
    Context *context = &session->context;
    Product product = {.unit = unit};
    add_dependencies(&product.unit, (Strings){&unit.path, 1, 1});
    session_flush(session);
    if (!context_run(context, make_product, &product)) {
        if (!context->unsupported || unit.kind != FILE_CUDA || !falls_back(session)) unwind(context);
        fall_back(&product);
    }
    const char *output = output_for(&unit);
    FOR_EACH (const char *, header, &product.unit.dependencies)
        vector_push(&context->arena, &session->files_read, header);
    publish_rule(&product.unit);
    if (session->phase > PHASE_OBJECT) return product.file;
    if (product.file)
        publish_file(session, output, product.file);
    else if (session->phase != PHASE_CHECK)
        publish(session, output, &product.bytes);
    if (session->is_lone_kernel)
        report(context, SEVERITY_NOTE, 0, "%s has no main function, so it is compiled to %s", unit.path, output);
    return NULL;
}

static void preprocess_sources(Session *session) {
    Buffer out = {.arena = session_arena(session)};
    FOR_EACH (const char *, path, &session->options.inputs) {
        Unit unit = new_unit(session, path);
        if (unit.kind > FILE_CXX) continue;
        if (session->phase == PHASE_PREPROCESS) {
            Buffer text = preprocess_only(&unit);
            buffer_bytes(&out, text.items, text.count);
            continue;
        }
        list_headers(&unit);
        const char *folder = option_value(&session->options, OPTION_OUTPUT_DIRECTORY),
                   *object = derive_name(out.arena, path, ".o");
        write_rule_for(&unit, folder ? arena_format(out.arena, "%s/%s", folder, object) : object, &out);
        session_end_stages(session);
    }
    bool has_rule_file = session->phase == PHASE_DEPENDENCIES && given(session, OPTION_MF);
    publish(session,
            has_rule_file ? option_value(&session->options, OPTION_MF) : option_value(&session->options, OPTION_OUTPUT),
            &out);
}

static void run_program(Session *session, const char *path) {
    Arena *arena = session_arena(session);
    Strings command = {0};
    vector_push(arena, &command, strchr(path, '/') ? path : arena_format(arena, "./%s", path));
    strings_append(arena, &command, session->options.values[OPTION_RUN_ARGS]);
    show_step(session, "%s", quote_command(arena, command));
    session_flush(session);
    vector_push(arena, &command, NULL);
    if (!given(session, OPTION_DRY_RUN))
        session->exit_status = process_run(&session->context, &(Process){.arguments = command.items});
}

static void combine(Session *session, Strings objects) {
    if (session->phase == PHASE_DEVICE_LINK) {
        publish_file(session, output_path(session, "a_dlink.o"), link_device_code(session, objects));
    } else if (session->phase == PHASE_ARCHIVE) {
        publish_file(session, output_path(session, "a.a"), make_archive(session, objects));
    } else {
        const char *program = output_path(session, "a.out");
        publish_file(session, program, link_program(session, objects));
        if (given(session, OPTION_RUN)) run_program(session, program);
    }
}

void build_inputs(Session *session) {
    if (session->phase <= PHASE_DEPENDENCIES) {
        preprocess_sources(session);
        return;
    }
    Strings inputs = session->options.inputs, objects = {0};
    uint32_t source_count = 0;
    FOR_EACH (const char *, path, &inputs) source_count += kind_of(session, path) != FILE_LINKABLE;
    if (session->phase <= PHASE_OBJECT && source_count > 1 && given(session, OPTION_OUTPUT))
        fail(&session->context, 0, "-o names one file, but there are %u sources to compile", source_count);
    if (session->phase <= PHASE_OBJECT && !source_count)
        fail(&session->context, 0, "none of the inputs is a source to compile");
    FOR_EACH (const char *, path, &inputs) {
        Unit unit = new_unit(session, path);
        strings_add(session_arena(session), &objects,
                    unit.kind == FILE_LINKABLE ? path : compile_source(session, unit));
        if (path_index + 1 < inputs.count) session_end_stages(session);
    }
    if (session->phase > PHASE_OBJECT) combine(session, objects);
}
