/* Reads names as they are written, `typename a::b<int>::c` for one, looking each component up in the one before. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef struct {
    Checker *checker;
    Scope *scope;
    const Token *limit;
    NameContext context;
    Record *object; /* whose member is being named, until a qualifier says otherwise */
    NameUse use;
} NameReader;

bool starts_name(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_SCOPE || token->kind == TOKEN_TYPENAME ||
           token->kind == TOKEN_DECLTYPE || token->kind == TOKEN_TYPEOF;
}

static Name *operator_named(Checker *checker, const char *first, const char *second) {
    char text[32] = "operator";
    stpcpy(stpcpy(text + strlen(text), first), second);
    return intern_string(checker->context, text);
}

Name *operator_name(Checker *checker, TokenKind punctuator) {
    const char *closer = punctuator == TOKEN_LEFT_PAREN ? ")" : punctuator == TOKEN_LEFT_BRACKET ? "]" : "";
    return operator_named(checker, token_kind_text(punctuator), closer);
}

static TokenKind next_kind(const NameReader *reader) {
    return reader->use.end < reader->limit ? reader->use.end->kind : TOKEN_END;
}

static void read_operator_name(NameReader *reader) {
    NameUse *use = &reader->use;
    const Token *symbol = use->token + 1;
    if (symbol->kind == TOKEN_STRING) {
        use->name = operator_named(reader->checker, "\"\"", "");
        use->end = symbol->length == 2 ? expect(reader->checker, symbol + 1, TOKEN_IDENTIFIER) : symbol + 1;
    } else if (symbol->kind == TOKEN_NEW || symbol->kind == TOKEN_DELETE) {
        bool is_array = symbol[1].kind == TOKEN_LEFT_BRACKET;
        use->name = operator_named(reader->checker, symbol->name->text, is_array ? "[]" : "");
        use->end = is_array ? token_skip(symbol + 1) : symbol + 1;
    } else if (symbol->kind >= TOKEN_LEFT_PAREN && symbol->kind < TOKEN_LAUNCH && symbol->kind != TOKEN_SCOPE &&
               symbol->partner >= 0) {
        use->name = operator_name(reader->checker, operator_at(symbol));
        use->end = token_skip(symbol) + (operator_at(symbol) != symbol->kind);
    } else {
        use->name = reader->checker->conversion_name;
        use->end = skip_simple_type(reader->checker, reader->scope, (TokenRange){symbol, reader->limit});
        use->type = read_type(reader->checker, reader->scope, (TokenRange){symbol, use->end});
    }
}

static void read_component(NameReader *reader) {
    NameUse *use = &reader->use;
    const Token *token = use->token = use->end;
    use->name = NULL;
    use->less = NULL;
    use->found = (Entities){0};
    bool is_trait = token[1].kind == TOKEN_LEFT_PAREN && token->kind == TOKEN_IDENTIFIER &&
                    name_is(token->name, "__underlying_type");
    if (token->kind == TOKEN_DECLTYPE || token->kind == TOKEN_TYPEOF || is_trait) {
        use->end = token_skip(expect(reader->checker, token + 1, TOKEN_LEFT_PAREN) - 1);
    } else if (token->kind == TOKEN_OPERATOR) {
        read_operator_name(reader);
    } else if (token->kind == TOKEN_TILDE) {
        use->name = reader->checker->destructor_name;
        use->end = expect(reader->checker, token + 1, TOKEN_IDENTIFIER);
    } else {
        use->end = expect(reader->checker, token, TOKEN_IDENTIFIER);
        use->name = token->name;
    }
}

static void find(NameReader *reader, bool types_only) {
    NameUse *use = &reader->use;
    if (!use->name || use->is_dependent) return;
    Query query = {.name = use->name, .from = use->token, .types_only = types_only};
    if (use->qualifier) {
        use->found = look_up_member(reader->checker, use->qualifier, query);
        return;
    }
    if (reader->object) use->found = look_up_member(reader->checker, reader->object->tag.members, query);
    if (!reader->object || (types_only && !use->found.count))
        use->found = look_up(reader->checker, reader->scope, query);
}

Template *template_of(const Entity *entity) {
    if (entity->kind == ENTITY_TEMPLATE) return entity->generic;
    bool is_own_name = entity->kind == ENTITY_TYPE && entity->is_tag && is_record(entity->type);
    return is_own_name ? entity->type->record->generic : NULL;
}

bool names_template(Entities found) {
    FOR_EACH (Entity *, entity, &found) {
        if (template_of(entity) || entity->kind == ENTITY_HOST_ROUTINE) return true;
        if (entity->kind == ENTITY_PLACEHOLDER && entity->is_type_pack) return true;
    }
    return false;
}

