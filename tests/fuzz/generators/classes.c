/* C++ whose meaning the language fixes and g++ can confirm: the layout and copying of random classes, arithmetic in
 * constant expressions, initializers, virtual calls, the choice among random overloads, and the moments at which
 * objects are made and destroyed. */
#include "tests/fuzz/generators/generators.h"
#include "tests/fuzz/generators/writer.h"

enum { IN_LOOP = 1, AT_RUN_TIME = 2 };
enum { CLASS_COUNT = 6, MAX_MEMBERS = 6, OVERLOAD_SETS = 5, FAMILY_SIZE = 7, MAX_NESTING = 3 };

static const Rule integer_types[] = {
    {9, 0, "`char signed~char unsigned~char short unsigned~short int unsigned long unsigned~long long~long`"},
};

/* Small enough that no signed type overflows. Bit-fields are promoted at once, as g++ fails to in a conditional. */
static const Rule numbers[] = {
    {9, 0, "`0 1 2 7 100 3u 5l 9ul 11ll 0x80000000 'x' '\\xf0' true PLAIN SMALL WIDE sizeof(int)`"},
    {9, AT_RUN_TIME, "`narrow byte word wide (+bits.low) (+bits.high) (+bits.whole)`"},
    {9, 0, "($n `+ - & | ^ < >= == && ||` $n)"},
    {2, 0, "((short)$n * (signed char)$n)"},
    {3, 0, "($n `/ %` `3 -7 4u 5l`)"},
    {2, 0, "($n >> `1 5l 7u`)"},
    {1, 0, "((unsigned char)$n << `1 20l`)"},
    {3, 0, "(`- + !` $n)"},
    {2, 0, "(~$n)"},
    {3, 0, "($n ? $n : $n)"},
    {3, 0, "(`char unsigned~char short unsigned~short unsigned long bool`)$n"},
    {2, 0, "(`int long bool short`)$r"},
    {2, 0, "($r `< >` $n)"},
};

static const Rule reals[] = {
    {9, 0, "`0.1f 2.5 -3.75f 1e-3 0x1.8p1f`"},
    {5, 0, "($r `+ - *` $r)"},
    {3, 0, "($r `+ -` (signed char)$n)"},
    {2, 0, "($r / `3 7.f 0.9`)"},
    {2, 0, "(float)$r"},
    {2, 0, "($n ? $r : (unsigned char)$n)"},
};

static const Rule arithmetic[] = {
    {9, 0, "{ constexpr auto constant = @n; show(constant); }"},
    {3, 0, "{ constexpr auto constant = @r; show(constant); }"},
    {9, 0, "show($n);"},
    {3, 0, "show($r);"},
    {5, 0, "show(`narrow byte word` `+= -= ^= |= =` $n);"},
    {3, 0, "show(+(bits.`low high whole` `+= -= ^= =` $n));"},
    {2, 0, "show((long)bits.`low high whole``++ --`);"},
    {2, 0, "wide = (`narrow byte` `/= %= >>=` `3 2u 5l`);"},
    {1, 0, "narrow = 5, show(narrow `*= += /=` `2.5 0.3f`);"},
};

/* An expression has at most one operand with effects, unless the language orders them. */
static const Rule objects[] = {
    {9, 0, "`a b pair.first`"},
    {4, 0, "Traced(`1 2 n`)"},
    {2, 0, "moved(`a b`)"},
    {5, 0, "`Traced produce Derived`($i)"},
    {1, 0, "Traced{$i}"},
    {1, 0, "Derived($i, 3)`~ .member`"},
    {2, 0, "Traced($o)"},
    {2, 0, "(-$o)"},
    {2, 0, "($o + 1)"},
    {2, 0, "pass_on($o)"},
    {1, 0, "$o.self()"},
    {3, 0, "($c ? $O : $O)"},
    {1, 0, "((void)$o, $o)"},
    {2, 0, "(`a b` = $o)"},
    {1, 0, "(Pair{$o}.`first second`)"},
    {1, 0, "(Pair{$o, $o}.second)"},
    {1, 0, "([&] { return Traced($i); }())"},
};

