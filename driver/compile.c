/* The way from source to optimized IR and PTX, which the program and the library share. */
#include "driver/compile.h"

#include <errno.h>

#include "driver/probes.h"
#include "frontend/frontend.h"
#include "frontend/host/instances/instances.h"
#include "ir/text/text.h"
#include "support/system/file.h"

CompileOptions compile_default_options(void) {
    return (CompileOptions){.architecture.number = 90,
                            .standard = 201703,
                            .contract = true,
                            .precise_division = true,
                            .precise_square_root = true,
                            .passes.level = 3};
}

static void define_number(Buffer *out, const char *name, uint32_t value, const char *suffix) {
    buffer_text(out, "#define ");
    buffer_text(out, name);
    buffer_char(out, ' ');
    buffer_unsigned(out, value);
    buffer_text(out, suffix);
    buffer_char(out, '\n');
}

void compile_write_definitions(Buffer *out, const CompileOptions *options) {
    if (options->architecture_list)
        buffer_format(out, "#define __CUDA_ARCH_LIST__ %s\n", options->architecture_list);
    else
        define_number(out, "__CUDA_ARCH_LIST__", options->architecture.number * 10, "");
    if (options->relocatable) define_number(out, "__CUDACC_RDC__", 1, "");
    if (options->debug) define_number(out, "__CUDACC_DEBUG__", 1, "");
    if (options->extended_lambdas) define_number(out, "__CUDACC_EXTENDED_LAMBDA__", 1, "");
    if (options->relaxed_constexpr) define_number(out, "__CUDACC_RELAXED_CONSTEXPR__", 1, "");
    /* A definition ends at a newline, as in GCC, and its last character never splices the next line to it. */
    FOR_EACH (const char *, definition, &options->definitions) {
        int length = (int)strcspn(definition, "\n"), name_length = (int)strcspn(definition, "=\n");
        if (name_length == length)
            buffer_format(out, "#define %.*s 1\n", length, definition);
        else
            buffer_format(out, "#define %.*s %.*s\n\n", name_length, definition, length - name_length - 1,
                          definition + name_length + 1);
    }
    FOR_EACH (const char *, name, &options->undefinitions)
        buffer_format(out, "#undef %.*s\n", (int)strcspn(name, "\n\\"), name);
}

static void write_device_definitions(Buffer *out, const CompileOptions *options) {
    Architecture architecture = options->architecture;
    define_number(out, "__CUDA_ARCH__", architecture.number * 10, "");
    if (architecture.suffix) define_number(out, "__CUDA_ARCH_FAMILY_SPECIFIC__", architecture.number * 10, "");
    if (architecture.suffix == 'a') {
        define_number(out, "__CUDA_ARCH_SPECIFIC__", architecture.number * 10, "");
        buffer_format(out, "#define __CUDA_ARCH_FEAT_SM%u_ALL 1\n", architecture.number);
    }
}

TranslationUnit compile_preprocess(Context *context, const CompileOptions *options, PreprocessOptions source) {
    Buffer lines = {.arena = &context->arena};
    vector_reserve(lines.arena, &lines, 512);
    define_number(&lines, "__cplusplus", options->standard, "L");
    define_number(&lines, "__KCC_FAST_MATH__", options->fast_math, "");
    define_number(&lines, "__KCC_FTZ__", options->flush_denormals, "");
    define_number(&lines, "__KCC_PREC_DIV__", options->precise_division, "");
    define_number(&lines, "__KCC_PREC_SQRT__", options->precise_square_root, "");
    if (!source.for_host) write_device_definitions(&lines, options);
    compile_write_definitions(&lines, options);
    FOR_EACH (const char *, path, &options->preincludes) {
        if (strpbrk(path, "\"\n")) fail(context, 0, "cannot include a file whose name holds a quote or a newline");
        buffer_format(&lines, "#include \"%s\"\n", path);
    }
    source.definitions = buffer_string(&lines);
    source.directories = options->directories;
    source.headers = options->headers;
    source.has_cxx20 = options->standard >= 202002;
    return preprocess(context, &source);
}

static void read_cuda(Module *module, const CompileOptions *options, CompileInput *input) {
    Context *context = module->context;
    context->phase = "the preprocessor";
    input->unit = compile_preprocess(
        context, options,
        (PreprocessOptions){.path = input->path,
                            .text = add_expression_probes(context, input->text, options->name_expressions),
                            .oracle = input->oracle,
                            .expand_system_macros = input->expand_system_macros,
                            .skip_host_bodies = input->takes_shortcuts && !options->device_by_default});
    bool has_templates = has_kernel_templates(context, &input->unit);
    bool finds_instances = has_templates && input->takes_shortcuts && !input->has_instances_anyway;
    Strings instances =
        has_templates && !finds_instances && input->find_instances ? input->find_instances(input) : (Strings){0};
    FrontendOptions frontend = {
        .kernel_instances = instances.items,
        .kernel_instance_count = instances.count,
        .finds_instances = finds_instances,
        .standard = options->standard,
        .contract = options->contract,
        .flush_denormals = options->flush_denormals,
        .approximate_division = !options->precise_division,
        .fast_math = options->fast_math,
        .device_by_default = options->device_by_default,
        .restrict_parameters = options->restrict_parameters,
    };
    context->phase = "the front end";
    frontend_compile(module, &input->unit, &frontend);
    input->lowered_names = remove_probes(module, options->name_expressions.count);
}

static const Source *load_source(Context *context, const CompileInput *input) {
    size_t length = input->text ? strlen(input->text) : 0;
    const char *text = input->text ? input->text : file_read(&context->arena, input->path, &length);
    if (!text) fail(context, 0, "cannot read '%s': %s", input->path, strerror(errno));
    return source_add(context, input->path, text, length);
}

Module *compile_module(Context *context, const CompileOptions *options, CompileInput *input) {
    Module *module = module_new(context, options->architecture.number);
    module->architecture_suffix = options->architecture.suffix;
    module->is_relocatable = options->relocatable;
    module->keeps_remarks = options->keep_remarks;
    module->thread_limit = options->threads;
    module->simplifies = options->passes.level > 0;
    switch (input->language) {
    case INPUT_CUDA: read_cuda(module, options, input); break;
    case INPUT_PTX: ptx_read(module, load_source(context, input)); break;
    case INPUT_IR: ir_read(module, load_source(context, input)); break;
    }
    if (module->had_assembly) ptx_expand_assembly(module, input->for_builtin_backend);
    if (options->explains) input->explanation = explain_source(module, options->explain_format);
    passes_run(module, &options->passes);
    /* Assembly with constant operands becomes readable only after inlining. */
    if (module->had_assembly && input->for_builtin_backend) ptx_expand_assembly(module, true);
    if (options->explains) explain_optimized(input->explanation);
    return module;
}

PtxPrintOptions compile_write_ptx(Module *module, const CompileOptions *options, Buffer *out) {
    PtxPrintOptions print = {.version = options->ptx_version,
                             .line_information = options->line_information || options->debug,
                             .debug = options->debug};
    module->context->phase = "the PTX printer";
    ptx_print(out, module, &print);
    return print;
}
