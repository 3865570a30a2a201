/* new and delete. An array whose elements need destroying keeps its length just before its first element. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

static uint64_t header_size(CType *element) {
    const Record *record = innermost_element(element)->record;
    if (!record || record->destroys_trivially) return 0;
    return record->alignment > sizeof(uint64_t) ? record->alignment : sizeof(uint64_t);
}

static Expression *stored_length(Checker *checker, Expression *first) {
    Expression *words = scalar_cast(checker, first, pointer_to(checker, size_type(checker)));
    return element_of(checker, words, constant(checker, basic_type(checker, CTYPE_LONG), UINT64_MAX, first->location));
}

static Expression *call_allocator(Checker *checker, const Token *keyword, CType *type, const char *text,
                                  Expressions arguments) {
    Query query = {.name = intern_string(checker->context, text), .from = keyword};
    const Record *record = innermost_element(type)->record;
    Call call = {.arguments = arguments, .location = keyword->location};
    if (record && keyword->kind != TOKEN_SCOPE) call.candidates = look_up_member(checker, record->tag.members, query);
    if (!call.candidates.count) call.candidates = look_up_member(checker, checker->global, query);
    Routine *routine = resolve_or_reject(checker, &call, text);
    bool allocates = arguments.items[0]->type == size_type(checker);
    if (allocates && !is_pointer(routine->type->target))
        reject(checker, routine->token->location, "'operator new' must return 'void *'");
    return call_routine(checker, routine, NULL, arguments, keyword->location);
}

/* Sets `*count` for an array, and then returns its element's type. */
static CType *read_allocated_type(Checker *checker, Scope *scope, TokenRange tokens, Expression **count) {
    if (tokens.begin->kind == TOKEN_LEFT_PAREN) tokens = inside_brackets(tokens.begin);
    const Token *bracket = find_separator(checker, scope, tokens, TOKEN_LEFT_BRACKET);
    CType *type = read_type(checker, scope, (TokenRange){tokens.begin, bracket});
    if (bracket == tokens.end) return type;
    for (const Token *close = tokens.end - 1; close + close->partner > bracket; close += close->partner - 1)
        type =
            array_of(checker, type,
                     read_integer(checker, scope, inside_brackets(close + close->partner), "the length of an array"));
    *count = convert(checker, read_expression(checker, scope, inside_brackets(bracket)), size_type(checker));
    return type;
}

static Expression *single_value(Checker *checker, Scope *scope, CType *type, const Syntax *initializer,
                                Location location) {
    if (!initializer) return default_initialize(checker, type, location);
    if (initializer->kind == SYNTAX_BRACES)
        return list_initialize(checker, type, check_expression(checker, scope, initializer), true);
    return direct_initialize(checker, type, check_arguments(checker, scope, initializer), location);
}

static Expression *initialize_elements(Checker *checker, Scope *scope, Expression *first, Expression *count,
                                       const Syntax *initializer) {
    CType *type = first->type->target;
    Location location = first->location;
    Expression *steps = value_initialize(checker, basic_type(checker, CTYPE_VOID), location);
    Expressions items = initializer ? read_items(checker, scope, initializer->begin) : (Expressions){0};
    FOR_EACH (Expression *, item, &items)
        steps = sequence(
            checker, steps,
            initialization(checker, element_of(checker, first, constant(checker, count->type, item_index, location)),
                           convert(checker, item, type)));
    if (count->kind == EXPRESSION_CONSTANT && count->bits < items.count)
        reject(checker, location, "too many initializers for this array");
    if (count->kind == EXPRESSION_CONSTANT && count->bits == items.count) return steps;
    Expression *rest =
        initializer ? value_initialize(checker, type, location) : default_initialize(checker, type, location);
    if (!rest) return steps;
    Expression *given = constant(checker, count->type, items.count, location);
    Object *index = new_temporary(checker, count->type, location);
    Expression *position = binary_expression(checker, TOKEN_PLUS, count->type,
                                             rvalue(checker, object_expression(checker, index, location)), given);
    Expression *step = initialization(checker, element_of(checker, first, position), rest);
    return sequence(
        checker, steps,
        repetition(checker, index, binary_expression(checker, TOKEN_MINUS, count->type, count, given), step));
}

static Expression *unless_null(Checker *checker, Expression *pointer, Expression *steps) {
    CType *nothing = basic_type(checker, CTYPE_VOID);
    steps = new_expression(checker, EXPRESSION_CONVERT, nothing, steps, pointer->location);
    return conditional(checker, convert_to_bool(checker, pointer), steps,
                       value_initialize(checker, nothing, pointer->location));
}

