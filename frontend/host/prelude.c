/* What the host compiler reads before the user's text. */
#include "frontend/host/rewriter.h"

/* cuda_runtime.h shows its C++ overloads only under __CUDACC__, but then includes headers that only nvcc can read. So
 * its other parts come first, and the guards of those headers are set by hand. */
static const char toolkit_runtime[] = "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
                                      "#include <cuda_runtime_api.h>\n"
                                      "#include <library_types.h>\n"
                                      "#include <channel_descriptor.h>\n"
                                      "#include <driver_functions.h>\n"
                                      "#include <vector_functions.h>\n"

                                      "#include <utility>\n"

                                      "#include <crt/host_config.h>\n"
                                      "#define __COMMON_FUNCTIONS_H__\n"
                                      "#define __DEVICE_FUNCTIONS_H__\n"
                                      "#define __DEVICE_LAUNCH_PARAMETERS_H__\n"
                                      "#define __CUDACC__\n"
                                      "#include <cuda_runtime.h>\n"
                                      "#undef __CUDACC__\n"
                                      "#undef __DEVICE_LAUNCH_PARAMETERS_H__\n"
                                      "#include <device_launch_parameters.h>\n"
                                      "#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n";

static const char implicit_headers[] =
    "#include <assert.h>\n#include <ctype.h>\n#include <limits.h>\n#include <math.h>\n"
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n"
    "#include <new>\n";

/* A stub learns its own address from the assembly, where assembly.c puts its label in the place of `self`.
 * The parameters' total size goes along, to be compared with that on the device. */
static const char launch_support[] =
    "#define __NVCC__ 1\n"
    "#define __KCC__ 1\n"
    "#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)\n"
    "#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)\n"
    "#define __CUDACC_VER_BUILD__ 0\n"
    "#ifdef __clang__\n"
    "#define __kcc_opaque __attribute__((noinline, optnone, unused))\n"
    "#else\n"
    "#define __kcc_opaque __attribute__((noipa, unused))\n"
    "#endif\n"
    "#define __kcc_device_only __kcc_opaque __attribute__((error(\"host code cannot call a __device__ function\")))\n"
    "extern \"C\" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t shared = 0, cudaStream_t "
    "stream = 0);\n"
    "extern \"C\" cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream);\n"
    "static inline void __kcc_launch_kernel(const void *kernel, const volatile void **arguments) {\n"
    "    dim3 grid, block;\n"
    "    size_t shared;\n"
    "    cudaStream_t stream;\n"
    "    if (__cudaPopCallConfiguration(&grid, &block, &shared, &stream) == cudaSuccess)\n"
    "        cudaLaunchKernel(kernel, grid, block, const_cast<void **>(arguments), shared, stream);\n"
    "}\n"
    "template <size_t... sizes> struct __kcc_sum { enum { value = 0 }; };\n"
    "template <size_t size, size_t... rest> struct __kcc_sum<size, rest...> { enum { value = size + "
    "__kcc_sum<rest...>::value }; };\n"
    "#define __kcc_launch(self, ...) const void *__kcc_kernel; \\\n"
    "    __asm__(\"movq \" #self \"_%c1@GOTPCREL(%%rip), %0\" : \"=r\"(__kcc_kernel) : "
    "\"n\"(int(__kcc_sum<__VA_ARGS__>::value))); \\\n"
    "    __kcc_launch_kernel(__kcc_kernel, __kcc_arguments)\n";

