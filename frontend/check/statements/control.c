/* Selection and iteration statements. */
#include <stdlib.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/statements/statements.h"

static TokenRange take_parentheses(BlockReader *reader) {
    TokenRange inside = inside_brackets(expect(reader->checker, reader->at, TOKEN_LEFT_PAREN) - 1);
    reader->at = inside.end + 1;
    return inside;
}

/* Reads the `init;` that may begin `tokens`, and returns the rest. */
static TokenRange read_init_statement(BlockReader *reader, TokenRange tokens) {
    const Token *semicolon = find_semicolon(tokens);
    if (semicolon == tokens.end) return tokens;
    read_independent_statement(reader, (TokenRange){tokens.begin, semicolon});
    return (TokenRange){semicolon + 1, tokens.end};
}

static bool declares_variable(BlockReader *reader, TokenRange tokens) {
    for (const Token *at = tokens.begin + 2; at < tokens.end; at = token_skip(at))
        if (at->kind == TOKEN_ASSIGN || at->kind == TOKEN_LEFT_BRACE)
            return parse(reader->checker, reader->scope, tokens, READ_STATEMENT)->kind == SYNTAX_DECLARATION;
    return false;
}

static Expression *read_condition(BlockReader *reader, TokenRange tokens) {
    if (!declares_variable(reader, tokens)) return read_expression(reader->checker, reader->scope, tokens);
    Object *object = read_simple_statement(reader, tokens);
    if (!object)
        reject(reader->checker, tokens.begin->location, "a condition must be an expression or declare a variable");
    return object_expression(reader->checker, object, object->location);
}

static void try_truth(BlockReader *reader, TokenRange tokens, void *truth) {
    *(Expression **)truth =
        full_expression(reader->checker, convert_to_bool(reader->checker, read_condition(reader, tokens)));
}

/* After an error, any value will do. */
static Expression *read_truth(BlockReader *reader, TokenRange tokens) {
    Expression *truth;
    if (read_independently(reader, tokens, try_truth, &truth)) return truth;
    return constant(reader->checker, basic_type(reader->checker, CTYPE_BOOL), true, tokens.begin->location);
}

static void try_step(BlockReader *reader, TokenRange tokens, void *step) {
    Checker *checker = reader->checker;
    *(Expression **)step =
        full_expression(checker, discarded(checker, read_expression(checker, reader->scope, tokens)));
}

const Token *skip_statement(Checker *checker, const Token *at) {
    descend(checker, at->location);
    const Token *group = at + 1 + (at->kind == TOKEN_IF && at[1].kind == TOKEN_CONSTEXPR);
    bool is_if = at->kind == TOKEN_IF;
    if (at->kind == TOKEN_LEFT_BRACE)
        at = token_skip(at);
    else if (is_if || at->kind == TOKEN_FOR || at->kind == TOKEN_WHILE || at->kind == TOKEN_SWITCH ||
             at->kind == TOKEN_PRAGMA_UNROLL)
        at = skip_statement(checker, token_skip(expect(checker, group, TOKEN_LEFT_PAREN) - 1));
    else
        at = expect(checker,
                    find_semicolon((TokenRange){at->kind == TOKEN_DO ? skip_statement(checker, at + 1) : at, NULL}),
                    TOKEN_SEMICOLON);
    if (is_if && at->kind == TOKEN_ELSE) at = skip_statement(checker, at + 1);
    ascend(checker);
    return at;
}

static void read_if_taken(BlockReader *reader, bool is_taken) {
    if (!is_taken) {
        reader->at = skip_statement(reader->checker, reader->at);
        return;
    }
    BlockReader inner = open_block(reader->checker, reader->scope, reader->at);
    read_statement(&inner);
    append_block(reader, &inner);
}

static bool take_else(BlockReader *reader) {
    bool is_else = reader->at->kind == TOKEN_ELSE;
    reader->at += is_else;
    return is_else;
}

