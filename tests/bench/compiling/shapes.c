/* The generators of the shapes. */
#include "tests/bench/compiling/shapes.h"

#include "support/map.h"

/* A number below `bound` that looks unrelated to those for other items and other choices. */
static uint32_t pick(uint32_t item, uint32_t choice, uint32_t bound) {
    return (uint32_t)(hash_mix(hash_mix(item + 1, choice), 1) % bound);
}

/* Copies the pattern, with `number` for each @, the one before it for each ` and a small odd constant for each $. */
static void expand(Buffer *out, const char *pattern, uint32_t number) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '@' || *at == '`')
            buffer_unsigned(out, number - (*at == '`'));
        else if (*at == '$')
            buffer_unsigned(out, 3 + 2 * pick(number, (uint32_t)(at - pattern), 14));
        else
            buffer_char(out, *at);
    }
}

/* Expands one of the patterns for each number from 1 to `count`. */
static void expand_each(Buffer *out, uint32_t count, const char *const *patterns, uint32_t pattern_count) {
    for (uint32_t i = 1; i <= count; i++) expand(out, patterns[i % pattern_count], i);
}

#define EXPAND_EACH(out, count, ...)                                                                                   \
    expand_each(out, count, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static void write_nothing(Buffer *out, uint32_t size) {
    (void)out, (void)size;
}

static const char *const kernel_patterns[] = {
    "__global__ void axpy@(float *y, const float *x, float a, int n) {\n"
    "    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)\n"
    "        y[i] = a * x[i] + y[i] * @.5f;\n}\n",

    "__global__ void blur@(float *out, const float *in, int width, int height) {\n"
    "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;\n"
    "    float sum = 0;\n"
    "    for (int j = -1; j <= 1; j++)\n"
    "        for (int i = -1; i <= 1; i++) sum += in[(y + j) * width + x + i] * (i * j + $);\n"
    "    out[y * width + x] = sum / @;\n}\n",

    "__global__ void total@(int *out, const int *in, int n) {\n"
    "    __shared__ int partial[256];\n"
    "    int i = blockIdx.x * 256 + threadIdx.x;\n"
    "    partial[threadIdx.x] = i < n ? in[i] % $ : 0;\n"
    "    for (int step = 128; step > 0; step /= 2) {\n"
    "        __syncthreads();\n"
    "        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];\n"
    "    }\n"
    "    if (threadIdx.x == 0) atomicAdd(out, partial[0]);\n}\n",

    "__global__ void product@(float *c, const float *a, const float *b, int n) {\n"
    "    __shared__ float left[16][16], right[16][16];\n"
    "    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;\n"
    "    float sum = @;\n"
    "    for (int tile = 0; tile < n; tile += 16) {\n"
    "        left[y][x] = a[row * n + tile + x];\n"
    "        right[y][x] = b[(tile + y) * n + column];\n"
    "        __syncthreads();\n"
    "        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];\n"
    "        __syncthreads();\n"
    "    }\n"
    "    c[row * n + column] = sum;\n}\n",

    "__device__ unsigned bins@[64];\n"
    "__global__ void histogram@(const unsigned char *data, size_t n) {\n"
    "    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) atomicAdd(&bins@[data[i] * $ % 64], 1);\n}\n",

    "__global__ void softmax@(float *rows, int length) {\n"
    "    float *row = rows + blockIdx.x * length, sum = 0;\n"
    "    for (int i = threadIdx.x; i < length; i += 32) sum += expf(row[i] - $);\n"
    "    for (int lanes = 16; lanes; lanes >>= 1) sum += __shfl_xor_sync(~0u, sum, lanes);\n"
    "    for (int i = threadIdx.x; i < length; i += 32) row[i] = expf(row[i] - $) / sum;\n}\n",

    "struct Body@ { double x, y, speed; };\n"
    "__global__ void advance@(Body@ *bodies, double step) {\n"
    "    Body@ body = bodies[blockIdx.x * blockDim.x + threadIdx.x];\n"
    "    body.speed -= 0.@1 * step * sqrt(body.x * body.x + body.y * body.y);\n"
    "    body.x += body.speed * step / $.1;\n"
    "    bodies[blockIdx.x * blockDim.x + threadIdx.x] = body;\n}\n",

    "__global__ void search@(int *found, const int *sorted, int n) {\n"
    "    int wanted = found[threadIdx.x] * $, low = 0, high = n;\n"
    "    while (low < high) {\n"
    "        int middle = (low + high) / 2;\n"
    "        if (sorted[middle] < wanted) low = middle + 1; else high = middle;\n"
    "    }\n"
    "    if (low == n) printf(\"%d is not in list @\\n\", wanted);\n"
    "    found[threadIdx.x] = low;\n}\n",

    "__global__ void sparse@(float *y, const int *starts, const int *columns, const float *a, const float *x) {\n"
    "    int row = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    float sum = 0;\n"
    "    for (int i = starts[row]; i < starts[row + 1]; i++) sum += a[i] * x[columns[i]];\n"
    "    y[row] = fmaxf(sum, $);\n}\n",

    "__global__ void turn@(int *data) {\n"
    "    extern __shared__ int staged[];\n"
    "    for (int i = 0; i < 4; i++) staged[4 * threadIdx.x + i] = scramble(data[threadIdx.x + i * blockDim.x], $);\n"
    "    __syncthreads();\n"
    "    data[threadIdx.x] = staged[(threadIdx.x + @) % blockDim.x];\n}\n",
};

static void write_kernels(Buffer *out, uint32_t count) {
    buffer_text(out, "#include <stdio.h>\n"
                     "__device__ __noinline__ int scramble(int x, int rounds) {\n"
                     "    while (rounds--) x = x * 1103515245 + (x >> 7);\n"
                     "    return x;\n}\n");
    expand_each(out, count, kernel_patterns, COUNT_OF(kernel_patterns));
}

static void begin_kernel(Buffer *out) {
    buffer_text(out, "__global__ void run(unsigned *p, float *q, int n) {\n"
                     "    unsigned a = p[threadIdx.x], b = p[1], c = p[2];\n"
                     "    float x = q[threadIdx.x], y = q[1];\n");
}

static void end_kernel(Buffer *out) {
    buffer_text(out, "    p[threadIdx.x] = a + b + c;\n    q[threadIdx.x] = x + y;\n}\n");
}

static void write_long_kernel(Buffer *out, uint32_t instructions) {
    enum { PER_STATEMENT = 3 };
    begin_kernel(out);
    EXPAND_EACH(out, instructions / PER_STATEMENT, "    a = a * @ + (b >> $);\n", "    x = x * y + @.25f * q[@];\n",
                "    b ^= a + c * $;\n", "    c += p[a & 255];\n", "    y = fminf(x - y, (float)(b & @));\n",
                "    q[n + @] = x * $ + y;\n", "    c = a < b ? c + $ : c ^ a;\n");
    end_kernel(out);
}

static void write_templates(Buffer *out, uint32_t depth) {
    buffer_text(out, "template <int N, class T> struct Series {\n"
                     "    static constexpr int weight = (Series<N - 1, T>::weight * 5 + N) % 1009;\n"
                     "    __device__ static T sum(T x) { return Series<N - 1, T>::sum(x * weight + N) ^ x; }\n};\n"
                     "template <class T> struct Series<0, T> {\n"
                     "    static constexpr int weight = 1;\n"
                     "    __device__ static T sum(T x) { return x; }\n};\n");
    begin_kernel(out);
    expand(out, "    a = Series<@, unsigned>::sum(a);\n", depth);
    end_kernel(out);
}

static void write_table(Buffer *out, uint32_t count) {
    buffer_text(out, "__device__ const unsigned table[] = {");
    for (uint32_t i = 0; i < count; i++) buffer_format(out, "%s%u,", i % 10 ? " " : "\n    ", pick(i, 0, 1000000));
    buffer_text(out, "\n};\n");
    begin_kernel(out);
    buffer_text(out, "    a = table[a];\n");
    end_kernel(out);
}

static void write_functions(Buffer *out, uint32_t count) {
    EXPAND_EACH(out, count, "__device__ unsigned step@(unsigned a, unsigned b) { return a * @ + (b >> $); }\n",
                "static __device__ unsigned step@(unsigned a, unsigned b) { return a > b ? a - b : b + @; }\n",
                "__device__ inline unsigned step@(const unsigned &a, unsigned &b) { b += @; return a ^ b; }\n");
    begin_kernel(out);
    EXPAND_EACH(out, count, "    a = step@(a, b);\n", "    b = step@(b, c);\n");
    end_kernel(out);
}

static void write_chain(Buffer *out, uint32_t length) {
    buffer_text(out, "__device__ unsigned link0(unsigned a, const unsigned *p) { return p[a]; }\n");
    EXPAND_EACH(out, length,
                "__device__ unsigned link@(unsigned a, const unsigned *p) { return link`(a * $, p) ^ a; }\n",
                "__device__ unsigned link@(unsigned a, const unsigned *p) { return link`(a + p[@], p) + $; }\n");
    begin_kernel(out);
    expand(out, "    a = link@(a, p);\n", length);
    end_kernel(out);
}

static void write_switch(Buffer *out, uint32_t cases) {
    begin_kernel(out);
    buffer_text(out, "    for (int i = 0; i < n; i++) switch (p[i]) {\n");
    EXPAND_EACH(out, cases, "    case @: a = a * $ + b; break;\n", "    case @: x = x * y + @; break;\n",
                "    case @: b ^= p[a % $];\n", "    case @: q[c] = x; c += $; break;\n");
    buffer_text(out, "    }\n");
    end_kernel(out);
}

static void write_branches(Buffer *out, uint32_t count) {
    begin_kernel(out);
    EXPAND_EACH(out, count, "    if (a & $) p[b & 63] = c + @; else c ^= b;\n",
                "    if (b > @ && c < a) a += p[c % $];\n",
                "    if (x < @) { y += x; b += a; } else if (y > $) q[@] = y;\n", "    if (a == @) return;\n",
                "    x = c % $ ? x + q[@] : y;\n");
    end_kernel(out);
}

/* They are all live at once, across a loop and a barrier. */
static void write_locals(Buffer *out, uint32_t count) {
    begin_kernel(out);
    EXPAND_EACH(out, count, "    float v@ = q[threadIdx.x + @];\n", "    unsigned v@ = p[threadIdx.x + @] * $;\n");
    buffer_text(out, "    for (int i = 0; i < n; i++) {\n        __syncthreads();\n");
    EXPAND_EACH(out, count, "        x = x * v@ + y;\n", "        a += v@ ^= a;\n");
    buffer_text(out, "    }\n");
    end_kernel(out);
}

static void write_globals(Buffer *out, uint32_t count) {
    EXPAND_EACH(out, count, "__device__ unsigned g@[2] = {@, $};\n", "__constant__ unsigned g@[2];\n",
                "static __device__ unsigned short g@[$];\n");
    begin_kernel(out);
    EXPAND_EACH(out, count, "    g@[b & 1] += a;\n", "    a = a * $ + g@[1];\n", "    b ^= g@[a & 1];\n");
    end_kernel(out);
}

static void write_loops(Buffer *out, uint32_t count) {
    begin_kernel(out);
    EXPAND_EACH(out, count, "    for (int i = 0; i < n; i++) x += q[i * $ + @];\n",
                "    for (int i = 0; i < 3; i++) a = a * $ + p[i + @];\n",
                "    for (int i = threadIdx.x; i < n; i += 32) q[i + @] = x * p[i];\n",
                "    while (a > b + @) a = a / 2 + p[a & 7];\n");
    end_kernel(out);
}

static void write_nest(Buffer *out, uint32_t depth) {
    begin_kernel(out);
    buffer_text(out, "    int i0 = threadIdx.x;\n");
    EXPAND_EACH(out, depth, "    for (int i@ = 0; i@ < n; i@++) {\n        a += p[i@ * $ + i`];\n",
                "    for (int i@ = i`; i@ < n + $; i@ += 2) {\n        x = x * y + q[i@];\n");
    EXPAND_EACH(out, depth, "    b ^= a; }\n");
    end_kernel(out);
}

static void write_instances(Buffer *out, uint32_t count) {
    buffer_text(out, "template <class T, int N> struct Scaled {\n"
                     "    T value;\n"
                     "    __device__ Scaled operator+(T other) const { return {value * N + other}; }\n};\n"
                     "template <int N, class T> __device__ T mix(T a, T b) { return (Scaled<T, N>{a} + b).value; }\n");
    begin_kernel(out);
    EXPAND_EACH(out, count, "    a = mix<@>(a, b);\n", "    x = mix<@>(x, y);\n", "    b = mix<@>(c, a);\n");
    end_kernel(out);
}

static void write_host_code(Buffer *out, uint32_t functions) {
    begin_kernel(out);
    end_kernel(out);
    EXPAND_EACH(out, functions,
                "#define LIMIT@ (@ * $)\n"
                "void launch@(unsigned *p, float *q, int n) {\n"
                "    if (n < LIMIT@) run<<<(n + 255) / 256, 256>>>(p, q, n);\n}\n",
                "struct Range@ { int low, high; };\n"
                "int width@(const Range@ &range) { return range.high - range.low + $; }\n");
}

static const Shape shapes[] = {
    {"empty", "bytes", 0, write_nothing},
    {"kernels", "kernels", 1000, write_kernels},
    {"long", "instructions", 50000, write_long_kernel},
    {"templates", "levels", 400, write_templates},
    {"table", "elements", 1000000, write_table},
    {"functions", "functions", 5000, write_functions},
    {"chain", "nested calls", 2000, write_chain},
    {"switch", "cases", 2000, write_switch},
    {"branches", "branches", 2000, write_branches},
    {"locals", "variables", 2000, write_locals},
    {"globals", "variables", 3000, write_globals},
    {"loops", "loops", 400, write_loops},
    {"nest", "nested loops", 60, write_nest},
    {"instances", "instances", 2000, write_instances},
    {"host", "functions", 2000, write_host_code},
};

const Shape *shape_at(uint32_t index) {
    return index < COUNT_OF(shapes) ? &shapes[index] : NULL;
}

const Shape *shape_named(const char *name) {
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
        if (strcmp(shape->name, name) == 0) return shape;
    return NULL;
}
