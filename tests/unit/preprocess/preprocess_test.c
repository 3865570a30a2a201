/* The preprocessor, from text to the spelling of its tokens. */
#include "frontend/preprocess/preprocess.h"
#include "tests/unit/harness.h"

typedef struct {
    const char *source, *expected;
} Case;

typedef struct {
    Context context;
    PreprocessOptions options;
    TranslationUnit unit;
} Run;

static void run_preprocessor(void *argument) {
    Run *run = argument;
    run->unit = preprocess(&run->context, &run->options);
}

/* The tokens with one space between them, or the diagnostics. */
static const char *preprocess_with(const char *source, HostOracle *oracle) {
    static MemoryHeader headers[] = {
        {"guarded.h", "#ifndef G\n#define G\nguarded\n#endif\n"},
        {"once.h", "#pragma once\nonce"},
        {"half_guarded.h", "#ifndef H\n#define H\nfirst\n#else\nagain\n#endif\n"},
        {"itself.h", "#include \"itself.h\"\n"},
    };
    Run run = {.options = {.path = "t.cu",
                           .text = source,
                           .headers = {headers, COUNT_OF(headers), 0},
                           .oracle = oracle,
                           .skip_host_bodies = true}};
    context_initialize(&run.context);
    Buffer text = {.arena = &test_context()->arena};
    if (context_run(&run.context, run_preprocessor, &run)) {
        for (const Token *token = run.unit.tokens.begin; token < run.unit.tokens.end; token++)
            buffer_format(&text, "%s%.*s", text.count ? " " : "", (int)token->length, token_text(token));
    } else {
        buffer_text(&text, buffer_string(&run.context.diagnostics));
    }
    context_release(&run.context);
    return buffer_string(&text);
}

static void check_cases(const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) ck_assert_str_eq(preprocess_with(cases[i].source, NULL), cases[i].expected);
}

