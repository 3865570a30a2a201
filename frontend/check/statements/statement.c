/* Blocks, simple statements and jumps. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/statements/statements.h"

static Statement *new_statement(Checker *checker, StatementKind kind, Location location) {
    Statement *statement = NEW(checker->arena, Statement);
    statement->kind = kind;
    statement->location = location;
    statement->live = checker->body->live;
    return statement;
}

BlockReader open_block(Checker *checker, Scope *parent, const Token *at) {
    Statement *block = new_statement(checker, STATEMENT_BLOCK, at->location);
    block->outer_live = checker->body->live;
    Scope *scope = new_scope(checker, SCOPE_BLOCK, parent);
    scope->next_searched =
        parent->next_searched && !parent->names.count && !parent->directives.count ? parent->next_searched : parent;
    return (BlockReader){checker, scope, at, block, &block->body};
}

Statement *close_block(BlockReader *reader) {
    Body *body = reader->checker->body;
    reader->block->live = body->live;
    body->live = reader->block->outer_live;
    return reader->block;
}

static Statement *append(BlockReader *reader, Statement *statement) {
    *reader->tail = statement;
    reader->tail = &statement->next;
    return statement;
}

Statement *append_statement(BlockReader *reader, StatementKind kind, Location location) {
    return append(reader, new_statement(reader->checker, kind, location));
}

void append_block(BlockReader *outer, BlockReader *inner) {
    append(outer, close_block(inner));
    outer->at = inner->at;
}

static void append_expression(BlockReader *reader, Expression *value) {
    if (value) append_statement(reader, STATEMENT_EXPRESSION, value->location)->value = value;
}

static void destroy_on_leaving(Checker *checker, Object *object) {
    if (!object->destruction) return;
    object->outer_live = checker->body->live;
    checker->body->live = object;
}

void append_declaration(BlockReader *reader, Object *object) {
    Checker *checker = reader->checker;
    check_initializer(checker, object);
    if (checker->body->routine) vector_push(checker->arena, &checker->body->routine->locals, object);
    /* C++20 can tell whether a const integer got its value as a constant: by std::is_constant_evaluated. */
    bool tries_constant =
        object->is_constexpr || (checker->has_cxx20 && is_const(object->type) && is_integral(object->type));
    const uint8_t *bytes = tries_constant ? constant_bytes(checker, object) : NULL;
    if (object->is_constexpr && !bytes)
        reject_not_constant(checker, object->location, "the initializer of a constexpr variable");
    if (object->storage != STORAGE_AUTOMATIC) return;
    Statement *statement = append_statement(reader, STATEMENT_DECLARE, object->location);
    statement->object = object;
    statement->value = bytes ? constant_from_bytes(checker, held_as(checker, object->type), bytes, object->location)
                             : object->initializer;
    destroy_on_leaving(checker, object);
}

static Object *read_declaration(BlockReader *reader, const Syntax *syntax) {
    Checker *checker = reader->checker;
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, reader->scope, syntax, &item);
    Object *object = NULL;
    if (!item && is_anonymous_record(&specifiers)) {
        object = new_object(checker, NULL, specifiers.type, syntax->begin->location);
        object->scope = object->initializer_scope = reader->scope;
        if (specifiers.flags & DECLARED_SHARED) object->storage = STORAGE_SHARED;
        append_declaration(reader, object);
        declare_anonymous_members(checker, reader->scope, object_expression(checker, object, object->location),
                                  syntax->begin);
    }
    for (; item; item = item->next) {
        object = declare_item(checker, reader->scope, &specifiers, item);
        if (object) append_declaration(reader, object);
        if (object && !object->name) declare_bindings(reader, object);
    }
    return object;
}

