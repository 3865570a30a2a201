/* Concepts, requires-clauses and requires-expressions. A constraint stays tokens: it is split at `||` and `&&`, and
 * each part that is left is substituted into and evaluated. Such parts are the same only if they are the same tokens.
 */
#include "frontend/check/build.h"
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef VECTOR(const Token *) Atoms;

/* The concept that the tokens begin by naming, or NULL. `*use` gets the name. */
static Template *concept_at(Checker *checker, Scope *scope, TokenRange tokens, NameUse *use) {
    if (tokens.begin->kind != TOKEN_IDENTIFIER && tokens.begin->kind != TOKEN_SCOPE) return NULL;
    *use = read_qualified_name(checker, scope, tokens, NAME_USED);
    return named_concept(use);
}

Template *named_concept(const NameUse *use) {
    const Entity *entity = first_entity(use->found);
    return entity && entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_CONCEPT ? entity->generic
                                                                                                  : NULL;
}

/* The operator that splits the constraint, or NULL for an atom. Takes off the parentheses around all of it. */
static const Token *split_constraint(Checker *checker, Scope *scope, TokenRange *tokens) {
    while (tokens->begin->kind == TOKEN_LEFT_PAREN && token_skip(tokens->begin) == tokens->end &&
           !is_fold(tokens->begin))
        *tokens = inside_brackets(tokens->begin);
    if (find_separator(checker, scope, *tokens, TOKEN_QUESTION) < tokens->end) return NULL;
    const Token *middle = find_separator(checker, scope, *tokens, TOKEN_OR);
    if (middle == tokens->end) middle = find_separator(checker, scope, *tokens, TOKEN_AND);
    return middle < tokens->end ? middle : NULL;
}

typedef struct {
    Scope *scope;
    TokenRange tokens;
    bool (*test)(Checker *checker, Scope *scope, TokenRange tokens);
    bool holds;
} Test;

static void run_test(Checker *checker, void *data) {
    Test *test = data;
    Body body = {.unevaluated = 1, .substitutes = true};
    Frame frame = {.location = test->tokens.begin->location};
    enter_frame(checker, &frame, &body);
    test->holds = test->test(checker, test->scope, test->tokens);
    leave_frame(checker);
}

/* False also if the tokens are invalid. */
static bool passes(Checker *checker, Scope *scope, TokenRange tokens, bool (*test)(Checker *, Scope *, TokenRange)) {
    Test trial = {scope, tokens, test, false};
    return attempt(checker, ATTEMPT_SUBSTITUTION, run_test, &trial) && trial.holds;
}

static bool test_constraint(Checker *checker, Scope *scope, TokenRange tokens) {
    const Token *middle = split_constraint(checker, scope, &tokens);
    if (!middle) return require_truth(checker, read_expression(checker, scope, tokens), "a constraint");
    bool first = is_satisfied(checker, scope, (TokenRange){tokens.begin, middle});
    return first == (middle->kind == TOKEN_OR) ? first
                                               : test_constraint(checker, scope, (TokenRange){middle + 1, tokens.end});
}

bool is_satisfied(Checker *checker, Scope *scope, TokenRange constraint) {
    return range_is_empty(constraint) || passes(checker, scope, constraint, test_constraint);
}

/* Whether the type satisfies `C` or `C<A>`, as its first argument. */
static bool type_satisfies(Checker *checker, Scope *scope, TokenRange name, CType *type) {
    NameUse use;
    Template *concept = concept_at(checker, scope, name, &use);
    if (!concept) reject(checker, name.begin->location, "'%s' is not a concept", spell_range(checker, name));
    Arguments arguments = {0},
              others = use.less ? read_arguments(checker, scope, use.less, use.end - 1) : (Arguments){0};
    vector_push(checker->arena, &arguments, ((Argument){.kind = ARGUMENT_TYPE, .type = type}));
    FOR_EACH (Argument, other, &others) vector_push(checker->arena, &arguments, other);
    return instantiate_concept(checker, concept, arguments, name.begin->location);
}

