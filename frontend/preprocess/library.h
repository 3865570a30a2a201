/* The device headers of frontend/include/, embedded and indexed by name when kcc is built.
 *
 * A declaration is lexed only when its name is looked up, and is found only if the program includes its header.
 * The program's macros do not reach into it. */
#pragma once

#include "frontend/preprocess/token.h"

typedef struct Library Library;

typedef struct {
    /* Whole namespace-level declarations, in the order of the headers, ending in TOKEN_END: outline_namespace
     * splits them. One that declares several names is given once only, for whichever is asked for first. */
    TokenRange tokens;
    bool is_namespace; /* the name is a namespace, whose members are looked up through its path */
} LibraryFinding;

/* Looks for `name` in the namespace `path`: "" for the global one, or such as "std" and "nvcuda::wmma". Operators are
 * named as in the outline. A miss costs one probe of a hash table. */
LibraryFinding library_lookup(Library *library, const char *path, const Name *name);

/* Whether library_lookup would find anything, now or earlier. */
bool library_declares(const Library *library, const char *path, const Name *name);

/* The declarations of the system headers that the program includes, as the host compiler preprocesses them. Empty
 * unless the options ask for all of the system's macros too. */
TokenRange library_system_declarations(Library *library);

bool library_is_included(const Library *library, const char *header);
/* With its macros expanded. */
const char *library_header_text(const char *header);

/* The header that would declare `name` but is not included, or NULL. For error messages. */
const char *library_missing_header(const Library *library, const Name *name);