Object *read_simple_statement(BlockReader *reader, TokenRange tokens) {
    Checker *checker = reader->checker;
    if (range_is_empty(tokens)) return NULL;
    TokenKind first = tokens.begin->kind;
    if (first == TOKEN_USING || first == TOKEN_NAMESPACE || first == TOKEN_STATIC_ASSERT) {
        declare_by_keyword(checker, reader->scope, tokens);
        return NULL;
    }
    const Syntax *syntax = parse(checker, reader->scope, tokens, READ_STATEMENT);
    if (syntax->kind == SYNTAX_DECLARATION) return read_declaration(reader, syntax);
    if (syntax->kind == SYNTAX_GNU_ASM_EXPRESSION)
        append_statement(reader, STATEMENT_ASM, tokens.begin->location)->assembly =
            check_asm(checker, reader->scope, syntax);
    else
        append_expression(
            reader, full_expression(checker, discarded(checker, check_expression(checker, reader->scope, syntax))));
    return NULL;
}

const Token *find_semicolon(TokenRange tokens) {
    const Token *at = tokens.begin;
    while (at != tokens.end && at->kind != TOKEN_SEMICOLON && at->partner >= 0 && at->kind != TOKEN_END)
        at = token_skip(at);
    return at;
}

/* Moves past the statement's semicolon, and returns what comes before it. */
static TokenRange take_statement(BlockReader *reader) {
    TokenRange tokens = {reader->at, find_semicolon((TokenRange){reader->at, NULL})};
    if (tokens.end->kind != TOKEN_SEMICOLON)
        reject(reader->checker, tokens.end[-1].location, "expected ';' after '%s'",
               spell_range(reader->checker, (TokenRange){tokens.end - 1, tokens.end}));
    reader->at = tokens.end + 1;
    return tokens;
}

Label *new_label(Checker *checker, Location location) {
    Label *label = NEW(checker->arena, Label);
    *label = (Label){.location = location, .is_defined = true, .live = checker->body->live};
    return label;
}

static Label *named_label(Checker *checker, const Token *name) {
    Label *label = map_get_pointer(&checker->body->labels, name->name);
    if (label) return label;
    label = new_label(checker, name->location);
    label->name = name->name;
    label->is_defined = false;
    map_put_pointer(checker->arena, &checker->body->labels, name->name, label);
    return label;
}

static void read_label(BlockReader *reader) {
    Label *label = named_label(reader->checker, reader->at);
    if (label->is_defined)
        reject(reader->checker, reader->at->location, "the label '%s' is already defined", label->name->text);
    label->is_defined = true;
    label->live = reader->checker->body->live;
    append_statement(reader, STATEMENT_LABEL, reader->at->location)->label = label;
    reader->at += 2;
}

void append_goto(BlockReader *reader, Label *label, Location location) {
    Statement *jump = append_statement(reader, STATEMENT_GOTO, location);
    jump->label = label;
    if (label->name) vector_push(reader->checker->arena, &reader->checker->body->gotos, jump);
}

static void read_jump(BlockReader *reader) {
    Checker *checker = reader->checker;
    const Token *keyword = reader->at++;
    Label *label = keyword->kind == TOKEN_BREAK ? checker->body->break_label : checker->body->continue_label;
    if (keyword->kind == TOKEN_GOTO) {
        reader->at = expect(checker, reader->at, TOKEN_IDENTIFIER);
        label = named_label(checker, keyword + 1);
    }
    if (!label)
        reject(checker, keyword->location, "'%s' is not inside a loop%s", keyword->name->text,
               keyword->kind == TOKEN_BREAK ? " or a switch" : "");
    reader->at = expect(checker, reader->at, TOKEN_SEMICOLON);
    append_goto(reader, label, keyword->location);
}

static void check_gotos(Checker *checker) {
    FOR_EACH (Statement *, jump, &checker->body->gotos) {
        const Label *label = jump->label;
        if (!label->is_defined) reject(checker, jump->location, "there is no label '%s'", label->name->text);
        const Object *live = jump->live;
        while (live && live != label->live) live = live->outer_live;
        if (live != label->live)
            reject(checker, jump->location, "this jump passes the initialization of a variable that has a destructor");
    }
}

