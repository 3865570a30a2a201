/* Probes are added as text, before preprocessing, and are made internal once they have told their names. */
#include "driver/probes.h"

static Name *probe_name(Context *context, uint32_t number) {
    return intern_string(context, arena_format(&context->arena, "__kcc_probe%u", number));
}

const char *add_expression_probes(Context *context, const char *text, Strings expressions) {
    if (!expressions.count) return text;
    Buffer extended = {.arena = &context->arena};
    buffer_format(&extended, "%s\n\n#line 1 \"<name expressions>\"\n", text);
    FOR_EACH (const char *, expression, &expressions)
        buffer_format(&extended, "extern \"C\" { __device__ void *%s = (void *)(%s); }\n",
                      probe_name(context, expression_index)->text, expression);
    return buffer_string(&extended);
}

Strings remove_probes(Module *module, uint32_t count) {
    Context *context = module->context;
    Strings names = {0};
    for (uint32_t i = 0; i < count; i++) {
        Global *probe = module_find_global(module, probe_name(context, i));
        const DataAddress *address = probe && probe->addresses.count ? probe->addresses.items : NULL;
        if (!address || (address->function && !address->function->is_kernel))
            fail(context, probe ? probe->location : 0, "this is neither a kernel nor the address of a variable");
        vector_push(&context->arena, &names,
                    (address->function ? address->function->name : address->global->name)->text);
        probe->is_host_visible = false;
        probe->linkage = LINKAGE_INTERNAL;
    }
    return names;
}