/* Of one class, so that a conditional can choose between any two. */
static const Rule plain_objects[] = {
    {9, 0, "`a b moved(a) Traced(n) pair.second a.self()`"},
    {5, 0, "`produce Traced`($i)"},
    {3, 0, "(-$o)"},
};

static const Rule integers[] = {
    {5, 0, "`n 3 8 a.value`"},
    {5, 0, "$o.`value kind()`"},
    {5, 0, "`look_at consume`($o)"},
    {2, 0, "`look_at consume`($i)"},
    {2, 0, "($c ? $i : $i)"},
    {1, 0, "[`a = &a copy=b`] { return 4; }()"},
    {1, 0, "[=](auto &&x) mutable { return b.value++ + x.value; }(a)"},
};

static const Rule conditions[] = {
    {5, 0, "(n & `1 2 4`)"},
    {5, 0, "(bool)$o"},
    {5, 0, "($c `&& ||` $c)"},
    {2, 0, "($i > 9)"},
};

static const Rule statements[] = {
    {9, 0, "record($i);"},
    {4, 0, "`a b pair.second` = $o;"},
    {9, 0, "`Traced auto const~Traced` @v = $o;"},
    {4, 0, "`const~Traced~& auto~&&` @v = `Traced(n) Derived(n,1) Pair{n}.first produce(n) -a`;"},
    {3, 0, "const Traced &@v = $c ? `Traced(n) produce(2)` : `Traced(4) a`;"},
    {2, 0, "Traced @v[3] = {$o, $i};"},
    {2, 0, "Pair @v`~ {} ~=~pair ~=~moved(pair) {a} {n,b}`;"},
    {1, 0, "Derived @v`~ (n) (n,2) [2]`;"},
    {1, 0, "auto [@v, @v_too] = `pair Pair{n}`;"},
    {1, 0, "pair = `Pair{b} Pair()`;"},
    {1, 0, "n++;"},
    {3, 0, "if ($c) return;"},
    {3, 0, "if ($c) goto end;"},
    {6, IN_LOOP, "if ($c) `break continue`;"},
};

static const Rule openers[] = {
    {5, 0, "{"},
    {5, 0, "if ($c) {"},
    {3, 0, "if (Traced @v = $o) {"},
    {2, 0, "if (Traced @v = $o; $c) {"},
    {2, 0, "switch (Traced @v = $o; n % 2) case 0: {"},
};

static const Rule loop_openers[] = {
    {5, 0, "for (Traced @v(0); @v.value < 2 && ($c || n); @v.value += 1 + 0 * $i) {"},
    {3, 0, "for (`Traced auto~&& const~Traced~&` @v : list) {"},
};

/* The braces around a member may be left out if it is given in full. */
static const Rule inner_initializers[] = {
    {9, 0, "`{} {1} {1,2} {1,2,3} {{4}} {{4,5},6} {{},7} 1,2,3 Inner{3} Inner()`"},
};

static const Rule aggregate_initializers[] = {
    {1, 0, "`{} {7} {7,1} {7,1,2,3,4} {.first=2,.bits=5} {.inner={{1},{2}},.last=3}`"},
    {2, 0, "{`1 -2`, {$J}}"},
    {5, 0, "{`1 -2`, {$J, $J}, `0 7`, `{} {-5} 9`, `\"\" \"ab\" {1,2} {\"xyz\"} 1,2`}"},
    {2, 0, "{3, {$J, $J}, 2, 8, \"abc\", 40}"},
};

static const Rule initializations[] = {
    {9, 0, "{ `~ const constexpr static static~const` Aggregate x `= ~` $G; show_aggregate(x); }"},
    {3, 0, "{ Aggregate x[3] = {$G, $G}; for (Aggregate y : x) show_aggregate(y); }"},
    {3, 0, "show_aggregate(`Aggregate~ ~`$G);"},
};

