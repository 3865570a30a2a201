/* From the options as given to what they mean together. */
#include <stdlib.h>

#include "driver/session.h"
#include "driver/tools/host_compiler.h"
#include "driver/tools/toolkit.h"

static Phase choose_phase(Session *session) {
    static const struct {
        OptionId option;
        Phase phase;
        const char *value;
    } choices[] = {
        {OPTION_M, PHASE_DEPENDENCIES, ""},
        {OPTION_MM, PHASE_DEPENDENCIES, ""},
        {OPTION_PREPROCESS, PHASE_PREPROCESS, ""},
        {OPTION_SYNTAX_ONLY, PHASE_CHECK, ""},
        {OPTION_EMIT, PHASE_IR, "ir"},
        {OPTION_EMIT, PHASE_PTX, "ptx"},
        {OPTION_EMIT, PHASE_SASS, "sass"},
        {OPTION_EMIT, PHASE_CUBIN, "bin"},
        {OPTION_PTX, PHASE_PTX, ""},
        {OPTION_CUBIN, PHASE_CUBIN, ""},
        {OPTION_FATBIN, PHASE_FATBIN, ""},
        {OPTION_DEVICE_LINK, PHASE_DEVICE_LINK, ""},
        {OPTION_COMPILE, PHASE_OBJECT, ""},
        {OPTION_DEVICE_C, PHASE_OBJECT, ""},
        {OPTION_DEVICE_W, PHASE_OBJECT, ""},
        {OPTION_LIB, PHASE_ARCHIVE, ""},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!option_is(&session->options, choices[i].option, choices[i].value)) continue;
        if (choices[i].phase < PHASE_DEVICE_LINK && given(session, OPTION_DEVICE_LINK))
            fail_unsupported(&session->context, 0, "-dlink can only make an object file");
        return choices[i].phase;
    }
    return PHASE_LINK;
}

static uint32_t parse_number(Session *session, const char *text, const char *option) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end || number > UINT16_MAX)
        fail(&session->context, 0, "%s takes a number, not '%s'", option, text);
    return (uint32_t)number;
}

static bool choose(const Session *session, OptionId id, bool otherwise) {
    return given(session, id) ? option_is(&session->options, id, "true") : otherwise;
}

static uint32_t standard_year(const char *name) {
    static const struct {
        char digits[3];
        uint32_t value;
    } standards[] = {{"03", 199711}, {"98", 199711}, {"11", 201103}, {"0x", 201103},
                     {"14", 201402}, {"20", 202002}, {"2a", 202002}};
    for (size_t i = 0; i < COUNT_OF(standards); i++)
        if (ends_with(name, standards[i].digits)) return standards[i].value;
    return compile_default_options().standard;
}

static PassNames checked_pass_names(Session *session, OptionId id) {
    Strings names = session->options.values[id];
    FOR_EACH (const char *, name, &names) {
        Buffer known = {.arena = session_arena(session)};
        bool exists = id == OPTION_PRINT_AFTER && strcmp(name, "all") == 0;
        for (uint32_t i = 0; pass_name(i) && !exists; i++) {
            exists = strcmp(name, pass_name(i)) == 0;
            buffer_format(&known, " %s", pass_name(i));
        }
        if (!exists)
            fail(&session->context, 0, "there is no pass '%s'; the passes are:%s", name, buffer_string(&known));
    }
    return (PassNames){names.items, names.count};
}

static void settle_optimization(Session *session) {
    CompileOptions *compile = &session->compile;
    const char *level = option_value(&session->options, OPTION_OPTIMIZE);
    const char *registers = option_value(&session->options, OPTION_MAX_REGISTERS);
    if (level && *level >= '0' && *level <= '2' && !level[1])
        compile->passes.level = (unsigned)(*level - '0');
    else if (level && strcmp(level, "s") != 0 && strcmp(level, "fast") != 0 && strcmp(level, "g") != 0)
        parse_number(session, level, "-O");
    if (compile->debug && !option_is(&session->options, OPTION_DOPT, "on")) compile->passes.level = 0;
    if (registers) compile->passes.max_registers = parse_number(session, registers, "-maxrregcount");
    compile->passes.disabled = checked_pass_names(session, OPTION_DISABLE_PASS);
    compile->passes.print_after = checked_pass_names(session, OPTION_PRINT_AFTER);
    compile->passes.printed = &session->printed_ir;
    compile->passes.verify_each = given(session, OPTION_VERIFY);
    compile->backend = (BackendOptions){.max_registers = compile->passes.max_registers,
                                        .line_table = compile->line_information,
                                        .force_spills = given(session, OPTION_FORCE_SPILLS),
                                        .serialize = given(session, OPTION_SERIALIZE),
                                        .check = given(session, OPTION_VERIFY)};
}

