/* From the options as given to what they mean together. */
#include <stdlib.h>

#include "driver/driver.h"
#include "driver/tools/oracle.h"
#include "driver/tools/toolkit.h"

static Phase choose_phase(Driver *driver) {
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
        {OPTION_EMIT, PHASE_SOURCE, "cu"},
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
        {OPTION_CUDA, PHASE_OBJECT, ""},
        {OPTION_LIB, PHASE_ARCHIVE, ""},
    };
    if (given(driver, OPTION_EXPLAIN)) return PHASE_EXPLANATION;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!option_is(&driver->options, choices[i].option, choices[i].value)) continue;
        if (choices[i].phase < PHASE_DEVICE_LINK && given(driver, OPTION_DEVICE_LINK))
            fail_unsupported(&driver->context, 0, "-dlink can only make an object file");
        return choices[i].phase;
    }
    return PHASE_LINK;
}

static uint32_t parse_number(Driver *driver, const char *text, const char *option) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || *end || number > UINT16_MAX)
        fail(&driver->context, 0, "%s takes a number, not '%s'", option, text);
    return (uint32_t)number;
}

static bool choose(const Driver *driver, OptionId id, bool otherwise) {
    return given(driver, id) ? option_is(&driver->options, id, "true") : otherwise;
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

static PassNames checked_pass_names(Driver *driver, OptionId id) {
    Strings names = driver->options.values[id];
    FOR_EACH (const char *, name, &names) {
        Buffer known = {.arena = driver_arena(driver)};
        bool exists = id == OPTION_PRINT_AFTER && strcmp(name, "all") == 0;
        for (uint32_t i = 0; pass_name(i) && !exists; i++) {
            exists = strcmp(name, pass_name(i)) == 0;
            buffer_format(&known, " %s", pass_name(i));
        }
        if (!exists) fail(&driver->context, 0, "there is no pass '%s'; the passes are:%s", name, buffer_string(&known));
    }
    return (PassNames){names.items, names.count};
}

static void settle_optimization(Driver *driver) {
    CompileOptions *compile = &driver->compile;
    const char *level = option_value(&driver->options, OPTION_OPTIMIZE);
    const char *registers = option_value(&driver->options, OPTION_MAX_REGISTERS);
    if (level && *level >= '0' && *level <= '2' && !level[1])
        compile->passes.level = (unsigned)(*level - '0');
    else if (level && strcmp(level, "s") != 0 && strcmp(level, "fast") != 0 && strcmp(level, "g") != 0)
        parse_number(driver, level, "-O");
    if (compile->debug && !option_is(&driver->options, OPTION_DOPT, "on")) compile->passes.level = 0;
    if (registers) compile->passes.max_registers = parse_number(driver, registers, "-maxrregcount");
    compile->passes.disabled = checked_pass_names(driver, OPTION_DISABLE_PASS);
    compile->passes.print_after = checked_pass_names(driver, OPTION_PRINT_AFTER);
    compile->explains = driver->phase == PHASE_EXPLANATION;
    compile->explain_format = option_is(&driver->options, OPTION_EXPLAIN, "json")   ? EXPLAIN_JSON
                              : option_is(&driver->options, OPTION_EXPLAIN, "html") ? EXPLAIN_HTML
                                                                                    : EXPLAIN_TEXT;
    compile->keep_remarks = compile->explains || driver->phase == PHASE_SOURCE;
    compile->passes.printed = &driver->printed_ir;
    compile->passes.verify_each = given(driver, OPTION_VERIFY);
    compile->backend = (BackendOptions){.max_registers = compile->passes.max_registers,
                                        .line_table = compile->line_information,
                                        .track_variables = compile->explains,
                                        .force_spills = given(driver, OPTION_FORCE_SPILLS),
                                        .serialize = given(driver, OPTION_SERIALIZE),
                                        .check = given(driver, OPTION_VERIFY)};
}

/* nvcc preprocesses with the host compiler, so that compiler's own options bear on device code too. */
static void adopt_host_options(Driver *driver) {
    Arena *arena = driver_arena(driver);
    CompileOptions *compile = &driver->compile;
    Strings words = driver->options.values[OPTION_XCOMPILER];
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Strings *list = starts_with(word, "-D")                                    ? &compile->definitions
                        : starts_with(word, "-U")                                  ? &compile->undefinitions
                        : starts_with(word, "-I") || starts_with(word, "-isystem") ? &compile->directories
                                                                                   : NULL;
        const char *value = word + (starts_with(word, "-isystem") ? 8 : 2);
        if (list && (*value || i + 1 < words.count)) vector_push(arena, list, *value ? value : words.items[++i]);
        if (starts_with(word, "-fopenmp")) vector_push(arena, &compile->definitions, "_OPENMP=201511");
        if (starts_with(word, "-std=") && !given(driver, OPTION_STANDARD)) compile->standard = standard_year(word);
        driver->oracle.has_target_flags |= starts_with(word, "-m") && strcmp(word, "-m64") != 0;
    }
}

