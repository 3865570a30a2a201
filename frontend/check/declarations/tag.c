/* Classes and enumerations. An enumeration is read at once; a class's body is outlined when a member is first wanted,
 * and each member is parsed when it is looked up. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

static Tag new_tag(Checker *checker, Scope *scope, ScopeKind kind, Name *name, const Token *token) {
    return (Tag){.name = name,
                 .scope = owning_scope(scope),
                 .members = new_scope(checker, kind, scope),
                 .token = token,
                 .number = checker->unnamed_count++};
}

Record *new_record(Checker *checker, Scope *scope, Name *name, const Token *token) {
    Record *record = NEW(checker->arena, Record);
    record->tag = new_tag(checker, scope, SCOPE_CLASS, name, token);
    record->tag.members->record = record;
    record->type = new_tagged_type(checker, CTYPE_RECORD, &record->tag);
    record->type->record = record;
    return record;
}

static void declare_tag(Checker *checker, Scope *scope, CType *type) {
    declare_entity(checker, scope, ENTITY_TYPE, type->tag->name, type->tag->token, type)->is_tag = true;
}

static CType *earlier_declaration(Checker *checker, Scope *scope, const Token *name, bool is_definition) {
    if (!is_definition) look_up_here(checker, scope, (Query){.name = name->name, .from = name, .types_only = true});
    Entities known = declared_in(scope, name->name);
    FOR_EACH (Entity *, entity, &known)
        if (entity->is_tag && (!is_definition || entity->is_library == is_library_token(checker, name)))
            return entity->type;
    return NULL;
}

static bool fits(const CType *type, int64_t least, uint64_t most) {
    return normalize_bits(type, least) == (uint64_t)least && normalize_bits(type, most) == most &&
           (is_signed(type) ? (int64_t)most >= 0 : least >= 0);
}

/* g++ takes the first of these that holds every value. */
static void choose_underlying_type(Checker *checker, CType *type, const Expressions *values, bool is_packed) {
    static const CTypeKind kinds[] = {CTYPE_UNSIGNED_CHAR, CTYPE_SIGNED_CHAR, CTYPE_UNSIGNED_SHORT, CTYPE_SHORT,
                                      CTYPE_UNSIGNED,      CTYPE_INT,         CTYPE_UNSIGNED_LONG,  CTYPE_LONG};
    int64_t least = 0;
    uint64_t most = 0;
    FOR_EACH (Expression *, value, values) {
        if (is_signed(value->type) && (int64_t)value->bits < 0)
            least = (int64_t)value->bits < least ? (int64_t)value->bits : least;
        else if (value->bits > most)
            most = value->bits;
    }
    size_t index = is_packed ? 0 : COUNT_OF(kinds) / 2;
    while (index + 1 < COUNT_OF(kinds) && !fits(basic_type(checker, kinds[index]), least, most)) index++;
    type->target = basic_type(checker, kinds[index]);
    type->tag->promotes_to_int = fits(basic_type(checker, CTYPE_INT), least, most);
}

static Expression *enumerator_value(Checker *checker, CType *type, TokenRange item, const Expression *previous) {
    const Token *at = expect(checker, item.begin, TOKEN_IDENTIFIER);
    while (token_skip_attribute(at) != at) at = token_skip_attribute(at);
    Expression *value;
    if (at < item.end) {
        TokenRange tokens = {expect(checker, at, TOKEN_ASSIGN), item.end};
        value = require_integer(checker, read_expression(checker, type->tag->members, tokens), "an enumerator's value");
    } else {
        CType *counter = previous ? previous->type : basic_type(checker, CTYPE_INT);
        uint64_t bits = previous ? previous->bits + 1 : 0;
        value = constant(checker, normalize_bits(counter, bits) == bits ? counter : basic_type(checker, CTYPE_LONG),
                         bits, at->location);
    }
    if (type->tag->is_fixed && normalize_bits(type, value->bits) != value->bits)
        reject(checker, item.begin->location, "the value of '%s' does not fit in '%s'", item.begin->name->text,
               spell_type(checker, type->target));
    return constant(checker, type->tag->is_fixed ? type->target : promoted(checker, value->type), value->bits,
                    item.begin->location);
}

static void define_enum(Checker *checker, CType *type, const Token *brace, bool is_packed) {
    Tag *tag = type->tag;
    Expressions values = {0};
    for (TokenRange list = inside_brackets(brace); !range_is_empty(list);) {
        TokenRange item = take_item(checker, tag->members, &list);
        Expression *value = enumerator_value(checker, type, item, values.count ? vector_last(&values) : NULL);
        vector_push(checker->arena, &values, value);
        vector_push(checker->arena, &tag->enumerators,
                    declare_entity(checker, tag->members, ENTITY_VALUE, item.begin->name, item.begin, value));
        if (!tag->is_scoped) declare_entity(checker, tag->scope, ENTITY_VALUE, item.begin->name, item.begin, value);
    }
    if (!tag->is_fixed) choose_underlying_type(checker, type, &values, is_packed);
    FOR_EACH (Expression *, value, &values) value->type = type;
}

