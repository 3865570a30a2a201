/* See pass_helpers.h. */
#include "tests/unit/passes/pass_helpers.h"

#include "passes/pipeline.h"

static const char *run(PassOptions options, const char *text) {
    Module *module = module_from_text(text);
    options.verify_each = true;
    passes_run(module, &options);
    Buffer out = {.arena = module->arena};
    buffer_text(&out, module_text(module));
    FOR_EACH (Remark, remark, &module->remarks)
        buffer_format(&out, "// %s %s: %s\n", remark.pass, remark.done ? "did" : "declined", remark.text);
    return buffer_string(&out);
}

const char *optimized(unsigned level, const char *text) {
    return run((PassOptions){.level = level}, text);
}

const char *after_passes(const char *names, const char *text) {
    Arena *arena = &test_context()->arena;
    const char *padded = arena_format(arena, " sweep %s ", names);
    VECTOR(const char *) disabled = {0};
    for (uint32_t i = 0; pass_name(i); i++)
        if (!strstr(padded, arena_format(arena, " %s ", pass_name(i)))) vector_push(arena, &disabled, pass_name(i));
    return run((PassOptions){.level = 3, .disabled = {disabled.items, disabled.count}}, text);
}
