/* Kernels whose threads diverge, jump, call and synchronize. This file writes control flow and functions.
 *
 * Every stretch of code has a spread: the largest group of threads that is sure to run it together. Barriers and warp
 * operations appear only where the spread allows, and a branch or jump that decides about them has a condition that is
 * the same throughout that group. Variables are declared at the top of their function, so a goto may land anywhere. */
#include <inttypes.h>

#include "support/bits.h"
#include "tests/fuzz/generators/generators.h"
#include "tests/fuzz/generators/threads_grammar.h"

typedef enum Spread { BY_BLOCK, BY_WARP, BY_LANE } Spread;

enum { MAX_LOOP_DEPTH = 3, MAX_NESTING = 5, MAX_HELPERS = 3, OWN_WORDS = 8 };

/* A statement that leaves some enclosing code, all of which has at least this spread. */
typedef struct Exit {
    const char *statement;
    Spread spread;
    const struct Exit *outer;
} Exit;

typedef struct Scope {
    Spread spread;
    const Exit *exits;
    Exit to_break, to_continue;
    uint32_t nesting, loop_depth;
    uint32_t repeats; /* a bound on how often this code runs, counted up to what is affordable */
} Scope;

typedef struct Generator {
    Writer writer;
    Scope scope;
    uint32_t variables; /* of each type */
    uint32_t threads;
    bool cooperates;
    int32_t statements_left;
    uint32_t labels;
    uint32_t helper_count;
    Spread helper_spreads[MAX_HELPERS];
} Generator;

#define LINE(...) write_line(&generator->writer, __VA_ARGS__)
#define RANDOM (&generator->writer.random)

static void write_block(Generator *generator, Scope scope);

/* Lets expressions differ as much as `values` says, and statements rely on the scope's spread. */
static void allow(Generator *generator, Spread values) {
    static const uint16_t of_values[] = {0, PER_WARP, PER_WARP | PER_LANE};
    static const uint16_t of_control[] = {WHOLE_BLOCK | WHOLE_WARP, WHOLE_WARP, 0};
    generator->writer.allowed =
        of_values[values] | of_control[generator->scope.spread] | (generator->cooperates ? SHARED_MEMORY : 0);
}

static void write_uniform(Generator *generator, Spread spread, const char *template) {
    allow(generator, spread);
    write_template(&generator->writer, template);
    allow(generator, BY_LANE);
}

static void write_special(Writer *writer, char symbol) {
    Generator *generator = (Generator *)writer;
    uint32_t loop_depth = generator->scope.loop_depth;
    switch (symbol) {
    case '#': buffer_unsigned(&writer->text, random_below(RANDOM, generator->variables)); break;
    case 'k': buffer_format(&writer->text, "k%u", loop_depth ? random_below(RANDOM, loop_depth) : 0); break;
    case 'u': buffer_format(&writer->text, "%" PRIu64 "u", random_integer(RANDOM, 32)); break;
    case 'U': buffer_format(&writer->text, "%#" PRIx64 "ull", random_integer(RANDOM, 64)); break;
    case 'f': buffer_format(&writer->text, "(%#.9gf)", float_from_bits(random_float(RANDOM, 32, false))); break;
    case 'd': buffer_format(&writer->text, "(%#.17g)", double_from_bits(random_float(RANDOM, 64, false))); break;
    case 'b': write_uniform(generator, BY_BLOCK, "$u"); break;
    case 'B': write_uniform(generator, BY_BLOCK, "b`0 1` `= += ^=` $u;"); break;
    case 'W': write_uniform(generator, BY_WARP, "w `= += ^=` $u;"); break;
    }
}

/* The scope of a nested statement, whose header is written next. */
static Scope nested_scope(Generator *generator) {
    Scope scope = generator->scope;
    Spread spread = generator->cooperates ? PICK_OF(RANDOM, BY_BLOCK, BY_BLOCK, BY_WARP, BY_LANE, BY_LANE)
                                          : PICK_OF(RANDOM, BY_BLOCK, BY_LANE, BY_LANE);
    if (spread > scope.spread) scope.spread = spread;
    scope.nesting++;
    /* Conditions that happen to be uniform inside divergent code are worth having too. */
    allow(generator, one_in(RANDOM, 5) ? BY_BLOCK : scope.spread);
    return scope;
}

static void write_if(Generator *generator) {
    Scope scope = nested_scope(generator);
    LINE("if ($c) {");
    write_block(generator, scope);
    if (one_in(RANDOM, 2)) {
        LINE("} else {");
        write_block(generator, scope);
    }
    LINE("}");
}

