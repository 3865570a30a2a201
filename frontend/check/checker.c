/* Errors, attempts and the stack of frames. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/types/types.h"

/* A frame takes as much stack as several levels of an expression do. */
enum {
    NESTING_LIMIT = 4096,
    FRAME_NESTING = 4,
    INSTANTIATION_MEBIBYTES = 200,
    SHOWN_ERRORS = 20,
    SHOWN_INSTANTIATIONS = 10,
    SHOWN_TEXT = 200
};

typedef struct Attempt {
    struct Attempt *outer, *outer_sequel, *outer_excuse;
    AttemptKind kind;
    jmp_buf recovery;
    Frame *frame;
    Body *body;
    uint32_t nesting, unevaluated;
} Attempt;

void checker_initialize(Checker *checker, Context *context, const TranslationUnit *unit) {
    *checker = (Checker){.context = context, .arena = &context->arena, .unit = unit};
    for (CTypeKind kind = 0; kind < CTYPE_BASIC_COUNT; kind++)
        checker->basic_types[kind] =
            (CType){.kind = kind, .bare = &checker->basic_types[kind], .is_dependent = kind == CTYPE_DEPENDENT};
    checker->constructor_name = intern_string(context, "constructor()");
    checker->destructor_name = intern_string(context, "destructor()");
    checker->conversion_name = intern_string(context, "operator");
    checker->assignment_name = intern_string(context, "operator=");
    checker->global = new_scope(checker, SCOPE_NAMESPACE, NULL);
    checker->global->library_path = "";
    checker->body = NEW(checker->arena, Body);

    checker->system = library_system_declarations(unit->library);
    checker->has_libcu = !range_is_empty(checker->system) && library_is_included(unit->library, "kcc/libcu/common.h");
}

static _Noreturn void return_to(Checker *checker, Attempt *attempt) {
    for (Frame *frame = checker->frame; frame != attempt->frame; frame = frame->outer)
        if (frame->progress) *frame->progress = NOT_STARTED;
    checker->frame = attempt->frame;
    checker->body = attempt->body;
    checker->body->unevaluated = attempt->unevaluated;
    checker->nesting = attempt->nesting;
    checker->attempt = attempt->outer;
    checker->sequel = attempt->outer_sequel;
    checker->excuse = attempt->outer_excuse;
    longjmp(attempt->recovery, 1);
}

static void abandon(Checker *checker, AttemptKind needed) {
    Attempt *attempt = checker->attempt;
    while (attempt && attempt->kind < needed) attempt = attempt->outer;
    if (attempt) return_to(checker, attempt);
}

bool attempt(Checker *checker, AttemptKind kind, void (*work)(Checker *checker, void *data), void *data) {
    Attempt current;
    current.outer = checker->attempt;
    current.outer_sequel = checker->sequel;
    current.outer_excuse = checker->excuse;
    current.kind = kind;
    current.frame = checker->frame;
    current.body = checker->body;
    current.nesting = checker->nesting;
    current.unevaluated = checker->body->unevaluated;
    if (setjmp(current.recovery)) return false;
    *(kind == ATTEMPT_REPORTING     ? &checker->sequel
      : kind == ATTEMPT_UNUSED_CODE ? &checker->excuse
                                    : &checker->attempt) = &current;
    work(checker, data);
    checker->attempt = current.outer;
    checker->sequel = current.outer_sequel;
    checker->excuse = current.outer_excuse;
    return true;
}

/* After a refusal there is no telling what else follows from it. */
static _Noreturn void carry_on(Checker *checker) {
    if (checker->sequel && !checker->has_refused && checker->context->error_count < SHOWN_ERRORS)
        return_to(checker, checker->sequel);
    unwind(checker->context);
}

void excuse_unused_code(Checker *checker) {
    if (checker->excuse && !checker->attempt) return_to(checker, checker->excuse);
}

void distrust_names(Checker *checker, TokenRange tokens) {
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        if (token->kind == TOKEN_IDENTIFIER) map_put_pointer(checker->arena, &checker->distrusted, token->name, token);
}

void pass_over_if_distrusted(Checker *checker, const Name *name) {
    if (!checker->attempt && map_get_pointer(&checker->distrusted, name)) carry_on(checker);
}

static bool is_built_in(const Checker *checker, Location location) {
    const Source *source = source_at(checker->context, location);
    return !source || source->built_in;
}

typedef struct {
    Location location;
    const char *name; /* NULL unless something was instantiated there */
} Cause;

typedef VECTOR(Cause) Causes;

static void add_routine_cause(Checker *checker, Causes *causes, const Routine *routine) {
    bool is_instance = routine->generic || routine->is_implicit || (routine->record && routine->record->generic);
    vector_push(checker->arena, causes,
                ((Cause){routine->first_use, is_instance ? spell_routine(checker, routine) : NULL}));
}

/* What led to the present work, latest first: the frames, and then the calls that made the outermost function needed.
 */