void require_constraints(Checker *checker, const Template *generic, Scope *scope, Arguments arguments,
                         Location location) {
    FOR_EACH (TemplateParameter, parameter, &generic->parameters) {
        if (range_is_empty(parameter.constraint)) continue;
        Arguments types =
            flatten_arguments(checker, (Arguments){.items = &arguments.items[parameter_index], .count = 1});
        FOR_EACH (Argument, argument, &types)
            if (!type_satisfies(checker, scope, parameter.constraint, argument.type))
                reject(checker, location, "'%s' does not satisfy '%s'", spell_type(checker, argument.type),
                       spell_range(checker, parameter.constraint));
    }
    if (!is_satisfied(checker, scope, generic->constraint))
        reject(checker, location, "the constraint '%s' is not satisfied", spell_range(checker, generic->constraint));
}

/* `{ expression } noexcept -> C` */
static bool test_compound_requirement(Checker *checker, Scope *scope, TokenRange tokens) {
    Expression *value = read_expression(checker, scope, inside_brackets(tokens.begin));
    const Token *after = token_skip(tokens.begin);
    if (after->kind == TOKEN_NOEXCEPT && may_throw(checker, value)) return false;
    after += after->kind == TOKEN_NOEXCEPT;
    value->is_named = false;
    return after == tokens.end ||
           type_satisfies(checker, scope, (TokenRange){expect(checker, after, TOKEN_ARROW), tokens.end},
                          declared_type_of(checker, value));
}

static bool test_requirements(Checker *checker, Scope *scope, TokenRange tokens) {
    const Token *open = tokens.begin;
    if (open->kind == TOKEN_LEFT_PAREN) {
        Declarator declarator = {.type = basic_type(checker, CTYPE_VOID)};
        apply_parameters(checker, scope, &declarator,
                         parse(checker, scope, (TokenRange){open, token_skip(open)}, READ_LAMBDA)->child);
        scope = declarator.parameter_scope;
        open = token_skip(open);
    }
    refuse_skipped_body(checker, open);
    for (TokenRange list = inside_brackets(open); !range_is_empty(list);) {
        TokenRange item = {list.begin, list.begin};
        while (item.end < list.end && item.end->kind != TOKEN_SEMICOLON) item.end = token_skip(item.end);
        list.begin = expect(checker, item.end, TOKEN_SEMICOLON);
        if (token_is(item.begin, "requires")) {
            if (!is_satisfied(checker, scope, (TokenRange){item.begin + 1, item.end})) return false;
        } else if (item.begin->kind == TOKEN_LEFT_BRACE) {
            if (!test_compound_requirement(checker, scope, item)) return false;
        } else if (item.begin->kind == TOKEN_TYPENAME && item.end[-1].partner == 0) {
            read_type(checker, scope, item);
        } else {
            discarded(checker, read_expression(checker, scope, item));
        }
    }
    return true;
}

Expression *check_requires(Checker *checker, Scope *scope, const Token *keyword) {
    bool holds =
        passes(checker, scope, (TokenRange){keyword + 1, skip_requires_expression(keyword)}, test_requirements);
    return constant(checker, basic_type(checker, CTYPE_BOOL), holds, keyword->location);
}

/* Adds the atoms that must all hold, or with `given` returns whether those atoms make the constraint hold. */
static bool visit_atoms(Checker *checker, Scope *scope, TokenRange tokens, Atoms *atoms, bool are_given) {
    const Token *middle = split_constraint(checker, scope, &tokens);
    if (are_given)
        FOR_EACH (const Token *, atom, atoms)
            if (atom == (middle ? middle : tokens.begin)) return true;
    if (middle && (are_given || middle->kind == TOKEN_AND)) {
        bool first = visit_atoms(checker, scope, (TokenRange){tokens.begin, middle}, atoms, are_given);
        bool second = visit_atoms(checker, scope, (TokenRange){middle + 1, tokens.end}, atoms, are_given);
        return middle->kind == TOKEN_AND ? first && second : first || second;
    }
    NameUse use;
    const Template *concept = middle ? NULL : concept_at(checker, scope, tokens, &use);
    if (concept && use.end == tokens.end)
        return visit_atoms(checker, bind_placeholders(checker, concept), concept->constraint, atoms, are_given);
    if (!are_given) vector_push(checker->arena, atoms, middle ? middle : tokens.begin);
    return false;
}