static void write_switch(Generator *generator) {
    Scope scope = nested_scope(generator);
    scope.to_break = (Exit){"break", scope.spread, NULL};
    uint32_t cases = 2 + random_below(RANDOM, 4), step = PICK_OF(RANDOM, 1, 1, 3);
    LINE("switch (BELOW($u, %u)) {", cases * step + 1);
    for (uint32_t i = 0; i < cases; i++) {
        if (i == 1 && one_in(RANDOM, 2)) LINE("default:");
        LINE("case %u: {", i * step);
        write_block(generator, scope);
        if (!one_in(RANDOM, 4)) LINE("break;");
        LINE("}");
    }
    LINE("}");
}

/* Each # of the template is the loop's counter, and each ? its bound. */
static void write_loop_line(Generator *generator, const char *template, uint32_t bound) {
    Buffer line = {.arena = generator->writer.text.arena};
    for (; *template; template ++) {
        if (*template == '#')
            buffer_format(&line, "k%u", generator->scope.loop_depth);
        else if (*template == '?')
            buffer_unsigned(&line, bound);
        else
            buffer_char(&line, *template);
    }
    LINE("%s", buffer_string(&line));
}

/* A loop may be entered in its middle too, which makes it irreducible. */
static void write_loop(Generator *generator) {
    static const char *const forms[][2] = {
        {"for (# = 0; # < ?; #++) {", "}"},
        {"for (# = 0; # < ?; #++) {", "}"},
        {"for (# = 0; # < (int)BELOW($u, ? + 1); #++) {", "}"},
        {"for (# = BELOW($u, ? + 1); # `> !=` 0; #--) {", "}"},
        {"for (# = BELOW($u, 3); # `< <=` ?; # += `1 2 3`) {", "}"},
        {"for (# = 0; #++ < ? && $c;) {", "}"},
        {"# = 0; do {", "} while (++# < ? && $c);"},
    };
    Scope scope = nested_scope(generator);
    uint16_t allowed = generator->writer.allowed;
    uint32_t bound = scope.repeats == 1 ? PICK_OF(RANDOM, 1, 2, 3, 4, 5, 8, 11) : PICK_OF(RANDOM, 1, 2, 3, 4);
    scope.repeats *= bound + 1;
    scope.loop_depth++;
    scope.to_break = (Exit){"break", scope.spread, NULL};
    scope.to_continue = (Exit){"continue", scope.spread, NULL};

    uint32_t middle = one_in(RANDOM, 8) ? ++generator->labels : 0;
    if (middle) LINE("if ($c) { k%u = 1; goto middle%u; }", generator->scope.loop_depth, middle);
    const char *const *form = PICK(RANDOM, forms);
    if (form[0][0] == 'f' && one_in(RANDOM, 5)) LINE("#pragma unroll`~ ~ ~1 ~2 ~3 ~4`");
    write_loop_line(generator, form[0], bound);
    write_block(generator, scope);
    if (middle) {
        LINE("middle%u:;", middle);
        write_block(generator, scope);
    }
    generator->writer.allowed = allowed;
    write_loop_line(generator, form[1], bound);
}

/* A block that gotos leave at its end, or start again while a counter lasts. */
static void write_labelled_block(Generator *generator) {
    Scope scope = nested_scope(generator);
    Arena *arena = generator->writer.text.arena;
    uint32_t label = ++generator->labels;
    Exit forward = {arena_format(arena, "goto after%u", label), scope.spread, scope.exits};
    Exit backward = {arena_format(arena, "if (++k%u < 3) goto again%u", scope.loop_depth, label), scope.spread,
                     &forward};
    scope.exits = &forward;
    if (scope.loop_depth < MAX_LOOP_DEPTH && one_in(RANDOM, 2)) {
        LINE("k%u = 0; again%u:;", scope.loop_depth++, label);
        scope.exits = &backward;
        scope.repeats *= 3;
    }
    write_block(generator, scope);
    write_uniform(generator, scope.spread, "if ($c) ");
    LINE("%s;", scope.exits->statement);
    write_block(generator, scope);
    LINE("after%u:;", label);
}

static void write_exit(Generator *generator) {
    const Scope *scope = &generator->scope;
    const Exit *exit = one_in(RANDOM, 2) ? &scope->to_break : &scope->to_continue;
    if (!exit->statement || one_in(RANDOM, 3))
        for (exit = scope->exits; exit->outer && one_in(RANDOM, 3);) exit = exit->outer;
    if (exit->spread < scope->spread) return;
    write_uniform(generator, exit->spread, "if ($c) ");
    LINE("%s;", exit->statement);
}

static void write_call(Generator *generator) {
    uint32_t helper = random_below(RANDOM, generator->helper_count);
    if (generator->helper_spreads[helper] < generator->scope.spread) return;
    LINE("%s helper%u(in, totals, mine, $p, $p, @b, $u, $f, r);", helper % 2 ? "r =" : "u@# +=", helper);
}

