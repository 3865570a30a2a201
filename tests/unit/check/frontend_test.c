/* The front end's diagnostics, link names and IR. What programs compute is tested in tests/cases/language. */
#include "frontend/frontend.h"
#include "ir/verify.h"
#include "tests/unit/harness.h"

typedef struct {
    const char *source;
    const char *instance;
    Module *module;
    bool is_relocatable;
} Compilation;

static void compile_source(void *data) {
    Compilation *compilation = data;
    TranslationUnit unit = preprocess_text(test_context(), "test.cu", compilation->source);
    FrontendOptions options = {.kernel_instances = &compilation->instance,
                               .kernel_instance_count = compilation->instance != NULL};
    compilation->module = module_new(test_context(), 90);
    compilation->module->is_relocatable = compilation->is_relocatable;
    frontend_compile(compilation->module, &unit, &options);
    verify_module(compilation->module);
}

static Module *compile(const char *source, const char *instance) {
    Compilation compilation = {.source = source, .instance = instance};
    ck_assert_msg(context_run(test_context(), compile_source, &compilation), "%s", test_diagnostics());
    return compilation.module;
}

/* The messages for these declarations, followed on line 2 by a kernel with this body. */
static const char *diagnose(const char *declarations, const char *body) {
    Context *context = test_context();
    uint32_t earlier = context->diagnostics.count;
    Compilation compilation = {
        .source = arena_format(&context->arena, "%s\n__global__ void k(int *p) { %s }", declarations, body)};
    ck_assert_msg(!context_run(context, compile_source, &compilation), "accepted: %s", compilation.source);
    ck_assert_msg(!context->internal_error, "%s", test_diagnostics());
    return test_diagnostics() + earlier;
}

typedef struct {
    const char *declarations, *body, *message;
} Mistake;

static void check_mistakes(const Mistake *mistakes, size_t count, bool are_unsupported) {
    for (const Mistake *mistake = mistakes; mistake < mistakes + count; mistake++) {
        Context *context = test_context();
        context_release(context);
        context_initialize(context);
        const char *messages = diagnose(mistake->declarations, mistake->body);
        assert_contains(messages, mistake->message);
        ck_assert_msg(context->unsupported == are_unsupported, "%s", messages);
    }
}

START_TEST(syntax_errors_name_the_place) {
    static const Mistake mistakes[] = {
        {"", "*p = 1 *p = 2 p;", "2:43: error: expected ';' before 'p'"},
        {"", "int a = 1\nint b;", "2:37: error: expected ';' after '1'"},
        {"", "*p = 1 + ;", "expected an expression before ';'"},
        {"", "p->;", "expected a member's name before ';'"},
        {"", "flaot x = 1;", "'flaot' is not declared"},
        {"", "*p = (flaot)1;", "'flaot' is not declared"},
        {"", "else;", "this 'else' has no 'if'"},
        {"", "for (int i = 0; i < 2) ;", "expected ';' before ')'"},
        {"template <class T> struct S;", "S<int x;", "expected '>'"},
    };
    check_mistakes(mistakes, COUNT_OF(mistakes), false);
}

