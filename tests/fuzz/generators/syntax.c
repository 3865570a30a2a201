/* Programs that only an exact parser gets right. A few names change between type, variable, pointer, array, function
 * and constant from scope to scope, so `(a) - b`, `a * b;`, `a(b);` and `sizeof(a)` each occur in all their meanings.
 * Operators come without parentheses, which tests precedence, and the type of many results is recorded too. */
#include "tests/fuzz/generators/generators.h"
#include "tests/fuzz/generators/writer.h"

typedef enum Meaning { TYPE, VARIABLE, POINTER, ARRAY, FUNCTION, CONSTANT, BEING_DECLARED } Meaning;

/* A rule needs a visible name of each meaning that it uses. */
enum { T = 1 << TYPE, V = 1 << VARIABLE, P = 1 << POINTER, A = 1 << ARRAY, F = 1 << FUNCTION, C = 1 << CONSTANT };
static const char meaning_letters[] = {'t', 'v', 'p', 'a', 'f', 'c', '-'};

enum { NAME_COUNT = 12, MAX_NESTING = 4 };

static const Rule types[] = {
    {9, T, "@t"},
    {1, T, "`const volatile` @t"},
    {1, T, "@t const"},
    {3, 0, "`int unsigned long char short bool signed~char unsigned~char long~unsigned~int long~long`"},
};

/* An operand binds more tightly than any binary operator. `global` is never hidden. */
static const Rule operands[] = {
    {3, 0, "`0 1 2 3 7 10 5u 9l 4ul 0x1f 017 'a' true`"},
    {1, 0, "global"},
    {9, V, "@v"},
    {9, V, "(@v)"},
    {3, C, "@c"},
    {3, C, "(@c)"},
    {3, P, "*@p"},
    {2, P, "(@p)[0]"},
    {2, A, "@a[`0 1`]"},
    {1, A, "(`0 1`)[@a]"},
    {2, A, "*@a"},
    {4, F, "@f($e)"},
    {4, F, "(@f)($e)"},
    {1, F, "(*@f)($e)"},
    {9, T, "(@t)$o"},
    {9, T, "(@t)`- + !` $o"},
    {4, T, "(@t)($e)"},
    {4, T, "@t($e)"},
    {3, T | P, "(@t)*@p"},
    {2, T | V, "(@t)!&@v"},
    {2, T | V, "(@t)*&@v"},
    {3, 0, "($t)$o"},
    {1, 0, "static_cast<$t>($e)"},
    {3, T, "sizeof(@t)"},
    {1, T, "sizeof(@t` * [3] (*)[2] (*)(int) *[2]`)"},
    {2, V, "sizeof(@v)"},
    {2, V, "sizeof @v"},
    {2, A, "sizeof(@a)"},
    {2, 0, "sizeof(+$o)"},
    {4, 0, "`- + !` $o"},
    {2, 0, "~$o"},
    {5, 0, "($e)"},
    {1, 0, "($e, $e)"},
};

/* The count of a shift and a divisor must end where they are written. */
static const Rule expressions[] = {
    {1, 0, "global"},
    {5, 0, "$o"},
    {9, 0, "$o `+ - + - & *` $o"},
    {9, 0, "$o `+ - * & | ^ < > <= >= == != && ||` $e"},
    {2, 0, "$o `/ %` `3 5u 7l` `+ - * &` $e"},
    {2, 0, "$o `<< >>` `1 2 3u` `< > == & | ^` $e"},
    {2, 0, "$o < $o > ($e)"},
    {2, 0, "$e ? $e : $e"},
};

