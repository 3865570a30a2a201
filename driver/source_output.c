/* Edits the source's own text, so that everything but the kernels' bodies stays as it was written. A header with an
 * edit in it takes the place of its #include. */
#include "driver/source_output.h"

#include <stdlib.h>

#include "codegen/cuda/cuda.h"
#include "frontend/host/declaration_list.h"
#include "support/scanner.h"

typedef struct Splice {
    Location begin, end;
    const char *text; /* NULL for the text of `header` */
    const Source *header;
    uint32_t order;
} Splice;

/* A kernel's definition, and the functions that were made of it: several for a template. */
typedef struct Definition {
    const Declaration *declaration;
    KernelList kernels;
    Strings conditions; /* for a template, what tells each instance from the others */
} Definition;

typedef struct Output {
    Context *context;
    Arena *arena;
    const TranslationUnit *unit;
    VECTOR(Splice) splices;
    Map spliced_headers;
    bool compares_types;
} Output;

static void splice(Output *output, Location begin, Location end, const char *text) {
    vector_push(output->arena, &output->splices, (Splice){begin, end, text, NULL, output->splices.count});
    for (const Source *source = source_at(output->context, begin);
         source->included_from && !map_get_pointer(&output->spliced_headers, source);) {
        map_put_pointer(output->arena, &output->spliced_headers, source, source);
        Position directive = source_position(output->context, source->included_from);
        Location start = source->included_from - (directive.column - 1);
        vector_push(output->arena, &output->splices,
                    (Splice){start, start + directive.line_length, NULL, source, output->splices.count});
        source = directive.source;
    }
}

/* Templates. */

static bool is_declared_before(const Output *output, const Declaration *declaration, const char *word, size_t length) {
    const Name *name = intern(output->context, word, length);
    for (const Token *token = output->unit->tokens.begin; token < declaration->tokens.begin; token++)
        if (token->flags & TOKEN_IS_WORD && token->name == name) return true;
    return name->keyword || is_digit(*word);
}

static bool can_be_spelled(const Output *output, const Declaration *declaration, const char *argument, size_t length) {
    for (size_t i = 0; i < length; i++) {
        size_t start = i;
        while (i < length && is_name_character(argument[i])) i++;
        if (i > start && !is_declared_before(output, declaration, argument + start, i - start)) return false;
        if (i < length && !strchr(" *-", argument[i])) return false;
    }
    return length;
}

/* "N == 256 && kcc_same<T, float>::value", or NULL if a parameter or an argument is not so simple. */
static const char *instance_condition(Output *output, const Declaration *declaration, const Function *kernel) {
    Buffer condition = {.arena = output->arena};
    const char *argument = strchr(kernel->source_name, '<');
    const Token *token = declaration->template_header.begin + 1, *end = declaration->template_header.end - 1;
    while (argument && token < end && *argument != '>') {
        const Token *first = ++token;
        while (token < end && token->kind != TOKEN_COMMA && token->kind != TOKEN_ASSIGN && token->flags & TOKEN_IS_WORD)
            token++;
        const Token *name = token - 1;
        while (token < end && token->kind != TOKEN_COMMA && (token > name + 1 || token->kind == TOKEN_ASSIGN) &&
               token->kind != TOKEN_LESS)
            token++;
        argument += 1 + (argument[1] == ' ');
        int length = (int)strcspn(argument, ",>");
        if (name <= first || (token < end && token->kind != TOKEN_COMMA) ||
            !can_be_spelled(output, declaration, argument, (size_t)length))
            return NULL;
        bool is_type = name == first + 1 && (first->kind == TOKEN_CLASS || first->kind == TOKEN_TYPENAME);
        output->compares_types |= is_type;
        buffer_format(&condition, is_type ? "%skcc_same<%s, %.*s>::value" : "%s(long long)%s == %.*s",
                      condition.count ? " && " : "", name->name->text, length, argument);
        argument += length;
    }
    return argument && token == end && strcmp(argument, ">") == 0 ? buffer_string(&condition) : NULL;
}

/* Kernels. */

static const char *add_kernel(Output *output, Definition *definition, Function *kernel) {
    const Declaration *declaration = definition->declaration;
    const Source *source = source_at(output->context, declaration->body.begin->location);
    if ((declaration->body.begin->flags | declaration->body.end[-1].flags) & TOKEN_FROM_MACRO)
        return "a macro defines it";
    if (!source->included_from && strcmp(source->path, output->unit->files.items[0]) != 0)
        return "its header is read more than once";
    const char *obstacle = cuda_find_obstacle(kernel);
    if (obstacle) return obstacle;
    if (declaration->flags & DECLARED_TEMPLATE) {
        const char *condition = instance_condition(output, declaration, kernel);
        if (!condition) return "its template arguments cannot be named where it is defined";
        vector_push(output->arena, &definition->conditions, condition);
    }
    vector_push(output->arena, &definition->kernels, kernel);
    return NULL;
}

static Definition find_kernels(Output *output, const Module *module, const Declaration *declaration) {
    Definition definition = {.declaration = declaration};
    FOR_EACH (Function *, kernel, &module->functions) {
        if (!kernel->is_kernel || !function_is_defined(kernel) ||
            kernel->location != declared_function(declaration)->token->location)
            continue;
        const char *obstacle = add_kernel(output, &definition, kernel);
        if (obstacle)
            report(output->context, SEVERITY_WARNING, kernel->location, "'%s' stays as it was written, because %s",
                   kernel->source_name, obstacle);
    }
    return definition;
}

