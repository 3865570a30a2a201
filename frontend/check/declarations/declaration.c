/* Whole declarations: parses an outlined one when its name is looked up, and enters what it declares. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

void require_fresh_name(Checker *checker, const Scope *scope, const Token *name) {
    if (scope->kind != SCOPE_BLOCK) return;
    const Entity *earlier = first_entity(declared_in(scope, name->name));
    if (!earlier && scope->parent->routine) earlier = first_entity(declared_in(scope->parent, name->name));
    if (earlier && !earlier->is_tag)
        reject(checker, name->location, "'%s' is already declared in this scope", name->name->text);
}

Specifiers begin_declaration(Checker *checker, Scope *scope, const Syntax *declaration, const Syntax **first) {
    const Syntax *child = declaration->child;
    if (declaration->kind != SYNTAX_DECLARATION)
        reject(checker, declaration->begin->location, "expected a declaration");
    bool has_specifiers = child->kind != SYNTAX_SPECIAL_DECLARATOR;
    *first = has_specifiers ? child->next : child;
    return read_specifiers(checker, scope, has_specifiers ? child : NULL);
}

bool is_anonymous_record(const Specifiers *specifiers) {
    return specifiers->tag && is_record(specifiers->type) && !find_child(specifiers->tag, SYNTAX_IDENTIFIER);
}

/* The alignment that a typedef gives to the variables and fields that are declared with it. An unnamed class has no
 * other name, so it takes the alignment itself if its size allows. */
static uint32_t typedef_alignment(Checker *checker, const Specifiers *specifiers, const Declarator *declarator) {
    CType *type = declarator->type;
    uint32_t alignment = declarator->attributes.alignment;
    if (!alignment) return 0;
    require_complete(checker, type, declarator->name->begin->location);
    if (alignment < alignment_of(type))
        refuse(checker, declarator->name->begin->location, "a typedef that lowers a type's alignment");
    if (is_anonymous_record(specifiers) && is_record(type) && size_of(type) % alignment == 0)
        type->record->alignment = alignment;
    return alignment;
}

static Entity *declare_alias(Checker *checker, Scope *scope, const Token *name, CType *type) {
    const Entity *earlier = first_entity(declared_in(scope, name->name));
    if (!earlier || earlier->meaning != type) require_fresh_name(checker, scope, name);
    if (type->tag && !type->tag->name && type == type->bare) type->tag->name = name->name;
    return declare_entity(checker, scope, ENTITY_TYPE, name->name, name, type);
}

static bool is_function_item(const Specifiers *specifiers, const Syntax *item) {
    return item->kind == SYNTAX_SPECIAL_DECLARATOR || declares_function(item->child) ||
           (item->child->kind == SYNTAX_IDENTIFIER && is_function(specifiers->type));
}

Object *declare_item(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item) {
    if (item->child->kind == SYNTAX_BITFIELD_CLAUSE || find_child(item, SYNTAX_BITFIELD_CLAUSE))
        reject(checker, item->begin->location, "only a field of a class can be a bit-field");
    if (specifiers->flags & DECLARED_TYPEDEF && specifiers->type) {
        Declarator declarator = read_declarator(checker, scope, specifiers, item->child);
        Entity *alias = declare_alias(checker, scope, expect(checker, declarator.name->begin, TOKEN_IDENTIFIER) - 1,
                                      declarator.type);
        alias->alignment = typedef_alignment(checker, specifiers, &declarator);
    } else if (is_function_item(specifiers, item)) {
        Routine *routine = read_routine(checker, scope, specifiers, item);
        const Token *token = routine->token;
        if (scope->kind == SCOPE_BLOCK && routine->body_brace)
            reject(checker, token->location, "a function cannot be defined inside another");
        routine = declare_routine(checker, routine);
        if (scope->kind == SCOPE_BLOCK) declare_entity(checker, scope, ENTITY_ROUTINE, routine->name, token, routine);
    } else {
        return declare_object(checker, scope, read_object(checker, scope, specifiers, item));
    }
    return NULL;
}

static Field *add_field(Checker *checker, Pending *pending, CType *type, const Token *token) {
    Field *field = NEW(checker->arena, Field);
    *field =
        (Field){.type = type, .record = pending->scope->record, .location = token->location, .access = pending->access};
    vector_push(checker->arena, &pending->fields, field);
    return field;
}

static void set_bit_width(Checker *checker, Scope *scope, Field *field, const Syntax *clause) {
    uint64_t width = read_integer(checker, scope, syntax_tokens(clause->child), "the width of a bit-field");
    if (!is_integer(field->type) && field->type->kind != CTYPE_ENUM)
        reject(checker, field->location, "a bit-field must have an integer or enumeration type");
    if (width > size_of(field->type) * 8) refuse(checker, field->location, "a bit-field that is wider than its type");
    if (!width && field->name) reject(checker, field->location, "a bit-field of width 0 cannot have a name");
    field->is_bit_field = true;
    field->bit_width = width;
}

