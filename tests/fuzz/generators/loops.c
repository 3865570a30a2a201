/* Plain loop nests over arrays, as people write them, and the launches that test what the optimizer does to them.
 *
 * Thread g of n runs loops i to m and j to k. The generator notes each index form that it uses on an array, so a launch
 * can end every array exactly at the edge of its allocation. Launches of many threads keep the arrays apart, aligned or
 * not. Launches of one thread, where no race is possible, make them overlap. */
#include "tests/fuzz/generators/generators.h"
#include "tests/fuzz/generators/loops_grammar.h"

/* The first four have the element type, and the keys are ints. */
typedef enum Array { OUT, MORE, A, B, KEYS, ARRAY_COUNT } Array;
enum { MAX_K = 8, WIDTH = 5, VIEW_SIZE = 48, BINS = 264 };

/* Which elements of a written array belong to thread g. An array that is only read may use any form. */
typedef enum Ownership { CELL, ROW, PADDED_ROW, TRIPLES, COLUMN, SHORT_ROW, QUAD, ANYONE } Ownership;

typedef struct Sizes {
    int n, m, k;
} Sizes;

typedef struct IndexForm {
    const char *text;
    uint16_t needs;
    Ownership ownership;
    struct {
        int n, m, k, nm, nk, mk, constant;
    } extent; /* the coefficients of one more than the greatest index */
} IndexForm;

/* w is 2^32 - 4, and big either small or beyond 32 bits. */
static const IndexForm index_forms[] = {
    {"g", 0, CELL, {.n = 1}},
    {"g * m + i", IN_I, ROW, {.nm = 1}},
    {"(size_t)g * m + i", IN_I, ROW, {.nm = 1}},
    {"g * m + m - 1 - i", IN_I, ROW, {.nm = 1}},
    {"g * m + (i ? i - 1 : 0)", IN_I, ROW, {.nm = 1}},
    {"g * m", IN_I, ROW, {.nm = 1, .m = -1, .constant = 1}},
    {"g * m + (unsigned)@k % m", IN_I, ROW, {.nm = 1}},
    {"g * (m + 4) + i + `0 1 1 2 4`", IN_I, PADDED_ROW, {.nm = 1, .n = 4}},
    {"3 * (g * m + i) + `0 1 2`", IN_I, TRIPLES, {.nm = 3}},
    {"i * n + g", IN_I, COLUMN, {.nm = 1}},
    {"(i + 1) * n + g", IN_I, COLUMN, {.nm = 1, .n = 1}},
    {"g * k + j", IN_J, SHORT_ROW, {.nk = 1}},
    {"4 * g + `0 1 2 3`", 0, QUAD, {.n = 4}},
    {"`0 1`", 0, ANYONE, {.constant = 2}},
    {"g / d", 0, ANYONE, {.n = 1}},
    {"i", IN_I, ANYONE, {.m = 1}},
    {"i", IN_I, ANYONE, {.m = 1}},
    {"i + 1", IN_I, ANYONE, {.m = 1, .constant = 1}},
    {"g + i", IN_I, ANYONE, {.n = 1, .m = 1, .constant = -1}},
    {"m - 1 - i", IN_I, ANYONE, {.m = 1}},
    {"2 * i + `0 1`", IN_I, ANYONE, {.m = 2}},
    {"4 * i + `0 1 2 3`", IN_I, ANYONE, {.m = 4}},
    {"w + (unsigned)i + 4u", IN_I, ANYONE, {.m = 1}},
    {"(unsigned char)(w + i)", IN_I, ANYONE, {.constant = 256}},
    {"(big + (long long)i) `/~d~% %` m", IN_I, ANYONE, {.m = 1}},
    {"min(max((int)i + `(int)g~-~3 (int)g~-~d (int)g~/~64 0`, 0), m - 1)", IN_I, ANYONE, {.m = 1}},
    {"`min((unsigned)i+w,m-1u) min(2u*(unsigned)i,m-1u) ((int)i>=m/2?m-1:(int)i) max(m-3-(int)i,0)`",
     IN_I,
     ANYONE,
     {.m = 1}},
    {"(unsigned)@k % m", IN_I, ANYONE, {.m = 1}},
    {"@k & 255", IN_I, ANYONE, {.constant = 256}},
    {"(int)fmin(fabs(`x y`), (V)(m - 1))", IN_I | FLOATS, ANYONE, {.m = 1}},
    {"j", IN_J, ANYONE, {.k = 1}},
    {"i * k + j", IN_I | IN_J, ANYONE, {.mk = 1}},
    {"i * k + j", IN_I | IN_J, ANYONE, {.mk = 1}},
    {"j * m + i", IN_I | IN_J, ANYONE, {.mk = 1}},
    {"g + i + j", IN_I | IN_J, ANYONE, {.n = 1, .m = 1, .k = 1, .constant = -2}},
};

