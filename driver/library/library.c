/* libkcc runs the program's own device steps, with no host compiler and no files written. */
#include <stdlib.h>

#include "driver/library/include/kcc.h"
#include "driver/steps/unit.h"
#include "support/system/stack.h"

/* Most compilations fit one block, which malloc keeps for the next. Fresh pages would take a third of their time. */
enum { POOL_SIZE = 4 << 20 };

typedef struct {
    Driver driver;
    const kcc_request *request;
    Unit unit;
    Buffer cubin;
} Compilation;

static const kcc_result no_memory = {.status = KCC_ERROR_MEMORY, .log = "kcc: error: out of memory\n"};

static void read_options(void *argument) {
    Compilation *compilation = argument;
    Driver *driver = &compilation->driver;
    const kcc_request *request = compilation->request;
    Arena *arena = driver_arena(driver);
    if (!request || !request->source) fail(&driver->context, 0, "the request has no source");
    Phase phase = request->outputs & KCC_EXPLANATION ? PHASE_EXPLANATION
                  : request->outputs & KCC_CUBIN     ? PHASE_CUBIN
                                                     : PHASE_PTX;
    Strings arguments = {0};
    vector_push(arena, &arguments, phase == PHASE_EXPLANATION ? "--explain" : phase == PHASE_CUBIN ? "-cubin" : "-ptx");
    strings_add_array(arena, &arguments, request->options, request->option_count);
    options_parse(&driver->context, &driver->options, arguments);
    if (driver->options.inputs.count)
        fail(&driver->context, 0, "'%s' is not an option", driver->options.inputs.items[0]);
    static const OptionId needing_files[] = {OPTION_KEEP, OPTION_SAVE_TEMPS, OPTION_DRY_RUN, OPTION_EMULATE,
                                             OPTION_EMIT};
    driver_settle(driver);
    bool is_possible = driver->phase == phase;
    for (size_t i = 0; i < COUNT_OF(needing_files); i++) is_possible &= !given(driver, needing_files[i]);
    if (!is_possible) fail(&driver->context, 0, "the request, not an option, says what the library makes");

    driver->compile.passes.printed = &driver->context.diagnostics;
    for (size_t i = 0; i < request->header_count; i++)
        vector_push(arena, &driver->compile.headers,
                    (MemoryHeader){request->headers[i].name, request->headers[i].text});
    strings_add_array(arena, &driver->compile.name_expressions, request->name_expressions,
                      request->name_expression_count);
    compilation->unit = (Unit){.driver = driver,
                               .path = request->name ? request->name : "kernel.cu",
                               .text = request->source,
                               .kind = FILE_CUDA,
                               .wants_ptx = request->outputs & KCC_PTX};
}

static void compile(void *argument) {
    Compilation *compilation = argument;
    const kcc_request *request = compilation->request;
    Driver *driver = &compilation->driver;
    Buffer made = device_side_make(&compilation->unit, driver->phase == PHASE_PTX ? PHASE_PTX : PHASE_CUBIN);
    if (request->outputs & KCC_CUBIN) compilation->cubin = made;
}

/* Copies the bytes and a NUL to `*next`, keeping that aligned. */
static char *place(char **next, const void *data, size_t size) {
    char *copy = *next;
    if (size) memcpy(copy, data, size);
    copy[size] = '\0';
    *next += align_up(size + 1, 8);
    return copy;
}

/* The result and all that it points to are one allocation. */
static const kcc_result *pack_result(const Compilation *compilation, kcc_status status) {
    const Buffer *log = &compilation->driver.context.diagnostics;
    const Unit *unit = &compilation->unit;
    Strings names = status == KCC_SUCCESS ? unit->lowered_names : (Strings){0};
    size_t size =
        sizeof(kcc_result) + log->count + unit->ptx.count + compilation->cubin.count + unit->explanation.count + 4 * 8;
    FOR_EACH (const char *, name, &names) size += sizeof name + strlen(name) + 8;
    kcc_result *result = malloc(size);
    if (!result) return &no_memory;

    const char **lowered = (const char **)(result + 1);
    char *next = (char *)(lowered + names.count);
    FOR_EACH (const char *, name, &names) lowered[name_index] = place(&next, name, strlen(name));
    *result = (kcc_result){
        .status = status, .log = place(&next, log->items, log->count), .lowered_names = names.count ? lowered : NULL};
    if (status != KCC_SUCCESS) return result;
    if (unit->wants_ptx) result->ptx = place(&next, unit->ptx.items, result->ptx_size = unit->ptx.count);
    if (unit->explanation.count) result->explanation = place(&next, unit->explanation.items, unit->explanation.count);
    if (compilation->cubin.count)
        result->cubin = place(&next, compilation->cubin.items, result->cubin_size = compilation->cubin.count);
    return result;
}

static kcc_status failure_of(const Context *context, kcc_status usual) {
    if (context->out_of_memory) return KCC_ERROR_MEMORY;
    if (context->internal_error) return KCC_ERROR_INTERNAL;
    return context->unsupported && usual == KCC_ERROR_SOURCE ? KCC_ERROR_UNSUPPORTED : usual;
}

static const kcc_result *serve(const kcc_request *request) {
    Compilation compilation = {.driver.is_embedded = true, .request = request};
    Context *context = &compilation.driver.context;
    char *block = malloc(POOL_SIZE);
    if (!block) return &no_memory;
    context_initialize(context);
    context_use_pool(context, &(ArenaPool){block, block + POOL_SIZE});
    kcc_status status = KCC_SUCCESS;
    if (!context_run(context, read_options, &compilation))
        status = failure_of(context, KCC_ERROR_OPTION);
    else if (!try_compiling_unit(&compilation.unit, compile, &compilation))
        status = failure_of(context, KCC_ERROR_SOURCE);
    const kcc_result *result = status == KCC_ERROR_MEMORY ? &no_memory : pack_result(&compilation, status);
    driver_end_stages(&compilation.driver);
    context_release(context);
    free(block);
    return result;
}

typedef struct {
    const kcc_request *request;
    const kcc_result *result;
} Call;

static void *serve_call(void *argument) {
    Call *call = argument;
    call->result = serve(call->request);
    return NULL;
}

const kcc_result *kcc_compile(const kcc_request *request) {
    Call call = {request, NULL};
    return run_on_deep_stack(serve_call, &call) ? call.result : &no_memory;
}

void kcc_release(const kcc_result *result) {
    if (result != &no_memory) free((void *)result);
}

const char *kcc_version(void) {
    return KCC_VERSION;
}