static void declare_field(Checker *checker, Pending *pending, const Specifiers *specifiers, const Syntax *item) {
    Scope *scope = pending->scope;
    const Syntax *width = find_child(item, SYNTAX_BITFIELD_CLAUSE);
    Declarator declarator = read_declarator(checker, scope, specifiers, item->child == width ? NULL : item->child);
    const Token *token = declarator.name ? declarator.name->begin : item->begin;
    if (innermost_element(declarator.type)->kind == CTYPE_MEMBER_POINTER)
        refuse(checker, token->location, "a pointer to member as a field");
    Field *field = add_field(checker, pending, declarator.type, token);
    field->name = declarator.name ? token->name : NULL;
    field->alignment = declarator.attributes.alignment;
    field->is_packed = declarator.attributes.is_packed;
    field->may_overlap = declarator.attributes.may_overlap;
    field->is_mutable = declarator.flags & DECLARED_MUTABLE;
    if (width) set_bit_width(checker, scope, field, width);
    const Syntax *value =
        find_child(item, SYNTAX_DEFERRED) ? find_child(item, SYNTAX_DEFERRED) : find_child(item, SYNTAX_BRACES);
    if (value) field->initializer = (Deferred){syntax_tokens(value), scope};
    declare_entity(checker, scope, ENTITY_FIELD, field->name, token, field);
}

static void expose_fields(Checker *checker, Scope *scope, Field *holder, const Token *token) {
    require_complete(checker, holder->type, token->location);
    FOR_EACH (Field *, field, &holder->type->record->fields) {
        field->holder = holder;
        declare_entity(checker, scope, ENTITY_FIELD, field->name, token, field);
        if (!field->name && is_record(field->type)) expose_fields(checker, scope, field, token);
    }
}

static void elaborate_simple(Checker *checker, Pending *pending) {
    Scope *scope = pending->scope;
    const Syntax *item, *syntax = parse(checker, scope, declaration_proper(pending->declaration), READ_DECLARATION);
    Specifiers specifiers = begin_declaration(checker, scope, syntax, &item);
    specifiers.flags |= pending->declaration->flags & (DECLARED_EXTERN | DECLARED_EXTERN_C);
    pending->fields.count = 0;
    if (!item && scope->record && is_anonymous_record(&specifiers))
        expose_fields(checker, scope, add_field(checker, pending, specifiers.type, syntax->begin), syntax->begin);
    for (; item; item = item->next) {
        bool is_field = scope->record && !(specifiers.flags & (DECLARED_STATIC | DECLARED_TYPEDEF)) &&
                        !is_function_item(&specifiers, item);
        if (is_field)
            declare_field(checker, pending, &specifiers, item);
        else
            declare_item(checker, scope, &specifiers, item);
    }
}

static void check_static_assert(Checker *checker, Scope *scope, TokenRange tokens) {
    TokenRange list = inside_brackets(expect(checker, tokens.begin + 1, TOKEN_LEFT_PAREN) - 1);
    TokenRange condition = take_item(checker, scope, &list);
    if (require_truth(checker, read_expression(checker, scope, condition), "a static assertion")) return;
    reject(checker, tokens.begin->location, "static assertion failed: %s",
           spell_range(checker, range_is_empty(list) ? condition : list));
}

static Scope *read_namespace_name(Checker *checker, Scope *scope, TokenRange tokens) {
    NameUse use = read_qualified_name(checker, scope, tokens, NAME_TAG);
    const Entity *entity = first_entity(use.found);
    if (!entity && use.name) reject_undeclared(checker, &use);
    if (!entity || entity->kind != ENTITY_NAMESPACE)
        reject(checker, use.token->location, "'%s' is not a namespace", spell_range(checker, tokens));
    return entity->members;
}

static void declare_using(Checker *checker, Scope *scope, Scope *element_scope, TokenRange tokens) {
    NameUse use = read_qualified_name(checker, element_scope, tokens, NAME_USED);
    if (!use.qualifier) reject(checker, use.token->location, "a using-declaration needs a qualified name");
    Record *base = use.qualifier->record;
    if (base && scope->record &&
        name_repeats_qualifier(&(DeclaredName){.name = use.name, .qualifier = {use.begin, use.token}})) {
        use.name = checker->constructor_name;
        use.found = special_members(checker, base, use.name);
    }
    /* At namespace level, it may name something of the host's that device code never uses. */
    if (!use.found.count && scope->kind != SCOPE_NAMESPACE) reject_undeclared(checker, &use);
    FOR_EACH (Entity *, entity, &use.found)
        if (use.name != checker->constructor_name || entity->kind != ENTITY_ROUTINE || !copy_kind(entity->routine))
            declare_again(checker, scope, entity, use.name, use.token);
}