static void settle_language(Driver *driver) {
    Arena *arena = driver_arena(driver);
    const Options *options = &driver->options;
    CompileOptions *compile = &driver->compile;
    if (given(driver, OPTION_STANDARD)) compile->standard = standard_year(option_value(options, OPTION_STANDARD));
    compile->fast_math = given(driver, OPTION_FAST_MATH);
    compile->contract = choose(driver, OPTION_FMAD, true);
    compile->flush_denormals = choose(driver, OPTION_FTZ, compile->fast_math);
    compile->precise_division = choose(driver, OPTION_PRECISE_DIVISION, !compile->fast_math);
    compile->precise_square_root = choose(driver, OPTION_PRECISE_SQRT, !compile->fast_math);
    compile->relocatable = given(driver, OPTION_DEVICE_C) || choose(driver, OPTION_RDC, false);
    compile->restrict_parameters = given(driver, OPTION_RESTRICT);
    compile->extended_lambdas = given(driver, OPTION_EXTENDED_LAMBDA) || given(driver, OPTION_EXPT_EXTENDED_LAMBDA);
    compile->relaxed_constexpr = given(driver, OPTION_RELAXED_CONSTEXPR);
    compile->device_by_default = given(driver, OPTION_DEFAULT_DEVICE);
    compile->debug = given(driver, OPTION_DEVICE_DEBUG);
    compile->line_information = given(driver, OPTION_LINE_INFO) || given(driver, OPTION_EMULATE);
    compile->preincludes = options->values[OPTION_PREINCLUDE];
    if (option_is(options, OPTION_DEFAULT_STREAM, "per-thread"))
        vector_push(arena, &compile->definitions, "CUDA_API_PER_THREAD_DEFAULT_STREAM");
    /* CCCL would include the toolkit's cuda_fp8.h, which does not fit the emulator's cuda_fp16.h. */
    if (given(driver, OPTION_EMULATE)) vector_push(arena, &compile->definitions, "CCCL_DISABLE_NVFP8_SUPPORT");
    strings_append(arena, &compile->definitions, options->values[OPTION_DEFINE]);
    strings_append(arena, &compile->undefinitions, options->values[OPTION_UNDEFINE]);
    strings_append(arena, &compile->directories, options->values[OPTION_INCLUDE_PATH]);
    adopt_host_options(driver);
    static const char variables[][20] = {"CPATH", "CPLUS_INCLUDE_PATH"};
    strings_append(arena, &compile->directories, options->values[OPTION_SYSTEM_INCLUDE]);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folders = getenv(variables[i]);
        if (folders) split_words(arena, folders, ":", &compile->directories);
    }
}

/* The emulator runs the PTX of one architecture, and so does every phase that makes one image. */
static void settle_targets(Driver *driver) {
    Context *context = &driver->context;
    const char *native = option_is(&driver->options, OPTION_ARCH, "native") ? toolkit_native_architectures(driver) : "";
    driver->targets = targets_from_options(context, &driver->oracle, &driver->options, native);
    driver->names_architecture = driver->targets.count;
    bool is_emulated = given(driver, OPTION_EMULATE);
    bool makes_one_image = driver->phase >= PHASE_CHECK && driver->phase <= PHASE_CUBIN;
    bool named_only_old =
        given(driver, OPTION_ARCH) || given(driver, OPTION_GENCODE); /* whose PTX should run anywhere */
    if (!driver->targets.count && (is_emulated || (makes_one_image && !(named_only_old && driver->phase == PHASE_PTX))))
        vector_push(&context->arena, &driver->targets, (Target){.architecture.number = BUILTIN_ARCHITECTURE});
    if (!driver->targets.count)
        driver->targets = default_targets(context, &driver->oracle,
                                          driver->compile.relocatable || driver->phase == PHASE_DEVICE_LINK);
    if (is_emulated) {
        driver->targets.items[0] =
            (Target){.architecture = vector_last(&driver->targets).architecture, .embeds_ptx = true};
        driver->targets.count = 1;
    }
    Buffer list = {.arena = &context->arena};
    FOR_EACH (Target, target, &driver->targets) {
        if (list.count) buffer_char(&list, ',');
        buffer_unsigned(&list, target.architecture.number * 10ULL);
    }
    driver->compile.architecture_list = buffer_string(&list);
}

void driver_settle(Driver *driver) {
    Context *context = &driver->context;
    context->hide_warnings = given(driver, OPTION_NO_WARNINGS);
    context->warnings_are_errors = strings_contain(driver->options.values[OPTION_WERROR], "all-warnings");
    if (given(driver, OPTION_MACHINE) && !option_is(&driver->options, OPTION_MACHINE, "64"))
        fail_unsupported(context, 0, "only 64-bit code is supported");
    driver->printed_ir.arena = &context->arena;
    strings_append(&context->arena, &driver->files_read, driver->options.inputs);
    driver->oracle = host_oracle();
    driver->phase = choose_phase(driver);
    driver->compile = compile_default_options();
    if (given(driver, OPTION_THREADS))
        driver->compile.threads = parse_number(driver, option_value(&driver->options, OPTION_THREADS), "--threads");
    settle_language(driver);
    settle_optimization(driver);
    settle_targets(driver);
}