/* Those after the keyword, and those after the closing brace. */
static Attributes tag_attributes(Checker *checker, Scope *scope, const Syntax *syntax) {
    Attributes attributes = {0};
    uint32_t flags = 0;
    FOR_EACH_CHILD(item, syntax)
    if (item->kind == SYNTAX_ATTRIBUTE_SPECIFIER) read_modifier(checker, scope, item, &flags, &attributes);
    for (const Syntax *item = syntax->next; item && item->kind == SYNTAX_ATTRIBUTE_SPECIFIER; item = item->next)
        read_modifier(checker, scope, item, &flags, &attributes);
    return attributes;
}

static CType *new_enum(Checker *checker, Scope *scope, const Syntax *syntax, const Token *name) {
    Tag tag = new_tag(checker, scope, SCOPE_ENUM, name ? name->name : NULL, name ? name : syntax->begin);
    const Syntax *base = find_child(syntax, SYNTAX_BASES);
    tag.is_scoped = syntax->begin[1].kind == TOKEN_CLASS || syntax->begin[1].kind == TOKEN_STRUCT;
    tag.is_fixed = tag.is_scoped || base;
    CType *type = new_tagged_type(checker, CTYPE_ENUM, arena_copy(checker->arena, &tag, sizeof tag));
    type->target = base ? read_type(checker, scope, (TokenRange){base->begin + 1, base->end})->bare
                        : basic_type(checker, CTYPE_INT);
    if (!is_integer(type->target))
        reject(checker, base->begin->location, "an enumeration's underlying type must be an integer type");
    return type;
}

/* `struct S` within some other declaration: any S that can be found, even one that the file defines further on. */
static CType *referenced_tag(Checker *checker, Scope *scope, const Syntax *syntax, const Syntax *name) {
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(name), NAME_TAG);
    if (use.found.count || use.qualifier || use.is_dependent || syntax->begin->kind == TOKEN_ENUM)
        return named_type(checker, scope, &use);
    while (scope->kind != SCOPE_NAMESPACE && (scope->kind != SCOPE_BLOCK || !checker->body->routine))
        scope = scope->parent;
    CType *type = earlier_declaration(checker, scope, use.token, true);
    if (!type) declare_tag(checker, scope, type = new_record(checker, scope, use.name, use.token)->type);
    return type;
}

CType *read_tag(Checker *checker, Scope *scope, const Syntax *syntax, bool stands_alone) {
    const Syntax *name = find_child(syntax, SYNTAX_IDENTIFIER), *body = find_child(syntax, SYNTAX_BRACES);
    bool is_enum = syntax->begin->kind == TOKEN_ENUM;
    if (!body && !stands_alone) return referenced_tag(checker, scope, syntax, name);

    Scope *owner = owning_scope(scope);
    const Token *token = name ? expect(checker, name->begin, TOKEN_IDENTIFIER) - 1 : NULL;
    CType *type = token ? earlier_declaration(checker, owner, token, body) : NULL;
    if (type && (is_enum != !type->record || (body && type->record && type->record->definition)))
        reject(checker, token->location, "'%s' is already defined", token->name->text);
    if (!type) {
        type = is_enum ? new_enum(checker, scope, syntax, token)
                       : new_record(checker, scope, token ? token->name : NULL, token ? token : syntax->begin)->type;
        declare_tag(checker, owner, type);
    } else if (token && token < type->tag->token && !is_library_token(checker, type->tag->token)) {
        declare_entity(checker, owner, ENTITY_TYPE, token->name, token, type)->is_tag = true;
    }
    TagDefinition apart =
        is_enum && token && owner->record ? find_tag_definition(checker, type->tag, body) : (TagDefinition){0};
    if (apart.syntax) {
        body = find_child(apart.syntax, SYNTAX_BRACES);
        type->tag->members->parent = apart.scope;
    }
    if (body && is_enum) define_enum(checker, type, body->begin, tag_attributes(checker, scope, syntax).is_packed);
    if (body && !is_enum) {
        type->record->definition = syntax;
        type->record->definition_scope = scope;
    }
    return type;
}

static TokenKind default_access(const Record *record) {
    return record->definition->begin->kind == TOKEN_CLASS ? TOKEN_PRIVATE : TOKEN_PUBLIC;
}