static void settle_result(Checker *checker, Routine *routine, CType *result, Location location) {
    CType *earlier = routine->type->target;
    if (is_scalar(result)) result = result->bare;
    if (!mentions_auto(earlier) && earlier != result)
        reject(checker, location, "this returns '%s', but an earlier return gave '%s'", spell_type(checker, result),
               spell_type(checker, earlier));
    routine->type = function_returning(checker, result, *routine->type->prototype);
}

/* Whether it names a local variable or, since C++20, a local rvalue reference. */
static bool may_move_out(const Checker *checker, const Expression *value) {
    bool is_referent =
        checker->has_cxx20 && value->kind == EXPRESSION_DEREFERENCE && value->left->kind == EXPRESSION_LOAD;
    const Expression *variable = is_referent ? value->left->left : value;
    return variable->kind == EXPRESSION_OBJECT && variable->object->storage == STORAGE_AUTOMATIC &&
           is_referent == (variable->object->type->kind == CTYPE_RVALUE_REFERENCE);
}

static Expression *returned_value(Checker *checker, Expression *value, CType *result) {
    if (!is_record(value->type) || is_reference(result) || !may_move_out(checker, value))
        return convert(checker, value, result);
    Expression *moved = with_category(checker, value, XVALUE);
    return convert(checker, classify_conversion(checker, moved, result, ALLOW_USER).rank == RANK_NONE ? value : moved,
                   result);
}

/* As g++ and nvcc do, a variable of the outermost block that every return names is built in the result's place. */
static void note_returned(Checker *checker, Routine *routine, const Expression *value) {
    Object *object = value->kind == EXPRESSION_OBJECT ? value->object : NULL;
    bool qualifies = object && object->storage == STORAGE_AUTOMATIC && object->scope &&
                     object->scope->parent == routine->parameter_scope &&
                     object->type->bare == routine->type->target->bare && has_identity(object->type) &&
                     !is_volatile(object->type) && object->alignment <= alignment_of(object->type);
    routine->named_result =
        qualifies && (!checker->body->has_returned || routine->named_result == object) ? object : NULL;
    checker->body->has_returned = true;
}

static void try_return(BlockReader *reader, TokenRange tokens, void *keyword_location) {
    Checker *checker = reader->checker;
    Routine *routine = checker->body->routine;
    Location location = *(Location *)keyword_location;
    Expression *value = range_is_empty(tokens) ? NULL : read_expression(checker, reader->scope, tokens);
    CType *declared = checker->body->declared_result;
    if (mentions_auto(declared))
        settle_result(checker, routine,
                      value && !is_void(value->type) ? deduce_auto(checker, declared, value)
                                                     : basic_type(checker, CTYPE_VOID),
                      location);

    CType *result = routine->type->target;
    if (is_void(result) && value && !is_void(value->type))
        reject(checker, location, "'%s' returns void, so it cannot return a value", spell_routine(checker, routine));
    if (!is_void(result) && !value)
        reject(checker, location, "'%s' must return a value of type '%s'", spell_routine(checker, routine),
               spell_type(checker, result));
    if (value) note_returned(checker, routine, value);
    if (value) value = full_expression(checker, is_void(result) ? value : returned_value(checker, value, result));
    append_statement(reader, STATEMENT_RETURN, location)->value = value;
}

static void try_statement(Checker *checker, void *reader) {
    (void)checker;
    read_statement(reader);
}

/* Most statements go on after an error in their heads. Those that may not are passed over. */
static void read_statements(BlockReader *reader) {
    const Token *close = reader->at + reader->at->partner;
    for (reader->at++; reader->at < close;) {
        const Token *start = reader->at;
        bool holds_others = start->kind == TOKEN_FOR || start->kind == TOKEN_SWITCH || start->kind == TOKEN_DO ||
                            start->kind == TOKEN_PRAGMA_UNROLL;
        if (!holds_others)
            read_statement(reader);
        else if (!attempt(reader->checker, ATTEMPT_REPORTING, try_statement, reader))
            reader->at = skip_statement(reader->checker, start);
    }
    reader->at = close + 1;
}

