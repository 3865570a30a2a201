/* The preprocessor: from a source file to the tokens of its translation unit.
 *
 * It reads the user's own files only. System and toolkit headers are left to the host compiler; what device code
 * needs from them comes from the embedded library. A context serves one run, as its names point at the macros. */
#pragma once

#include "frontend/preprocess/library.h"

enum { DEFAULT_RUNTIME_VERSION = 13000 }; /* assumed where there is no toolkit */

typedef struct {
    const char *name, *text;
} MemoryHeader;

typedef VECTOR(MemoryHeader) MemoryHeaders;

typedef enum { HEADER_MISSING, HEADER_OF_SYSTEM, HEADER_OF_TOOLKIT } HeaderOwner;

/* What only the host compiler knows. It is asked as seldom as can be. */
typedef struct HostOracle {
    HeaderOwner (*find_header)(struct HostOracle *oracle, const char *name);
    /* The #define lines in force after these #include lines. */
    const char *(*list_macros)(struct HostOracle *oracle, const char *includes);
    /* The text that they come to. */
    const char *(*list_declarations)(struct HostOracle *oracle, const char *includes);
    /* The folder of the toolkit's headers, or NULL. */
    const char *(*toolkit_headers)(struct HostOracle *oracle);
    bool (*has_cccl)(struct HostOracle *oracle);
    /* The toolkit's CUDART_VERSION. */
    uint32_t (*runtime_version)(struct HostOracle *oracle);
    bool has_target_flags; /* such as -march, which define macros of their own */
    /* Thrust, CUB and libcu++ are read from the toolkit. A run that finds that it needs them sets this, and fails. */
    bool reads_cccl;
    bool includes_cccl; /* set by a run that meets an #include of them */
} HostOracle;

typedef struct {
    const char *path;
    const char *text;        /* NUL-terminated; read from `path` if NULL */
    const char *definitions; /* #define, #undef and #include lines that come first; may be NULL */
    Strings directories;     /* searched for headers, in order */
    MemoryHeaders headers;
    HostOracle *oracle; /* may be NULL */
    bool has_cxx20;
    bool expand_system_macros; /* ask the oracle about every name, not only those that conditions test */
    bool skip_host_bodies;     /* a guess: if compiling then fails, preprocess again without it */
    bool for_host;             /* also make the HostText, and leave the library's macros to the host compiler */
    bool plain_line_marks;     /* in it, write #line and not GNU line markers */
} PreprocessOptions;

typedef struct {
    uint32_t begin, end;
} Span;

typedef struct {
    const char *name;
    bool is_standard;
    bool can_move_first; /* including it before all of the user's text would mean the same */
} SystemInclude;

/* The user's text for the host compiler: unexpanded, with the user's headers written out in place. */
typedef struct {
    Buffer text;
    VECTOR(Span) spans; /* of each token. All the tokens from one use of a macro begin at that use */
} HostText;

typedef struct {
    TokenRange tokens; /* `tokens.end` points at TOKEN_END */
    Library *library;
    Strings files;                   /* every file that was read, the main one first */
    VECTOR(const Source *) kept_out; /* headers that only #pragma once kept from being read again */
    VECTOR(SystemInclude) system_includes;
    uint32_t last_skipped; /* the index of the brace of the last host body that was skipped, or 0 */
    HostText host;
} TranslationUnit;

TranslationUnit preprocess(Context *context, const PreprocessOptions *options);

/* Whether it is a header of C, C++ or POSIX, which kcc need not look for. */
bool is_standard_header(const char *name);

/* Whether system headers test a macro of this name, so that it must be defined before them. */
bool configures_system_headers(const char *name);

/* Whether the name is a system header's macro, which stays unexpanded in tokens made for the host. */
bool is_macro_name(const Name *name);

/* Preprocesses text in memory as C++17 for sm_90, with the default floating-point modes. */
TranslationUnit preprocess_text(Context *context, const char *path, const char *text);