START_TEST(lexes_every_kind_of_token) {
    static const Case cases[] = {
        {"a+++b->*c>>=1'000.5e+3f ...", "a ++ + b ->* c >>= 1'000.5e+3f ..."},
        {"k<<<1,2 > > > ( ) operator<<<T>", "k <<< 1 , 2 > > > ( ) operator << < T >"},
        {"u8\"a\\\"\" L'\\'' R\"x()\")x\" LR", "u8\"a\\\"\" L'\\'' R\"x()\")x\" LR"},
        {"\"C\"__global__ \"%\"PRI \"a\"_unit \"b\"sv", "\"C\" __global__ \"%\" PRI \"a\"_unit \"b\"sv"},
        {"// old\r#define A 1\rA __LINE__", "1 3"},
        {"a/* x */b// c \\\n d\ne", "a b e"},
        {"sp\\\nli\\\r\nced +\\\n= \"a\\\nb\"", "spliced += \"ab\""},
        {"\xef\xbb\xbf#define A 1\r\nA /* \xe9 */\r\n", "1"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(expands_macros) {
    static const Case cases[] = {
        {"#define x (x + 1)\nx", "( x + 1 )"},
        {"#define S(a, b) #a b\n#define T S\nT(x y z w v, 1) k<< <1>> >", "\"x y z w v\" 1 k <<< 1 > > >"},
        {"#define x 2\n#define f(a) f(x * (a))\n#define g f\n#define z z[0]\n#define h g(~\n#define m(a) a(w)\n#define "
         "w 0,1\n"
         "#define t(a) a\nf(f(z)) % t(t(g)(0) + t)(1); g(x+(3,4)-w) | h 5) & m(f)^m(m);",
         "f ( 2 * ( f ( 2 * ( z [ 0 ] ) ) ) ) % f ( 2 * ( 0 ) ) + t ( 1 ) ; f ( 2 * ( 2 + ( 3 , 4 ) - 0 , 1 ) ) | f ( "
         "2 * ( ~ 5 ) ) & "
         "f ( 2 * ( 0 , 1 ) ) ^ m ( 0 , 1 ) ;"},
        {"#define E()\n#define D(m) m E()\n#define A() 1\n#define X(...) __VA_ARGS__\nD(A)() X(D(A)())", "A ( ) 1"},
        {"#define H # ## #\n#define S(a) #a\n#define T(a) S(a)\n#define J(c, d) T(c H d)\nJ(x, y)", "\"x ## y\""},
        {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
        {"#define f(a) a\nf(f)(1) f\n(2) f", "f ( 1 ) 2 f"},
        {"#define S(...) #__VA_ARGS__\nS( a  +/**/b, \"q\\n\" ) S()", "\"a + b, \\\"q\\\\n\\\"\" \"\""},
        {"#define C(a,b,c) a##b##c\nC(1,,3) C(,,) C(,4,5) C(x y,z,)", "13 45 x yz"},
        {"#define W 4\n#define C(a,b) a##b\n#define X(a,b) C(a,b)\nC(x,W) X(x,W)", "xW x4"},
        {"#define F(f,...) f(1,##__VA_ARGS__)\nF(a) F(b,2,3)", "a ( 1 ) b ( 1 , 2 , 3 )"},
        {"#define F(a,rest...) a __VA_OPT__(+ rest)\nF(1) F(1,2)", "1 1 + 2"},
        {"#define F(a) a\nF(1\n#ifdef F\n2\n#else\n3\n#endif\n)", "1 2"},
        {"#define L __LINE__\n\nL __COUNTER__ __COUNTER__\n#line 40 \"o.cu\"\nL __FILE__", "3 0 1 40 \"o.cu\""},
        {"#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
        {"#define N 4\n#pragma unroll N\n#define U _Pragma(\"unroll\")\n#define I(x) x\nI(a U) _Pragma(\"omp\")",
         "__kcc_unroll ( 4 ) a __kcc_unroll ( )"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(evaluates_conditions) {
    static const char *const truths[] = {
        "-1 > 0u",
        "1 << 40",
        "!(0 && 1 / 0)",
        "(1 ? -1 : 0u) > 0",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "'\\n' == 10",
        "defined __CUDACC__ && defined(__global__) && !defined NOTHING",
        "0b11 + 0x10 + 010 == 27",
        "not false",
        "__has_include(<stdio.h>) && __has_include(\"once.h\") && !__has_include(<none.h>)",
        "1 + 2 * 3 == 7",
    };
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        const char *source = arena_format(&test_context()->arena, "#if %s\nyes\n#else\nno\n#endif", truths[i]);
        ck_assert_msg(strcmp(preprocess_with(source, NULL), "yes") == 0, "%s", truths[i]);
    }
    static const Case cases[] = {
        {"#if 0\ndon't /*\n/*\n#endif */\n#if 1\n#else\n#endif\n#elif 1\na\n#elif 1/0\n#else\n#endif", "a"},
        {"#include \"guarded.h\"\n#include <once.h>\n#define H1 \"guarded.h\"\n#include H1\n#include <once.h>",
         "guarded once"},
        {"#include \"half_guarded.h\"\n#include \"half_guarded.h\"", "first again"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(reports_mistakes_where_they_are) {
    static const Case cases[] = {
        {"a\n/* open", "t.cu:2:1: error: this comment is never closed"},
        {"\n#include \"none.h\"", "t.cu:2:10: error: cannot find the header 'none.h'"},
        {"#include \"itself.h\"", "limit of 200"},
        {"#if 1\n", "t.cu:1:2: error: expected an #endif"},
        {"#if 1 +\n#endif", "expected a value"},
        {"#define F(a,b)\nF(1)", "t.cu:2:1: error: the macro 'F' takes 2 arguments, not 1"},
        {"#define C(a,b) a##b\nC(+,-)", "does not give one token"},
        {"f(a[1);", "t.cu:1:6: error: expected ']'"},
        {"\"open\n", "expected a closing \""},
        {"#error stop here", "#error stop here"},
        {"\xff\xfe"
         "a",
         "UTF-16"},
        {"#include <thrust/sort.h>\nthrust::sort", "t.cu:2:1: error: Thrust needs the headers of a CUDA toolkit"},
        {"#define A(x) x x x x x x x x\nA(A(A(A(A(A(A(A(A(A(1))))))))))", "over the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *diagnostics = preprocess_with(cases[i].source, NULL);
        assert_contains(diagnostics, cases[i].expected);
    }
}

START_TEST(skips_only_host_bodies) {
    static const Case cases[] = {
        {"int f() { a('}', \"}\", 1'000, R\"(\"})\"); { /* } */ } } b", "int f ( ) { __kcc_host_code } b"},
        {"__device__ int f() { a } constexpr S() : b{}, c(1) { d }",
         "__device__ int f ( ) { a } constexpr S ( ) : b { } , c ( 1 ) { d }"},
        {"int f() {\n#define A 1\n} A", "int f ( ) { } 1"},
        {"#define END }\nint f() { END int g() { }", "int f ( ) { } int g ( ) { }"},
        {"int f() { __COUNTER__ } __COUNTER__", "int f ( ) { 0 } 1"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(records_packing_on_braces) {
    TranslationUnit unit = preprocess_text(test_context(), "t.cu", "#pragma pack(push, 2)\n{}\n#pragma pack(pop)\n{}");
    ck_assert_int_eq(unit.tokens.begin[0].pack, 2);
    ck_assert_int_eq(unit.tokens.begin[2].pack, 0);
    ck_assert_int_eq(unit.tokens.begin[2].partner, 1);
}

typedef struct {
    HostOracle oracle;
    int questions;
} CountingOracle;

static HeaderOwner find_any_header(HostOracle *oracle, const char *name) {
    (void)oracle, (void)name;
    return HEADER_OF_SYSTEM;
}

static const char *list_some_macros(HostOracle *oracle, const char *includes) {
    (void)includes;
    ((CountingOracle *)oracle)->questions++;
    return "#define BUFSIZ INNER\n#define INNER 8192\n#define OTHER 1\n";
}

START_TEST(asks_the_host_only_when_a_header_could_answer) {
    CountingOracle counting = {{.find_header = find_any_header, .list_macros = list_some_macros}, 0};
    ck_assert_str_eq(preprocess_with("#include <stdio.h>\n#ifndef OTHER\nno\n#endif", &counting.oracle), "no");
    ck_assert_int_eq(counting.questions, 0);
    ck_assert_str_eq(preprocess_with("#include <other.h>\n#if OTHER && BUFSIZ == 8192\nyes\n#endif", &counting.oracle),
                     "yes");
    ck_assert_int_eq(counting.questions, 1);
    ck_assert_str_eq(preprocess_with("#include <stdio.h>\n#ifdef BUFSIZ\nyes\n#endif", &counting.oracle), "yes");
}

TEST_SUITE("preprocess", lexes_every_kind_of_token, expands_macros, evaluates_conditions,
           reports_mistakes_where_they_are, skips_only_host_bodies, records_packing_on_braces,
           asks_the_host_only_when_a_header_could_answer)