START_TEST(errors_state_the_rule) {
    static const Mistake mistakes[] = {
        {"", "int a; int a;", "'a' is already declared in this scope"},
        {"", "int p;", "'p' is already declared in this scope"},
        {"", "const int a = 1; a = 2;", "cannot modify something of type 'const int'"},
        {"", "1 = 2;", "needs an lvalue"},
        {"", "float *f = p;", "'int *' does not convert to 'float *'"},
        {"", "int &r = 1;", "cannot be bound to the reference 'int &'"},
        {"", "*p = p * 2;", "'*' does not take 'int *' and 'int'"},
        {"", "int a[*p];", "the length of an array must be a constant expression"},
        {"", "int a[2] = {1, 2, 3};", "too many initializers for 'int [2]'"},
        {"", "break;", "'break' is not inside a loop or a switch"},
        {"", "goto out;", "there is no label 'out'"},
        {"", "switch (*p) { case 1: case 1:; }", "already has a case for that value"},
        {"", "return 1;", "cannot return a value"},
        {"", "__shared__ int s = 1;", "cannot have an initializer"},
        {"", "static_assert(sizeof(int) == 2, \"small\");", "static assertion failed: \"small\""},
        {"", "[] { *p = 1; }();", "neither captured nor a constant"},
        {"", "static_cast<float *>(p);", "static_cast cannot convert 'int *' to 'float *'"},
        {"", "throw 1;", "device code cannot throw"},
        {"int host;", "*p = host;", "cannot use the host variable 'host'"},
        {"__constant__ int c;", "c = 1;", "cannot write to a __constant__ variable"},
        {"struct S;", "S s;", "'S' is an incomplete type"},
        {"struct S { int a; };", "S s; s.b = 1;", "'S' has no member named 'b'"},
        {"class S { int a; };", "S s; s.a = 1;", "'a' is a private member of 'S'"},
        {"struct S { __device__ void f(); };", "const S s{}; s.f();", "cannot be called on a 'const S'"},
        {"struct S { __device__ virtual void f() = 0; };", "S s;", "'S' is abstract"},
        {"struct S { S() = default; S(const S &) = delete; };", "S s, t = s;", "is deleted"},
        {"struct S { __device__ explicit S(int) {} };", "S s = 1;", "'int' does not convert to 'S'"},
        {"struct S { __device__ ~S() {} };", "goto a; S s; a:;", "passes the initialization"},
        {"__device__ void f(int);", "f();", "too few arguments for 'f'"},
        {"__device__ void f(long); __device__ void f(float);", "f(1);", "the call 'f(int)' is ambiguous"},
        {"template <class T> __device__ void f(T) {} template <> __device__ void f(int);", "f(1);",
         "declared but not defined"},
        {"__global__ void other() {}", "other();", "can only be launched"},
        {"namespace a { int x; } namespace b { int x; }", "using namespace a; using namespace b; *p = x;",
         "'x' is ambiguous"},
        {"struct S { __device__ void operator new(size_t); };", "new S;", "'operator new' must return 'void *'"},
        {"__device__ void f(int = 1, int);", "f();", "too few arguments"},
        {"struct S { __global__ void f() {} };", "", "a kernel cannot be a member function"},
        {"struct S { static __global__ void f(); };", "", "a kernel cannot be a member function"},
        {"void host() { __global__ void f() {} }", "", "a kernel cannot be defined within a function"},
        {"", "*p = rand();", "cannot call the functions of the host's libraries"},
        {"template <class T> concept C = sizeof(T) > 4; template <C T> __device__ void f(T) {}", "f(1);",
         "'int' does not satisfy 'C'"},
        {"", "decltype(auto) *q = p;", "'decltype(auto)' must be the whole type"},
        {"struct S { __device__ operator int(int); };", "*p = S();", "takes no parameters"},
        {"enum class E { A };", "*p = E::A;", "'E' does not convert to 'int'"},
    };
    check_mistakes(mistakes, COUNT_OF(mistakes), false);
}