static void use_enumerators(Checker *checker, Scope *scope, TokenRange name) {
    const CType *type = read_type(checker, scope, name);
    if (type->kind != CTYPE_ENUM)
        reject(checker, name.begin->location, "'%s' is not an enumeration", spell_type(checker, type));
    FOR_EACH (Entity *, enumerator, &type->tag->enumerators)
        declare_again(checker, scope, enumerator, enumerator->name, name.begin);
}

void declare_by_keyword(Checker *checker, Scope *scope, TokenRange tokens) {
    const Token *name = tokens.begin + 1, *after = name + 1;
    if (tokens.begin->kind == TOKEN_STATIC_ASSERT) {
        check_static_assert(checker, scope, tokens);
        return;
    }
    while (after < tokens.end && token_skip_attribute(after) != after) after = token_skip_attribute(after);
    if (name->kind == TOKEN_NAMESPACE) {
        Scope *used = read_namespace_name(checker, scope, (TokenRange){name + 1, tokens.end});
        vector_push(checker->arena, &scope->directives, ((Directive){used, name, false}));
    } else if (name->kind == TOKEN_ENUM) {
        use_enumerators(checker, scope, (TokenRange){after, tokens.end});
    } else if (tokens.begin->kind == TOKEN_NAMESPACE) {
        expect(checker, name, TOKEN_IDENTIFIER);
        Scope *target =
            read_namespace_name(checker, scope, (TokenRange){expect(checker, after, TOKEN_ASSIGN), tokens.end});
        declare_entity(checker, scope, ENTITY_NAMESPACE, name->name, name, target);
    } else if (name->kind == TOKEN_IDENTIFIER && after->kind == TOKEN_ASSIGN) {
        Declarator aliased =
            read_described(checker, scope, parse(checker, scope, (TokenRange){after + 1, tokens.end}, READ_TYPE));
        declare_alias(checker, scope, name, aliased.type)->alignment = aliased.attributes.alignment;
    } else {
        for (TokenRange list = {name, tokens.end}; !range_is_empty(list);) {
            ItemExpansion item = take_expansion(checker, scope, &list);
            for (uint32_t i = 0; i < item.expansion.count; i++)
                declare_using(checker, scope, expansion_scope(checker, scope, &item.expansion, i), item.pattern);
        }
    }
}

static void elaborate_fully(Checker *checker, void *data) {
    Pending *pending = data;
    const Declaration *declaration = pending->declaration;
    if (declaration->flags & (DECLARED_TEMPLATE | DECLARED_SPECIALIZATION) || has_auto_parameters(declaration))
        declare_template(checker, pending->scope, declaration, declaration->tokens.begin);
    else if (declaration->kind <= DECLARATION_FUNCTION)
        elaborate_simple(checker, pending);
    else
        declare_by_keyword(checker, pending->scope, declaration_proper(declaration));
}

static bool is_host_function(const Checker *checker, const Pending *pending, const DeclaredName *name) {
    const Declaration *declaration = pending->declaration;
    const uint32_t device_flags =
        DECLARED_GLOBAL | DECLARED_DEVICE | DECLARED_SHARED | DECLARED_CONSTANT | DECLARED_MANAGED;
    return name->role == ROLE_FUNCTION && !(declaration->flags & (device_flags | DECLARED_TYPEDEF)) &&
           range_is_empty(declaration->class_body) && !implies_device(checker, pending->scope, name->token);
}

/* Device code may use a constexpr, defaulted or empty host function, a bodiless template within decltype, and the
 * constant that `const T x(y);` turns out to be. */
static bool may_serve_device(const Declaration *declaration, const DeclaredName *name) {
    bool does_nothing =
        declaration->body.end == declaration->body.begin + 2 && name->parameters.end == name->parameters.begin + 2;
    if (declaration->flags & DECLARED_CONSTEXPR || !range_is_empty(name->initializer) || does_nothing) return true;
    const Token *first = declaration->tokens.begin + !!(declaration->flags & DECLARED_STATIC);
    return declaration->kind == DECLARATION_SIMPLE &&
           (declaration->flags & DECLARED_TEMPLATE || first->kind == TOKEN_CONST);
}

static bool any_specializes_for_device(Pendings pendings) {
    const uint32_t flags = DECLARED_SPECIALIZATION | DECLARED_DEVICE;
    FOR_EACH (Pending *, pending, &pendings)
        if ((pending->declaration->flags & flags) == flags) return true;
    return false;
}

