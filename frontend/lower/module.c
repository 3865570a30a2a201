/* Gives each function and variable that is referred to its counterpart in the module. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/lower/lower.h"

enum { LARGEST_STATIC_SHARED = 48 << 10, DYNAMIC_SHARED_ALIGNMENT = 16 };

static bool is_library(const Lowerer *lowerer, const Token *token) {
    return !token || is_library_token(lowerer->checker, token);
}

static bool is_name_taken(const Module *module, const Name *name) {
    return module_find_function(module, name) || module_find_global(module, name);
}

/* For what nothing outside the module refers to. PTX names hold no letters beyond ASCII. */
static Name *internal_name(Lowerer *lowerer, const char *text) {
    Context *context = lowerer->checker->context;
    char *plain = arena_string(&context->arena, text, strlen(text));
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > 'z' || *at == '"') *at = '_';
    Name *name = intern_string(context, plain);
    while (is_name_taken(lowerer->module, name))
        name = intern_string(context, arena_format(&context->arena, "%s_%u", plain, ++lowerer->renamed_count));
    return name;
}

static bool is_in_unnamed_namespace(const Scope *scope) {
    for (; scope->parent; scope = scope->parent)
        if (scope->kind == SCOPE_NAMESPACE && !scope->name) return true;
    return false;
}

const Variable *source_variable(Lowerer *lowerer, Object *object) {
    Home *home = home_of(lowerer, object);
    const Routine *routine = object->routine;
    if (home->source || !object->name || (routine ? is_library(lowerer, routine->token) : !object->token))
        return home->source;
    if (object->storage != STORAGE_AUTOMATIC && !object->token) return NULL;
    Variable *variable = NEW(lowerer->module->arena, Variable);
    *variable = (Variable){.name = object->name,
                           .location = object->location,
                           .is_register = object->is_register,
                           .function = routine ? routine->name->text : NULL};
    if (lowerer->module->keeps_remarks) {
        variable->type = spell_type(lowerer->checker, object->type);
        if (routine && routine->lowered) vector_push(lowerer->module->arena, &routine->lowered->variables, variable);
    }
    return home->source = variable;
}

static bool is_instance(const Routine *routine) {
    for (const Scope *scope = routine->scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_TEMPLATE || scope->kind == SCOPE_BLOCK) return true;
    return routine->generic;
}

static Linkage routine_linkage(Lowerer *lowerer, const Routine *routine) {
    if (routine->is_static || is_in_unnamed_namespace(routine->scope)) return LINKAGE_INTERNAL;
    if (routine->is_kernel) return routine->generic ? LINKAGE_WEAK : LINKAGE_EXTERNAL;
    if (routine->is_explicit_instance) return LINKAGE_WEAK;
    bool is_exported = lowerer->module->is_relocatable && !routine->is_inline && !routine->is_implicit &&
                       !is_instance(routine) && !is_library(lowerer, routine->token);
    return is_exported ? LINKAGE_EXTERNAL : LINKAGE_INTERNAL;
}

static void read_limits(Lowerer *lowerer, const Routine *routine, TokenRange list, uint32_t *const *limits,
                        size_t count) {
    Checker *checker = lowerer->checker;
    for (size_t i = 0; i < count && !range_is_empty(list); i++) {
        int64_t value =
            (int64_t)read_integer(checker, routine->parameter_scope,
                                  take_item(checker, routine->parameter_scope, &list), "a kernel's launch limit");
        *limits[i] = value < 0 || value > INT32_MAX ? 0 : value;
    }
}

static void describe_function(Lowerer *lowerer, Function *function, const Routine *routine) {
    const Attributes *attributes = &routine->attributes;
    bool has_plain_name = !routine->record && !routine->generic;
    function->source_name = has_plain_name || !(routine->is_kernel || lowerer->module->keeps_remarks)
                                ? routine->name->text
                                : spell_routine(lowerer->checker, routine);
    function->location = routine->token->location;
    function->is_kernel = routine->is_kernel;
    function->is_built_in = is_library(lowerer, routine->token);
    function->inlining = attributes->is_noinline        ? INLINE_NEVER
                         : attributes->is_always_inline ? INLINE_ALWAYS
                                                        : INLINE_DEFAULT;
    lower_signature(lowerer, &function->signature, routine->type, routine->has_self, routine->is_kernel);
    if (!routine->is_kernel) return;
    read_limits(lowerer, routine, attributes->launch_bounds,
                (uint32_t *[]){&function->max_threads, &function->min_blocks}, 2);
    read_limits(lowerer, routine, attributes->register_limit, (uint32_t *[]){&function->max_registers}, 1);
    uint32_t *cluster = function->cluster_size;
    if (attributes->cluster_size.begin) cluster[0] = cluster[1] = cluster[2] = 1;
    read_limits(lowerer, routine, attributes->cluster_size, (uint32_t *[]){cluster, cluster + 1, cluster + 2}, 3);
}