static const Symbol grammar[128] = {
    ['J'] = SYMBOL(inner_initializers),
    ['G'] = SYMBOL(aggregate_initializers),
    ['N'] = SYMBOL(initializations),
    ['t'] = SYMBOL(integer_types),
    ['n'] = SYMBOL(numbers),
    ['r'] = SYMBOL(reals),
    ['A'] = SYMBOL(arithmetic),
    ['o'] = SYMBOL(objects),
    ['O'] = SYMBOL(plain_objects),
    ['i'] = SYMBOL(integers),
    ['c'] = SYMBOL(conditions),
    ['S'] = SYMBOL(statements),
    ['B'] = SYMBOL(openers),
    ['L'] = SYMBOL(loop_openers),
};

typedef struct Generator {
    Writer writer;
    uint32_t line_count;
} Generator;

#define LINE(...) write_line(&generator->writer, __VA_ARGS__)
#define RANDOM (&generator->writer.random)

/* @v is the line's own variable, and @n and @r are constant expressions. */
static void write_special(Writer *writer, char symbol) {
    if (symbol == 'v') {
        buffer_format(&writer->text, "v%u", ((Generator *)writer)->line_count);
        return;
    }
    writer->allowed &= ~AT_RUN_TIME;
    write_symbol(writer, symbol);
    writer->allowed |= AT_RUN_TIME;
}

typedef enum MemberKind { SCALAR, BIT_FIELD, ARRAY, IN_UNION, NESTED } MemberKind;

static void write_member(Generator *generator, MemberKind kind, int number, int class) {
    switch (kind) {
    case SCALAR: LINE("%s m%d;", one_in(RANDOM, 4) ? "`float double bool`" : "$t", number); break;
    case ARRAY: LINE("$t m%d[`1 2 3 5`];", number); break;
    case IN_UNION: LINE("union { $t m%d; `char short double` other%d[`1 3`]; };", number, number); break;
    case NESTED: LINE("`~ ~ ~ alignas(32)` S%u m%d;", random_below(RANDOM, class), number); break;
    case BIT_FIELD:
        if (one_in(RANDOM, 5)) LINE("$t : `0 1 5`;");
        if (one_in(RANDOM, 2))
            LINE("$t m%d : `1 2 3 7 8`;", number);
        else if (one_in(RANDOM, 3))
            LINE("`long unsigned~long` m%d : `33 50 64`;", number);
        else
            LINE("`int unsigned long` m%d : `9 17 31 32`;", number);
        break;
    }
}

/* One function sets every member, and records the old values and the offsets if asked. A packed class holds no other,
 * since a method of that one would get a misaligned object. */
static void write_class(Generator *generator, int class) {
    bool is_packed = one_in(RANDOM, 5), has_base = !is_packed && class && one_in(RANDOM, 3);
    uint32_t base = has_base ? random_below(RANDOM, class) : 0;
    if (is_packed) LINE("#pragma pack(push, `1 2 4`)");
    if (has_base)
        LINE("struct S%d : `~ Box<char>, Box<Empty>,`public S%u {", class, base);
    else
        LINE("struct %s S%d `~ ~ ~ :Empty` {", one_in(RANDOM, 8) ? "alignas(`16 32`)" : "", class);
    if (!is_packed && one_in(RANDOM, 4))
        LINE("`__device__~S%d()~{} __device__~virtual~void~act()~{} private:~char~hidden%d;~public:`", class, class);
    MemberKind kinds[MAX_MEMBERS];
    int count = random_below(RANDOM, MAX_MEMBERS + 1);
    for (int i = 0; i < count; i++) {
        kinds[i] = PICK_OF(RANDOM, SCALAR, SCALAR, BIT_FIELD, BIT_FIELD, BIT_FIELD, ARRAY, IN_UNION,
                           class && !is_packed ? NESTED : SCALAR);
        write_member(generator, kinds[i], i, class);
    }
    LINE("__device__ void visit(long x, bool shows) {");
    if (has_base) LINE("S%u::visit(x / 3, shows);\nrecord((char *)(S%u *)this - (char *)this);", base, base);
    for (int i = 0; i < count; i++) {
        const char *element = kinds[i] == ARRAY ? "[0]" : "";
        if (kinds[i] != BIT_FIELD) LINE("record((char *)&m%d - (char *)this);", i);
        if (kinds[i] == NESTED)
            LINE("m%d.visit(x + 1, shows);", i);
        else
            LINE("if (shows) record((long)m%d%s);\nm%d%s = x / `1 -3 1000`;", i, element, i, element);
    }
    LINE("}\n};%s", is_packed ? "\n#pragma pack(pop)" : "");
    LINE("NOT_INLINED S%d through%d(char c, S%d s) { s.visit(c * 77777777777, true); return s; }", class, class, class);
    LINE("__device__ void layout%d() {\nS%d s[2];\nrecord(sizeof s[0]), record(alignof(S%d));", class, class, class);
    LINE("s[0].visit(-0x123456789abcdef, false), s[1] = through%d(`3 -5`, s[0]), s[1].visit(0, true);\n}", class);
}

