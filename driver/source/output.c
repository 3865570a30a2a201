/* Finds each kernel's definition in the source, and puts its optimized code there. */
#include "driver/source/output.h"

#include "codegen/cuda/cuda.h"
#include "driver/source/instances.h"
#include "driver/source/splices.h"
#include "frontend/split/declaration_list.h"

/* A kernel's definition, and the functions that were made of it: several for a template. */
typedef struct Definition {
    const Declaration *declaration;
    const DeclaredName *name;
    KernelList kernels;
    Strings conditions; /* for a template, what tells each instance from the others */
} Definition;

typedef struct Output {
    Module *module;
    Outline file;
    Splices splices;
    VECTOR(Definition) definitions;
    KernelList kernels;
} Output;

/* The kernels that one macro defines may all lie at its use. */
static bool is_made_of(const Function *kernel, const DeclaredName *name) {
    return strcspn(kernel->source_name, "<") == name->name->length &&
           starts_with(kernel->source_name, name->name->text);
}

/* Returns what keeps the kernel out, or NULL. */
static const char *add_kernel(Output *output, Definition *definition, Function *kernel) {
    const Declaration *declaration = definition->declaration;
    Arena *arena = output->module->arena;
    if (!can_splice(&output->splices, declaration->body.begin, declaration->body.end - 1) ||
        !can_splice(&output->splices, definition->name->token, definition->name->token))
        return "its text cannot be replaced on its own";
    const char *obstacle = cuda_find_obstacle(kernel);
    if (obstacle) return obstacle;
    if (declaration->flags & DECLARED_TEMPLATE) {
        const char *condition =
            instance_condition(output->module->context, output->file, declaration, kernel->source_name);
        if (!condition) return "its template arguments cannot be named where it is defined";
        vector_push(arena, &definition->conditions, condition);
    }
    vector_push(arena, &definition->kernels, kernel);
    vector_push(arena, &output->kernels, kernel);
    return NULL;
}

/* What lies at one location: one thing, unless a macro made them. */
typedef struct {
    KernelList kernels;
    VECTOR(const DeclaredName *) names; /* of function definitions */
} Site;

static Site *site_at(Arena *arena, Map *sites, Location location) {
    Site *site = map_get(sites, location);
    if (!site) map_put(arena, sites, location, site = NEW(arena, Site));
    return site;
}

static bool has_namesake(const Site *site, const DeclaredName *name) {
    FOR_EACH (const DeclaredName *, other, &site->names)
        if (other != name && other->name == name->name) return true;
    return false;
}

static void add_definition(Output *output, const Site *site, Definition definition) {
    Context *context = output->module->context;
    FOR_EACH (Function *, kernel, &site->kernels) {
        if (!is_made_of(kernel, definition.name)) continue;
        const char *obstacle = has_namesake(site, definition.name) ? "its macro defines another of that name"
                                                                   : add_kernel(output, &definition, kernel);
        if (obstacle)
            report(context, SEVERITY_WARNING, kernel->location, "'%s' stays as it was written, because %s",
                   kernel->source_name, obstacle);
    }
    if (definition.kernels.count) vector_push(&context->arena, &output->definitions, definition);
}

static void find_definitions(Output *output, const TranslationUnit *unit) {
    Arena *arena = output->module->arena;
    DeclarationList all = list_declarations(output->module->context, unit->tokens);
    VECTOR(Definition) written = {0};
    Map sites = {0};
    FOR_EACH (Function *, function, &output->module->functions) {
        if (!function->is_kernel || !function_is_defined(function)) continue;
        Site *site = site_at(arena, &sites, function->location);
        vector_push(arena, &site->kernels, function);
    }
    FOR_EACH (ListedDeclaration, listed, &all) {
        const DeclaredName *name = declared_function(listed.declaration);
        if (listed.declaration->kind != DECLARATION_FUNCTION || !name) continue;
        Site *site = site_at(arena, &sites, name->token->location);
        vector_push(arena, &site->names, name);
        if (listed.declaration->flags & DECLARED_GLOBAL)
            vector_push(arena, &written, ((Definition){.declaration = listed.declaration, .name = name}));
    }
    FOR_EACH (Definition, definition, &written)
        add_definition(output, site_at(arena, &sites, definition.name->token->location), definition);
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
    uint32_t limit = 0;
    FOR_EACH (Function *, kernel, &definition->kernels) {
        if (kernel->max_threads) return;
        if (kernel->max_registers > limit) limit = kernel->max_registers;
    }
    for (const Token *token = definition->declaration->tokens.begin; token < definition->name->token; token++)
        if (token->kind == TOKEN_MAXNREG) return;
    const Token *name =
        range_is_empty(definition->name->qualifier) ? definition->name->token : definition->name->qualifier.begin;
    if (limit) splice_before(&output->splices, name, arena_format(output->module->arena, "__maxnreg__(%u) ", limit));
}