static void enter_qualifier(NameReader *reader) {
    NameUse *use = &reader->use;
    Checker *checker = reader->checker;
    if (use->is_dependent) return;
    const Entity *entity = first_entity(use->found);
    if (entity && entity->kind == ENTITY_NAMESPACE) {
        use->qualifier = entity->members;
        return;
    }
    CType *type = named_type(checker, reader->scope, use);
    if (type->is_dependent) {
        use->is_dependent = true;
        use->qualifier = NULL;
        return;
    }
    if (!type->tag)
        reject(checker, use->token->location, "'%s' has no members, so '::' cannot follow it",
               spell_type(checker, type));
    if (type->record && !type->record->first_use) type->record->first_use = use->token->location;
    if (type->record && !declare_members(checker, type->record)) require_complete(checker, type, use->token->location);
    use->qualifier = type->tag->members;
}

static NameUse read_components(NameReader *reader, const Token *begin) {
    NameUse *use = &reader->use;
    *use = (NameUse){.scope = reader->scope, .begin = begin, .has_typename = begin->kind == TOKEN_TYPENAME};
    use->end = begin + use->has_typename;
    if (use->end->kind == TOKEN_SCOPE) {
        use->qualifier = reader->checker->global;
        use->end++;
    }
    for (;; use->end++) {
        bool is_template = use->end->kind == TOKEN_TEMPLATE || reader->context != NAME_USED ||
                           (use->is_dependent && use->has_typename);
        use->end += use->end->kind == TOKEN_TEMPLATE;
        read_component(reader);
        bool has_looked = next_kind(reader) == TOKEN_LESS && !is_template;
        if (has_looked) find(reader, false);
        if (next_kind(reader) == TOKEN_LESS && use->name && (is_template || names_template(use->found))) {
            use->less = use->end;
            use->end = find_closing_angle(reader->checker, reader->scope, use->less, reader->limit) + 1;
        }
        bool qualifies = next_kind(reader) == TOKEN_SCOPE;
        if (!has_looked && (qualifies || reader->context != NAME_DECLARED))
            find(reader, qualifies || reader->context == NAME_TAG);
        if (!qualifies || use->end[1].kind == TOKEN_STAR) return *use;
        enter_qualifier(reader);
    }
}

NameUse read_qualified_name(Checker *checker, Scope *scope, TokenRange tokens, NameContext context) {
    NameReader reader = {.checker = checker, .scope = scope, .limit = tokens.end, .context = context};
    return read_components(&reader, tokens.begin);
}

NameUse read_member_name(Checker *checker, Scope *scope, TokenRange tokens, Record *record) {
    NameReader reader = {.checker = checker, .scope = scope, .limit = tokens.end, .object = record};
    return read_components(&reader, tokens.begin);
}

bool names_type(const NameUse *use) {
    const Entity *entity = first_entity(use->found);
    if (!entity) return !use->name || use->has_typename;
    if (entity->kind == ENTITY_TEMPLATE) return entity->generic->kind <= TEMPLATE_ALIAS;
    return entity->kind == ENTITY_TYPE || entity->is_type_pack;
}

CType *named_type(Checker *checker, Scope *scope, const NameUse *use) {
    if (!use->name) return read_decltype(checker, scope, use->token);
    const Entity *entity = first_entity(use->found);
    if (use->is_dependent || (entity && entity->kind == ENTITY_PACK)) return basic_type(checker, CTYPE_DEPENDENT);
    if (!entity) reject_undeclared(checker, use);
    Location location = use->token->location;
    if (!names_type(use)) reject(checker, location, "'%s' is not a type", use->name->text);
    if (use->qualifier) require_access(checker, scope, use->qualifier->record, entity, location);
    if (!use->less && entity->kind == ENTITY_TYPE) return entity->type;
    if (!use->less &&
        (entity->kind != ENTITY_TEMPLATE || entity->generic->kind != TEMPLATE_CLASS || use->end->kind == TOKEN_SCOPE))
        reject(checker, location, "the template '%s' needs arguments here", use->name->text);
    if (!use->less)
        return dependent_instance(checker, (Argument){.kind = ARGUMENT_TEMPLATE, .generic = entity->generic},
                                  (Arguments){0});

    Arguments arguments = read_arguments(checker, scope, use->less, use->end - 1);
    if (entity->kind == ENTITY_PLACEHOLDER) return dependent_instance(checker, *entity->placeholder, arguments);
    if (!template_of(entity)) reject(checker, location, "'%s' is not a template", use->name->text);
    return instantiate_type(checker, template_of(entity), arguments, location);
}
