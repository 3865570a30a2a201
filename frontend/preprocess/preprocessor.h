/* The state that the preprocessor's parts share. */
#pragma once

#include "frontend/preprocess/lexer.h"
#include "frontend/preprocess/preprocess.h"
#include "support/map.h"

enum {
    INCLUDE_DEPTH_LIMIT = 200,
    INCLUDE_COUNT_LIMIT = 100000,
    MACRO_NESTING_LIMIT = 256,
    MACRO_PARAMETER_LIMIT = 1024,
    SAVED_MACRO_LIMIT = 4096,
    EXPANSION_TOKEN_LIMIT = 1 << 21, /* made by one use of a macro, intermediate ones included */
    EXPANSION_WORK_LIMIT = 1 << 25,  /* the same, for all uses together */
    UNIT_TOKEN_LIMIT = 6000000,
};

typedef VECTOR(Token) Tokens;

typedef enum {
    MACRO_NONE, /* the name is known not to be a macro */
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_COUNTER,
    MACRO_RUNTIME_VERSION,
    MACRO_DATE,
    MACRO_TIME,
    MACRO_PRAGMA,
    MACRO_CONDITION_OPERATOR, /* __has_include and its kin */
} MacroKind;

/* In a body, `partner` is 1 plus the index of the parameter that a token names, or 0. */
typedef struct Macro {
    MacroKind kind;
    Name *name;
    Location location;
    const Token *body;
    uint32_t body_count, parameter_count;
    bool variadic;    /* the last parameter takes the rest */
    bool substitutes; /* it has parameters or ##, so the body cannot be read as it stands */
    bool of_system;   /* the host compiler has its own definition */
    bool active;      /* being expanded */
    const char *text; /* the definition from the name on, `length` bytes of it */
    uint32_t length;
} Macro;

/* A run of tokens that is being rescanned: an expansion, or an argument if `macro` is NULL. */
typedef struct {
    const Token *next, *end;
    Macro *macro;
    Location use; /* replaces the tokens' locations, unless 0 */
} Frame;

/* How a file's text goes to the host compiler. */
typedef enum {
    TEXT_AS_WRITTEN,
    TEXT_EXPANDED, /* its tokens and definitions only: CCCL's macros and conditions are meant for nvcc */
    TEXT_WITHHELD, /* the host compiler reads the file itself */
} HostForm;

typedef struct {
    const char *path, *text; /* no text: there is no such file */
    uint32_t length;
    uint64_t identity;
    Name *guard; /* if this is defined, the file holds nothing */
    bool was_read, of_toolkit;
    HostForm host_form;
} File;

/* A file that is being read. */
typedef struct {
    Lexer lexer;
    File *file;
    Source *source;
    uint32_t next_directory;  /* where #include_next resumes */
    uint32_t condition_floor; /* how many conditionals were open on entry */
    const char *first_token;
    Name *guard; /* tested by an #ifndef that comes first, and that has no #else so far */
    HostForm host_form;
    const char *copied; /* the host text has all before this */
} Inclusion;

typedef struct {
    Location location;
    bool taken, has_else;
    bool deferred; /* left in the library's text, to be decided when kcc runs */
} Conditional;

typedef struct {
    const File *from, *to;
} IncludeEdge;

/* What the build-time indexer learns beside the tokens. */
typedef struct {
    VECTOR(Macro *) macros;
    VECTOR(IncludeEdge) edges;
} Indexing;

typedef struct {
    Name *name;
    Macro *macro;
} SavedMacro;

typedef struct {
    bool has_unknown_header, knows_library_features;
    Strings toolkit_headers;
    const char *driver_header;  /* the text of cuda.h, once it is needed */
    uint32_t answered_includes; /* 1 plus the number of system includes that `definitions` covers */
    Map definitions;            /* from a name to its #define line, from the name on */
    bool configured;            /* the user has defined a macro that system headers may test */
} SystemMacros;

typedef struct Preprocessor {
    Context *context;
    const PreprocessOptions *options;
    TranslationUnit unit;
    Indexing *indexing;

    VECTOR(Inclusion) inclusions;
    Inclusion *current;
    Map files, once_only; /* by path, and by identity */
    uint32_t include_count;
    VECTOR(Conditional) conditionals;
    const char *directive_start;

    Macro no_macro;
    VECTOR(Frame) frames;
    ArenaMark scratch_mark;
    uint32_t frame_floor; /* frames below this belong to an outer argument or directive */
    uint32_t nesting, expansion_size, counter;
    uint64_t expansion_work;
    bool reading_argument; /* the frame at the floor ends the input */
    bool in_condition, in_library;
    bool skips_host_bodies; /* until something is defined whose use in one could matter outside it */
    uint8_t pending_space;  /* for the first token of an expansion */
    uint32_t use_begin;     /* where the outermost use of a macro starts in the host text */
    VECTOR(SavedMacro) saved_macros;
    Name *variadic_name, *variadic_option, *defined;

    Tokens output, line;
    VECTOR(uint32_t) open_brackets;
    uint8_t pack;
    VECTOR(uint8_t) pack_stack;

    SystemMacros system;
    bool omits_thrust_or_cub, omits_libcu; /* the first two include each other and the third */
} Preprocessor;

/* preprocess.c */
Preprocessor *preprocessor_new(Context *context, const PreprocessOptions *options);
TranslationUnit preprocessor_run(Preprocessor *preprocessor);
/* Emits the rest of the current inclusion and of those below it. */
void emit_remaining_tokens(Preprocessor *preprocessor);

