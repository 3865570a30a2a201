/* What the host compiler reads before the user's text. The fixed parts are the files of prelude/. */
#include <stdlib.h>

#include "frontend/host/rewrite/rewriter.h"
#include "support/system/embed.h"

EMBED_TEXT(prelude_standard, "frontend/host/rewrite/prelude/standard.hpp");
EMBED_TEXT(prelude_toolkit, "frontend/host/rewrite/prelude/toolkit.hpp");
EMBED_TEXT(prelude_launch, "frontend/host/rewrite/prelude/launch.hpp");
EMBED_TEXT(prelude_math, "frontend/host/rewrite/prelude/math.hpp");
EMBED_TEXT(prelude_groups, "frontend/host/rewrite/prelude/groups.hpp");
EMBED_TEXT(prelude_fragments, "frontend/host/rewrite/prelude/fragments.hpp");
EMBED_TEXT(prelude_barrier, "frontend/host/rewrite/prelude/barrier.hpp");

static bool mentions(Rewriter *rewriter, const char *word) {
    return name_uses(rewriter, intern_string(rewriter->context, word)) & NAME_ON_HOST;
}

/* The special functions are four fifths of the time that libstdc++'s <cmath> takes. */
static bool may_call_special_function(const Rewriter *rewriter) {
    static const char prefixes[][13] = {"assoc_l", "beta",     "comp_ellint_", "cyl_",         "ellint_", "expint",
                                        "hermite", "laguerre", "legendre",     "riemann_zeta", "sph_"};
    for (const Token *token = rewriter->unit->tokens.begin; token < rewriter->unit->tokens.end; token++) {
        if (token->kind != TOKEN_IDENTIFIER || token[1].kind != TOKEN_LEFT_PAREN) continue;
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            if (strncmp(token->name->text, prefixes[i], strlen(prefixes[i])) == 0) return true;
    }
    return false;
}

static void write_qualifiers(Buffer *out) {
    for (TokenKind kind = TOKEN_GLOBAL; kind <= TOKEN_NOINLINE; kind++) {
        const char *definition = kind == TOKEN_FORCEINLINE ? " inline __attribute__((always_inline))"
                                 : kind == TOKEN_ALIGN     ? "(alignment) __attribute__((aligned(alignment)))"
                                 : kind >= TOKEN_LAUNCH_BOUNDS && kind <= TOKEN_CLUSTER_DIMS ? "(...)"
                                                                                             : "";
        buffer_format(out, "#undef %s\n#define %s%s\n", token_kind_text(kind), token_kind_text(kind), definition);
    }
}

/* -pedantic would object to the marker itself. */
void mark_as_system_header(const Rewriter *rewriter, Buffer *out) {
    if (!rewriter->options->plain_line_marks) buffer_text(out, "# 1 \"<kcc>\" 3\n");
}