/* nvcc preprocesses with the host compiler, so that compiler's own options bear on device code too. */
static void adopt_host_options(Session *session) {
    Arena *arena = session_arena(session);
    CompileOptions *compile = &session->compile;
    Strings words = session->options.values[OPTION_XCOMPILER];
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Strings *list = starts_with(word, "-D")                                    ? &compile->definitions
                        : starts_with(word, "-U")                                  ? &compile->undefinitions
                        : starts_with(word, "-I") || starts_with(word, "-isystem") ? &compile->directories
                                                                                   : NULL;
        const char *value = word + (starts_with(word, "-isystem") ? 8 : 2);
        if (list && (*value || i + 1 < words.count)) vector_push(arena, list, *value ? value : words.items[++i]);
        if (starts_with(word, "-fopenmp")) vector_push(arena, &compile->definitions, "_OPENMP=201511");
        if (starts_with(word, "-std=") && !given(session, OPTION_STANDARD)) compile->standard = standard_year(word);
        session->oracle.has_target_flags |= starts_with(word, "-m") && strcmp(word, "-m64") != 0;
    }
}

static void settle_language(Session *session) {
    Arena *arena = session_arena(session);
    const Options *options = &session->options;
    CompileOptions *compile = &session->compile;
    if (given(session, OPTION_STANDARD)) compile->standard = standard_year(option_value(options, OPTION_STANDARD));
    compile->fast_math = given(session, OPTION_FAST_MATH);
    compile->contract = choose(session, OPTION_FMAD, true);
    compile->flush_denormals = choose(session, OPTION_FTZ, compile->fast_math);
    compile->precise_division = choose(session, OPTION_PRECISE_DIVISION, !compile->fast_math);
    compile->precise_square_root = choose(session, OPTION_PRECISE_SQRT, !compile->fast_math);
    /* The emulator has no device link. Many builds ask for one without needing it; the others get an undefined name. */
    compile->relocatable =
        (given(session, OPTION_DEVICE_C) || choose(session, OPTION_RDC, false)) && !given(session, OPTION_EMULATE);
    compile->restrict_parameters = given(session, OPTION_RESTRICT);
    compile->extended_lambdas = given(session, OPTION_EXTENDED_LAMBDA) || given(session, OPTION_EXPT_EXTENDED_LAMBDA);
    compile->relaxed_constexpr = given(session, OPTION_RELAXED_CONSTEXPR);
    compile->debug = given(session, OPTION_DEVICE_DEBUG);
    compile->line_information = given(session, OPTION_LINE_INFO) || given(session, OPTION_EMULATE);
    compile->preincludes = options->values[OPTION_PREINCLUDE];
    if (option_is(options, OPTION_DEFAULT_STREAM, "per-thread"))
        vector_push(arena, &compile->definitions, "CUDA_API_PER_THREAD_DEFAULT_STREAM");
    strings_append(arena, &compile->definitions, options->values[OPTION_DEFINE]);
    strings_append(arena, &compile->undefinitions, options->values[OPTION_UNDEFINE]);
    strings_append(arena, &compile->directories, options->values[OPTION_INCLUDE_PATH]);
    adopt_host_options(session);
    static const char variables[][20] = {"CPATH", "CPLUS_INCLUDE_PATH"};
    strings_append(arena, &compile->directories, options->values[OPTION_SYSTEM_INCLUDE]);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folders = getenv(variables[i]);
        if (folders) split_words(arena, folders, ":", &compile->directories);
    }
}

/* The emulator runs the PTX of one architecture, and so does every phase that makes one image. */
static void settle_targets(Session *session) {
    Context *context = &session->context;
    const char *native =
        option_is(&session->options, OPTION_ARCH, "native") ? toolkit_native_architectures(session) : "";
    session->targets = targets_from_options(context, &session->options, native);
    session->names_architecture = session->targets.count;
    bool is_emulated = given(session, OPTION_EMULATE);
    if (!session->targets.count && (is_emulated || (session->phase >= PHASE_CHECK && session->phase <= PHASE_CUBIN)))
        vector_push(&context->arena, &session->targets, (Target){.architecture.number = BUILTIN_ARCHITECTURE});
    if (!session->targets.count)
        session->targets =
            default_targets(context, session->compile.relocatable || session->phase == PHASE_DEVICE_LINK);
    if (is_emulated) {
        session->targets.items[0] =
            (Target){.architecture = vector_last(&session->targets).architecture, .embeds_ptx = true};
        session->targets.count = 1;
    }
    Buffer list = {.arena = &context->arena};
    FOR_EACH (Target, target, &session->targets) {
        if (list.count) buffer_char(&list, ',');
        buffer_unsigned(&list, target.architecture.number * 10ULL);
    }
    session->compile.architecture_list = buffer_string(&list);
}

void session_settle(Session *session) {
    Context *context = &session->context;
    context->hide_warnings = given(session, OPTION_NO_WARNINGS);
    context->warnings_are_errors = strings_contain(session->options.values[OPTION_WERROR], "all-warnings");
    if (given(session, OPTION_MACHINE) && !option_is(&session->options, OPTION_MACHINE, "64"))
        fail_unsupported(context, 0, "only 64-bit code is supported");
    session->printed_ir.arena = &context->arena;
    strings_append(&context->arena, &session->files_read, session->options.inputs);
    session->oracle = host_oracle();
    session->phase = choose_phase(session);
    session->compile = compile_default_options();
    settle_language(session);
    settle_optimization(session);
    settle_targets(session);
}