/* The functions that CUDA adds to the host's math library. */
static const char host_math[] =
    "#define __KCC_PAIR(R, A, B, least, most) \\\n"
    "    static inline R least(A a, B b) { return R(a) < R(b) ? R(a) : R(b); } \\\n"
    "    static inline R most(A a, B b) { return R(a) > R(b) ? R(a) : R(b); }\n"
    "#define __KCC_REALS(R, A, B) static inline R min(A a, B b) { return fmin(R(a), R(b)); } \\\n"
    "    static inline R max(A a, B b) { return fmax(R(a), R(b)); }\n"
    "#define __KCC_REAL(name, value) extern \"C\" inline double name(double x) throw() { return value; } \\\n"
    "    extern \"C\" inline float name##f(float x) throw() { return float(name(double(x))); }\n"
    "#define __KCC_OVERLOAD(name) static inline float name(float x) { return name##f(x); }\n"
    "typedef long long __kcc_long;\n"
    "typedef unsigned long long __kcc_unsigned;\n"
    "#define __KCC_EXTREMES(S, U) __KCC_PAIR(S, S, S, min, max) __KCC_PAIR(U, U, U, min, max) \\\n"
    "    __KCC_PAIR(U, S, U, min, max) __KCC_PAIR(U, U, S, min, max)\n"
    "__KCC_EXTREMES(int, unsigned) __KCC_EXTREMES(long, size_t) __KCC_EXTREMES(__kcc_long, __kcc_unsigned)\n"
    "__KCC_PAIR(unsigned, unsigned, unsigned, umin, umax) __KCC_PAIR(__kcc_long, __kcc_long, __kcc_long, llmin, "
    "llmax)\n"
    "__KCC_PAIR(__kcc_unsigned, __kcc_unsigned, __kcc_unsigned, ullmin, ullmax)\n"
    "__KCC_REALS(float, float, float) __KCC_REALS(double, double, double)\n"
    "__KCC_REALS(double, float, double) __KCC_REALS(double, double, float)\n"
    "#if __GLIBC_MINOR__ < 41\n"
    "__KCC_REAL(sinpi, x == floor(x) ? 0 * x : sin(M_PI * remainder(x, 2)))\n"
    "__KCC_REAL(cospi, sinpi(0.5 - fabs(remainder(x, 2))))\n"
    "#endif\n"
    "#if __GLIBC_MINOR__ < 42\n"
    "__KCC_REAL(rsqrt, 1 / sqrt(x))\n"
    "#endif\n"
    "__KCC_REAL(rcbrt, 1 / cbrt(x)) __KCC_REAL(normcdf, erfc(-x * M_SQRT1_2) / 2)\n"
    "__KCC_OVERLOAD(sinpi) __KCC_OVERLOAD(cospi) __KCC_OVERLOAD(rsqrt) __KCC_OVERLOAD(rcbrt) __KCC_OVERLOAD(normcdf)\n"
    "static inline void sincos(float x, float *s, float *c) { sincosf(x, s, c); }\n"
    "static inline void sincospi(double x, double *s, double *c) { *s = sinpi(x), *c = cospi(x); }\n"
    "static inline void sincospif(float x, float *s, float *c) { *s = sinpif(x), *c = cospif(x); }\n";

/* Without __CUDACC__ the toolkit's header is empty, yet signatures and using-declarations name these. */
static const char cooperative_groups[] =
    "namespace cooperative_groups {\n"
    "struct thread_group {};\n"
    "struct thread_block : thread_group {};\n"
    "struct grid_group : thread_group {};\n"
    "struct cluster_group : thread_group {};\n"
    "struct coalesced_group : thread_group {};\n"
    "template <unsigned, class = void> struct thread_block_tile : thread_group {};\n"
    "template <unsigned = 1024> struct block_tile_memory {};\n"
    "template <class> struct plus {};\ntemplate <class> struct less {};\ntemplate <class> struct greater {};\n"
    "template <class> struct bit_and {};\ntemplate <class> struct bit_or {};\ntemplate <class> struct bit_xor {};\n"
    "thread_block this_thread_block();\n"
    "grid_group this_grid();\n"
    "}\n";

static const char matrix_fragments[] =
    "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
    "namespace nvcuda { namespace wmma {\n"
    "struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;\n"
    "namespace precision { struct tf32; }\n"
    "enum layout_t { mem_row_major, mem_col_major };\n"
    "template <class, int, int, int, class, class = void> struct fragment {};\n"
    "} }\n";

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

static void write_movable_includes(Rewriter *rewriter, bool standard, Buffer *out) {
    FOR_EACH (SystemInclude, include, &rewriter->unit->system_includes) {
        const char *line = arena_format(&rewriter->context->arena, "#include <%s>\n", include.name);
        if (include.can_move_first && include.is_standard == standard && !strstr(buffer_string(out), line))
            buffer_text(out, line);
    }
}

void write_standard_headers(Rewriter *rewriter, Buffer *out) {
    mark_as_system_header(rewriter, out);
    if (!mentions(rewriter, "std") || !may_call_special_function(rewriter))
        buffer_text(out, "#define _GLIBCXX_BITS_SPECFUN_H\n");
    buffer_text(out, implicit_headers);
    if (mentions(rewriter, "std")) /* programs rely on what the special functions bring with them */
        buffer_text(out, "#include <limits>\n#ifdef __GLIBCXX__\n#include <bits/stl_algobase.h>\n#endif\n");
    write_movable_includes(rewriter, true, out);
}

void write_runtime(Rewriter *rewriter, Buffer *out) {
    mark_as_system_header(rewriter, out);
    buffer_text(out, rewriter->options->is_emulated ? "#include <cuda_runtime.h>\n" : toolkit_runtime);
    write_qualifiers(out);
    buffer_text(out, launch_support);
    buffer_text(out, host_math);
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

void write_device_declarations(Rewriter *rewriter, Buffer *out) {
    if (library_is_included(rewriter->unit->library, "cooperative_groups.h")) buffer_text(out, cooperative_groups);
    if (library_is_included(rewriter->unit->library, "mma.h")) buffer_text(out, matrix_fragments);
    for (const Token *token = rewriter->unit->tokens.begin; token < rewriter->unit->tokens.end; token++)
        if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_LEFT_PAREN &&
            !edit_of(&rewriter->edits, token)->is_deleted && name_uses(rewriter, token->name) & NAME_IN_DUAL_CODE)
            declare_intrinsic(rewriter, token->name, out);
    buffer_text(out, "#define __CUDACC__ 1\n");
}
