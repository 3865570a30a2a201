/* The host rewriting, seen with all white space removed. */
#include "frontend/host/host.h"
#include "tests/unit/harness.h"

typedef struct {
    Context context;
    const char *source;
    HostSource result;
} Run;

static void run_rewriter(void *argument) {
    Run *run = argument;
    TranslationUnit unit =
        preprocess(&run->context, &(PreprocessOptions){.path = "t.cu", .text = run->source, .for_host = true});
    run->result = host_rewrite(&run->context, &unit, &(HostOptions){.extended_lambdas = true});
}

/* The rewritten text, or the diagnostics. Newlines become `|`. */
static const char *rewritten(const char *source) {
    Run run = {.source = source};
    context_initialize(&run.context);
    bool succeeded = context_run(&run.context, run_rewriter, &run);
    Buffer squeezed = {.arena = &test_context()->arena};
    for (const char *at = buffer_string(succeeded ? &run.result.text : &run.context.diagnostics); *at; at++)
        if (*at != ' ') buffer_char(&squeezed, *at == '\n' ? '|' : *at);
    context_release(&run.context);
    return buffer_string(&squeezed);
}

static void check_cases(const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *text = rewritten(cases[i][0]);
        assert_contains(text, cases[i][1]);
    }
}

START_TEST(rewrites_launches) {
    static const char *const cases[][2] = {
        {"void f() { k<<<1, 2>>>(3); }", "{(__cudaPushCallConfiguration(1,2)?(void)0:k(3));}"},
        {"void f() { if (a > b) n::k<A<int>, (1 > 2)><<<g<int>(), 8 >> 1>>>(); }",
         "if(a>b)(__cudaPushCallConfiguration(g<int>(),8>>1)?(void)0:n::k<A<int>,(1>2)>());"},
        {"void f() { else (*p->table[i])<< <1, v<int>> > >(); }",
         "else(__cudaPushCallConfiguration(1,v<int>)?(void)0:(*p->table[i])());"},
        {"void f() { for (;;) ::k<<<1, 1>>>(); }", "for(;;)(__cudaPushCallConfiguration(1,1)?(void)0:::k());"},
        {"#define GO(k) k<<<1, N>>>()\n#define N 4\nvoid f() { GO(\na); N; }", "(1,4)?(void)0:a())|;N;}"},
        {"void f() { k<<<1, 2>>; }", "t.cu:1:13:error:expected'>>>'"},
        {"__global__ void k() {}\nvoid f() { k(); }", "t.cu:2:12:error:'k'isakernel"},
        {"__global__ void k() {}\nvoid f(F k) { k(); }", "{k();}"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(makes_stubs_and_keeps_lines) {
    static const char *const cases[][2] = {
        {"__global__ void k(int, float (*)[2], T... t) {\n#define A 1\n x;\n}",
         "voidk(int__kcc_parameter1,float(*__kcc_parameter3)[2],T...t){"},
        {"template <class... T> __global__ void k(T... t) {\n#define A 1\n x;\n}",
         "{__builtin_addressof(t)...,__null};__kcc_launch(__kcc_this_instance,0,sizeof(decltype(t))...);|#defineA1||"
         "}"},
        {"int a; __device__ int unused() { return 1; } int b;", "inta;intb;"},
        {"__device__ int f() { return 1; } __device__ int (*p)() = f;",
         "__builtin_trap();}__attribute__((used))int(*p)()=f;"},
        {"__managed__ int m = 1;", "int__kcc_managed2=1;externdecltype(__kcc_managed2)&m;"},
        {"__host__ __device__ void f() { __syncthreads(); }", "void__syncthreads(){__builtin_trap();}"},
    };
    check_cases(cases, COUNT_OF(cases));
}

START_TEST(finds_what_device_lambdas_capture) {
    static const char *const cases[][2] = {
        {"int g; template <class T> void f(T *p, int i) { { int gone; } for (int j = 0;;) { float a, b = 1;"
         "  run([=] __device__(int i) { p[i] = T(a * b + j + g + gone + s.a); }); } }",
         "UL,T,__typeof__(p),__typeof__(a),__typeof__(b),__typeof__(j)>{p,a,b,j,})"},
        {"void f(V v) { run([n = v.size()] __device__ { return n; }); }", "UL,__typeof__(v.size())>{v.size(),})"},
        {"void f(int a) { run([&] __device__ { a++; }); }", "cannotcapturebyreference"},
    };
    check_cases(cases, COUNT_OF(cases));
}

TEST_SUITE("host rewriting", rewrites_launches, makes_stubs_and_keeps_lines, finds_what_device_lambdas_capture)
