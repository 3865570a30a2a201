/* Finds the roots, which are the kernels and the device variables, and lowers what they reach. */
#include "frontend/frontend.h"

#include "frontend/check/declarations/declarations.h"
#include "frontend/check/templates/templates.h"
#include "frontend/host/instances/instances.h"
#include "frontend/lower/lower.h"

static void lower_entity(Lowerer *lowerer, const Entity *entity) {
    Checker *checker = lowerer->checker;
    if (entity->is_library) return;
    if (entity->kind == ENTITY_OBJECT) {
        Object *object = entity->object;
        if (object->storage == STORAGE_DEVICE || object->storage == STORAGE_CONSTANT)
            lower_global(lowerer, object, object->location);
    } else if (entity->kind == ENTITY_ROUTINE) {
        Routine *routine = entity->routine;
        bool is_exported =
            lowerer->module->is_relocatable && !routine->is_host_only && !routine->is_static && !routine->is_inline;
        if ((routine->is_kernel || is_exported) && has_definition(checker, routine))
            lower_reference(lowerer, routine, routine->token->location);
    }
}

static bool is_wanted(const Lowerer *lowerer, const Declaration *declaration, const DeclaredName *name) {
    const Source *source = source_at(lowerer->checker->context, name->token->location);
    uint32_t flags = declaration->flags;
    if (flags & (DECLARED_SHARED | DECLARED_TYPEDEF) || (source && source->built_in)) return false;
    if (flags & DECLARED_GLOBAL) return declaration->kind == DECLARATION_FUNCTION;
    if (name->role == ROLE_OBJECT)
        return !(flags & DECLARED_EXTERN) || !range_is_empty(name->initializer) || flags & DECLARED_EXTERN_C;
    if (name->role != ROLE_FUNCTION) return false;
    if (declaration->kind != DECLARATION_FUNCTION) return flags & (DECLARED_CONSTANT | DECLARED_MANAGED);
    return lowerer->module->is_relocatable && !(flags & (DECLARED_STATIC | DECLARED_INLINE | DECLARED_CONSTEXPR));
}

static void lower_declared_name(Lowerer *lowerer, const Pending *root, const DeclaredName *name) {
    Checker *checker = lowerer->checker;
    Scope *scope = root->scope;
    if (!range_is_empty(name->qualifier))
        scope = read_qualified_name(checker, scope, (TokenRange){name->qualifier.begin, root->declaration->tokens.end},
                                    NAME_DECLARED)
                    .qualifier;
    if (scope->record) declare_members(checker, scope->record);
    Name *key = member_name(checker, scope, name);
    look_up_here(checker, scope, (Query){.name = key, .from = name->token});
    Entities found = declared_in(scope, key);
    FOR_EACH (Entity *, entity, &found) lower_entity(lowerer, entity);
}

static void lower_instance(Lowerer *lowerer, const char *name) {
    Checker *checker = lowerer->checker;
    Routine *routine = demangle_kernel(checker, name);
    if (!routine) refuse(checker, 0, "the kernel instance '%s', whose template cannot be found", name);
    if (routine->link_name || !has_definition(checker, routine)) return;
    routine->link_name = name;
    lower_reference(lowerer, routine, routine->token->location);
}

static void export_instances(Lowerer *lowerer, const Pending *root) {
    Routines instances = explicit_instances(lowerer->checker, root);
    FOR_EACH (Routine *, routine, &instances) {
        routine->is_explicit_instance = true;
        if (has_definition(lowerer->checker, routine)) lower_reference(lowerer, routine, routine->token->location);
    }
}

static void lower_root(Lowerer *lowerer, const Pending *root) {
    const Declaration *declaration = root->declaration;
    if (declaration->flags & (DECLARED_INSTANTIATION | DECLARED_SPECIALIZATION)) {
        if (lowerer->module->is_relocatable) export_instances(lowerer, root);
        return;
    }
    for (const DeclaredName *name = declaration->names; name < declaration->names + declaration->name_count; name++)
        if (is_wanted(lowerer, declaration, name)) lower_declared_name(lowerer, root, name);
}

typedef struct {
    Lowerer *lowerer;
    const Pending *root;
} RootTrial;

static void try_root(Checker *checker, void *data) {
    (void)checker;
    const RootTrial *trial = data;
    lower_root(trial->lowerer, trial->root);
}

static void try_definition(Checker *checker, void *routine) {
    define_routine(checker, routine);
}

static void try_unused_function(Checker *checker, void *data) {
    const Pending *root = data;
    const DeclaredName *name = &root->declaration->names[0];
    Entities found = look_up_here(checker, root->scope, (Query){.name = name->name, .from = name->token});
    FOR_EACH (Entity *, entity, &found)
        if (entity->kind == ENTITY_ROUTINE && entity->routine->body_brace == root->declaration->body.begin)
            define_routine(checker, entity->routine);
}

static void check_unused_function(Checker *checker, void *root) {
    attempt(checker, ATTEMPT_UNUSED_CODE, try_unused_function, root);
}

/* The plain device functions of the main file are checked even if nothing calls them. Headers hold too many. */
static bool is_always_checked(const Checker *checker, const Declaration *declaration) {
    const uint32_t kinds = DECLARED_DEVICE | DECLARED_HOST | DECLARED_SPECIALIZATION | DECLARED_INSTANTIATION;
    return declaration->kind == DECLARATION_FUNCTION && (declaration->flags & kinds) == DECLARED_DEVICE &&
           declaration->name_count == 1 &&
           source_at(checker->context, declaration->body.begin->location)->path == checker->unit->files.items[0];
}

/* Lowering stops at the first error, and so finds no more functions to check. */
static void check_remaining_functions(Checker *checker) {
    if (checker->context->error_count)
        FOR_EACH (Routine *, routine, &checker->used)
            if (!is_library_token(checker, routine->token))
                attempt(checker, ATTEMPT_REPORTING, try_definition, routine);
    FOR_EACH (Pending *, root, &checker->roots)
        if (is_always_checked(checker, root->declaration))
            attempt(checker, ATTEMPT_REPORTING, check_unused_function, root);
}

static void lower_unit(void *data) {
    Lowerer *lowerer = data;
    Checker *checker = lowerer->checker;
    if (checker->system.begin)
        defer_namespace(checker, checker->global, outline_namespace(checker->context, checker->system));
    defer_namespace(checker, checker->global, outline_namespace(checker->context, checker->unit->tokens));
    for (uint32_t i = 0; i < lowerer->options->kernel_instance_count; i++)
        lower_instance(lowerer, lowerer->options->kernel_instances[i]);
    Routines found = lowerer->options->finds_instances ? find_kernel_instances(checker) : (Routines){0};
    FOR_EACH (Routine *, kernel, &found) lower_reference(lowerer, kernel, kernel->token->location);
    FOR_EACH (Pending *, root, &checker->roots)
        attempt(checker, ATTEMPT_REPORTING, try_root, &(RootTrial){lowerer, root});
    lower_pending_functions(lowerer);
    check_remaining_functions(checker);
}

void frontend_compile(Module *module, const TranslationUnit *unit, const FrontendOptions *options) {
    Checker *checker = arena_reserve(module->arena, sizeof *checker);
    checker_initialize(checker, module->context, unit);
    checker->device_by_default = options->device_by_default;
    checker->has_cxx20 = options->standard >= 202002;
    Lowerer lowerer = {.checker = checker, .module = module, .options = options};
    bool succeeded = context_run(module->context, lower_unit, &lowerer);
    parser_release(checker);
    if (!succeeded) unwind(module->context);
}