/* output.c */
void emit_token(Preprocessor *preprocessor, const Token *token);
/* Counts tokens that macros make against the limits. */
void count_expansion(Preprocessor *preprocessor, uint32_t tokens, Location use);
/* Pairs the last brackets, and ends the output with TOKEN_END. */
void finish_output(Preprocessor *preprocessor, Location end);

/* macro.c */
void define_builtin_macros(Preprocessor *preprocessor);
/* Reads a definition, from the name to the end of the line. The macro is not yet in force. */
Macro *parse_macro(Preprocessor *preprocessor, Lexer *lexer);
Macro *parse_system_macro(Preprocessor *preprocessor, const char *text, size_t length);
void define_macro(Preprocessor *preprocessor, Macro *macro);
Macro *find_unseen_macro(Preprocessor *preprocessor, Name *name);

static inline Macro *find_macro(Preprocessor *preprocessor, Name *name) {
    Macro *macro = name->macro ? name->macro : find_unseen_macro(preprocessor, name);
    return macro->kind == MACRO_NONE ? NULL : macro;
}

/* `#define UNROLL #pragma unroll` works with nvcc, which reads the preprocessor's output again. */
static inline bool stands_for_pragma(const Macro *macro) {
    return macro->body_count > 2 && macro->body->kind == TOKEN_HASH && token_is(macro->body + 1, "pragma");
}

/* expand.c */
void next_unexpanded(Preprocessor *preprocessor, Token *token);
void next_expanded(Preprocessor *preprocessor, Token *token);
/* Expands the tokens by themselves, into the scratch arena. */
Tokens expand_tokens(Preprocessor *preprocessor, const Token *tokens, uint32_t count);

/* substitute.c */
Tokens substitute(Preprocessor *preprocessor, const Macro *macro, const Tokens *arguments, Location use);

/* directive.c */
void run_directive(Preprocessor *preprocessor, const Token *hash);
/* The rest of the directive, expanded, in the scratch arena. */
Tokens expand_line(Preprocessor *preprocessor);

/* pragma.c: returns whether the host compiler should see it too */
bool run_pragma(Preprocessor *preprocessor, Lexer *lexer, Location location);

/* condition.c */
bool evaluate_condition(Preprocessor *preprocessor, Location location);
bool is_defined(Preprocessor *preprocessor, Name *name);

/* include.c */
void enter_main_file(Preprocessor *preprocessor);
void enter_source(Preprocessor *preprocessor, Source *source, uint32_t begin, uint32_t end);
/* Returns false at the end of the outermost one. */
bool leave_file(Preprocessor *preprocessor);
void run_include(Preprocessor *preprocessor, bool is_next);
bool has_include(Preprocessor *preprocessor, bool is_next);
void mark_once_only(Preprocessor *preprocessor);

/* system.c */
bool system_header_exists(Preprocessor *preprocessor, const char *name);
void include_system_header(Preprocessor *preprocessor, const char *name, Location location);
void choose_assert(Preprocessor *preprocessor);

/* The macro that a system header has defined under this name, or NULL. */
Macro *import_system_macro(Preprocessor *preprocessor, Name *name);

/* cccl.c */
bool is_cccl_header(const char *name);
void define_cccl_macros(Preprocessor *preprocessor);
/* Returns the standard header that does for one of libcu++, if the device library has none of its own; else `name`. */
const char *stand_in_for_cccl(Preprocessor *preprocessor, const char *name, Location location);
void check_for_uses_of_cccl(Preprocessor *preprocessor);

static inline bool omits_cccl(const Preprocessor *preprocessor) {
    return preprocessor->omits_thrust_or_cub || preprocessor->omits_libcu;
}

/* host_text.c: each does nothing unless the options ask for the host text */
uint32_t host_offset(const Preprocessor *preprocessor, const char *at);
void host_copy_up_to(Preprocessor *preprocessor, const char *end);
/* Notes where the token that has just been emitted lies in the text. */
void host_place_token(Preprocessor *preprocessor, const Token *token);
/* These three deal with the directive that has just been read. */
void host_drop_directive(Preprocessor *preprocessor);
void host_pass_directive(Preprocessor *preprocessor);
void host_define_as_nothing(Preprocessor *preprocessor, const Name *name);
/* Blanks out the use of a macro that has just ended, unless it has made tokens. */
void host_drop_use(Preprocessor *preprocessor);
void host_replace_with_system_include(Preprocessor *preprocessor, const char *name);
typedef enum { MARK_PLAIN, MARK_ENTER, MARK_RETURN } LineMarkKind;
void host_mark_line(Preprocessor *preprocessor, LineMarkKind kind);

/* host_bodies.c */
void note_macro_for_skipping(Preprocessor *preprocessor, const Macro *macro);
/* Call these when a `__global__`, or a `{`, has just been emitted. */
void note_kernel_for_skipping(Preprocessor *preprocessor);
void skip_host_body(Preprocessor *preprocessor);

const char *system_include_lines(Preprocessor *preprocessor);

/* library.c */
Library *library_new(Preprocessor *preprocessor);
bool library_has_header(const char *name);
void library_include(Library *library, const char *name);
void library_include_standard_headers(Library *library);
/* Parses the macro if an included header defines it. Sets `*is_hidden` if only another header does. */
Macro *library_macro(Library *library, const Name *name, bool *is_hidden);