void read_if(BlockReader *outer) {
    Checker *checker = outer->checker;
    Location location = outer->at->location;
    bool is_constexpr = outer->at[1].kind == TOKEN_CONSTEXPR;
    BlockReader reader = open_block(checker, outer->scope, outer->at + 1 + is_constexpr);
    uint32_t errors = checker->context->error_count;
    Expression *condition = read_truth(&reader, read_init_statement(&reader, take_parentheses(&reader)));
    if (is_constexpr) {
        bool truth = require_truth(checker, condition, "the condition of 'if constexpr'");
        bool is_known = checker->context->error_count == errors;
        read_if_taken(&reader, is_known && truth);
        if (take_else(&reader)) read_if_taken(&reader, is_known && !truth);
    } else {
        Statement *statement = append_statement(&reader, STATEMENT_IF, location);
        statement->value = condition;
        statement->body = read_substatement(&reader);
        if (take_else(&reader)) statement->otherwise = read_substatement(&reader);
    }
    append_block(outer, &reader);
}

static int compare_cases(const void *left, const void *right) {
    uint64_t one = ((const Case *)left)->order, other = ((const Case *)right)->order;
    return (one > other) - (one < other);
}

static void sort_cases(Checker *checker, Statement *statement) {
    Case *cases = statement->cases.items;
    if (cases) qsort(cases, statement->cases.count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < statement->cases.count; i++) {
        const Label *one = cases[i - 1].label, *other = cases[i].label;
        if (cases[i].first - cases[i - 1].first <= cases[i - 1].last - cases[i - 1].first)
            reject(checker, one->location > other->location ? one->location : other->location,
                   "this switch already has a case for that value");
    }
}

void read_switch(BlockReader *outer) {
    Checker *checker = outer->checker;
    Body *body = checker->body, saved = *body;
    Location location = outer->at->location;
    BlockReader reader = open_block(checker, outer->scope, outer->at + 1);
    Expression *value = convert_to_scalar(
        checker, read_condition(&reader, read_init_statement(&reader, take_parentheses(&reader))), NULL);
    if (!is_integer(value->type) && value->type->kind != CTYPE_ENUM)
        reject(checker, value->location, "a switch needs an integer or an enumeration, not '%s'",
               spell_type(checker, value->type));

    Statement *statement = body->enclosing_switch = append_statement(&reader, STATEMENT_SWITCH, location);
    statement->value = full_expression(checker, promote(checker, value));
    statement->exit = body->break_label = new_label(checker, location);
    statement->body = read_substatement(&reader);
    body->enclosing_switch = saved.enclosing_switch;
    sort_cases(checker, statement);
    body->break_label = saved.break_label;
    append_block(outer, &reader);
}

/* The colon that ends a case's value or a range's declaration: one that no `?` accounts for. */
static const Token *find_colon(TokenRange tokens) {
    const Token *at = tokens.begin;
    for (int open = 0; at != tokens.end && at->partner >= 0 && at->kind != TOKEN_SEMICOLON; at = token_skip(at)) {
        if (at->kind == TOKEN_QUESTION) open++;
        if (at->kind == TOKEN_COLON && !open--) break;
    }
    return at;
}

static uint64_t read_case_value(BlockReader *reader, CType *type, TokenRange tokens) {
    Checker *checker = reader->checker;
    Expression *value = read_expression(checker, reader->scope, tokens);
    return normalize_bits(
        type, require_integer(checker, is_integer(type) ? value : convert(checker, value, type), "a case value")->bits);
}

/* GNU's `case 1 ... 5` too. */
static void add_case(BlockReader *reader, Statement *owner, TokenRange tokens, Label *label) {
    CType *type = owner->value->type;
    const Token *dots = find_separator(reader->checker, reader->scope, tokens, TOKEN_ELLIPSIS);
    if (dots < tokens.end && dots[-1].kind == TOKEN_SIZEOF) dots = tokens.end;
    uint64_t first = read_case_value(reader, type, (TokenRange){tokens.begin, dots});
    uint64_t last = dots == tokens.end ? first : read_case_value(reader, type, (TokenRange){dots + 1, tokens.end});
    uint64_t bias = is_signed(type) ? (uint64_t)INT64_MIN : 0;
    if (first + bias <= last + bias)
        vector_push(reader->checker->arena, &owner->cases, ((Case){first, last, first + bias, label}));
}

