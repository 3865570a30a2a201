/* Reads a variant with kcc's own option parser, and calls the compiler's core. */
#include "tests/fuzz/runner/compile.h"

#include "driver/source/output.h"
#include "driver/tools/ptxas.h"

static void settle_options(Driver *driver, const Settings *settings, const Variant *variant) {
    Arena *arena = driver_arena(driver);
    Strings arguments = {0};
    strings_add(arena, &arguments, "-ptx", "-w", "-fmad=false", "--verify", "-I", settings->include_folder);
    strings_append(arena, &arguments, variant->words);
    options_parse(&driver->context, &driver->options, arguments);
    driver_settle(driver);
}

typedef struct RoundTrip {
    Context *stage;
    CompileOptions options;
    CompileInput input;
    Buffer text;
} RoundTrip;

static void write_source(void *argument) {
    RoundTrip *trip = argument;
    trip->options.keep_remarks = true;
    Module *module = compile_module(trip->stage, &trip->options, &trip->input);
    write_optimized_source(&trip->text, module, &trip->input.unit, &trip->options);
}

/* Leaves options under which the result is compiled plainly. */
static const char *optimized_source(Driver *driver, CompileInput input) {
    RoundTrip trip = {driver_new_stage(driver), driver->compile, input, {.arena = driver_arena(driver)}};
    driver_run_stage(driver, trip.stage, write_source, &trip);
    driver->compile.passes.level = 1;
    return buffer_string(&trip.text);
}

Image compile_with_kcc(Driver *driver, const Settings *settings, const Variant *variant, const char *program) {
    Context *context = &driver->context;
    settle_options(driver, settings, variant);
    const CompileOptions *options = &driver->compile;
    bool is_builtin = option_is(&driver->options, OPTION_BACKEND, "builtin");
    CompileInput input = {.path = "fuzz.cu", .text = program, .for_builtin_backend = is_builtin};
    if (option_is(&driver->options, OPTION_EMIT, "cu")) input.text = optimized_source(driver, input);
    Module *module = compile_module(context, options, &input);

    Buffer out = {.arena = &context->arena};
    if (is_builtin) {
        BackendOutput output = backend_compile(module, &options->backend);
        backend_write_cubin(context, &output, &out);
    } else {
        compile_write_ptx(module, options, &out);
    }
    bool is_cubin = (settings->gpu && !given(driver, OPTION_EMULATE)) || given(driver, OPTION_BACKEND);
    if (is_cubin && !is_builtin) {
        Ptx ptx = {.path = "fuzz.ptx", .text = out};
        out = ptxas_finish(driver, &ptx, ptxas_start(driver, &ptx, options->architecture));
    }
    return (Image){buffer_string(&out), out.count, "fuzz", is_cubin};
}