static void write_statement(Generator *generator) {
    const Scope *scope = &generator->scope;
    bool may_nest = scope->nesting < MAX_NESTING && generator->statements_left > 0;
    bool may_repeat = may_nest && scope->loop_depth < MAX_LOOP_DEPTH && scope->repeats < 20;
    generator->statements_left--;
    allow(generator, BY_LANE);
    uint32_t choice = random_below(RANDOM, 100);
    if (choice < 14 && may_nest)
        write_if(generator);
    else if (choice < 26 && may_repeat)
        write_loop(generator);
    else if (choice < 28 && may_nest)
        write_switch(generator);
    else if (choice < 31 && may_repeat)
        write_labelled_block(generator);
    else if (choice < 40 && scope->nesting)
        write_exit(generator);
    else if (choice < 46 && generator->helper_count && scope->repeats < 6)
        write_call(generator);
    else if (choice == 46 && scope->repeats == 1 && one_in(RANDOM, 4))
        LINE("add_under_lock(totals + 10, $u);");
    else
        LINE("$S");
}

static void write_statements(Generator *generator, Scope scope, uint32_t count) {
    Scope outer = generator->scope;
    generator->scope = scope;
    while (count--) write_statement(generator);
    generator->scope = outer;
}

static void write_block(Generator *generator, Scope scope) {
    write_statements(generator, scope, 1 + random_below(RANDOM, 3));
}

/* Follows the declarations of t, in, p, q, b0, x, y and r. */
static void write_variables(Generator *generator) {
    LINE("unsigned b1 = b0 * 5 + blockIdx.x, w = b0 + t / 32;");
    LINE("int k0 = 0, k1 = 0, k2 = 0;");
    LINE("unsigned local[%d] = {x, t, b0, 7}, *any = `p q local`;", OWN_WORDS);
    LINE("schar c = x;\nushort h = x >> 3;\nbool flag = x & 4;");
    for (uint32_t i = 0; i < generator->variables; i++) {
        LINE("unsigned u%u = `x x+t t b0 in[t%%64] in[63-t%%64]` * %u;", i, 2 * i + 1);
        LINE("int i%u = `x t in[(t+5)%%64] -t` + %u;", i, i);
        LINE("u64 U%u = `x (int)x t` * @U + %u;", i, i);
        LINE("float f%u = y `+ *` @f;", i);
        LINE("double d%u = y `+ *` @d;", i);
    }
}