static void require_passable(Checker *checker, const Routine *routine, Location use) {
    if (is_record(routine->type->target)) require_complete(checker, routine->type->target, use);
    FOR_EACH (CType *, parameter, &routine->type->prototype->parameters) {
        if (routine->is_kernel && parameter->kind == CTYPE_MEMBER_POINTER)
            refuse(checker, use, "a pointer to member as a kernel's parameter");
        require_complete(checker, routine->is_kernel ? parameter : held_as(checker, parameter), use);
    }
}

Function *lower_reference(Lowerer *lowerer, Routine *routine, Location use) {
    if (routine->lowered) return routine->lowered;
    Checker *checker = lowerer->checker;
    bool is_defined = routine->attributes.operation || routine->forwards_to || has_definition(checker, routine);
    if (routine->is_host_only || (!is_defined && is_system_token(checker, routine->token)))
        reject_host_call(checker, routine->token, spell_routine(checker, routine), use);
    if (!is_defined && !is_library(lowerer, routine->token) && (!lowerer->module->is_relocatable || routine->is_static))
        reject(checker, use, "'%s' is declared but not defined in this file; a call into another file needs -rdc=true",
               spell_routine(checker, routine));
    require_passable(checker, routine, use);

    Linkage linkage = is_defined ? routine_linkage(lowerer, routine) : LINKAGE_EXTERNAL;
    /* What the device headers leave undefined is the runtime's. */
    const char *text =
        !is_defined && is_library(lowerer, routine->token) ? routine->name->text : mangle_routine(checker, routine);
    const Name *name = linkage == LINKAGE_INTERNAL && !routine->is_kernel ? internal_name(lowerer, text)
                                                                          : intern_string(checker->context, text);
    if (!is_defined && (routine->lowered = module_find_function(lowerer->module, name))) return routine->lowered;
    if (is_name_taken(lowerer->module, name))
        reject(checker, routine->token->location, "two definitions have the link name '%s'", name->text);
    Function *function = routine->lowered = module_add_function(lowerer->module, name);
    function->linkage = linkage;
    describe_function(lowerer, function, routine);
    if (is_defined) vector_push(checker->arena, &lowerer->routines, routine);
    return function;
}

static void lower_function(Checker *checker, void *data) {
    Lowerer *lowerer = data;
    Routine *routine = lowerer->routine;
    if (!routine->attributes.operation) define_routine(checker, routine);
    /* Once there is an error, some tree may lack a statement. */
    if (checker->context->error_count) return;
    Body body = {0};
    Frame frame = {.routine = routine, .location = routine->first_use};
    enter_frame(checker, &frame, &body);
    lower_body(lowerer);
    leave_frame(checker);
}

void lower_pending_functions(Lowerer *lowerer) {
    FOR_EACH (Routine *, routine, &lowerer->routines) {
        lowerer->routine = routine;
        attempt(lowerer->checker, ATTEMPT_REPORTING, lower_function, lowerer);
    }
}

/* Moves the symbolic pointers among the bytes into the global's list of addresses. */
static void extract_addresses(Lowerer *lowerer, Global *global, uint8_t *bytes) {
    for (uint64_t at = 0, word; at + sizeof word <= global->size; at += sizeof word) {
        DataAddress address = {.offset = at};
        const Entity *entity =
            constant_pointee(lowerer->checker, *(uint64_t *)memcpy(&word, bytes + at, sizeof word), &address.addend);
        if (!entity) continue;
        if (entity->kind == ENTITY_ROUTINE)
            address.function = lower_reference(lowerer, entity->routine, global->location);
        else
            address.global = lower_global(lowerer, entity->object, global->location);
        if (address.global && address.global->space == SPACE_SHARED)
            reject(lowerer->checker, global->location, "the address of a __shared__ variable is not a constant");
        vector_push(lowerer->module->arena, &global->addresses, address);
        memset(bytes + at, 0, sizeof word);
    }
}

static void initialize_global(Lowerer *lowerer, Global *global, Object *object) {
    uint8_t *bytes = constant_bytes(lowerer->checker, object);
    if (!bytes && object->initializer)
        reject_not_constant(lowerer->checker, object->location, "the initializer of a device variable");
    if (!bytes) return;
    if (!is_arithmetic(innermost_element(object->type)))
        extract_addresses(lowerer, global, bytes = arena_copy(lowerer->module->arena, bytes, global->size));
    if (!is_zero(bytes, global->size)) global->data = bytes;
}

static const Name *global_name(Lowerer *lowerer, const Object *object, bool is_named_outside) {
    Checker *checker = lowerer->checker;
    if (is_named_outside) return intern_string(checker->context, mangle_object(checker, object));
    const char *name = object->name ? object->name->text : "anonymous";
    return internal_name(lowerer, arena_format(checker->arena, "_ZL%zu%s", strlen(name), name));
}

static bool may_recur_in_other_files(const Routine *routine) {
    return !routine->is_static && !is_in_unnamed_namespace(routine->scope) &&
           (routine->is_inline || is_instance(routine));
}

static const Routine *outermost_routine(const Routine *routine) {
    for (const Scope *scope = routine->scope; scope; scope = scope->parent)
        if (scope->routine) routine = scope->routine;
    return routine;
}