static void read_unrolled_loop(BlockReader *reader) {
    TokenRange count = inside_brackets(reader->at + 1);
    int64_t factor = range_is_empty(count)
                         ? UNROLL_FULLY
                         : (int64_t)read_integer(reader->checker, reader->scope, count, "the count of #pragma unroll");
    reader->at = count.end + 1;
    TokenKind next = reader->at->kind;
    if (next == TOKEN_FOR || next == TOKEN_WHILE || next == TOKEN_DO)
        read_loop(reader, factor <= 0 ? UNROLL_DEFAULT : factor < UNROLL_FULLY ? factor : UNROLL_FULLY);
    else if (reader->at->partner >= 0)
        read_statement(reader);
}

typedef struct {
    BlockReader *reader;
    TokenRange tokens;
    void (*read)(BlockReader *reader, TokenRange tokens, void *result);
    void *result;
} Trial;

static void run_trial(Checker *checker, void *data) {
    (void)checker;
    const Trial *trial = data;
    trial->read(trial->reader, trial->tokens, trial->result);
}

bool read_independently(BlockReader *reader, TokenRange tokens, void (*read)(BlockReader *, TokenRange, void *),
                        void *result) {
    if (attempt(reader->checker, ATTEMPT_REPORTING, run_trial, &(Trial){reader, tokens, read, result})) return true;
    distrust_names(reader->checker, tokens);
    return false;
}

static void try_simple_statement(BlockReader *reader, TokenRange tokens, void *unused) {
    (void)unused;
    read_simple_statement(reader, tokens);
}

void read_independent_statement(BlockReader *reader, TokenRange tokens) {
    read_independently(reader, tokens, try_simple_statement, NULL);
}

static void read_return(BlockReader *reader) {
    Checker *checker = reader->checker;
    Routine *routine = checker->body->routine;
    Location location = reader->at++->location;
    if (!routine) reject(checker, location, "'return' is not inside a function");
    if (read_independently(reader, take_statement(reader), try_return, &location)) return;
    routine->has_unknown_result = mentions_auto(routine->type->target);
    map_put_pointer(checker->arena, &checker->distrusted, routine->name, routine);
}

static void read_unlabeled_statement(BlockReader *reader) {
    const Token *at = reader->at;
    switch (at->kind) {
    case TOKEN_LEFT_BRACE: {
        BlockReader inner = open_block(reader->checker, reader->scope, at);
        read_statements(&inner);
        append_block(reader, &inner);
        break;
    }
    case TOKEN_IF: read_if(reader); break;
    case TOKEN_SWITCH: read_switch(reader); break;
    case TOKEN_FOR:
    case TOKEN_WHILE:
    case TOKEN_DO: read_loop(reader, UNROLL_DEFAULT); break;
    case TOKEN_PRAGMA_UNROLL: read_unrolled_loop(reader); break;
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
    case TOKEN_GOTO: read_jump(reader); break;
    case TOKEN_RETURN: read_return(reader); break;
    case TOKEN_TRY: reject(reader->checker, at->location, "device code cannot catch exceptions");
    case TOKEN_ELSE: reject(reader->checker, at->location, "this 'else' has no 'if'");
    case TOKEN_RIGHT_BRACE: reject(reader->checker, at->location, "expected a statement before '}'");
    default: read_independent_statement(reader, take_statement(reader));
    }
}

void read_statement(BlockReader *reader) {
    descend(reader->checker, reader->at->location);
    bool is_labeled = false;
    for (;; is_labeled = true) {
        const Token *at = reader->at;
        if (at->kind == TOKEN_CASE || at->kind == TOKEN_DEFAULT)
            read_case(reader);
        else if (at->kind == TOKEN_IDENTIFIER && at[1].kind == TOKEN_COLON)
            read_label(reader);
        else if (token_skip_attribute(at) != at &&
                 (at->kind == TOKEN_LEFT_BRACKET || token_skip_attribute(at)->kind == TOKEN_SEMICOLON))
            reader->at = token_skip_attribute(at);
        else
            break;
    }
    if (!is_labeled || reader->at->kind != TOKEN_RIGHT_BRACE) read_unlabeled_statement(reader);
    ascend(reader->checker);
}