static const Rule statements[] = {
    {9, 0, "record($e);"},
    {9, 0, "record($e);"},
    {3, 0, "record(sizeof($o + $o)), record(0 * $o - 1 < 0);"},
    {5, V, "@v = ($e) % 100;"},
    {2, V, "(@v) = ($e) % 100;"},
    {2, V, "@v * @v;"},
    {2, V, "@v * @v, record($e);"},
    {1, V, "@v & @v;"},
    {1, V, "@v < @v > (global);"},
    {2, F | V, "@f(@v);"},
    {2, F, "(@f)($e);"},
    {1, T, "@t(1), record($e);"},
    {1, T | V, "@t(@v) + 1;"},
    {1, 0, "record(`- ! +` global`++ --`);"},
    {1, T, "record((@t)`++ --`global);"},
    {1, 0, "record((global)`++ --` - 1);"},
    {1, P, "*@p = ($e) % 100;"},
    {1, A, "@a[`0 1`] `+= -= ^=` ($e) % 10;"},
};

/* @N is the name being declared, which may be that of its own type. @T repeats the last type, and @L is a new name. */
static const Rule variable_declarations[] = {
    {9, T, "@t @N = ($e) % 100;"},
    {5, T, "@t (@N) = ($e) % 100;"},
    {3, T, "@t(@N); @N = ($e) % 100;"},
    {2, T, "@t @N(0 + ($e) % 100);"},
    {3, T, "@t @N = 3, @L = (@N) - @N * 2; record(@L);"},
    {1, T, "@t @N = sizeof(@N);"},
    {4, 0, "`int unsigned long short unsigned~char` @N = ($e) % 100;"},
};

static const Rule type_declarations[] = {
    {9, T, "typedef @t @N;"},
    {2, T, "typedef @t (@N);"},
    {2, T, "@t typedef @N;"},
    {5, 0, "typedef `int unsigned long char unsigned~char short unsigned~long` @N;"},
    {2, 0, "`int short unsigned` typedef @N;"},
    {3, 0, "using @N = `int long signed~char unsigned`;"},
};

static const Rule pointer_declarations[] = {
    {9, T, "@t @L = 5; @T * @N; @N = &@L;"},
    {3, T, "@t @L = 6; @T (*@N) = &@L;"},
    {3, T, "@t @L = 7, *const @N = &@L;"},
    {2, 0, "short @L = -8, *@N = &@L;"},
};

static const Rule array_declarations[] = {
    {9, T, "@t @N[] = {1, 2, 3};"},
    {3, T, "@t (@N)[2] = {4};"},
    {2, 0, "long @N[2] = {-1, 9};"},
};

static const Rule function_declarations[] = {
    {9, 0, "long (*@N)(long) = halve;"},
    {5, 0, "typedef long @L(long); @L * @N = &halve;"},
};

static const Rule constant_declarations[] = {
    {5, 0, "enum { @N = `1 4 -3` };"},
    {5, T, "const @t @N = `2 9`;"},
};

static const Rule scope_openers[] = {
    {9, 0, "{"},
    {4, T, "for (@t @N = ($e) % 100, @L = 1; @L; @L = 0) {"},
    {4, T, "if (@t @N = ($e) % 100 | 1) {"},
};

/* The digits are declarations, by Meaning. */
static const Symbol grammar[128] = {
    ['t'] = SYMBOL(types),
    ['o'] = SYMBOL(operands),
    ['e'] = SYMBOL(expressions),
    ['S'] = SYMBOL(statements),
    ['B'] = SYMBOL(scope_openers),
    ['0' + TYPE] = SYMBOL(type_declarations),
    ['0' + VARIABLE] = SYMBOL(variable_declarations),
    ['0' + POINTER] = SYMBOL(pointer_declarations),
    ['0' + ARRAY] = SYMBOL(array_declarations),
    ['0' + FUNCTION] = SYMBOL(function_declarations),
    ['0' + CONSTANT] = SYMBOL(constant_declarations),
};

typedef struct Scope {
    Meaning meanings[NAME_COUNT];
    bool declares[NAME_COUNT];
} Scope;

typedef struct Generator {
    Writer writer;
    Scope scope;
    uint32_t declared, last_type, line_count;
} Generator;

