/* libFuzzer's entry point for one of kcc's readers, which the macro READER names. Any input may be refused, but none
 * may crash, hang, or end in an internal error. */
#include <stdio.h>
#include <stdlib.h>

#include "codegen/sm90/machine.h"
#include "driver/driver.h"
#include "frontend/host/host.h"
#include "ir/text/text.h"

typedef struct Input {
    Driver driver;
    Context *context;
    char *text;
    Buffer out;
} Input;

static void compile(Input *input, InputLanguage language) {
    CompileOptions options = compile_default_options();
    options.passes.verify_each = true;
    vector_push(&input->context->arena, &options.directories, CASES_FOLDER);
    CompileInput file = {.language = language, .path = "input", .text = input->text};
    compile_write_ptx(compile_module(input->context, &options, &file), &options, &input->out);
}

static void read_cuda(Input *input) {
    compile(input, INPUT_CUDA);
}

static void read_ptx(Input *input) {
    compile(input, INPUT_PTX);
}

/* The preprocessor, the splitter and the rewriting of launches. */
static void read_host(Input *input) {
    CompileOptions options = compile_default_options();
    PreprocessOptions file = {.path = "input", .text = input->text, .for_host = true};
    TranslationUnit unit = compile_preprocess(input->context, &options, file);
    host_rewrite(input->context, &unit, &(HostOptions){.extended_lambdas = true});
}

static Source *source_of(Input *input) {
    return source_add(input->context, "input", input->text, strlen(input->text));
}

static void read_ir(Input *input) {
    Module *module = module_new(input->context, 90);
    ir_read(module, source_of(input));
    ir_print_module(&input->out, module);
}

static void read_listing(Input *input) {
    MachineModule machine = {0};
    machine_assemble(input->context, source_of(input), &machine);
    machine_print(input->context, &machine, &input->out);
    cubin_write(input->context, &machine.cubin, &input->out);
}

/* -arch=native would start a program. */
static void read_options(Input *input) {
    Strings words = {0};
    split_words(&input->context->arena, input->text, " \n", &words);
    options_parse(input->context, &input->driver.options, words);
    if (!option_is(&input->driver.options, OPTION_ARCH, "native")) driver_settle(&input->driver);
}

enum { CUDA, HOST, PTX, IR, LISTING, OPTIONS };

static void run_reader(void *input) {
    static void (*const readers[])(Input *) = {read_cuda, read_host, read_ptx, read_ir, read_listing, read_options};
    readers[READER](input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {.context = &input.driver.context};
    context_initialize(input.context);
    input.out.arena = &input.context->arena;
    /* On the heap, where the sanitizer knows its end. */
    input.text = strndup((const char *)data, size);
    context_run(input.context, run_reader, &input);
    /* The verifier reports a broken rule of the IR as an internal error, also when the text is to blame. */
    if (input.context->internal_error && READER != IR) {
        fputs(buffer_string(&input.context->diagnostics), stderr);
        abort();
    }
    context_release(input.context);
    free(input.text);
    return 0;
}