static const char *indented(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line && *text != '\n') buffer_text(&out, "  ");
        buffer_char(&out, *text);
    }
    return buffer_string(&out);
}

/* The optimizer may have counted on a limit to keep large blocks launchable. A template's instances share theirs. */
static void limit_registers(Output *output, const Definition *definition) {
    const Token *name = declared_function(definition->declaration)->token;
    uint32_t limit = 0;
    FOR_EACH (Function *, kernel, &definition->kernels)
        limit = kernel->max_threads ? 0 : kernel->max_registers > limit ? kernel->max_registers : limit;
    for (const Token *token = definition->declaration->tokens.begin; token < name; token++)
        if (token->kind == TOKEN_MAXNREG || token->kind == TOKEN_LAUNCH_BOUNDS) return;
    if (limit && !(name->flags & TOKEN_FROM_MACRO) &&
        range_is_empty(declared_function(definition->declaration)->qualifier))
        splice(output, name->location, name->location, arena_format(output->arena, "__maxnreg__(%u) ", limit));
}

/* A template keeps its own body for the instances that other files may make. */
static void replace_body(Output *output, const Definition *definition, const CudaText *text) {
    Location open = definition->declaration->body.begin->location + 1,
             close = definition->declaration->body.end[-1].location;
    limit_registers(output, definition);
    if (!definition->conditions.count) {
        splice(output, open, close,
               arena_format(output->arena, "\n%s", text->bodies[definition->kernels.items[0]->index]));
        return;
    }
    Buffer choice = {.arena = output->arena};
    buffer_text(&choice, "\n  ");
    FOR_EACH (Function *, kernel, &definition->kernels)
        buffer_format(&choice, "if constexpr (%s) {\n%s  } else ", definition->conditions.items[kernel_index],
                      indented(output->arena, text->bodies[kernel->index]));
    buffer_char(&choice, '{');
    splice(output, open, open, buffer_string(&choice));
    splice(output, close, close, "  }\n");
}

/* The start of the outermost declaration that holds this one, and of the comment and the `extern "C"` before it. */
static Location start_of_first(const Output *output, const Declaration *declaration) {
    const Token *start = output->unit->tokens.begin;
    for (const Token *token = start; token < declaration->tokens.begin; token = token_skip(token))
        if (token->kind == TOKEN_SEMICOLON ||
            (token->kind == TOKEN_LEFT_BRACE && token_skip(token) <= declaration->tokens.begin &&
             token_skip(token)->flags & TOKEN_STARTS_LINE))
            start = token_skip(token);
    const Source *source = source_at(output->context, start->location);
    uint32_t offset = start->location - source->start;
    while (offset && source->text[offset - 1] == '\n') {
        const char *newline = memrchr(source->text, '\n', offset - 1), *line = newline ? newline + 1 : source->text;
        if (!starts_with(line, "//") || line == source->text) break;
        offset = (uint32_t)(line - source->text);
    }
    return source->start + offset;
}

static int compare_splices(const void *left, const void *right) {
    const Splice *a = left, *b = right;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
           : a->end != b->end   ? (a->end > b->end) - (a->end < b->end)
                                : (int)(a->order - b->order);
}

static void write_source(const Output *output, Buffer *out, const Source *source) {
    uint32_t copied = 0;
    FOR_EACH (Splice, splice, &output->splices) {
        if (splice.begin < source->start + copied || splice.begin > source->start + source->length) continue;
        buffer_bytes(out, source->text + copied, splice.begin - source->start - copied);
        if (splice.text)
            buffer_text(out, splice.text);
        else
            write_source(output, out, splice.header);
        copied = splice.end - source->start;
    }
    buffer_bytes(out, source->text + copied, source->length - copied);
}

void write_optimized_source(Buffer *out, Module *module, const TranslationUnit *unit, const CompileOptions *options) {
    static const char type_comparison[] = "template <class A, class B> struct kcc_same { enum { value = false }; };\n"
                                          "template <class A> struct kcc_same<A, A> { enum { value = true }; };\n\n";
    Output output = {.context = module->context, .arena = module->arena, .unit = unit};
    VECTOR(Definition) definitions = {0};
    KernelList kernels = {0};
    DeclarationList declarations = list_declarations(output.context, unit->tokens);
    FOR_EACH (ListedDeclaration, listed, &declarations) {
        const Declaration *declaration = listed.declaration;
        if (!(declaration->flags & DECLARED_GLOBAL) || declaration->kind != DECLARATION_FUNCTION ||
            !declared_function(declaration))
            continue;
        Definition definition = find_kernels(&output, module, declaration);
        if (definition.kernels.count) vector_push(output.arena, &definitions, definition);
        FOR_EACH (Function *, kernel, &definition.kernels) vector_push(output.arena, &kernels, kernel);
    }

    output.context->phase = "the CUDA printer";
    CudaText text = cuda_print(
        module, &kernels,
        (CudaOptions){options->flush_denormals, !options->precise_division || !options->precise_square_root});
    if (output.compares_types) buffer_text(&text.declarations, type_comparison);
    if (text.declarations.count) {
        Location start = start_of_first(&output, definitions.items[0].declaration);
        splice(&output, start, start, buffer_string(&text.declarations));
    }
    FOR_EACH (Definition, definition, &definitions) replace_body(&output, &definition, &text);
    if (output.splices.count) qsort(output.splices.items, output.splices.count, sizeof(Splice), compare_splices);
    FOR_EACH (Source *, source, &output.context->sources) {
        if (strcmp(source->path, unit->files.items[0]) != 0) continue;
        write_source(&output, out, source);
        break;
    }
    buffer_text(out, buffer_string(&text.definitions));
}
