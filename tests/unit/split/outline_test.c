/* The outline, shown as each declaration's names: functions end in (), tags start with ^, and a body is {}. */
#include "frontend/preprocess/preprocess.h"
#include "frontend/split/outline.h"
#include "tests/unit/harness.h"

static void describe(Buffer *out, Outline outline) {
    for (const Declaration *declaration = outline.items; declaration < outline.items + outline.count; declaration++) {
        if (declaration->flags & DECLARED_GLOBAL) buffer_text(out, "kernel ");
        if (declaration->flags & DECLARED_EXTERN_C) buffer_text(out, "C ");
        for (uint32_t i = 0; i < declaration->name_count; i++) {
            const DeclaredName *name = &declaration->names[i];
            buffer_format(out, "%s%s%s%s%s", i ? " " : "", name->role == ROLE_TAG ? "^" : "",
                          range_is_empty(name->qualifier) ? "" : "::", name->name->text,
                          name->role == ROLE_FUNCTION ? "()" : "");
        }
        if (declaration->kind == DECLARATION_NAMESPACE) {
            buffer_char(out, '[');
            describe(out, declaration->members);
            buffer_char(out, ']');
        }
        buffer_text(out, declaration->kind == DECLARATION_FUNCTION ? "{};" : ";");
    }
}

static void check_outline(const char *source, const char *class_name, const char *expected) {
    Context context;
    context_initialize(&context);
    TokenRange tokens = preprocess_text(&context, "t.cu", source).tokens;
    Buffer out = {.arena = &context.arena};
    describe(&out, class_name ? outline_class(&context, tokens, intern_string(&context, class_name))
                              : outline_namespace(&context, tokens));
    ck_assert_str_eq(buffer_string(&out), expected);
    context_release(&context);
}

START_TEST(finds_declared_names) {
    static const char *const cases[][2] = {
        {"int a, *b[3] = {0}, (*c)(int), d(int);", "a b c d();"},
        {"typedef struct S { int x; } T, *U; struct V; struct W *w; typedef struct X Y;", "^S T U;^V;w;^X Y;"},
        {"enum E : int { A, B = 1 << 2 }; enum class F { C }; enum { D } d;", "^E A B;^F;D d;"},
        {"std::map<int, std::vector<int>> m = f<1, 2>(x), n{1}, o(3); int p = a < b, q = c > d;", "m n o;p q;"},
        {"T (*f(int))(float) { } T (g)(int); T S::*h; T (S::*i)();", "f(){};g();h;i;"},
        {"template <class T, int N = (1 > 2)> __global__ void __launch_bounds__(N) k(T) {}", "kernel k(){};"},
        {"template <> struct S<int> : B<int> {}; template __global__ void k<int>(int);", "^S;kernel k();"},
        {"template <int N> enable_if_t<N < 3, int> f() {} int g;", "f(){};g;"},
        {"S::S() : a(1), b{2} {} S::~S() {} template <class T> T &B<T>::operator[](int) const {}",
         "::S(){};::~S(){};::operator[](){};"},
        {"namespace a::b { int x; } inline namespace { } namespace c = a;", "a[b[x;];];[];c;"},
        {"using namespace std; using a::b; template <class T> using c = T *;", ";::b;c;"},
        {"extern \"C\" { void f(); } extern \"C\" __global__ void g() {}", "C f();kernel C g(){};"},
        {"auto f() -> decltype(g()) { } auto l = [](int a, int b) { return a; }; int m() try {} catch (...) {}",
         "f(){};l;m(){};"},
        {"UNKNOWN(a, b)\n__global__ void k() {} TEST(a, b) {} API int CALL f(); int z;", ";kernel k(){};{};f();z;"},
        {"V operator<(V, V); V operator()(V); bool operator>>=(V, V) {}", "operator<();operator()();operator>>=(){};"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) check_outline(cases[i][0], NULL, cases[i][1]);
}

START_TEST(finds_members) {
    check_outline(
        "{ public: S(T); explicit S(int a) : x(a) {} ~S(); operator T *() const; S (*p)(); int a : 3, : 2, b = 1;"
        "  virtual S f() const override = 0; union { int u; }; friend S operator+(S, S) {} }",
        "S", ";S();S(){};~S();operator();p;a b;f();;operator+(){};");
}

TEST_SUITE("outline", finds_declared_names, finds_members)