typedef struct ElementType {
    const char *name, *arithmetic;
    int size;
    char tame_fill, wild_fill;
} ElementType;

static const ElementType element_types[] = {
    {"float", "float", 4, 'f', 'F'},    {"float", "float", 4, 'f', 'F'},
    {"double", "double", 8, 'd', 'D'},  {"unsigned", "unsigned", 4, 'i', 'i'},
    {"int", "unsigned", 4, 'i', 'i'},   {"unsigned char", "unsigned", 1, 'i', 'i'},
    {"short", "unsigned", 2, 'i', 'i'}, {"unsigned long long", "unsigned long long", 8, 'i', 'i'},
};
enum { FLOAT_TYPE_COUNT = 3 };

typedef struct Generator {
    Writer writer;
    const ElementType *type;
    Ownership ownership[2];
    uint64_t forms_used[ARRAY_COUNT];
    bool has_large_grid, strides, is_flat, is_restricted, uses_tiles;
} Generator;

#define LINE(...) write_line(&generator->writer, __VA_ARGS__)
#define RANDOM (&generator->writer.random)

static const char *const array_names[] = {"out", "more", "a", "b", "keys"};

static bool form_fits(const Generator *generator, const IndexForm *form, Array array) {
    if (form->needs & ~generator->writer.allowed) return false;
    if (array <= MORE) return form->ownership == generator->ownership[array];
    if (array == B && generator->uses_tiles && form->extent.nm) return false;
    return array != KEYS || !strchr(form->text, '@');
}

/* Where the loops that an output's forms need are not open, a scalar stands in for its element. */
static void write_element(Generator *generator, Array array) {
    for (size_t tries = 0; tries < 4 * COUNT_OF(index_forms); tries++) {
        uint32_t number = random_below(RANDOM, COUNT_OF(index_forms));
        const IndexForm *form = &index_forms[number];
        if (!form_fits(generator, form, array)) continue;
        generator->forms_used[array] |= (uint64_t)1 << number;
        write_template(&generator->writer,
                       arena_format(generator->writer.text.arena, "%s[%s]", array_names[array], form->text));
        return;
    }
    write_template(&generator->writer, array == KEYS ? "g" : "y");
}

/* For an array used as a pointer, which covers the same elements as the form that starts with `prefix`. */
static void write_array(Generator *generator, Array array, const char *prefix) {
    uint32_t number = 0;
    while (strncmp(index_forms[number].text, prefix, strlen(prefix)) != 0) number++;
    generator->forms_used[array] |= (uint64_t)1 << number;
    buffer_text(&generator->writer.text, array_names[array]);
}

static void write_special(Writer *writer, char symbol) {
    Generator *generator = (Generator *)writer;
    switch (symbol) {
    case 'a': write_element(generator, PICK_OF(RANDOM, A, B)); break;
    case 'o': write_element(generator, PICK_OF(RANDOM, OUT, OUT, MORE)); break;
    case 'k': write_element(generator, KEYS); break;
    case 'q': write_array(generator, B, "4 * i"); break;
    case 'r': write_array(generator, OUT, "g * m + i"); break;
    case 'i': write_array(generator, A, "m - 1 - i"); break;
    case 'p': write_array(generator, B, "i + 1"); break;
    case 'c': write_array(generator, OUT, "(i + 1) * n"); break;
    case '2': write_array(generator, B, "`0 1`"); break;
    case 'Q': write_array(generator, MORE, "4 * g"); break;
    }
}