/* Some variables are left out, so that some code is dead. */
static void write_hash(Generator *generator) {
    static const char *const others[] = {
        "c",        "h",        "flag",         "w",      "b1",         "k0",           "k1",
        "r.word",   "r.half",   "r.low",        "r.high", "r.bytes[1]", "bits(r.real)", "r.wide",
        "local[0]", "local[3]", "AT(local, t)", "any[1]"};
    LINE("unsigned hash = u0;");
    for (uint32_t i = 0; i < generator->variables; i++) {
        LINE("hash = mix(mix(hash, u%u), i%u);", i, i);
        if (!one_in(RANDOM, 6)) LINE("hash = mix64(hash, U%u);", i);
        if (!one_in(RANDOM, 6)) LINE("hash = mix(hash, bits(f%u));", i);
        if (!one_in(RANDOM, 3)) LINE("hash = mix64(hash, bits64(d%u));", i);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (one_in(RANDOM, 2)) LINE("hash = mix(hash, %s);", others[i]);
}

static void write_thread_number(Generator *generator, const uint32_t *block) {
    LINE("const unsigned t = threadIdx.x%s; // keep",
         block[1] == 1 ? "" : " + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)");
}

/* Odd helpers return a struct. */
static void write_helper(Generator *generator, const uint32_t *block) {
    uint32_t number = generator->helper_count;
    Spread spread = generator->cooperates ? random_below(RANDOM, 3) : BY_LANE;
    LINE("static __device__ `inline __noinline__ __noinline__ __forceinline__` %s helper%u(const unsigned *in, "
         "unsigned *totals, unsigned *mine, unsigned *p, unsigned *q, unsigned b0, unsigned x, float y, Record r) {",
         number % 2 ? "Record" : "unsigned", number);
    write_thread_number(generator, block);
    generator->variables = 2;
    write_variables(generator);
    Exit leave = {number % 2 ? "return r" : "return u1", spread, NULL};
    generator->statements_left = 5;
    write_block(generator, (Scope){.spread = spread, .exits = &leave, .nesting = 2, .repeats = 2});
    write_hash(generator);
    LINE("%s\n}", number % 2 ? "r.word = hash;\nreturn r; // keep" : "return hash; // keep");
    generator->helper_spreads[generator->helper_count++] = spread;
}

static void write_kernel(Generator *generator, const uint32_t *block) {
    LINE("extern \"C\" __global__ void `~ ~ __launch_bounds__(THREADS) __launch_bounds__(1024,2)` fuzz(unsigned *out, "
         "const unsigned *`~ __restrict__` in, unsigned *totals, unsigned *p, unsigned *q, Settings settings) {");
    write_thread_number(generator, block);
    LINE("const `int unsigned size_t` id = blockIdx.x * THREADS + t; // keep");
    LINE("p += id * settings.stride, q += id * settings.stride; // keep");
    if (one_in(RANDOM, 6)) LINE("settings.seeds[BELOW(blockIdx.x, 2)] ^= 9;");
    LINE("unsigned b0 = `settings.seeds[0] settings.seeds[0] settings.seeds[blockIdx.x] first_seed(&settings)`;");
    LINE("unsigned *mine = p, x = in[id %% 64] + id;");
    LINE("float y = SMALL(x) * .125f;");
    LINE("Record r = {x, -3, {1, 200}, y, -2, 900, b0};");
    if (generator->cooperates)
        LINE("{ exchange[t] = x; if (t < 8) bins[t] = 0; for (int i = 0; i < %d; i++) own[t][i] = x + i; "
             "__syncthreads(); } // keep",
             OWN_WORDS);
    generator->variables = PICK_OF(RANDOM, 2, 2, 2, 3, 3, 4, 12);
    write_variables(generator);

    /* Threads may leave early once no barrier or warp operation is to come. */
    Exit skip = {"goto done", generator->cooperates ? BY_BLOCK : BY_LANE, NULL};
    Exit leave = {"{ out[id] = u0; return; }", BY_LANE, NULL};
    generator->statements_left = PICK_OF(RANDOM, 5, 15, 30);
    write_statements(generator, (Scope){.spread = skip.spread, .exits = &skip, .repeats = 1},
                     3 + random_below(RANDOM, 9));
    LINE("done:;");
    write_block(generator, (Scope){.spread = BY_LANE, .exits = &leave, .nesting = 1, .repeats = 1});
    write_hash(generator);
    LINE("out[id] = hash;\n}");
}

/* Each thread owns `stride` words, of which p and q cover eight each: the same ones, some of the same, or others. */
static void write_launch(Generator *generator, const uint32_t *block) {
    uint32_t blocks = PICK_OF(RANDOM, 1, 1, 2), threads = blocks * generator->threads;
    uint32_t p = PICK_OF(RANDOM, 0, 0, 1, 2), q = p + PICK_OF(RANDOM, 0, 1, 4, OWN_WORDS - 1, OWN_WORDS, OWN_WORDS);
    uint32_t stride = PICK_OF(RANDOM, 2 * OWN_WORDS, 2 * OWN_WORDS + 1);
    LINE("// launch grid=%u,1,1 block=%u,%u,%u buffers=i%u,i256,z64,i%u arguments=0+0,1+0,2+0,3+%u,3+%u,%u,%" PRIu64
         ",5,1000000007",
         blocks, block[0], block[1], block[2], 4 * threads, 4 * ((threads - 1) * stride + q + OWN_WORDS), 4 * p, 4 * q,
         stride, random_integer(RANDOM, 32));
}

char *generate_threads(Context *context, uint64_t seed) {
    static const uint32_t whole_warps[][3] = {{32, 1, 1}, {64, 1, 1}, {64, 1, 1}, {16, 4, 1}, {4, 4, 2}};
    static const uint32_t any_shape[][3] = {{32, 1, 1}, {7, 1, 1}, {45, 1, 1}, {5, 3, 2}};
    Generator *generator = &(Generator){.writer = writer_new(&context->arena, seed, threads_grammar, write_special)};
    generator->writer.max_depth = PICK_OF(RANDOM, 2, 3, 3, 4);
    generator->cooperates = !one_in(RANDOM, 3);
    const uint32_t *block = generator->cooperates ? PICK(RANDOM, whole_warps) : PICK(RANDOM, any_shape);
    generator->threads = block[0] * block[1] * block[2];

    write_launch(generator, block);
    write_launch(generator, block);
    LINE("#include \"threads.h\"\nenum { THREADS = %u };", generator->threads);
    LINE("static __constant__ unsigned table[6] = {@u, @u, @u, @u, @u, @u};");
    LINE("static __device__ const unsigned limits[6] = {@u, @u, @u, @u};");
    if (generator->cooperates)
        LINE("static __shared__ unsigned exchange[THREADS], lanes[THREADS], bins[8], own[THREADS][%d];", OWN_WORDS);
    for (int helpers = PICK_OF(RANDOM, 0, 0, 0, 1, 2, MAX_HELPERS); helpers; helpers--) write_helper(generator, block);
    write_kernel(generator, block);
    return writer_finish(&generator->writer);
}