/* Those of C, under either name. */
static bool is_quick_to_read(Arena *arena, const char *standard_header) {
    return strchr(standard_header, '.') ||
           (standard_header[0] == 'c' && is_standard_header(arena_format(arena, "%s.h", standard_header + 1)));
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Only the slow headers, and the standard ones sorted, so that many files share one precompiled prelude. */
static void write_movable_includes(Rewriter *rewriter, bool standard, Buffer *out) {
    Arena *arena = &rewriter->context->arena;
    Strings names = {0};
    FOR_EACH (SystemInclude, include, &rewriter->unit->system_includes)
        if (include.can_move_first && include.is_standard == standard &&
            !(standard && is_quick_to_read(arena, include.name)))
            vector_push(arena, &names, include.name);
    if (standard && names.count) qsort(names.items, names.count, sizeof *names.items, compare_names);
    FOR_EACH (const char *, name, &names) buffer_format(out, "#include <%s>\n", name);
}

void write_standard_headers(Rewriter *rewriter, Buffer *out) {
    mark_as_system_header(rewriter, out);
    if (!mentions(rewriter, "std") || !may_call_special_function(rewriter))
        buffer_text(out, "#define _GLIBCXX_BITS_SPECFUN_H\n");
    buffer_text(out, prelude_standard);
    if (mentions(rewriter, "std")) /* programs rely on what the special functions bring with them */
        buffer_text(out, "#include <limits>\n#ifdef __GLIBCXX__\n#include <bits/stl_algobase.h>\n#endif\n");
    write_movable_includes(rewriter, true, out);
}

void write_runtime(Rewriter *rewriter, Buffer *out) {
    mark_as_system_header(rewriter, out);
    buffer_text(out, rewriter->options->is_emulated ? "#include <cuda_runtime.h>\n" : prelude_toolkit);
    write_qualifiers(out);
    buffer_text(out, prelude_launch);
    buffer_text(out, prelude_math);
    write_movable_includes(rewriter, false, out);
}

static bool is_math_function(Rewriter *rewriter, const char *name) {
    static const char names[] = " cosf exp10f expf log10f log2f logf powf sincosf sinf tanf tanhf ";
    return strstr(names, arena_format(&rewriter->context->arena, " %s ", name));
}

/* Host code must not run them, but the host compiler has to know their types. glibc declares __expf and its kin. */
static void declare_intrinsic(Rewriter *rewriter, const Name *name, Buffer *out) {
    bool is_intrinsic = strncmp(name->text, "atomic", 6) == 0 || strncmp(name->text, "clock64", 7) == 0 ||
                        (strncmp(name->text, "__", 2) == 0 && strncmp(name->text, "__builtin", 9) != 0);
    if (!is_intrinsic || name_uses(rewriter, name) & NAME_OF_OTHER || is_math_function(rewriter, name->text + 2))
        return;
    Outline outline = outline_namespace(rewriter->context, library_lookup(rewriter->unit->library, "", name).tokens);
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        const DeclaredName *function = declared_function(declaration);
        if (!function || !is_device_only(declaration)) continue;
        const Token *begin =
            declaration->template_header.end ? declaration->template_header.end : declaration->tokens.begin;
        const char *signature = spell_tokens(rewriter->context, (TokenRange){begin, function->parameters.end});
        if (strstr(signature, "half") || strstr(signature, "bfloat") || strstr(signature, "__kcc")) continue;
        buffer_format(out, "%s %s %s { __builtin_trap(); }\n",
                      spell_tokens(rewriter->context, declaration->template_header),
                      declaration->flags & (DECLARED_INLINE | DECLARED_STATIC) ? "" : "inline", signature);
    }
}

/* These headers of the device library serve the host as they are. */
static void write_libcu(const Library *library, Buffer *out) {
    static const char headers[][20] = {"kcc/libcu/common.h", "cuda/atomic", "cuda/std/bit", "cuda/std/complex",
                                       "cuda/std/span"};
    if (!library_is_included(library, headers[0])) return;
    buffer_text(out,
                "#include <cmath>\n#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n#include <utility>\n"
                "namespace cuda { namespace std { using namespace ::std; } }\n");
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (library_is_included(library, headers[i])) buffer_format(out, "%s\n", library_header_text(headers[i]));
}

void write_device_declarations(Rewriter *rewriter, Buffer *out) {
    write_libcu(rewriter->unit->library, out);
    if (library_is_included(rewriter->unit->library, "cooperative_groups.h")) buffer_text(out, prelude_groups);
    if (library_is_included(rewriter->unit->library, "mma.h")) buffer_text(out, prelude_fragments);
    if (library_is_included(rewriter->unit->library, "cuda/barrier")) buffer_text(out, prelude_barrier);
    for (const Token *token = rewriter->unit->tokens.begin; token < rewriter->unit->tokens.end; token++)
        if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_LEFT_PAREN &&
            !edit_of(&rewriter->edits, token)->is_deleted && name_uses(rewriter, token->name) & NAME_IN_DUAL_CODE)
            declare_intrinsic(rewriter, token->name, out);
    buffer_text(out, "#define __CUDACC__ 1\n");
}