void read_case(BlockReader *reader) {
    Checker *checker = reader->checker;
    const Token *keyword = reader->at,
                *colon = keyword->kind == TOKEN_CASE ? find_colon((TokenRange){keyword + 1, NULL}) : keyword + 1;
    Statement *owner = checker->body->enclosing_switch;
    if (!owner) reject(checker, keyword->location, "'%s' is not inside a switch", keyword->name->text);
    reader->at = expect(checker, colon, TOKEN_COLON);
    Label *label = new_label(checker, keyword->location);
    if (label->live != owner->live)
        reject(checker, label->location,
               "the jump to this label passes the initialization of a variable that has a destructor");
    if (keyword->kind == TOKEN_CASE)
        add_case(reader, owner, (TokenRange){keyword + 1, colon}, label);
    else if (owner->label)
        reject(checker, label->location, "this switch already has a default");
    else
        owner->label = label;
    append_statement(reader, STATEMENT_LABEL, label->location)->label = label;
}

static Statement *append_loop(BlockReader *reader, Location location, uint32_t unroll) {
    Statement *loop = append_statement(reader, STATEMENT_LOOP, location);
    loop->label = new_label(reader->checker, location);
    loop->exit = new_label(reader->checker, location);
    loop->unroll = unroll;
    return loop;
}

/* `inner` is the block that each iteration runs, which may already declare a variable. */
static void read_loop_body(BlockReader *reader, Statement *loop, BlockReader *inner) {
    Body *body = reader->checker->body;
    Label *outer_break = body->break_label, *outer_continue = body->continue_label;
    body->break_label = loop->exit;
    body->continue_label = loop->label;
    inner->at = reader->at;
    *inner->tail = read_substatement(inner);
    loop->body = close_block(inner);
    reader->at = inner->at;
    body->break_label = outer_break;
    body->continue_label = outer_continue;
}

static void read_tested_loop(BlockReader *reader, Statement *loop, TokenRange condition, TokenRange step) {
    Checker *checker = reader->checker;
    BlockReader inner = open_block(checker, reader->scope, reader->at);
    Expression *test = range_is_empty(condition) ? NULL : read_truth(&inner, condition);
    if (inner.block->body) {
        /* The condition declares a variable, afresh in each iteration. */
        Statement *guard = append_statement(&inner, STATEMENT_IF, test->location);
        BlockReader stay = open_block(checker, inner.scope, inner.at),
                    leave = open_block(checker, inner.scope, inner.at);
        append_goto(&leave, loop->exit, test->location);
        guard->value = test;
        guard->body = close_block(&stay);
        guard->otherwise = close_block(&leave);
    } else {
        loop->value = test;
    }
    if (!range_is_empty(step)) read_independently(reader, step, try_step, &loop->step);
    read_loop_body(reader, loop, &inner);
}

static Expression *hold(BlockReader *reader, Expression *value, bool by_reference) {
    Checker *checker = reader->checker;
    CType *type = basic_type(checker, CTYPE_AUTO);
    Object *object = new_temporary(checker, by_reference ? reference_to(checker, type, CTYPE_RVALUE_REFERENCE) : type,
                                   value->location);
    initialize_with(checker, object, value);
    append_declaration(reader, object);
    return object_expression(checker, object, value->location);
}

static Expression *range_bound(BlockReader *reader, Expression *range, const Token *colon, const char *name) {
    Checker *checker = reader->checker;
    if (is_array(range->type)) {
        if (range->type->length == UNKNOWN_LENGTH) require_complete(checker, range->type, range->location);
        uint64_t index = name[0] == 'e' ? range->type->length : 0;
        return address_of(checker, element_of(checker, rvalue(checker, range),
                                              constant(checker, size_type(checker), index, range->location)));
    }
    if (!is_record(range->type))
        reject(checker, range->location, "a range must be an array or a class, not '%s'",
               spell_type(checker, range->type));
    NameUse use = {.begin = colon, .end = colon + 1, .token = colon, .name = intern_string(checker->context, name)};
    use.found = look_up_member(checker, range->type->tag->members, (Query){.name = use.name, .from = colon});
    if (use.found.count)
        return apply_call(checker, reader->scope, colon, select_member(checker, reader->scope, range, &use),
                          (Expressions){0});
    return apply_call(checker, reader->scope, colon, overloads_expression(checker, reader->scope, &use, NULL),
                      one_expression(checker, range));
}