/* A call that is ambiguous, or that fits no overload, gives -1. */
static void write_overloads(Generator *generator, int set) {
    /* clang-format off */
    static const char *const parameters[] = {
        "`int unsigned long` x", "`short char bool` x", "`float double` x", "`const~int~& int~& int~&&` x",
        "`const~long~& double~&& unsigned~char` x", "`void const~void` *x", "`int const~int` *x",
        "`Base Middle const~Base const~Leaf` *x", "`Base Middle` x",
        "`Base~& const~Base~& Middle~&& const~Middle~&` x", "`FromInt FromBase` x",
        "`Plain Small Scoped decltype(nullptr)` x", "`const~int~(&x)[2] int~(&x)[2] int~**x const~int~*const~*x`",
        "...", "`T T~& const~T~& T~&&` x", "`T~* const~T~* Box<T> const~Box<T*>~&` x",
        "`T~x,int~y=0 T~(&x)[2] Box<T>~&&x`",
    };
    static const char *const arguments[] = {
        "1", "'c'", "1u", "1l", "1.f", "true", "PLAIN", "SMALL", "WIDE", "Scoped::ONE", "nullptr", "number",
        "constant", "&number", "&constant", "array", "&pointer", "leaf", "&leaf", "Leaf()", "(const Middle &)leaf",
        "(const Leaf *)&leaf", "ToShort()", "ToLeaf()", "Box<int>()", "Box<int *>()", "(unsigned short)1",
    };
    /* clang-format on */
    LINE("namespace set%d {", set);
    for (size_t i = random_below(RANDOM, 6); i < COUNT_OF(parameters); i += 1 + random_below(RANDOM, 7))
        LINE("%s__device__ char (&f(%s))[%zu];", strstr(parameters[i], "`T") ? "template <class T> " : "",
             parameters[i], i + 1);
    LINE("__device__ void f();");
    LINE("template <class T> __device__ auto choice(T &&x, int) -> decltype(sizeof f(static_cast<T &&>(x))) "
         "{ return sizeof f(static_cast<T &&>(x)); }");
    LINE("template <class T> __device__ long choice(T &&, long) { return -1; }\n}");
    LINE("__device__ void overloads%d() {", set);
    LINE("int number = 0, array[2] = {}, *pointer = array;\nconst int constant = 1;\nLeaf leaf;");
    for (size_t i = 0; i < COUNT_OF(arguments); i++) LINE("record(set%d::choice(%s, 0));", set, arguments[i]);
    LINE("}");
}

/* Class n derives from some of 2n + 1 and 2n + 2, so no base occurs twice. Each records which overrider its calls
 * reach: while it is built, through a pointer to it, and while it is destroyed. */