static CType *deduce_allocated_type(Checker *checker, Scope *scope, CType *type, const Syntax *initializer,
                                    Location location) {
    checker->body->unevaluated++;
    Expressions items = initializer ? read_items(checker, scope, initializer->begin) : (Expressions){0};
    checker->body->unevaluated--;
    if (is_class_placeholder(type)) return deduce_class(checker, type, items, location);
    if (items.count != 1) reject(checker, location, "'auto' needs exactly one initializer");
    return deduce_auto(checker, type, items.items[0]);
}

Expression *check_new(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *name = find_child(syntax, SYNTAX_DEFERRED), *placement = name == syntax->child ? NULL : syntax->child;
    Location location = syntax->begin->location;
    Expression *count = NULL, *steps = NULL;
    CType *type = read_allocated_type(checker, scope, syntax_tokens(name), &count), *size = size_type(checker);
    if (mentions_auto(type) || is_class_placeholder(type))
        type = deduce_allocated_type(checker, scope, type, name->next, location);
    require_concrete(checker, type, location);
    Expression *bytes = constant(checker, size, size_of(type), location);
    Expression *header = constant(checker, size, count && !placement ? header_size(type) : 0, location);
    if (count) {
        uint64_t known;
        count = evaluate_scalar(checker, count, &known) ? constant(checker, size, known, location)
                                                        : evaluate_once(checker, count, &steps);
        bytes = binary_expression(checker, TOKEN_PLUS, size, binary_expression(checker, TOKEN_STAR, size, count, bytes),
                                  header);
    }
    Expressions arguments = one_expression(checker, bytes),
                extra = placement ? check_arguments(checker, scope, placement) : (Expressions){0};
    FOR_EACH (Expression *, argument, &extra) vector_push(checker->arena, &arguments, argument);
    Expression *memory = evaluate_once(
        checker, call_allocator(checker, syntax->begin, type, count ? "operatornew[]" : "operatornew", arguments),
        &steps);
    Expression *first = scalar_cast(checker, offset_pointer(checker, memory, header, 1), pointer_to(checker, type));

    Expression *work = count ? initialize_elements(checker, scope, first, count, name->next)
                             : single_value(checker, scope, type, name->next, location);
    if (work && !count) work = initialization(checker, dereference(checker, first), work);
    if (header->bits) work = sequence(checker, initialization(checker, stored_length(checker, first), count), work);
    if (work) steps = sequence(checker, steps, placement ? work : unless_null(checker, memory, work));
    return sequence(checker, steps,
                    header->bits ? conditional(checker, convert_to_bool(checker, memory), first,
                                               constant(checker, first->type, 0, location))
                                 : first);
}

static Expression *destroy_dynamically(Checker *checker, Expression *object) {
    const Record *record = object->type->record;
    if (!record || record->destroys_trivially) return NULL;
    return call_member(checker, destructor_of(checker, object), object, (Expressions){0}, object->location);
}

Expression *check_delete(Checker *checker, Scope *scope, const Syntax *syntax) {
    Location location = syntax->begin->location;
    bool is_array = syntax->child->begin[-1].kind == TOKEN_RIGHT_BRACKET;
    Expression *setup = NULL,
               *pointer = convert_to_scalar(checker, check_expression(checker, scope, syntax->child), NULL);
    if (!is_pointer(pointer->type))
        reject(checker, location, "'delete' needs a pointer, not '%s'", spell_type(checker, pointer->type));
    pointer = evaluate_once(checker, pointer, &setup);
    CType *type = pointer->type->target;
    Expression *steps = NULL;
    uint64_t header = is_complete(checker, type) && is_array ? header_size(type) : 0;
    if (header)
        steps = destroy_elements(checker, pointer, rvalue(checker, stored_length(checker, pointer)));
    else if (is_complete(checker, type) && !is_array)
        steps = destroy_dynamically(checker, dereference(checker, pointer));

    Expression *memory = scalar_cast(checker, pointer, pointer_to(checker, basic_type(checker, CTYPE_VOID)));
    Expression *distance = constant(checker, size_type(checker), header, location), *first = NULL;
    if (steps && !is_array && type->record->is_polymorphic)
        distance =
            evaluate_once(checker, virtual_table_entry(checker, pointer, DISTANCE_TO_WHOLE, distance->type), &first);
    if (first) steps = sequence(checker, first, steps);
    memory = offset_pointer(checker, memory, distance, -1);
    Expression *release = call_allocator(checker, syntax->begin, type, is_array ? "operatordelete[]" : "operatordelete",
                                         one_expression(checker, memory));
    return sequence(checker, setup, unless_null(checker, pointer, sequence(checker, steps, release)));
}
