/* Reads x86-64 assembly in the GNU syntax, as g++ and clang++ write it. */
#include "frontend/host/assembly.h"

#include <stdlib.h>

#include "frontend/preprocess/lexer.h"

/* Internal linkage shows as an L before the last part of a mangled name, and is the one thing in which the two
 * compilers may differ. A variable of the global namespace is not mangled at all without it. */
const Name *without_linkage(Context *context, const char *symbol) {
    if (strncmp(symbol, "_Z", 2) != 0) return intern_string(context, symbol);
    char *at = (char *)symbol + (symbol[2] == 'N' ? 3 : 2);
    while (symbol[2] == 'N' && is_digit(*at)) {
        size_t length = strtoul(at, &at, 10);
        at += strnlen(at, length);
    }
    if (*at != 'L') return intern_string(context, symbol);
    char *name;
    size_t length = strtoul(at + 1, &name, 10);
    if (at == symbol + 2 && strlen(name) == length) return intern_string(context, name);
    return intern_string(context, arena_format(&context->arena, "%.*s%s", (int)(at - symbol), symbol, at + 1));
}

/* The symbol that a directive such as `.globl` names, or NULL if the line is something else. */
static const char *directive_operand(Context *context, const char *line, const char *directive) {
    size_t length = strlen(directive);
    if (strncmp(line, directive, length) != 0 || (line[length] != '\t' && line[length] != ' ')) return NULL;
    return arena_string(&context->arena, line + length + 1, strcspn(line + length + 1, ", \t\n"));
}

static HostObject *object_named(Context *context, HostAssembly *assembly, const char *label) {
    const Name *key = without_linkage(context, label);
    HostObject *object = map_get_pointer(&assembly->objects, key);
    if (!object) map_put_pointer(&context->arena, &assembly->objects, key, object = NEW(&context->arena, HostObject));
    return object;
}

/* The placeholder is __kcc_this_kernel_SIZE or __kcc_this_instance_SIZE, here without its prefix. */
static void add_stub(Context *context, HostAssembly *assembly, const char *function, const char *placeholder) {
    if (assembly->kernels.count && vector_last(&assembly->kernels).label == function) return;
    HostObject stub = {.label = function, .size = strtoull(placeholder + strcspn(placeholder, "0123456789"), NULL, 10)};
    vector_push(&context->arena, &assembly->kernels, stub);
    if (starts_with(placeholder, "instance")) vector_push(&context->arena, &assembly->instances, function);
}

HostAssembly host_assembly_read(Context *context, const char *text) {
    static const char placeholder[] = "__kcc_this_";
    HostAssembly assembly = {.text.arena = &context->arena};
    const char *function = "", *copied = text, *symbol;
    for (const char *line = text; *line; line += *line == '\n') {
        line += strspn(line, " \t");
        const char *end = line + strcspn(line, "\n");
        if ((symbol = directive_operand(context, line, ".type"))) {
            if (memmem(line, (size_t)(end - line), "@function", 9))
                function = symbol;
            else
                object_named(context, &assembly, symbol)->label = symbol;
        } else if ((symbol = directive_operand(context, line, ".comm"))) {
            object_named(context, &assembly, symbol)->label = symbol;
        } else if ((symbol = directive_operand(context, line, ".globl"))) {
            object_named(context, &assembly, symbol)->export_offset = assembly.text.count + (uint32_t)(line - copied);
        } else if (strncmp(line, "movq", 4) == 0 && strncmp(line + 5, placeholder, strlen(placeholder)) == 0) {
            add_stub(context, &assembly, function, line + 5 + strlen(placeholder));
            buffer_bytes(&assembly.text, copied, (size_t)(line + 5 - copied));
            buffer_text(&assembly.text, function);
            copied = line + strcspn(line, "@");
        }
        line = end;
    }
    buffer_text(&assembly.text, copied);
    return assembly;
}
