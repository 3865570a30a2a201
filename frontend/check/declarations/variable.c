/* Variables and their initializers. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

Object *new_object(Checker *checker, Name *name, CType *type, Location location) {
    Object *object = NEW(checker->arena, Object);
    object->name = name;
    object->type = is_long_double(type) ? held_as(checker, type) : type;
    object->location = location;
    object->routine = checker->body->routine;
    return object;
}

static Storage storage_for(const Scope *scope, uint32_t flags) {
    if (flags & DECLARED_SHARED) return STORAGE_SHARED;
    if (flags & DECLARED_CONSTANT) return STORAGE_CONSTANT;
    if (flags & (DECLARED_DEVICE | DECLARED_MANAGED)) return STORAGE_DEVICE;
    if (scope->kind != SCOPE_BLOCK || flags & DECLARED_EXTERN) return STORAGE_HOST;
    return flags & DECLARED_STATIC ? STORAGE_DEVICE : STORAGE_AUTOMATIC;
}

static const Syntax *initializer_of(const Syntax *item) {
    for (const Syntax *part = item ? item->child->next : NULL; part; part = part->next)
        if (part->kind != SYNTAX_ATTRIBUTE_SPECIFIER) return part;
    return NULL;
}

Object *read_object(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item) {
    Declarator declarator = read_declarator(checker, scope, specifiers, item->child);
    uint32_t flags = declarator.flags;
    bool binds = declarator.name->kind == SYNTAX_BINDINGS;
    const Token *token = binds
                             ? declarator.name->begin
                             : read_qualified_name(checker, scope, syntax_tokens(declarator.name), NAME_DECLARED).token;
    if (!binds) expect(checker, token, TOKEN_IDENTIFIER);
    if (is_function(declarator.type))
        refuse(checker, token->location, "a function template declared through a typedef");

    Object *object = new_object(checker, binds ? NULL : token->name, declarator.type, token->location);
    if (flags & DECLARED_CONSTEXPR) object->type = qualified(checker, object->type, QUALIFIER_CONST);
    object->token = token;
    object->written = (TokenRange){specifiers->begin, item->child->end};
    object->scope = owning_scope(scope);
    object->storage = storage_for(object->scope, flags);
    if (checker->device_by_default && object->storage == STORAGE_HOST && !is_const(object->type) &&
        !is_library_token(checker, token))
        object->storage = STORAGE_DEVICE;
    object->alignment = declarator.attributes.alignment;
    object->is_constexpr = flags & DECLARED_CONSTEXPR;
    object->is_extern = flags & DECLARED_EXTERN && !initializer_of(item);
    object->is_static = flags & DECLARED_STATIC || (is_const(object->type) && !(flags & DECLARED_EXTERN));
    object->is_inline = flags & DECLARED_INLINE;
    object->is_extern_c = flags & DECLARED_EXTERN_C;
    object->is_managed = flags & DECLARED_MANAGED;
    object->is_register = flags & DECLARED_REGISTER;
    object->initializer_syntax = initializer_of(item);
    object->initializer_scope = scope;
    if (object->storage == STORAGE_SHARED && object->initializer_syntax)
        reject(checker, token->location, "the __shared__ variable '%s' cannot have an initializer", token->name->text);
    return object;
}

static void merge_objects(Checker *checker, Object *earlier, const Object *object) {
    bool completes_array =
        is_array(earlier->type) && is_array(object->type) && earlier->type->target == object->type->target;
    if (earlier->token == object->token || object->is_extern) return;
    if (!earlier->is_extern || (earlier->type != object->type && !completes_array))
        reject(checker, object->location, "'%s' is already defined, or declared with another type", object->name->text);
    if (!completes_array || object->type->length != UNKNOWN_LENGTH) earlier->type = object->type;
    if (object->alignment > earlier->alignment) earlier->alignment = object->alignment;
    earlier->is_extern = false;
    earlier->storage = object->storage;
    earlier->initializer_syntax = object->initializer_syntax;
    earlier->initializer_scope = object->initializer_scope;
}

Object *declare_object(Checker *checker, Scope *scope, Object *object) {
    if (!object->name) return object;
    require_fresh_name(checker, scope, object->token);
    Entities known = declared_in(scope, object->name);
    if (scope->kind == SCOPE_BLOCK && object->is_extern && object->storage != STORAGE_SHARED) {
        object->scope = enclosing_namespace(scope);
        known = look_up_here(checker, object->scope,
                             (Query){.name = object->name, .from = object->token, .sees_all = true});
    }
    FOR_EACH (Entity *, entity, &known) {
        if (entity->kind != ENTITY_OBJECT || entity->is_library != is_library_token(checker, object->token)) continue;
        merge_objects(checker, entity->object, object);
        declare_entity(checker, scope, ENTITY_OBJECT, object->name, object->token, entity->object);
        return entity->object;
    }
    declare_entity(checker, scope, ENTITY_OBJECT, object->name, object->token, object);
    return object;
}

static CType *replace_auto(Checker *checker, CType *type, CType *replacement) {
    if (type->kind == CTYPE_AUTO) return qualified(checker, replacement, type->qualifiers);
    CType *target = replace_auto(checker, type->target, replacement);
    if (is_array(type)) return array_of(checker, target, type->length);
    return is_pointer(type) ? qualified(checker, pointer_to(checker, target), type->qualifiers)
                            : reference_to(checker, target, type->kind);
}

/* std::initializer_list<T>, for the first template parameter T. */
static CType *list_pattern(Checker *checker, Location location) {
    Template *list = standard_template(checker, "initializer_list");
    if (!list) refuse(checker, location, "'auto' from a braced list, without <initializer_list>");
    Arguments element = {0};
    vector_push(checker->arena, &element, ((Argument){.kind = ARGUMENT_TYPE, .type = parameter_type(checker, 0)}));
    return dependent_instance(checker, (Argument){.kind = ARGUMENT_TEMPLATE, .generic = list}, element);
}

