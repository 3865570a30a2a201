/* The checker's state, its errors, and the attempts within which an error is no error. */
#pragma once

#include "frontend/check/entities.h"
#include "frontend/frontend.h"

/* Something that the checker has set out to do. Frames form a stack that explains an error's origin. */
typedef struct Frame {
    struct Frame *outer;
    Progress *progress;
    const char *instantiated;    /* the name of the template or member, if this is an instantiation */
    const Template *substituted; /* the function template, if that is what it is */
    Arguments arguments;
    const Routine *routine; /* or the function whose body is instantiated */
    Location location;
    size_t memory_before; /* the outermost instantiation began; 0 outside any */
    struct Body *body;    /* that was being checked before */
} Frame;

/* The function being checked. Outside any, `routine` is NULL. */
typedef struct Body {
    Routine *routine;
    TokenKind access;   /* of the member whose declaration is being elaborated */
    bool substitutes;   /* this is a substitution's immediate context, where even what kcc lets through is an error */
    const Scope *scope; /* of the expression being checked */
    const Syntax *operation; /* the call or operator whose function is being looked for */
    uint32_t unevaluated;    /* depth within sizeof and its kin */
    Objects temporaries;     /* of the current full expression, that need destroying */
    Object *live;            /* the latest variable in scope that needs destroying */
    Label *break_label, *continue_label;
    Statement *enclosing_switch;
    Map labels;
    CType *declared_result; /* before `auto` in it is deduced */
    VECTOR(Statement *) gotos;
    bool has_returned;
} Body;

struct Checker {
    Context *context;
    Arena *arena;
    const TranslationUnit *unit;
    bool device_by_default;
    bool has_cxx20;
    bool has_libcu; /* whose functions, which are the standard library's here, are all device functions */
    struct TSParser *parser;
    TableMemory table_memory[1024];

    Scope *global;
    Pendings roots;             /* the declarations that name a device space or instantiate a template; no templates */
    Map qualified;              /* by last name: the declarations that name their scope, as `void a::f() {}` does */
    Map template_brackets;      /* by `<`: what its arguments came to when last read */
    VECTOR(Entity *) addresses; /* what constant pointers point into */
    CType basic_types[CTYPE_BASIC_COUNT];
    TokenRange system; /* the declarations of the system's headers, if they are read */
    Routines used;
    Pendings guides;
    VECTOR(Deferred) namespace_bodies;
    const void *host_lambdas;   /* the DeviceLambdas, once one is needed */
    const char *exceeded_limit; /* that made the latest constant evaluation fail, if one did */
    const Name *missing_name;   /* the latest that was found undeclared, and that may stand for any type */
    Routine *vprintf;
    Name *constructor_name, *destructor_name, *conversion_name, *assignment_name;
    uint32_t unnamed_count, instance_count, instantiated_bodies;

    Body *body;
    Frame *frame;
    struct Attempt *attempt; /* the innermost that absorbs errors */
    struct Attempt *sequel;  /* the innermost that reports them */
    struct Attempt *excuse;  /* the innermost in unused code */
    Map reported;            /* by location */
    Map distrusted;          /* the names in statements that had errors */
    bool has_refused;
    uint32_t nesting, spelling_depth;
};

void checker_initialize(Checker *checker, Context *context, const TranslationUnit *unit);

/* The program breaks a rule of the language. */
_Noreturn void reject(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

/* The program may be valid, but uses what kcc cannot compile: `format` names that thing. */
_Noreturn void refuse(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

typedef enum {
    ATTEMPT_REPORTING,    /* absorbs nothing: it is where checking goes on once an error is reported */
    ATTEMPT_UNUSED_CODE,  /* absorbs refusals only, and errors that may come of a gap in the device library */
    ATTEMPT_SUBSTITUTION, /* absorbs rejections only, so that kcc's limits never select another overload */
    ATTEMPT_HOST_CODE,    /* absorbs refusals too */
} AttemptKind;

/* Returns whether `work` finished. If not, what it had under way counts as not started. */
bool attempt(Checker *checker, AttemptKind kind, void (*work)(Checker *checker, void *data), void *data);

/* Leaves code that nothing uses unchecked, if that is what is being checked. */
void excuse_unused_code(Checker *checker);

/* A statement with an error may have failed to declare its names, and errors that follow from that are not shown. */
void distrust_names(Checker *checker, TokenRange tokens);
void pass_over_if_distrusted(Checker *checker, const Name *name);

/* Marks the frame's progress, if any, as under way and then as done. In between, `body` is what is being checked. */
void enter_frame(Checker *checker, Frame *frame, Body *body);
void leave_frame(Checker *checker);

static inline Frame class_frame(const Record *record, Progress *progress) {
    return (Frame){.progress = progress,
                   .instantiated = record->generic ? record->tag.name->text : NULL,
                   .arguments = record->arguments,
                   .location = record->first_use};
}

/* Every recursion over the user's input passes through these, which bound the depth of the stack. */
void descend(Checker *checker, Location location);
static inline void ascend(Checker *checker) {
    checker->nesting--;
}

static inline bool is_library_token(const Checker *checker, const Token *token) {
    return (uintptr_t)token < (uintptr_t)checker->unit->tokens.begin ||
           (uintptr_t)token > (uintptr_t)checker->unit->tokens.end;
}

static inline bool is_system_token(const Checker *checker, const Token *token) {
    return (uintptr_t)token >= (uintptr_t)checker->system.begin && (uintptr_t)token < (uintptr_t)checker->system.end;
}

/* Whether a function declared here is a device function even if it does not say so. */
static inline bool implies_device(const Checker *checker, const Scope *scope, const Token *token) {
    while (scope->record) scope = scope->record->tag.scope;
    if (is_system_token(checker, token) && scope->kind != SCOPE_BLOCK) return checker->has_libcu && scope->parent;
    return scope->kind == SCOPE_BLOCK || checker->device_by_default || is_library_token(checker, token);
}

/* The preprocessor may have taken the braces for a host function's and emptied them. The driver then tries again. */
void refuse_skipped_body(Checker *checker, const Token *brace);

/* The tokens' text, for messages. */
const char *spell_range(Checker *checker, TokenRange tokens);

/* The token after `token`, which must be of this kind. */
const Token *expect(Checker *checker, const Token *token, TokenKind kind);
