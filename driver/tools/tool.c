/* Tools run beside kcc's own work, and their messages join the driver's diagnostics in a fixed order. */
#include "driver/tools/tool.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *quote_command(Arena *arena, Strings command) {
    Buffer line = {.arena = arena};
    FOR_EACH (const char *, word, &command) {
        if (line.count) buffer_char(&line, ' ');
        if (*word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]#~!{}")) {
            buffer_text(&line, word);
            continue;
        }
        buffer_char(&line, '"');
        for (const char *at = word; *at; at++) {
            if (strchr("\"\\$`", *at)) buffer_char(&line, '\\');
            buffer_char(&line, *at);
        }
        buffer_char(&line, '"');
    }
    return buffer_string(&line);
}

static bool shows_steps(const Driver *driver) {
    return given(driver, OPTION_VERBOSE) || given(driver, OPTION_DRY_RUN);
}

void show_step(Driver *driver, const char *format, ...) {
    if (!shows_steps(driver)) return;
    Buffer *out = &driver->context.diagnostics;
    va_list arguments;
    va_start(arguments, format);
    buffer_text(out, "#$ ");
    buffer_format_list(out, format, arguments);
    buffer_char(out, '\n');
    va_end(arguments);
}

const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/')) return access(name, X_OK) == 0 ? name : NULL;
    const char *path = getenv("PATH");
    for (const char *folder = path ? path : "/usr/bin:/bin"; *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        const char *candidate = arena_format(arena, "%.*s/%s", length ? length : 1, length ? folder : ".", name);
        struct stat status;
        if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR) return candidate;
        folder += length;
    }
    return NULL;
}

Tool *tool_start(Driver *driver, Strings command, const Buffer *input) {
    Arena *arena = driver_arena(driver);
    if (shows_steps(driver)) show_step(driver, "%s", quote_command(arena, command));
    Tool *tool = NEW(arena, Tool);
    const char **arguments = NEW_ARRAY(arena, const char *, command.count + 1);
    memcpy(arguments, command.items, command.count * sizeof *arguments);
    tool->output.arena = tool->errors.arena = arena;
    tool->process = (Process){.arguments = arguments, .output = &tool->output, .errors = &tool->errors};
    if (input) {
        tool->process.input = input->count ? input->items : "";
        tool->process.input_size = input->count;
    }
    if (given(driver, OPTION_DRY_RUN)) return tool;
    process_start(&driver->context, &tool->process);
    vector_push(arena, &driver->running, &tool->process);
    return tool;
}

bool tool_wait(Driver *driver, Tool *tool) {
    for (uint32_t i = 0; i < driver->running.count; i++) {
        if (driver->running.items[i] != &tool->process) continue;
        Process *last = vector_pop(&driver->running);
        driver->running.items[i] = last;
        tool->status = process_wait(&tool->process);
    }
    return tool->status == 0;
}

void tool_finish(Driver *driver, Tool *tool) {
    Context *context = &driver->context;
    bool succeeded = tool_wait(driver, tool), has_spoken = tool->errors.count;
    buffer_bytes(&context->diagnostics, tool->errors.items, tool->errors.count);
    tool->errors.count = 0;
    if (succeeded) return;
    const char *name = tool->process.arguments[0];
    if (tool->status > 128) fail(context, 0, "%s was ended by signal %d", name, tool->status - 128);
    if (!has_spoken) fail(context, 0, "%s failed with status %d", name, tool->status);
    context->error_count++;
    unwind(context);
}

void tool_run(Driver *driver, Strings command, const Buffer *input) {
    Tool *tool = tool_start(driver, command, input);
    tool_wait(driver, tool);
    buffer_bytes(&tool->errors, tool->output.items, tool->output.count);
    tool_finish(driver, tool);
}