START_TEST(what_is_not_supported_is_named) {
    static const Mistake mistakes[] = {

        {"__attribute__((device)) int f() { return 1; }", "*p = f();", "the attribute 'device'"},
        {"", "__attribute__((shared)) int s; *p = s;", "the attribute 'shared'"},
        {"", "static int x asm(\"y\"); *p = x;", "an asm label"},

        {"__attribute__((global)) void other() {}", "", "the attribute 'global'"},
        {"template <class T> struct S {}; template <> struct S<host_t> {};", "S<int> s;", "depends on 'host_t'"},
        {"template <class T> __device__ void f(T) {} template <> __device__ void f(host_t) {}", "f(1);",
         "depends on 'host_t'"},
        {"template <class T> struct S {}; template <> struct S<Host> {};", "S<int> s;", "depends on 'Host'"},
        {"struct S { __device__ ~S() {} };", "S s; S &&r = *p ? (S &&)S() : (S &&)s;", "only one arm of '?:'"},
        {"", "[...a = 1] {};", "a captured pack"},
        {"", "long double wide[2];", "a long double in memory"},
        {"", "k<<<1, 1>>>(p);", "dynamic parallelism"},
        {"struct S { int S::*m; };", "S s; s.m;", "a pointer to member as a field"},
        {"struct A {}; struct S : virtual A {};", "S s;", "a virtual base class"},
        {"struct S { friend __global__ void f(S) {} };", "", "a kernel that is defined within a class"},
        {"", "*p = 0 < *p <=> 1;", "after another comparison"},
        {"struct S; struct A { __device__ virtual A &operator=(const S &) { return *this; } }; struct S : A {};",
         "S s;", "an implicit 'operator=' that overrides"},
        {"constexpr int f(int n) { return f(n + 1); }", "int a[f(0)];", "512 nested calls"},
        {"template <int N> struct S : S<N + 1> {};", "S<0> s;", "nested more than"},
    };
    check_mistakes(mistakes, COUNT_OF(mistakes), true);
}

START_TEST(errors_show_the_chain_of_instantiations) {
    const char *messages = diagnose("template <class T> __device__ void inner(T t) { t.x; } "
                                    "template <class T> __device__ void outer(T t) { inner(&t); }",
                                    "outer(1.f);");
    assert_contains(messages, "1:50: error: 'float *' is not a class");
    assert_contains(messages, "1:104: note: in the instantiation of 'inner<float *>'");
    assert_contains(messages, "2:29: note: in the instantiation of 'outer<float>'");
}

START_TEST(independent_errors_are_all_shown) {
    const char *messages =
        diagnose("struct S { int count; }; __global__ void other(S s) { s.cuont = 1; }",
                 "flaot x = 1; auto y = nothing; *p = x; *p = y; int total; *p = totl; *p = 1.5 % 2;");
    assert_contains(messages, "no member named 'cuont'; did you mean 'count'?");
    assert_contains(messages, "'flaot' is not declared; did you mean 'float'?");
    assert_contains(messages, "'totl' is not declared; did you mean 'total'?");
    ck_assert_uint_eq(count_occurrences(messages, "error:"), 5);
}

START_TEST(checking_goes_on_after_an_error_in_any_place) {
    const char *messages = diagnose(
        "__global__ void bad(flaot x) {} __device__ auto called() { return one; } __device__ void unused() { two++; }",
        "int i = threadIDx.x; if (three) p[i] = four; for (int j = 0; j < 2; five++) __syncthread(); switch (p) {} "
        "called(); atomicAdd(*p, 1);");
    assert_contains(messages, "did you mean 'threadIdx'?");
    assert_contains(messages, "did you mean '__syncthreads'?");
    assert_contains(messages, "'atomicAdd(int, int)'; the candidates take (int *, int), ");
    assert_contains(messages, "'two' is not declared");
    ck_assert_uint_eq(count_occurrences(messages, "error:"), 10);
}

START_TEST(an_unused_function_may_hold_what_kcc_lacks) {
    const Module *module = compile("__global__ void k() {} __device__ void launch() { k<<<1, 1>>>(); }\n"
                                   "__device__ void allocate(void **p) { cudaMalloc(p, 4); }",
                                   NULL);
    ck_assert_uint_eq(module->functions.count, 1);
}

START_TEST(a_template_that_the_user_defines_in_std_hides_the_librarys) {
    const Module *module =
        compile("namespace std { template <int N> struct integral_constant { enum { value = N }; };\n"
                "template <class A, class B> struct is_same : integral_constant<7> {}; }\n"
                "__device__ char size[std::is_same<int, int>::value];",
                NULL);
    ck_assert_uint_eq(module->globals.items[0]->size, 7);
}