Statement *read_substatement(BlockReader *reader) {
    BlockReader inner = open_block(reader->checker, reader->scope, reader->at);
    if (inner.at->kind == TOKEN_LEFT_BRACE)
        read_statements(&inner);
    else
        read_statement(&inner);
    reader->at = inner.at;
    return close_block(&inner);
}

Expression *check_statement_expression(Checker *checker, Scope *scope, const Token *brace) {
    Objects outer_temporaries = checker->body->temporaries;
    checker->body->temporaries = (Objects){0};
    BlockReader reader = open_block(checker, scope, brace + 1);
    const Token *close = brace + brace->partner;
    Expression *value = NULL;
    while (reader.at < close) {
        const Token *start = reader.at;
        bool may_give_value = !(start->flags & TOKEN_IS_WORD)
                                  ? start->kind != TOKEN_LEFT_BRACE && start->kind != TOKEN_SEMICOLON &&
                                        start->kind != TOKEN_PRAGMA_UNROLL
                                  : start->kind == TOKEN_IDENTIFIER || start->kind == TOKEN_SIZEOF ||
                                        start->kind == TOKEN_STATIC_CAST || start->kind == TOKEN_TRUE ||
                                        start->kind == TOKEN_FALSE;
        if (may_give_value && find_semicolon((TokenRange){start, close}) == close - 1)
            value = read_expression(checker, reader.scope, take_statement(&reader));
        else
            read_statement(&reader);
    }
    if (value && !is_void(value->type))
        value = full_expression(checker, convert(checker, value, decayed(checker, value->type)));
    Expression *result = new_expression(checker, EXPRESSION_STATEMENTS,
                                        value ? value->type : basic_type(checker, CTYPE_VOID), value, brace->location);
    result->statement = close_block(&reader);
    checker->body->temporaries = outer_temporaries;
    return result;
}

static void prepare_signature(Checker *checker, Routine *routine) {
    routine->parameter_scope->routine = routine;
    if (routine->self) routine->self->routine = routine;
    if (routine->has_self) require_complete(checker, routine->record->type, routine->token->location);
    FOR_EACH (Object *, parameter, &routine->parameters) {
        parameter->routine = routine;
        require_complete(checker, parameter->type, parameter->location);
    }
    CType *result = checker->body->declared_result = routine->type->target;
    if (is_record(result)) require_complete(checker, result, routine->token->location);
}

void check_body(Checker *checker, Routine *routine) {
    Location location = routine->token->location;
    if (routine->body_brace) refuse_skipped_body(checker, routine->body_brace);
    prepare_signature(checker, routine);
    BlockReader reader =
        open_block(checker, routine->parameter_scope, routine->body_brace ? routine->body_brace : routine->token);
    Expression *steps = implicit_steps(checker, routine);
    if (routine->kind == ROUTINE_DESTRUCTOR) {
        /* The members are destroyed on every way out, as a local variable would be. */
        Object *members = new_temporary(checker, routine->record->type, location);
        members->destruction = steps;
        destroy_on_leaving(checker, members);
        steps = install_virtual_tables(checker, routine->record, routine->self, location);
    }
    append_expression(&reader, steps);
    if (routine->body_brace)
        read_statements(&reader);
    else if (routine->kind == ROUTINE_ORDINARY)
        append_statement(&reader, STATEMENT_RETURN, location)->value = defaulted_result(checker, routine);
    if (!checker->context->error_count) check_gotos(checker);
    if (mentions_auto(routine->type->target))
        settle_result(checker, routine, basic_type(checker, CTYPE_VOID), location);
    routine->body = close_block(&reader);
}