static void write_statements(Generator *generator, uint32_t count) {
    while (count--) LINE("$S");
}

static void write_loop(Generator *generator, uint16_t loop) {
    static const char *const outer_headers[] = {
        "for (int i = 0; i < m; i++) {",
        "for (`unsigned size_t size_t long short unsigned~char` i = 0; i `< !=` m; i++) {",
        "for (int i = 0; i <= m - 1; ++i) {",
        "for (int i = m - 1; i >= 0; `i-- i-- i-=4 i-=d`) {",
        "for (`int size_t` i = m; i-- > 0;) {",
        "for (int i = (atomicExch(limit, m), 0); i < *limit; i++) {\n`~ ~ if~(x>y)~*limit-=1;`",
        "for (int i = 0; i < m && `x<y y!=x fabs((float)x)<50`; i++) {",
        "for (const T *at = @i, *end = at + m; at `< !=` end; at++) {\nlong i = at - a;\nx += *at;",
        "for (int top = w / 2 + 1, at = top - m, i = 0; at `< !=` top; at++, i++) {",
        "for (unsigned at = w + 3 - m; at `< !=` w + 3; at++) {\nunsigned i = at - (w + 3 - m);",
        "for (int i = `1 g g%4 0`; i < m; i += `1 1 2 3 d`) {",
        "for (int i = 0; i < `min((int)g,m) m-g m/2`; i++) {",
        "for (int i = 0; i < (int)((unsigned)@k % (m + 1)); i++) {",
        "for (unsigned at = w, i = 0; at != w + m; at++, i = at - w) {",
    };
    static const char *const inner_headers[] = {
        "for (int j = 0; j < k; j++) {",
        "for (int j = 0; j < k; j++) {",
        "for (`unsigned size_t` j = 0; j < k; j++) {",
        "for (int j = k - 1; j >= 0; `j-- j-- j-=2`) {",
        "for (int radius = k / 2, at = g - radius, j = 0; at < g + radius; at++, j++) {",
    };
    if (one_in(RANDOM, 10)) LINE("#pragma unroll`~ ~1 ~2 ~4`");
    const char *outer_header = outer_headers[one_in(RANDOM, 3) ? 0 : random_below(RANDOM, COUNT_OF(outer_headers))];
    LINE("%s", loop == IN_I ? outer_header : PICK(RANDOM, inner_headers));
    generator->writer.allowed |= loop;
    uint16_t other = (IN_I | IN_J) & ~generator->writer.allowed;
    if (other && one_in(RANDOM, 3)) {
        if (one_in(RANDOM, 2)) LINE("x = 0;");
        write_statements(generator, random_below(RANDOM, 2));
        write_loop(generator, other);
        if (one_in(RANDOM, 2)) LINE("@o `= +=` x;");
        write_statements(generator, random_below(RANDOM, 2));
    } else {
        bool has_classic_body = !one_in(RANDOM, 3);
        if (has_classic_body) LINE("%s `+= += =` $v;", one_in(RANDOM, 3) ? "x" : "@o");
        write_statements(generator, PICK_OF(RANDOM, 0, 0, 0, 1, 1, 2, 4) + !has_classic_body);
    }
    generator->writer.allowed &= ~loop;
    LINE("}");
}

/* Moves two of the arrays to shared memory. The tiles fit the largest launch. */
static void write_tiles(Generator *generator) {
    LINE("__shared__ __align__(16) T more_tile[4640], b_tile[1200];");
    LINE("{ for (int s = threadIdx.x; s < more_length; s += blockDim.x) more_tile[s] = more[s];"
         " for (int s = threadIdx.x; s < b_length; s += blockDim.x) b_tile[s] = b[s];"
         " more = more_tile, b = b_tile; __syncthreads(); } // keep");
}