START_TEST(a_large_table_holds_its_numbers) {
    Buffer source = {.arena = &test_context()->arena};
    buffer_text(&source, "__device__ const short table[][3] = {");
    for (int i = 0; i < 100; i++) buffer_format(&source, "{%d, -%d.5},", i, i);
    buffer_text(&source, "}; static_assert(sizeof table == 600); __global__ void k(char (*)[table[9][0]]) {}");
    const Module *module = compile(buffer_string(&source), NULL);
    const int16_t *numbers = (const int16_t *)module->globals.items[0]->data;
    ck_assert_uint_eq(module->globals.items[0]->size, 600);
    ck_assert_mem_eq(numbers + 297, ((int16_t[]){99, -99, 0}), 6);
    ck_assert_str_eq(module->functions.items[0]->name->text, "_Z1kPA9_c");
}

START_TEST(a_missing_return_is_a_warning) {
    compile("__device__ int f(int a) { if (a) return 1; } __device__ int g(int a) { for (;;) if (a--) return 1; }\n"
            "__global__ void k(int *p) { *p = f(*p) + g(*p); }",
            NULL);
    assert_contains(test_diagnostics(), "1:44: warning: 'f' can reach its end without returning a value");
    ck_assert_uint_eq(test_context()->warning_count, 1);
}

START_TEST(host_code_is_not_parsed) {
    const Module *module = compile("std::vector<int> twice(long double &&...) { no such code; }\n"
                                   "struct S { int a; std::string name() const; S(std::istream &); S() = default; };\n"
                                   "__device__ int twice(long double);\n"
                                   "__device__ int twice(int a) { return 2 * a; }\n"
                                   "__global__ void k(S *s) { S t; t.a = twice(s->a); *s = t; }",
                                   NULL);
    ck_assert_uint_eq(module->functions.count, 2);
}