static void write_relative(Generator *generator, int n) {
    int bases[2], count = 0;
    for (int base = 2 * n + 1; base <= 2 * n + 2 && base < FAMILY_SIZE; base++)
        if (!one_in(RANDOM, 5)) bases[count++] = base;
    Buffer list = {.arena = generator->writer.text.arena};
    for (int i = 0; i < count; i++) buffer_format(&list, "%s H%d", i ? "," : " :", bases[i]);
    LINE("struct H%d%s {\n`char short long` own%d = %d;", n, buffer_string(&list), n, n + 1);
    if (count != 1 || !one_in(RANDOM, 3))
        LINE("__device__ `virtual virtual ~` int who() { return 10 * own%d + %d; }", n, n);
    LINE("__device__ int number() { return own%d + who(); }", n);
    LINE("__device__ H%d() { record(who()); }", n);
    LINE("__device__ H%d(const H%d &) = default;", n, n);
    LINE("__device__ `virtual ~` ~H%d() { record(-who()); }", n);
    LINE("NOT_INLINED void visit(void *whole) {\nrecord((char *)this - (char *)whole), record(who());");
    LINE("int (H%d::*method)() = &H%d::number;\nrecord((this->*method)()), record(this->*&H%d::own%d);", n, n, n, n);
    for (int i = 0; i < count; i++) {
        LINE("{ H%d *base = this, *none = own%d ? (H%d *)nullptr : this; base->visit(whole);"
             " record(static_cast<H%d *>(base) == this), record(!none); }",
             bases[i], n, n, n);
    }
    LINE("}\n};");
}

static void write_lifetimes(Generator *generator, int nesting) {
    Writer *writer = &generator->writer;
    for (uint32_t lines = 2 + random_below(RANDOM, 4); lines; lines--) {
        generator->line_count++;
        if (nesting == MAX_NESTING || !one_in(RANDOM, 3)) {
            LINE("$S");
            continue;
        }
        uint16_t allowed = writer->allowed;
        bool is_loop = one_in(RANDOM, 3);
        LINE(is_loop ? "$L" : "$B");
        if (is_loop) writer->allowed |= IN_LOOP;
        write_lifetimes(generator, nesting + 1);
        writer->allowed = allowed;
        LINE("}");
    }
}

char *generate_classes(Context *context, uint64_t seed) {
    Generator *generator = &(Generator){.writer = writer_new(&context->arena, seed, grammar, write_special)};
    generator->writer.max_depth = 4;
    generator->writer.allowed = AT_RUN_TIME;
    LINE("// checksum\n#include \"classes.h\"");
    for (int i = 0; i < CLASS_COUNT; i++) write_class(generator, i);
    for (int i = 0; i < OVERLOAD_SETS; i++) write_overloads(generator, i);

    for (int n = FAMILY_SIZE; n--;) write_relative(generator, n);
    LINE("__device__ void relate() {\nH0 family;\nfamily.visit(&family);\nH0 copy = family;\ncopy.own0++;");
    LINE("copy.visit(&copy);\n}");

    LINE("NOT_INLINED void calculate(short narrow, unsigned char byte, unsigned word, long wide) {");
    LINE("struct { int low : 5; unsigned high : 20; unsigned whole : 32; } bits = {-3, 70000, 9};");
    for (int i = 0; i < 40; i++) LINE("$A");
    for (int i = 0; i < 8; i++) LINE("$N");
    LINE("}\n__device__ void live(int n) {\nTraced a(n), b = 20, list[2] = {1, 2};\nPair pair{n + 1};");
    for (int i = 0; i < 3; i++) {
        LINE("{");
        write_lifetimes(generator, 0);
        LINE("}");
    }
    LINE("end:;\n}\n__device__ int program() {");
    for (int i = 0; i < CLASS_COUNT; i++) LINE("layout%d();", i);
    for (int i = 0; i < OVERLOAD_SETS; i++) LINE("overloads%d();", i);
    LINE("relate();\ncalculate(-300, 200, 4000000000, -7);\nfor (int n = 1; n < 8; n += 3) live(n);\nreturn 0;\n}");
    return writer_finish(&generator->writer);
}