static void write_kernel(Generator *generator) {
    const char *qualifier = generator->is_restricted ? "__restrict__ " : "";
    LINE("typedef %s T;\ntypedef %s V;\nstruct Quad { T a, b, c, d; };", generator->type->name,
         generator->type->arithmetic);
    LINE("struct View { int *data, cells[8], limit; };");
    LINE("extern \"C\" __global__ void fuzz(T *%sout, T *%smore, const T *%sa, const T *%sb, const int *keys, "
         "unsigned *bins, T *result, int n, int m, int k, int d, unsigned w, long long big, int more_length, int "
         "b_length) {",
         qualifier, qualifier, qualifier, qualifier);
    if (generator->uses_tiles) write_tiles(generator);
    const char *first = "blockIdx.x * blockDim.x + threadIdx.x";
    if (generator->strides)
        LINE("for (`int int long` g = %s; g < n; g += gridDim.x * blockDim.x) {", first);
    else if (!generator->is_flat)
        LINE("int column = %s, g = (blockIdx.y * blockDim.y + threadIdx.y) * %d + column;\nif (column < %d && g < n) {",
             first, WIDTH, WIDTH);
    else
        LINE("int g = %s;\n`if~(g~<~n) if~(g~>=~n)~return;` {", first);
    LINE("View *view = (View *)(bins + %d) + g;\nint *limit = &view->limit;", BINS);
    LINE("V x = 0, y = `1 (V)g`, best[%d] = {1, 2, 3, 4, 5, 6, 7, 8};", MAX_K);
    write_statements(generator, random_below(RANDOM, 2));
    /* Blocks are merged only in small kernels, and in those with a loop only along y. */
    int loops = generator->has_large_grid ? !generator->is_flat : PICK_OF(RANDOM, 0, 1, 1, 1, 1, 2, 2, 3);
    while (loops--) write_loop(generator, PICK_OF(RANDOM, IN_I, IN_I, IN_I, IN_J));
    if (generator->has_large_grid) LINE("@o `= +=` (V)@a * $v;");
    write_statements(generator, random_below(RANDOM, generator->has_large_grid ? 1 : 3));
    if (strstr(buffer_string(&generator->writer.text), "best[j]") || one_in(RANDOM, 6))
        LINE("for (int j = 0; j < `k k 8`; j++) x = x * 3 + best[j];");
    LINE("result[g] = x + y;\n}");
    if (generator->uses_tiles)
        LINE("{ __syncthreads(); for (int s = threadIdx.x; s < more_length; s += blockDim.x)"
             " atomicAdd(bins + 261, (unsigned)fmin(fabs(more[s] * 64.), 1e9) * (s + 1)); }");
    LINE("}");
}

static int array_length(const Generator *generator, Array array, Sizes sizes) {
    int length = 0;
    for (size_t i = 0; i < COUNT_OF(index_forms); i++) {
        const IndexForm *form = &index_forms[i];
        bool is_reached = !(form->needs & IN_I && !sizes.m) && !(form->needs & IN_J && !sizes.k);
        int extent = sizes.n * (form->extent.n + form->extent.nm * sizes.m + form->extent.nk * sizes.k) +
                     sizes.m * (form->extent.m + form->extent.mk * sizes.k) + sizes.k * form->extent.k +
                     form->extent.constant;
        if (generator->forms_used[array] >> i & 1 && is_reached && extent > length) length = extent;
    }
    return length;
}

typedef enum LaunchKind { ALIGNED, MISALIGNED, OVERLAPPING, LARGE } LaunchKind;

/* In elements. */
typedef struct Placement {
    int buffer, start, length;
} Placement;