/* The names are those that g++ 12 gives. */
START_TEST(link_names_are_the_hosts) {
    static const char *const names[] = {
        "_Z1aPfPKfS1_PVKi",
        "_ZN1n1bEPNS_1SENS_1EEPA3_S0_",
        "_Z1c1TPFiiERKS_",
        "_Z1d3BoxIS_IcLin1EELi2EEPS0_",
        "plain",
        "_ZN12_GLOBAL__N_11eEv",
        "_Z1f5TupleIJifEE",
        "_Z1gIdLi3EJcsEEvPT_PKS0_3BoxIS0_XT0_EEPAT0__S0_DpT1_",
    };
    const Module *module = compile(
        "__global__ void a(float *, const float *, const float *const, const volatile int *) {}\n"
        "namespace n { struct S {}; enum E {}; __device__ int v; __global__ void b(S *, E, S (*)[3]) {} }\n"
        "typedef struct { int i; } T; __global__ void c(T, int f(int), const T &) {}\n"
        "template <class, int N = 2> struct Box {}; __global__ void d(Box<Box<char, -1>>, Box<char, -1> *) {}\n"
        "extern \"C\" __global__ void plain() {} namespace { __global__ void e() {} }\n"
        "template <class...> struct Tuple {}; __global__ void f(Tuple<int, float>) {}\n"
        "template <class T, int N, class... R> __global__ void g(T *, const T *, Box<T, N>, T (*)[N], R...) {}\n"
        "__device__ void *address = (void *)g<double, 3, char, short>;",
        NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_msg(module_find_function(module, intern_string(test_context(), names[i])), "%s", names[i]);
    ck_assert(module_find_global(module, intern_string(test_context(), "_ZN1n1vE")));
}

START_TEST(a_kernel_instance_is_read_from_its_name) {
    const char *name = "_Z1kI3BoxIsELi5EEvT_";
    const Module *module = compile("template <class T> struct Box { T v[3]; };\n"
                                   "template <class T, int N> __global__ void __launch_bounds__(N * 32) k(T) {}",
                                   name);
    const Function *kernel = module_find_function(module, intern_string(test_context(), name));
    ck_assert_uint_eq(kernel->signature.parameters.items[0].size, 6);
    ck_assert_uint_eq(kernel->max_threads, 160);
}

START_TEST(separate_compilation_exports_explicit_instances) {
    static const char *const names[] = {"_Z1fIiET_S0_", "_Z1fIcET_S0_", "_ZN1SIfE3getEv", "_ZN1SIdE3getEv",
                                        "_Z5plainv"};
    Compilation compilation = {
        .is_relocatable = true,
        .source = "template <class T> __device__ T f(T t) { return t; } template __device__ int f(int);\n"
                  "template <> __device__ char f<char>(char) { return 0; } extern template __device__ long f(long);\n"
                  "template <class T> struct S { __device__ T get(); }; template <class T> __device__ T S<T>::get() { "
                  "return 1; }\n"
                  "template struct S<float>; template __device__ double S<double>::get();\n"
                  "__device__ void plain() {} static __device__ void hidden() {} inline __device__ void unused() {}"};
    ck_assert_msg(context_run(test_context(), compile_source, &compilation), "%s", test_diagnostics());
    ck_assert_uint_eq(compilation.module->functions.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Function *function = module_find_function(compilation.module, intern_string(test_context(), names[i]));
        ck_assert_msg(function && function->linkage != LINKAGE_INTERNAL, "%s", names[i]);
    }
}

START_TEST(separate_compilation_shares_the_statics_of_inline_functions) {
    static const char *const names[] = {"_ZZ1fvE1n", "_ZZ1fvE1n_0", "_ZZ1gIiEivE1n", "_ZZ1hvE1s"};
    Compilation compilation = {
        .is_relocatable = true,
        .source = "inline __device__ int f() { static int n; n++; { static int n; return n++; } }\n"
                  "template <class T> __device__ int g() { static int n; return n++; }\n"
                  "static inline __device__ int own() { static int n; return n++; } namespace { struct Own; }\n"
                  "inline __device__ int h() { __shared__ int s; return s++; }\n"
                  "__global__ void k(int *p) { *p = h() + f() + g<int>() + g<Own>() + own() + \"text\"[*p]; }"};
    ck_assert_msg(context_run(test_context(), compile_source, &compilation), "%s", test_diagnostics());
    size_t shared = 0;
    FOR_EACH (Global *, global, &compilation.module->globals) shared += global->linkage != LINKAGE_INTERNAL;
    ck_assert_uint_eq(shared, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Global *global = module_find_global(compilation.module, intern_string(test_context(), names[i]));
        ck_assert_msg(global && global->linkage == LINKAGE_WEAK, "%s", names[i]);
    }
}

START_TEST(a_class_with_bit_fields_travels_in_words) {
    const Module *module = compile("struct S { long a : 40, b : 24; }; __device__ S f(S s) { return s; }\n"
                                   "__global__ void k(S *p) { *p = f(*p); }",
                                   NULL);
    const Function *function = module_find_function(module, intern_string(test_context(), "_Z1f1S"));
    ck_assert_uint_eq(function->signature.pieces.count, 2);
}

START_TEST(only_what_needs_an_address_gets_a_slot) {
    const Module *module =
        compile("struct S { int v[4]; };\n"
                "__global__ void k(int *p, S s) { int a = *p, b = 2, c; *p = a < b ? a : s.v[b]; p = &c; }",
                NULL);
    const Function *kernel = module->functions.items[0];
    ck_assert_uint_eq(kernel->slots.count, 1);
    ck_assert_str_eq(kernel->slots.items[0]->variable->name->text, "c");
}

TEST_SUITE("frontend", syntax_errors_name_the_place, errors_state_the_rule, what_is_not_supported_is_named,
           errors_show_the_chain_of_instantiations, independent_errors_are_all_shown, host_code_is_not_parsed,
           link_names_are_the_hosts, a_kernel_instance_is_read_from_its_name,
           separate_compilation_exports_explicit_instances, separate_compilation_shares_the_statics_of_inline_functions,
           checking_goes_on_after_an_error_in_any_place, an_unused_function_may_hold_what_kcc_lacks,
           a_template_that_the_user_defines_in_std_hides_the_librarys, a_large_table_holds_its_numbers,
           a_class_with_bit_fields_travels_in_words, a_missing_return_is_a_warning,
           only_what_needs_an_address_gets_a_slot)