CType *deduce_auto(Checker *checker, CType *declared, Expression *initializer) {
    Location location = initializer->location;
    bool is_list = initializer->kind == EXPRESSION_BRACES;
    if (declared->kind == CTYPE_DECLTYPE_AUTO && is_list) reject(checker, location, "a braced list has no type");
    if (declared->kind == CTYPE_DECLTYPE_AUTO) return declared_type_of(checker, initializer);
    if (innermost_pointee(without_reference(declared))->kind == CTYPE_DECLTYPE_AUTO)
        reject(checker, location, "'decltype(auto)' must be the whole type");
    CType *stand_in = is_list ? list_pattern(checker, location) : parameter_type(checker, 0);
    CType *pattern = replace_auto(checker, declared, stand_in);
    Arguments deduced = undeduced_arguments(checker, 1);
    if (!deduce_from_call(checker, (CTypes){.items = &pattern, .count = 1}, one_expression(checker, initializer),
                          &deduced) ||
        !deduced.items[0].type)
        reject(checker, initializer->location, "'%s' cannot be deduced from '%s'", spell_type(checker, declared),
               spell_type(checker, initializer->type));
    return replace_auto(checker, declared,
                        is_list ? instantiate_type(checker, stand_in->arguments->items[0].generic, deduced, location)
                                : deduced.items[0].type);
}

static bool holds_reference(const CType *type, uint64_t offset) {
    if (!type->record) return false;
    FOR_EACH (Field *, field, &type->record->fields)
        if (field->offset == offset && is_reference(field->type)) return true;
    return list_element_type(type);
}

static void adopt_temporary(Checker *checker, Object *object, Object *temporary) {
    if (!temporary->destruction) return;
    Objects *temporaries = &checker->body->temporaries;
    uint32_t kept = 0;
    FOR_EACH (Object *, other, temporaries)
        if (other != temporary) temporaries->items[kept++] = other;
    temporaries->count = kept;
    object->destruction =
        object->destruction ? sequence(checker, temporary->destruction, object->destruction) : temporary->destruction;
    temporary->destruction = NULL;
}

static void extend_lifetimes(Checker *checker, Object *object, const Expression *value);

static void refuse_conditional_lifetimes(Checker *checker, Object *object, const Expression *choice) {
    const Expression *before = object->destruction;
    extend_lifetimes(checker, object, choice->left);
    extend_lifetimes(checker, object, choice->right);
    if (object->destruction != before)
        refuse(checker, choice->location,
               "a reference to a temporary with a destructor that only one arm of '?:' makes");
}

/* A temporary lives as long as the variable if that, or a part of it, is a reference or a list bound to it. */
static void extend_lifetimes(Checker *checker, Object *object, const Expression *value) {
    switch (value->kind) {
    case EXPRESSION_ADDRESS:
    case EXPRESSION_CONVERT:
    case EXPRESSION_DEREFERENCE:
    case EXPRESSION_MEMBER:
    case EXPRESSION_OFFSET: extend_lifetimes(checker, object, value->left); break;
    case EXPRESSION_COMMA: extend_lifetimes(checker, object, value->right); break;
    case EXPRESSION_CONDITIONAL:
        if (value->category != PRVALUE) refuse_conditional_lifetimes(checker, object, value);
        break;
    case EXPRESSION_TEMPORARY:
        if (value->left && value->left->kind == EXPRESSION_AGGREGATE) extend_lifetimes(checker, object, value->left);
        adopt_temporary(checker, object, value->object);
        break;
    case EXPRESSION_AGGREGATE:
        FOR_EACH (Element, element, &value->aggregate->elements)
            if (element.value->kind == EXPRESSION_AGGREGATE ||
                (is_pointer(element.value->type) && holds_reference(value->type, element.offset)))
                extend_lifetimes(checker, object, element.value);
        break;
    default: break;
    }
}