/* A template keeps its own body for the instances that other files may make. */
static void replace_body(Output *output, const Definition *definition, const CudaText *text) {
    Arena *arena = output->module->arena;
    const Token *open = definition->declaration->body.begin, *close = definition->declaration->body.end - 1;
    limit_registers(output, definition);
    if (!definition->conditions.count) {
        splice_between(&output->splices, open, close,
                       arena_format(arena, "\n%s", text->bodies[definition->kernels.items[0]->index]));
        return;
    }
    Buffer choice = {.arena = arena};
    buffer_text(&choice, "\n  ");
    FOR_EACH (Function *, kernel, &definition->kernels)
        buffer_format(&choice, "if constexpr (%s) {\n%s  } else ", definition->conditions.items[kernel_index],
                      indented(arena, text->bodies[kernel->index]));
    buffer_char(&choice, '{');
    splice_after(&output->splices, open, buffer_string(&choice));
    splice_before(&output->splices, close, "  }\n");
}

/* The first token of the outermost declaration or `extern "C"` block that holds this one, and of the macro that made
 * it. */
static const Token *start_of_outermost(const Output *output, const Declaration *declaration) {
    const Token *start = output->splices.unit->tokens.begin;
    for (const Token *token = start; token_skip(token) <= declaration->tokens.begin; token = token_skip(token)) {
        const Token *next = token_skip(token);
        bool is_within_macro = next[-1].flags & next->flags & TOKEN_FROM_MACRO && next[-1].location >= next->location;
        bool ends_declaration =
            token->kind == TOKEN_SEMICOLON ||
            (token->kind == TOKEN_LEFT_BRACE && next->flags & TOKEN_IS_WORD && next->kind != TOKEN_IDENTIFIER);
        if (ends_declaration && !is_within_macro) start = next;
    }
    return start;
}

static Strings template_words(const Output *output) {
    Strings words = {0};
    FOR_EACH (Definition, definition, &output->definitions) {
        TokenRange header = definition.declaration->template_header;
        for (const Token *token = header.begin; token < header.end; token++)
            if (token->kind == TOKEN_IDENTIFIER) vector_push(output->module->arena, &words, token->name->text);
    }
    return words;
}

void write_optimized_source(Buffer *out, Module *module, const TranslationUnit *unit, const CompileOptions *options) {
    Context *context = module->context;
    context->phase = "the CUDA printer";
    Output output = {.module = module,
                     .file = outline_namespace(context, unit->tokens),
                     .splices = {.context = context, .unit = unit}};
    find_definitions(&output, unit);
    CudaOptions cuda_options = {options->flush_denormals, !options->precise_division || !options->precise_square_root,
                                template_words(&output)};
    CudaText text = cuda_print(module, &output.kernels, cuda_options);

    bool compares_types = false;
    FOR_EACH (Definition, definition, &output.definitions) {
        FOR_EACH (const char *, condition, &definition.conditions)
            compares_types |= strstr(condition, "kcc_same") != NULL;
        replace_body(&output, &definition, &text);
    }
    if (compares_types) buffer_text(&text.declarations, type_comparison);
    if (text.declarations.count)
        splice_before_comments(&output.splices, start_of_outermost(&output, output.definitions.items[0].declaration),
                               buffer_string(&text.declarations));
    splices_write(&output.splices, out);
    buffer_text(out, buffer_string(&text.definitions));
}