/* Moves an output into another array's buffer: onto it, off by a little, meeting it in one element, or beside it. */
static void overlap(Generator *generator, Placement *moved, Placement *other) {
    int distance = PICK_OF(RANDOM, 0, 1, -1, 2, -3, 4, other->length - 1, other->length - 1, 1 - moved->length,
                           1 - moved->length, other->length, other->length / 2);
    if (other->start + distance < 0) other->start = (3 - distance) / 4 * 4;
    moved->buffer = other->buffer;
    moved->start = other->start + distance;
}

static void write_memory(Generator *generator, Buffer *out, Sizes sizes, LaunchKind kind) {
    Placement arrays[ARRAY_COUNT];
    for (Array array = 0; array < ARRAY_COUNT; array++) {
        int start = kind == MISALIGNED ? PICK_OF(RANDOM, 0, 0, 1, 2, 3) : 0;
        arrays[array] = (Placement){array, start, array_length(generator, array, sizes)};
    }
    if (kind == OVERLAPPING) {
        Array moved = PICK_OF(RANDOM, OUT, OUT, MORE);
        bool is_like_keys = generator->type->size == 4 && generator->writer.allowed & INTEGERS;
        overlap(generator, &arrays[moved], &arrays[PICK_OF(RANDOM, A, B, OUT + MORE - moved, is_like_keys ? KEYS : A)]);
    }
    int size = generator->type->size;
    char fill = one_in(RANDOM, 4) ? generator->type->wild_fill : generator->type->tame_fill;
    buffer_text(out, " buffers=");
    for (int buffer = 0; buffer < ARRAY_COUNT; buffer++) {
        int end = 0;
        for (Array array = 0; array < ARRAY_COUNT; array++)
            if (arrays[array].buffer == buffer && arrays[array].start + arrays[array].length > end)
                end = arrays[array].start + arrays[array].length;
        buffer_format(out, "%c%d,", buffer == KEYS ? 'i' : fill, end * (buffer == KEYS ? 4 : size));
    }
    buffer_format(out, "i%d,%c%d arguments=", 4 * BINS + VIEW_SIZE * sizes.n, fill, sizes.n * size);
    for (Array array = 0; array < ARRAY_COUNT; array++)
        buffer_format(out, "%d+%d,", arrays[array].buffer, arrays[array].start * (array == KEYS ? 4 : size));
    buffer_format(out, "%d+0,%d+0", ARRAY_COUNT, ARRAY_COUNT + 1);
}

/* A large grid is one in which the optimizer merges blocks and treats borders apart. Nearly all of its threads fail the
 * kernel's guard. */
static void write_shape(Generator *generator, Buffer *out, int n, LaunchKind kind) {
    int width = 1, height = 1, columns = 1, rows = 1;
    if (kind != OVERLAPPING) {
        width = kind == LARGE ? PICK_OF(RANDOM, 32, 64) : PICK_OF(RANDOM, 1, 4, 24, 32, 32, 64);
        if (!generator->is_flat) {
            height = PICK_OF(RANDOM, 1, 2, 3);
            rows = (n - 1) / (WIDTH * height) + 1;
        }
        columns = generator->strides ? PICK_OF(RANDOM, 1, 2, 5) : (generator->is_flat ? n : WIDTH) / width + 1;
    }
    if (kind == LARGE)
        columns = (generator->is_flat ? 1100000 : 210000) / (width * height * rows) + PICK_OF(RANDOM, 1, 2);
    buffer_format(out, "// launch grid=%d,%d,1 block=%d,%d,1", columns, rows, width, height);
}