static bool has_device_specialization(const Checker *checker, const Pending *pending, const Name *name) {
    return any_specializes_for_device(pending_in(pending->scope, name)) ||
           any_specializes_for_device(qualified_declarations(checker, name));
}

/* A field that points at a type which only the host knows still takes a pointer's room. */
static void elaborate_pointer_field(Checker *checker, Pending *pending, const Token *name) {
    if (attempt(checker, ATTEMPT_HOST_CODE, elaborate_fully, pending)) return;
    pending->fields.count = 0;
    add_field(checker, pending, pointer_to(checker, basic_type(checker, CTYPE_VOID)), name)->name = name->name;
    declare_entity(checker, pending->scope, ENTITY_HOST_FIELD, name->name, name, pending);
}

static bool is_pointer_field(const Pending *pending, const DeclaredName *name) {
    const Declaration *declaration = pending->declaration;
    return pending->scope->record && declaration->kind == DECLARATION_SIMPLE && declaration->name_count == 1 &&
           name->role == ROLE_OBJECT &&
           !(declaration->flags & (DECLARED_STATIC | DECLARED_TYPEDEF | DECLARED_TEMPLATE)) &&
           name->token[-1].kind == TOKEN_STAR && name->token[1].kind == TOKEN_SEMICOLON;
}

void explain_host_field(Checker *checker, const Entity *field) {
    elaborate_fully(checker, field->pending);
}

static void elaborate_declaration(Checker *checker, Pending *pending) {
    const Declaration *declaration = pending->declaration;
    const DeclaredName *name = declaration->name_count ? &declaration->names[declaration->name_count - 1] : NULL;
    /* These only define what is declared elsewhere, and definition.c reads them. */
    if (name && declaration->kind != DECLARATION_USING && !range_is_empty(name->qualifier)) return;
    if (name && name->role == ROLE_FUNCTION && declaration->flags & DECLARED_SPECIALIZATION) return;

    if (name && name->role == ROLE_FUNCTION && range_is_empty(declaration->class_body))
        refuse_space_attributes(checker, (TokenRange){declaration->tokens.begin, name->token});
    if (name && is_pointer_field(pending, name)) {
        elaborate_pointer_field(checker, pending, name->token);
    } else if (!name || !is_host_function(checker, pending, name)) {
        elaborate_fully(checker, pending);
    } else if (!(may_serve_device(declaration, name) || has_device_specialization(checker, pending, name->name)) ||
               !attempt(checker, ATTEMPT_HOST_CODE, elaborate_fully, pending)) {
        Scope *scope = declaration->flags & DECLARED_FRIEND ? pending->scope->record->friends : pending->scope;
        declare_entity(checker, scope, ENTITY_HOST_ROUTINE, member_name(checker, scope, name), name->token, pending);
    }
}

Entities parse_host_function(Checker *checker, const Entity *known) {
    Pending *pending = known->pending;
    uint32_t earlier = declared_in(pending->scope, known->name).count;
    if (pending->is_parsed) return (Entities){0};
    pending->is_parsed = true;
    Body body = {.access = pending->access};
    Frame frame = {0};
    enter_frame(checker, &frame, &body);
    attempt(checker, ATTEMPT_HOST_CODE, elaborate_fully, pending);
    leave_frame(checker);
    Entities all = declared_in(pending->scope, known->name);
    return (Entities){.items = all.items + earlier, .count = all.count - earlier};
}

Entities look_up_with_host_functions(Checker *checker, Scope *scope, Query query) {
    Entities found = look_up_here(checker, scope, query);
    uint32_t added = 0;
    FOR_EACH (Entity *, entity, &found)
        if (entity->kind == ENTITY_HOST_ROUTINE && checker->body->unevaluated)
            added += parse_host_function(checker, entity).count;
    return added ? look_up_here(checker, scope, query) : found;
}

static void try_declaration(Checker *checker, void *pending) {
    elaborate_declaration(checker, pending);
}

void elaborate(Checker *checker, Pending *pending) {
    if (pending->progress != NOT_STARTED) return;
    Body body = {.access = pending->access};
    Frame frame = {.progress = &pending->progress};
    enter_frame(checker, &frame, &body);
    /* The system's headers have overloads and specializations for types that device code lacks. */
    if (is_system_token(checker, pending->declaration->tokens.begin) &&
        (pending->scope->kind == SCOPE_NAMESPACE || pending->declaration->flags & DECLARED_TEMPLATE))
        attempt(checker, ATTEMPT_HOST_CODE, try_declaration, pending);
    else
        elaborate_declaration(checker, pending);
    leave_frame(checker);
}