static bool visit_constraints(Checker *checker, Constrained subject, Atoms *atoms, bool are_given) {
    const Template *generic = subject.generic;
    const Routine *routine = generic ? generic->pattern : subject.routine;
    bool holds = true;
    if (routine && !range_is_empty(routine->attributes.constraint))
        holds = visit_atoms(checker, routine->parameter_scope, routine->attributes.constraint, atoms, are_given);
    if (!generic) return holds;
    if (!range_is_empty(generic->constraint))
        holds &= visit_atoms(checker, bind_placeholders(checker, generic), generic->constraint, atoms, are_given);
    FOR_EACH (TemplateParameter, parameter, &generic->parameters)
        if (!range_is_empty(parameter.constraint))
            holds &= visit_atoms(checker, bind_placeholders(checker, generic), parameter.constraint, atoms, are_given);
    return holds;
}

static bool subsumes(Checker *checker, Constrained left, Constrained right) {
    Atoms atoms = {0};
    visit_constraints(checker, left, &atoms, false);
    return visit_constraints(checker, right, &atoms, true);
}

bool is_more_constrained(Checker *checker, Constrained left, Constrained right) {
    return !subsumes(checker, right, left) && subsumes(checker, left, right);
}

static bool holds_constraint(Checker *checker, const Routine *routine) {
    return is_satisfied(checker, routine->parameter_scope, routine->attributes.constraint);
}

bool is_eligible(Checker *checker, const Routine *routine) {
    Entities siblings = declared_in(routine->scope, routine->name);
    FOR_EACH (const Entity *, entity, &siblings) {
        const Routine *other = entity->kind == ENTITY_ROUTINE ? entity->routine : routine;
        if (other != routine && other->attributes.constraint.begin && have_same_signature(other, routine) &&
            holds_constraint(checker, other) &&
            is_more_constrained(checker, (Constrained){.routine = other}, (Constrained){.routine = routine}))
            return false;
    }
    return holds_constraint(checker, routine);
}

/* Parameters may have other names in another declaration. */
static bool are_spelled_alike(Checker *checker, TokenRange one, TokenRange other, Scope *other_scope) {
    if (one.end - one.begin != other.end - other.begin) return false;
    for (const Token *a = one.begin, *b = other.begin; a < one.end; a++, b++) {
        if (a->length == b->length && memcmp(a->text, b->text, a->length) == 0) continue;
        const Entity *entity = b->kind == TOKEN_IDENTIFIER
                                   ? first_entity(look_up(checker, other_scope, (Query){.name = b->name, .from = b}))
                                   : NULL;
        if (!entity ||
            !(entity->is_template_parameter || (entity->kind == ENTITY_OBJECT && entity->object->is_parameter)))
            return false;
    }
    return true;
}

bool have_same_constraints(Checker *checker, Constrained one, Constrained other) {
    Scope *scope = other.routine->parameter_scope;
    if (!are_spelled_alike(checker, one.routine->attributes.constraint, other.routine->attributes.constraint, scope))
        return false;
    if (!one.generic) return true;
    FOR_EACH (TemplateParameter, parameter, &one.generic->parameters)
        if (!are_spelled_alike(checker, parameter.constraint,
                               other.generic->parameters.items[parameter_index].constraint, scope))
            return false;
    return are_spelled_alike(checker, one.generic->constraint, other.generic->constraint, scope);
}