static Causes trace_causes(Checker *checker) {
    enum { LONGEST_TRACE = 200 };
    Causes causes = {0};
    const Routine *outermost = NULL;
    for (const Frame *frame = checker->frame; frame && causes.count < LONGEST_TRACE; frame = frame->outer) {
        const char *name = frame->instantiated ? arena_format(checker->arena, "%s%s", frame->instantiated,
                                                              spell_arguments(checker, frame->arguments))
                                               : NULL;
        if (frame->routine)
            add_routine_cause(checker, &causes, outermost = frame->routine);
        else
            vector_push(checker->arena, &causes, ((Cause){frame->location, name}));
    }
    while (outermost && (outermost = outermost->first_user) && causes.count < LONGEST_TRACE)
        add_routine_cause(checker, &causes, outermost);
    return causes;
}

/* An error within the device headers is shown where the user's code led there. */
static _Noreturn void stop(Checker *checker, Location location, const char *message) {
    if (is_built_in(checker, location)) excuse_unused_code(checker);
    if (map_get(&checker->reported, location)) carry_on(checker);
    map_put(checker->arena, &checker->reported, location, checker);
    Causes causes = trace_causes(checker);
    Location shown = location;
    FOR_EACH (Cause, cause, &causes)
        if (is_built_in(checker, shown) && !is_built_in(checker, cause.location)) shown = cause.location;
    report(checker->context, SEVERITY_ERROR, shown, "%s", message);
    if (shown != location && location)
        report(checker->context, SEVERITY_NOTE, location, "within this part of the headers");
    uint32_t count = 0;
    FOR_EACH (Cause, cause, &causes)
        if (cause.name && cause.location && count++ < SHOWN_INSTANTIATIONS)
            report(checker->context, SEVERITY_NOTE, cause.location, "in the instantiation of '%s', needed here",
                   cause.name);
    carry_on(checker);
}

void reject(Checker *checker, Location location, const char *format, ...) {
    abandon(checker, ATTEMPT_SUBSTITUTION);
    Buffer message = {.arena = checker->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    stop(checker, location, buffer_string(&message));
}

void refuse(Checker *checker, Location location, const char *format, ...) {
    abandon(checker, ATTEMPT_HOST_CODE);
    if (checker->excuse) return_to(checker, checker->excuse);
    Buffer message = {.arena = checker->arena};
    buffer_text(&message, "not supported in device code: ");
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    checker->context->unsupported = checker->has_refused = true;
    stop(checker, location, buffer_string(&message));
}

void descend(Checker *checker, Location location) {
    if (++checker->nesting > NESTING_LIMIT)
        refuse(checker, location, "expressions, statements and instantiations nested more than %d deep", NESTING_LIMIT);
}

/* Packs that grow at each step of a runaway recursion would take gigabytes before the nesting limit is met. */
static void limit_instantiation(Checker *checker, Frame *frame) {
    size_t now = checker->arena->reserved, inherited = checker->frame ? checker->frame->memory_before : 0;
    frame->memory_before = inherited || !frame->instantiated ? inherited : now;
    if (inherited && now - inherited > (size_t)INSTANTIATION_MEBIBYTES << 20)
        refuse(checker, frame->location, "an instantiation that takes more than the limit of %d MiB",
               INSTANTIATION_MEBIBYTES);
}

void enter_frame(Checker *checker, Frame *frame, Body *body) {
    limit_instantiation(checker, frame);
    frame->outer = checker->frame;
    frame->body = checker->body;
    if (frame->progress) *frame->progress = UNDER_WAY;
    checker->frame = frame;
    checker->body = body;
    checker->nesting += FRAME_NESTING - 1;
    descend(checker, frame->location);
}

void leave_frame(Checker *checker) {
    Frame *frame = checker->frame;
    if (frame->progress) *frame->progress = DONE;
    checker->frame = frame->outer;
    checker->body = frame->body;
    checker->nesting -= FRAME_NESTING;
}

void refuse_skipped_body(Checker *checker, const Token *brace) {
    if (token_is(brace + 1, "__kcc_host_code")) refuse(checker, brace->location, "the body of a host function");
}

const char *spell_range(Checker *checker, TokenRange tokens) {
    Buffer text = {.arena = checker->arena};
    for (const Token *token = tokens.begin; token < tokens.end && text.count < SHOWN_TEXT; token++) {
        if (token > tokens.begin && token->flags & TOKEN_AFTER_SPACE) buffer_char(&text, ' ');
        if (token->kind == TOKEN_END || token->kind == TOKEN_PRAGMA_UNROLL)
            buffer_text(&text, token_kind_text(token->kind));
        else
            buffer_bytes(&text, token_text(token), token->length);
    }
    return buffer_string(&text);
}

const Token *expect(Checker *checker, const Token *token, TokenKind kind) {
    if (token->kind == kind) return token + 1;
    const char *found = spell_range(checker, (TokenRange){token, token + 1});
    if (kind == TOKEN_IDENTIFIER) reject(checker, token->location, "expected a name before '%s'", found);
    reject(checker, token->location, "expected '%s' before '%s'", token_kind_text(kind), found);
}