static void finish_initializer(Checker *checker, Object *object, Expression *value) {
    if (value && is_array(object->type)) object->type = qualified(checker, value->type, object->type->qualifiers);
    if (!object->is_extern) require_concrete(checker, object->type, object->location);
    if (value && (is_reference(object->type) || value->kind == EXPRESSION_AGGREGATE))
        extend_lifetimes(checker, object, value);
    object->initializer = value ? full_expression(checker, value) : NULL;
    object->checked = DONE;
    if (object->storage != STORAGE_AUTOMATIC || is_reference(object->type)) return;
    Expression *own = destroy(checker, object_expression(checker, object, object->location));
    object->destruction = object->destruction ? sequence(checker, own, object->destruction) : own;
}

void initialize_with(Checker *checker, Object *object, Expression *value) {
    if (object->token && object->token->kind == TOKEN_LEFT_BRACKET && object->type->kind == CTYPE_AUTO &&
        is_array(value->type)) { /* structured bindings copy it */
        object->type = qualified(checker, value->type, object->type->qualifiers);
        finish_initializer(checker, object, copy_initialize_whole(checker, value->type, value));
        return;
    }
    if (mentions_auto(object->type)) object->type = deduce_auto(checker, object->type, value);
    if (is_class_placeholder(object->type))
        object->type = deduce_class(
            checker, object->type,
            value->kind == EXPRESSION_BRACES ? value->braces->items : one_expression(checker, value), object->location);
    if (!is_array(object->type)) require_complete(checker, object->type, object->location);
    finish_initializer(checker, object, convert(checker, value, object->type));
}

static void check_direct_initializer(Checker *checker, Object *object, const Syntax *syntax) {
    Scope *scope = object->initializer_scope;
    Expression *braces = syntax->begin->kind == TOKEN_LEFT_BRACE ? check_expression(checker, scope, syntax) : NULL;
    Expressions arguments = braces                          ? braces->braces->items
                            : syntax->kind == SYNTAX_BRACES ? read_items(checker, scope, syntax->begin)
                                                            : check_arguments(checker, scope, syntax);
    if (is_class_placeholder(object->type))
        object->type = deduce_class(checker, object->type, arguments, object->location);
    if (mentions_auto(object->type)) {
        if (arguments.count != 1) reject(checker, object->location, "'auto' needs exactly one initializer");
        object->type = deduce_auto(checker, object->type, arguments.items[0]);
    }
    if (!is_array(object->type)) require_complete(checker, object->type, object->location);
    finish_initializer(checker, object,
                       braces ? list_initialize(checker, object->type, braces, true)
                              : direct_initialize(checker, object->type, arguments, object->location));
}

static void check_written_initializer(Checker *checker, Object *object) {
    const Syntax *syntax = object->initializer_syntax;
    if (syntax && syntax->kind == SYNTAX_DEFERRED) {
        initialize_with(checker, object, check_expression(checker, object->initializer_scope, syntax));
    } else if (syntax) {
        check_direct_initializer(checker, object, syntax);
    } else if (object->is_extern || object->storage == STORAGE_SHARED || object->scope->record) {
        finish_initializer(checker, object, NULL);
    } else {
        if (is_class_placeholder(object->type))
            object->type = deduce_class(checker, object->type, (Expressions){0}, object->location);
        bool needs_value = mentions_auto(object->type) || is_reference(object->type) ||
                           (is_const(object->type) && is_scalar(object->type) && object->storage == STORAGE_AUTOMATIC);
        if (needs_value)
            reject(checker, object->location, "a variable of type '%s' needs an initializer",
                   spell_type(checker, object->type));
        require_complete(checker, object->type, object->location);
        finish_initializer(checker, object, default_initialize(checker, object->type, object->location));
    }
}

void check_initializer(Checker *checker, Object *object) {
    if (object->checked != NOT_STARTED || !object->initializer_scope) return;
    if (object->storage == STORAGE_AUTOMATIC) {
        object->checked = UNDER_WAY;
        check_written_initializer(checker, object);
        return;
    }
    if (!object->initializer_syntax && object->scope->kind != SCOPE_BLOCK) find_object_definition(checker, object);
    Body body = {0};
    Frame frame = {.progress = &object->checked,
                   .location = object->location,
                   .arguments = object->arguments,
                   .instantiated = object->arguments.count ? object->name->text : NULL};
    enter_frame(checker, &frame, &body);
    if (!object->initializer_syntax || !read_table(checker, object)) check_written_initializer(checker, object);
    leave_frame(checker);
}

void declare_anonymous_members(Checker *checker, Scope *scope, Expression *object, const Token *token) {
    FOR_EACH (Field *, field, &object->type->record->fields) {
        Expression *part = field_storage(checker, object, field);
        declare_entity(checker, scope, ENTITY_VALUE, field->name, token, part)->user = checker->body->routine;
        if (!field->name && is_record(field->type)) declare_anonymous_members(checker, scope, part, token);
    }
}