static void add_base(Checker *checker, Record *record, Scope *scope, TokenRange name, TokenKind access) {
    NameUse use = read_qualified_name(checker, scope, name, NAME_TAG);
    if (use.end != name.end) expect(checker, use.end, TOKEN_COMMA);
    CType *type = named_type(checker, scope, &use)->bare;
    if (!is_record(type) || !declare_members(checker, type->record) || type->record->declared != DONE)
        reject(checker, name.begin->location, "a base must be a class that is defined, which '%s' is not",
               spell_type(checker, type));
    vector_push(
        checker->arena, &record->bases,
        ((Base){.type = type, .access = access, .is_dependent = mentions_template_parameter(checker, scope, name)}));
}

static void read_bases(Checker *checker, Record *record, const Syntax *clause) {
    Scope *scope = record->definition_scope;
    for (TokenRange list = {clause->begin + 1, clause->end}; !range_is_empty(list);) {
        ItemExpansion item = take_expansion(checker, scope, &list);
        TokenRange name = item.pattern;
        TokenKind access = name.begin->kind;
        if (access == TOKEN_PUBLIC || access == TOKEN_PROTECTED || access == TOKEN_PRIVATE)
            name.begin++;
        else
            access = default_access(record);
        if (name.begin->kind == TOKEN_VIRTUAL) refuse(checker, name.begin->location, "a virtual base class");
        for (uint32_t i = 0; i < item.expansion.count; i++)
            add_base(checker, record, expansion_scope(checker, scope, &item.expansion, i), name, access);
    }
}

static void defer_members(Checker *checker, Record *record, const Syntax *body) {
    Scope *members = record->tag.members;
    const Syntax *name = find_child(record->definition, SYNTAX_IDENTIFIER);
    Outline outline = outline_class(checker->context, syntax_tokens(body), name ? record->tag.name : NULL);
    TokenKind access = default_access(record);
    for (const Declaration *member = outline.items; member < outline.items + outline.count; member++) {
        if (member->flags & DECLARED_FRIEND) vector_push(checker->arena, &record->friend_declarations, member);
        if (member->kind == DECLARATION_ACCESS) {
            access = member->tokens.begin->kind;
        } else if (!(member->flags & DECLARED_FRIEND)) {
            Pending *pending = defer_declaration(checker, members, member);
            pending->access = access;
            vector_push(checker->arena, &record->members, pending);
        } else if (member->kind == DECLARATION_FUNCTION ||
                   (member->name_count && !range_is_empty(member->names[0].initializer))) {
            if (!record->friends) record->friends = new_scope(checker, SCOPE_CLASS, members);
            defer_declaration(checker, record->friends, member)->scope = members;
        }
    }
}

static void find_class_definition(Checker *checker, Record *record) {
    const Tag *tag = &record->tag;
    if (!tag->name) return;
    if (!record->definition)
        look_up_here(checker, tag->scope,
                     (Query){.name = tag->name, .from = tag->token, .sees_all = true, .types_only = true});
    TagDefinition apart = find_tag_definition(checker, tag, record->definition);
    if (!apart.syntax) return;
    record->definition = apart.syntax;
    record->definition_scope = apart.scope;
}

bool declare_members(Checker *checker, Record *record) {
    if (record->declared != NOT_STARTED) return true;
    if (record->generic)
        choose_class_definition(checker, record);
    else if (!record->definition || record->tag.scope->record)
        find_class_definition(checker, record);
    if (record->declared != NOT_STARTED) return true;
    if (!record->definition) return false;

    Body body = {0};
    Frame frame = class_frame(record, &record->declared);
    enter_frame(checker, &frame, &body);
    Scope *members = record->tag.members;
    *members = (Scope){.kind = SCOPE_CLASS, .parent = record->definition_scope, .record = record};
    record->bases.count = record->members.count = 0;
    record->is_union = record->definition->begin->kind == TOKEN_UNION;
    Attributes attributes = tag_attributes(checker, record->definition_scope, record->definition);
    record->is_packed = attributes.is_packed;
    if (attributes.alignment > record->alignment) record->alignment = attributes.alignment;

    if (find_child(record->definition, SYNTAX_IDENTIFIER)) declare_tag(checker, members, record->type);
    const Syntax *bases = find_child(record->definition, SYNTAX_BASES);
    if (bases) read_bases(checker, record, bases);
    defer_members(checker, record, find_child(record->definition, SYNTAX_BRACES));
    /* Only parsing an anonymous union tells which names it adds. */
    FOR_EACH (Pending *, member, &record->members)
        if (member->declaration->kind == DECLARATION_SIMPLE && !member->declaration->name_count)
            elaborate(checker, member);
    leave_frame(checker);
    return true;
}