/* Under separate compilation, all copies of an inline function share its static variables. NULL for other variables. */
static const Name *shared_static_name(Lowerer *lowerer, const Object *object) {
    Checker *checker = lowerer->checker;
    if (!lowerer->module->is_relocatable || !object->routine || !object->token || !object->name ||
        object->scope->kind != SCOPE_BLOCK ||
        (object->storage != STORAGE_DEVICE && object->storage != STORAGE_SHARED) || never_changes(object))
        return NULL;
    const Routine *outermost = outermost_routine(object->routine);
    if (!may_recur_in_other_files(outermost)) return NULL;
    if (outermost != object->routine && object->storage == STORAGE_SHARED) return NULL;
    if (outermost != object->routine)
        refuse(checker, object->location,
               "with -rdc, a static variable of a lambda or local class in an inline function");
    const char *text = mangle_static_local(checker, object);
    if (!text) return NULL;
    const Name *name = intern_string(checker->context, text);
    for (uint32_t namesakes = 0; is_name_taken(lowerer->module, name); namesakes++)
        name = intern_string(checker->context, arena_format(checker->arena, "%s_%u", text, namesakes));
    return name;
}

static Global *dynamic_shared_memory(Lowerer *lowerer, Object *object) {
    uint32_t alignment = object->alignment > DYNAMIC_SHARED_ALIGNMENT ? object->alignment : DYNAMIC_SHARED_ALIGNMENT;
    Global *global = lowerer->dynamic_shared;
    if (!global) {
        global = lowerer->dynamic_shared =
            module_add_global(lowerer->module, global_name(lowerer, object, false), SPACE_SHARED);
        global->linkage = LINKAGE_EXTERNAL;
        global->location = object->location;
        global->variable = source_variable(lowerer, object);
    }
    if (alignment > global->alignment) global->alignment = alignment;
    return global;
}

static void require_on_device(Lowerer *lowerer, Object *object, Location use) {
    Checker *checker = lowerer->checker;
    const char *name = object->name ? object->name->text : "(unnamed)";
    bool is_constant = is_const(object->type) || is_reference(object->type);
    if (object->storage == STORAGE_HOST && (!is_constant || !constant_bytes(checker, object)))
        reject_host_variable(checker, object, use);
    check_initializer(checker, object);
    if (object->is_extern && !lowerer->module->is_relocatable && !is_complete(checker, object->type))
        reject(checker, use,
               "'%s' is declared but not defined in this file; a variable of another file needs -rdc=true", name);
    if (object->storage == STORAGE_SHARED && size_of(object->type) > LARGEST_STATIC_SHARED)
        reject(checker, object->location,
               "'%s' takes %llu bytes of shared memory, and more than %d must be dynamic (extern __shared__)", name,
               (unsigned long long)size_of(object->type), LARGEST_STATIC_SHARED);
    if (!is_complete(checker, innermost_element(object->type)) && !object->is_extern)
        require_complete(checker, object->type, use);
}

static bool is_host_visible(const Lowerer *lowerer, const Object *object) {
    return (object->storage == STORAGE_DEVICE || object->storage == STORAGE_CONSTANT) &&
           !is_library(lowerer, object->token) && object->scope->kind != SCOPE_BLOCK;
}

static Linkage global_linkage(const Module *module, const Global *global, const Object *object) {
    if (!global->is_host_visible || (global->is_defined && object->is_static) || is_in_unnamed_namespace(object->scope))
        return LINKAGE_INTERNAL;
    return module->is_relocatable && (object->is_inline || object->arguments.count) ? LINKAGE_WEAK : LINKAGE_EXTERNAL;
}

Global *lower_global(Lowerer *lowerer, Object *object, Location use) {
    Home *home = home_of(lowerer, object);
    if (home->global) return home->global;
    if (object->storage == STORAGE_SHARED && object->is_extern)
        return home->global = dynamic_shared_memory(lowerer, object);
    require_on_device(lowerer, object, use);

    Space space = object->storage == STORAGE_SHARED     ? SPACE_SHARED
                  : object->storage == STORAGE_CONSTANT ? SPACE_CONSTANT
                                                        : SPACE_GLOBAL;
    const Name *shared_name = shared_static_name(lowerer, object);
    const Name *name = shared_name ? shared_name : global_name(lowerer, object, is_host_visible(lowerer, object));
    if (is_name_taken(lowerer->module, name))
        reject(lowerer->checker, object->location, "two definitions have the link name '%s'", name->text);
    Global *global = home->global = module_add_global(lowerer->module, name, space);
    global->variable = source_variable(lowerer, object);
    global->location = object->location;
    global->size = size_of(object->type);
    global->alignment = object->alignment > alignment_of(object->type) ? object->alignment : alignment_of(object->type);
    /* Without -rdc, nvcc takes an extern declaration for a definition. */
    global->is_defined = !object->is_extern || !lowerer->module->is_relocatable;
    global->is_host_visible = is_host_visible(lowerer, object);
    global->is_managed = object->is_managed;
    global->is_immutable = never_changes(object) && (object->initializer || object->constant);
    global->linkage = shared_name ? LINKAGE_WEAK : global_linkage(lowerer->module, global, object);
    initialize_global(lowerer, global, object);
    return global;
}