static Expression *read_range(BlockReader *reader, TokenRange tokens) {
    Checker *checker = reader->checker;
    Expression *range = read_expression(checker, reader->scope, tokens);
    if (range->kind == EXPRESSION_BRACES && range->braces->items.count) {
        CType *element = qualified(checker, decayed(checker, range->braces->items.items[0]->type), QUALIFIER_CONST);
        range = list_initialize(checker, array_of(checker, element, UNKNOWN_LENGTH), range, false);
    }
    return hold(reader, range, true);
}

static void read_range_loop(BlockReader *reader, TokenRange declaration, TokenRange range_tokens, uint32_t unroll) {
    Checker *checker = reader->checker;
    const Token *colon = declaration.end;
    Expression *range = read_range(reader, range_tokens);
    Expression *cursor = hold(reader, range_bound(reader, range, colon, "begin"), false);
    Expression *end = hold(reader, range_bound(reader, range, colon, "end"), false);
    Statement *loop = append_loop(reader, colon->location, unroll);
    loop->value = full_expression(
        checker, convert_to_bool(checker, apply_binary(checker, reader->scope, TOKEN_NOT_EQUAL, colon, cursor, end)));
    loop->step = full_expression(
        checker, discarded(checker, apply_unary(checker, reader->scope, TOKEN_INCREMENT, colon, cursor, false)));

    BlockReader inner = open_block(checker, reader->scope, reader->at);
    const Syntax *item;
    Specifiers specifiers =
        begin_declaration(checker, inner.scope, parse(checker, inner.scope, declaration, READ_STATEMENT), &item);
    Object *object = item ? declare_item(checker, inner.scope, &specifiers, item) : NULL;
    if (!object) reject(checker, colon->location, "expected the declaration of a variable before ':'");
    initialize_with(checker, object, apply_unary(checker, reader->scope, TOKEN_STAR, colon, cursor, false));
    append_declaration(&inner, object);
    if (!object->name) declare_bindings(&inner, object);
    read_loop_body(reader, loop, &inner);
}

static void read_for(BlockReader *reader, Location location, uint32_t unroll) {
    TokenRange head = read_init_statement(reader, take_parentheses(reader));
    const Token *semicolon = find_semicolon(head), *colon = find_colon(head);
    if (semicolon == head.end && colon != head.end) {
        read_range_loop(reader, (TokenRange){head.begin, colon}, (TokenRange){colon + 1, head.end}, unroll);
        return;
    }
    TokenRange step = {expect(reader->checker, semicolon, TOKEN_SEMICOLON), head.end};
    read_tested_loop(reader, append_loop(reader, location, unroll), (TokenRange){head.begin, semicolon}, step);
}

static void read_do(BlockReader *reader, Statement *loop) {
    Checker *checker = reader->checker;
    BlockReader inner = open_block(checker, reader->scope, reader->at);
    loop->tests_last = true;
    read_loop_body(reader, loop, &inner);
    reader->at = expect(checker, reader->at, TOKEN_WHILE);
    loop->value = full_expression(
        checker, convert_to_bool(checker, read_expression(checker, reader->scope, take_parentheses(reader))));
    reader->at = expect(checker, reader->at, TOKEN_SEMICOLON);
}

void read_loop(BlockReader *outer, uint32_t unroll) {
    const Token *keyword = outer->at;
    BlockReader reader = open_block(outer->checker, outer->scope, keyword + 1);
    if (keyword->kind == TOKEN_FOR) {
        read_for(&reader, keyword->location, unroll);
    } else if (keyword->kind == TOKEN_DO) {
        read_do(&reader, append_loop(&reader, keyword->location, unroll));
    } else {
        TokenRange condition = take_parentheses(&reader);
        if (range_is_empty(condition))
            reject(outer->checker, condition.end->location, "expected an expression before ')'");
        read_tested_loop(&reader, append_loop(&reader, keyword->location, unroll), condition, (TokenRange){0});
    }
    append_block(outer, &reader);
}