#define LINE(...) write_line(&generator->writer, __VA_ARGS__)
#define RANDOM (&generator->writer.random)

static void allow_visible_names(Generator *generator) {
    generator->writer.allowed = 0;
    for (int name = 0; name < NAME_COUNT; name++) generator->writer.allowed |= 1 << generator->scope.meanings[name];
}

static void write_special(Writer *writer, char symbol) {
    Generator *generator = (Generator *)writer;
    uint32_t name = generator->last_type;
    if (symbol == 'L') {
        buffer_format(&writer->text, "local%u", generator->line_count);
        return;
    }
    if (symbol == 'N') {
        name = generator->declared;
        generator->scope.meanings[name] = BEING_DECLARED;
        allow_visible_names(generator);
    } else if (symbol != 'T') {
        do name = random_below(RANDOM, NAME_COUNT);
        while (meaning_letters[generator->scope.meanings[name]] != symbol);
        if (symbol == 't') generator->last_type = name;
    }
    buffer_char(&writer->text, (char)('a' + name));
}

/* Writes a line that may hold @N. */
static void declare(Generator *generator, uint32_t name, Meaning meaning, const char *template) {
    generator->declared = name;
    generator->line_count++;
    allow_visible_names(generator);
    LINE("%s", template);
    if (generator->scope.meanings[name] == BEING_DECLARED) {
        generator->scope.meanings[name] = meaning;
        generator->scope.declares[name] = true;
    }
    allow_visible_names(generator);
}

static void write_block(Generator *generator, const char *opener, uint32_t nesting) {
    Scope outer = generator->scope;
    memset(generator->scope.declares, 0, sizeof generator->scope.declares);
    declare(generator, random_below(RANDOM, NAME_COUNT), VARIABLE, opener);
    for (uint32_t lines = 4 + random_below(RANDOM, 8); lines; lines--) {
        uint32_t name = random_below(RANDOM, NAME_COUNT);
        Meaning meaning = PICK_OF(RANDOM, TYPE, TYPE, TYPE, VARIABLE, VARIABLE, VARIABLE, VARIABLE, POINTER, POINTER,
                                  ARRAY, FUNCTION, CONSTANT);
        if (nesting < MAX_NESTING && one_in(RANDOM, 7))
            write_block(generator, "$B", nesting + 1);
        else if (!generator->scope.declares[name] && one_in(RANDOM, 2))
            declare(generator, name, meaning, (char[]){'$', (char)('0' + meaning), 0});
        else
            LINE("$S");
    }
    LINE("}");
    generator->scope = outer;
    allow_visible_names(generator);
}

char *generate_syntax(Context *context, uint64_t seed) {
    enum { FUNCTION_COUNT = 12 };
    Generator *generator = &(Generator){.writer = writer_new(&context->arena, seed, grammar, write_special)};
    generator->writer.max_depth = 5;
    LINE("// checksum\n#include \"checksum.h\"\n__device__ int global = 1;");
    LINE("__device__ long halve(long x) { return x %% 64 / 2; }");
    for (uint32_t name = 0; name < NAME_COUNT; name++) generator->scope.meanings[name] = BEING_DECLARED;
    for (uint32_t name = 0; name < NAME_COUNT; name++) {
        if (name % 2 == 0)
            declare(generator, name, TYPE, "$0");
        else if (name % 4 == 1)
            declare(generator, name, VARIABLE, "__device__ @t @N = `2 3 17`;");
        else
            declare(generator, name, FUNCTION, "__device__ @t @N(@T x) { return x % 8 + 1; }");
    }
    for (int i = 0; i < FUNCTION_COUNT; i++)
        write_block(generator, arena_format(&context->arena, "__device__ void part%d(@t @N) {", i), 0);
    LINE("__device__ int program() {");
    for (int i = 0; i < FUNCTION_COUNT; i++) LINE("part%d(%d);", i, i);
    LINE("return 0;\n}");
    return writer_finish(&generator->writer);
}