static void write_launch(Generator *generator, Buffer *out, LaunchKind kind) {
    Sizes sizes;
    sizes.m = kind == ALIGNED ? PICK_OF(RANDOM, 16, 32, 36, 64, 80, 144)
                              : PICK_OF(RANDOM, 0, 1, 2, 3, 7, 8, 15, 17, 32, 33, 37, 64, 67, 130);
    sizes.k = kind == ALIGNED ? PICK_OF(RANDOM, 3, 4, MAX_K) : (int)random_below(RANDOM, MAX_K + 1);
    if (kind == OVERLAPPING)
        sizes.n = generator->strides ? PICK_OF(RANDOM, 1, 2, 9, 20) : 1;
    else if (kind == LARGE)
        sizes.n = generator->is_flat ? PICK_OF(RANDOM, 256, 300, 700) : PICK_OF(RANDOM, 40, 45, 78, 90);
    else
        sizes.n = sizes.m > 40 ? PICK_OF(RANDOM, 3, 8, 12, 32) : PICK_OF(RANDOM, 5, 16, 32, 35, 70);
    write_shape(generator, out, sizes.n, kind);
    write_memory(generator, out, sizes, kind);
    static const char *const bigs[] = {"0", "1000", "2147483640", "4294967290", "1099511627779"};
    int divisor = PICK_OF(RANDOM, 1, 2, 3, 7, 16, 1000003, INT32_MAX / 2);
    buffer_format(out, ",%d,%d,%d,%d,4294967292,%sl,%d,%d\n", sizes.n, sizes.m, sizes.k, divisor, PICK(RANDOM, bigs),
                  array_length(generator, MORE, sizes), array_length(generator, B, sizes));
}

typedef enum Flavour { PLAIN, CALLS_LIBRARY, LARGE_GRID } Flavour;

static char *generate(Context *context, uint64_t seed, Flavour flavour) {
    bool calls_library = flavour == CALLS_LIBRARY;
    Generator *generator = &(Generator){.writer = writer_new(&context->arena, seed, loops_grammar, write_special)};
    uint32_t type = random_below(RANDOM, calls_library ? FLOAT_TYPE_COUNT : COUNT_OF(element_types));
    generator->type = &element_types[type];
    generator->writer.allowed = (type < FLOAT_TYPE_COUNT ? FLOATS : INTEGERS) | (calls_library ? LIBRARY : 0);
    generator->writer.max_depth = PICK_OF(RANDOM, 2, 3, 3, 4);
    generator->ownership[OUT] =
        PICK_OF(RANDOM, CELL, CELL, CELL, CELL, ROW, ROW, PADDED_ROW, PADDED_ROW, TRIPLES, COLUMN, COLUMN, SHORT_ROW);
    generator->ownership[MORE] = PICK_OF(RANDOM, CELL, ROW, COLUMN, SHORT_ROW, QUAD, QUAD);
    if (generator->ownership[MORE] == QUAD) generator->writer.allowed |= OWNS_QUAD;
    if (generator->ownership[OUT] == ROW) generator->writer.allowed |= OWNS_ROW;
    if (generator->ownership[OUT] == COLUMN) generator->writer.allowed |= OWNS_COLUMN;
    generator->has_large_grid = flavour == LARGE_GRID;
    generator->strides = !generator->has_large_grid && one_in(RANDOM, 3);
    generator->is_flat = generator->strides || !one_in(RANDOM, generator->has_large_grid ? 2 : 4);
    generator->uses_tiles = generator->strides && one_in(RANDOM, 3);
    generator->is_restricted = !generator->uses_tiles && one_in(RANDOM, 8);
    write_kernel(generator);

    Buffer out = {.arena = &context->arena};
    bool is_large = generator->has_large_grid || (!generator->is_flat && one_in(RANDOM, 2));
    write_launch(generator, &out, is_large ? LARGE : ALIGNED);
    write_launch(generator, &out, MISALIGNED);
    for (int i = 0; i < 4; i++) write_launch(generator, &out, generator->is_restricted ? MISALIGNED : OVERLAPPING);
    buffer_text(&out, writer_finish(&generator->writer));
    return buffer_string(&out);
}

char *generate_loops(Context *context, uint64_t seed) {
    return generate(context, seed, PLAIN);
}

char *generate_math_loops(Context *context, uint64_t seed) {
    return generate(context, seed, CALLS_LIBRARY);
}

char *generate_grids(Context *context, uint64_t seed) {
    return generate(context, seed, LARGE_GRID);
}
