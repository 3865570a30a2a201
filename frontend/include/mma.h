/* Warp matrix multiplication on the tensor cores, through PTX's wmma instructions. */

#include <cuda_bf16.h>

/* X applied to the first n numbers, for the operand lists of an instruction. */
#define KCC_EACH1(X, f) X(f, 0)
#define KCC_EACH2(X, f) KCC_EACH1(X, f), X(f, 1)
#define KCC_EACH4(X, f) KCC_EACH2(X, f), X(f, 2), X(f, 3)
#define KCC_EACH8(X, f) KCC_EACH4(X, f), X(f, 4), X(f, 5), X(f, 6), X(f, 7)

/* A fragment's registers as operands, by constraint. */
#define KCC_IN_r(f, i) "r"(((const unsigned *)f.x)[i])
#define KCC_IN_f(f, i) "f"(f.x[i])
#define KCC_IN_d(f, i) "d"(f.x[i])
#define KCC_OUT_r(f, i) "=r"(((unsigned *)f.x)[i])
#define KCC_OUT_f(f, i) "=f"(f.x[i])
#define KCC_OUT_d(f, i) "=d"(f.x[i])

/* The text of n registers, and of the stride, which comes after them and the address. */
#define KCC_FIRST1 "{%0}"
#define KCC_FIRST2 "{%0, %1}"
#define KCC_FIRST4 "{%0, %1, %2, %3}"
#define KCC_FIRST8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define KCC_AFTER1 "%2"
#define KCC_AFTER2 "%3"
#define KCC_AFTER4 "%5"
#define KCC_AFTER8 "%9"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

namespace precision {
struct tf32;
}

enum layout_t { mem_row_major, mem_col_major };

template <class T> struct __stored { typedef T type; };
template <> struct __stored<precision::tf32> { typedef float type; };

/* A thread holds its share of the matrix, except that half-precision operands always take 16 elements. */
template <class Use, int M, int N, int K, class T, class Layout = void> struct __align__(8) fragment {
    typedef typename __stored<T>::type element_type, storage_element_type;
    static constexpr int num_elements = __is_same(Use, accumulator) ? M * N / 32
                                        : __is_same(T, __half)      ? 16
                                                                    : (__is_same(Use, matrix_a) ? M : N) * K / 32;
    static constexpr int num_storage_elements = num_elements;
    element_type x[num_elements];
};

template <class Fragment> __device__ void fill_fragment(Fragment &f, const typename Fragment::element_type &value) {
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; i++) f.x[i] = value;
}

__device__ float __float_to_tf32(float x) {
    unsigned bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return __uint_as_float(bits);
}

#define KCC_SHAPE(M, N, K) ".m" #M "n" #N "k" #K

#define KCC_LOAD_MATRIX(head, tail, C, n, address)                           \
    asm volatile(head tail " " KCC_FIRST##n ", [%" #n "], " KCC_AFTER##n ";" \
                 : KCC_EACH##n(KCC_OUT_##C, f)                               \
                 : address, "r"(stride)                                      \
                 : "memory")
#define KCC_STORE_MATRIX(head, tail, C, n, address)                          \
    asm volatile(head tail " [%" #n "], " KCC_FIRST##n ", " KCC_AFTER##n ";" \
                 :                                                           \
                 : KCC_EACH##n(KCC_IN_##C, f), address, "r"(stride)          \
                 : "memory")

/* Naming shared memory lets ptxas use its matrix loads. The test folds wherever the pointer's space is known. */
#define KCC_IN_ITS_SPACE(ACCESS, head, TYPE, C, n)                        \
    if (__isShared(matrix))                                               \
        ACCESS(head, ".shared" TYPE, C, n, "r"(__kcc_to_shared(matrix))); \
    else                                                                  \
        ACCESS(head, ".global" TYPE, C, n, "l"(matrix));

#define KCC_OPERAND_LAYOUT(M, N, K, use, T, TYPE, C, n, layout)                                                      \
    __device__ void load_matrix_sync(fragment<matrix_##use, M, N, K, T, layout##_major> &f,                          \
                                     const __stored<T>::type *matrix, unsigned stride) {                             \
        KCC_IN_ITS_SPACE(KCC_LOAD_MATRIX, "wmma.load." #use ".sync.aligned." #layout KCC_SHAPE(M, N, K), TYPE, C, n) \
    }

#define KCC_OPERANDS(M, N, K, T, TYPE, C, A, B)        \
    KCC_OPERAND_LAYOUT(M, N, K, a, T, TYPE, C, A, row) \
    KCC_OPERAND_LAYOUT(M, N, K, a, T, TYPE, C, A, col) \
    KCC_OPERAND_LAYOUT(M, N, K, b, T, TYPE, C, B, row) \
    KCC_OPERAND_LAYOUT(M, N, K, b, T, TYPE, C, B, col)

#define KCC_IN_ITS_LAYOUT(ACCESS, head, M, N, K, ...)                                      \
    if (layout == mem_row_major) {                                                         \
        KCC_IN_ITS_SPACE(ACCESS, head ".sync.aligned.row" KCC_SHAPE(M, N, K), __VA_ARGS__) \
    } else {                                                                               \
        KCC_IN_ITS_SPACE(ACCESS, head ".sync.aligned.col" KCC_SHAPE(M, N, K), __VA_ARGS__) \
    }

#define KCC_ACCUMULATOR(M, N, K, T, ...)                                                                      \
    __device__ void load_matrix_sync(fragment<accumulator, M, N, K, T> &f, const T *matrix, unsigned stride,  \
                                     layout_t layout) {                                                       \
        KCC_IN_ITS_LAYOUT(KCC_LOAD_MATRIX, "wmma.load.c", M, N, K, __VA_ARGS__)                               \
    }                                                                                                         \
    __device__ void store_matrix_sync(T *matrix, const fragment<accumulator, M, N, K, T> &f, unsigned stride, \
                                      layout_t layout) {                                                      \
        KCC_IN_ITS_LAYOUT(KCC_STORE_MATRIX, "wmma.store.d", M, N, K, __VA_ARGS__)                             \
    }

/* The text of a product's d, a, b and c, by their numbers of registers. */
#define KCC_REGISTERS4884                                    \
    "{%0, %1, %2, %3}, {%4, %5, %6, %7, %8, %9, %10, %11}, " \
    "{%12, %13, %14, %15, %16, %17, %18, %19}, {%20, %21, %22, %23}"
#define KCC_REGISTERS4888                                    \
    "{%0, %1, %2, %3}, {%4, %5, %6, %7, %8, %9, %10, %11}, " \
    "{%12, %13, %14, %15, %16, %17, %18, %19}, {%20, %21, %22, %23, %24, %25, %26, %27}"
#define KCC_REGISTERS8884                                                        \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11, %12, %13, %14, %15}, " \
    "{%16, %17, %18, %19, %20, %21, %22, %23}, {%24, %25, %26, %27}"
#define KCC_REGISTERS8888                                                        \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11, %12, %13, %14, %15}, " \
    "{%16, %17, %18, %19, %20, %21, %22, %23}, {%24, %25, %26, %27, %28, %29, %30, %31}"
#define KCC_REGISTERS8448                                    \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11}, " \
    "{%12, %13, %14, %15}, {%16, %17, %18, %19, %20, %21, %22, %23}"
#define KCC_REGISTERS8828                                                        \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11, %12, %13, %14, %15}, " \
    "{%16, %17}, {%18, %19, %20, %21, %22, %23, %24, %25}"
#define KCC_REGISTERS8288                          \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, " \
    "{%10, %11, %12, %13, %14, %15, %16, %17}, {%18, %19, %20, %21, %22, %23, %24, %25}"
#define KCC_REGISTERS8228                          \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9}, " \
    "{%10, %11}, {%12, %13, %14, %15, %16, %17, %18, %19}"
#define KCC_REGISTERS8418                                    \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8, %9, %10, %11}, " \
    "{%12}, {%13, %14, %15, %16, %17, %18, %19, %20}"
#define KCC_REGISTERS8148                      \
    "{%0, %1, %2, %3, %4, %5, %6, %7}, {%8}, " \
    "{%9, %10, %11, %12}, {%13, %14, %15, %16, %17, %18, %19, %20}"
#define KCC_REGISTERS2112 \
    "{%0, %1}, {%2}, "    \
    "{%3}, {%4, %5}"

/* `types` ends the instruction. The fragments' constraints and register counts follow, in the order d, a and b, c. */
#define KCC_MULTIPLY(layouts, M, N, K, types, CD, D, CAB, A, B, CC, C)                                      \
    asm volatile("wmma.mma.sync.aligned" layouts KCC_SHAPE(M, N, K) types " " KCC_REGISTERS##D##A##B##C ";" \
                 : KCC_EACH##D(KCC_OUT_##CD, d)                                                             \
                 : KCC_EACH##A(KCC_IN_##CAB, a), KCC_EACH##B(KCC_IN_##CAB, b), KCC_EACH##C(KCC_IN_##CC, c))

#define KCC_IN_THEIR_LAYOUTS(...)                                                 \
    if constexpr (__is_same(LayoutA, row_major) && __is_same(LayoutB, row_major)) \
        KCC_MULTIPLY(".row.row", __VA_ARGS__);                                    \
    else if constexpr (__is_same(LayoutA, row_major))                             \
        KCC_MULTIPLY(".row.col", __VA_ARGS__);                                    \
    else if constexpr (__is_same(LayoutB, row_major))                             \
        KCC_MULTIPLY(".col.row", __VA_ARGS__);                                    \
    else                                                                          \
        KCC_MULTIPLY(".col.col", __VA_ARGS__);

#define KCC_FRAGMENTS(M, N, K, TD, T, TC)                                                    \
    fragment<accumulator, M, N, K, TD> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a, \
        const fragment<matrix_b, M, N, K, T, LayoutB> &b, const fragment<accumulator, M, N, K, TC> &c

#define KCC_PRODUCT(M, N, K, TD, T, TC, ...)                                                              \
    template <class LayoutA, class LayoutB> __device__ void mma_sync(KCC_FRAGMENTS(M, N, K, TD, T, TC)) { \
        KCC_IN_THEIR_LAYOUTS(M, N, K, __VA_ARGS__)                                                        \
    }

#define KCC_INTEGER_PRODUCT(M, N, T, TYPE, A, B)                                                   \
    KCC_OPERANDS(M, N, 16, T, TYPE, r, A, B)                                                       \
    template <class LayoutA, class LayoutB>                                                        \
    __device__ void mma_sync(KCC_FRAGMENTS(M, N, 16, int, T, int), bool saturate = false) {        \
        if (saturate) {                                                                            \
            KCC_IN_THEIR_LAYOUTS(M, N, 16, ".s32" TYPE TYPE ".s32.satfinite", r, 8, r, A, B, r, 8) \
        } else {                                                                                   \
            KCC_IN_THEIR_LAYOUTS(M, N, 16, ".s32" TYPE TYPE ".s32", r, 8, r, A, B, r, 8)           \
        }                                                                                          \
    }

/* The shapes with K = 16. A16, B16, A8 and B8 count the registers of bfloat16 and of byte operands. */
#define KCC_SHAPE16(M, N, A16, B16, A8, B8)                                                           \
    KCC_ACCUMULATOR(M, N, 16, __half, ".f16", r, 4)                                                   \
    KCC_ACCUMULATOR(M, N, 16, float, ".f32", f, 8)                                                    \
    KCC_ACCUMULATOR(M, N, 16, int, ".s32", r, 8)                                                      \
    KCC_OPERANDS(M, N, 16, __half, ".f16", r, 8, 8)                                                   \
    KCC_OPERANDS(M, N, 16, __nv_bfloat16, ".bf16", r, A16, B16)                                       \
    KCC_PRODUCT(M, N, 16, __half, __half, __half, ".f16.f16", r, 4, r, 8, 8, r, 4)                    \
    KCC_PRODUCT(M, N, 16, __half, __half, float, ".f16.f32", r, 4, r, 8, 8, f, 8)                     \
    KCC_PRODUCT(M, N, 16, float, __half, __half, ".f32.f16", f, 8, r, 8, 8, r, 4)                     \
    KCC_PRODUCT(M, N, 16, float, __half, float, ".f32.f32", f, 8, r, 8, 8, f, 8)                      \
    KCC_PRODUCT(M, N, 16, float, __nv_bfloat16, float, ".f32.bf16.bf16.f32", f, 8, r, A16, B16, f, 8) \
    KCC_INTEGER_PRODUCT(M, N, signed char, ".s8", A8, B8)                                             \
    KCC_INTEGER_PRODUCT(M, N, unsigned char, ".u8", A8, B8)

KCC_SHAPE16(16, 16, 4, 4, 2, 2)
KCC_SHAPE16(32, 8, 8, 2, 4, 1)
KCC_SHAPE16(8, 32, 2, 8, 1, 4)

KCC_ACCUMULATOR(16, 16, 8, float, ".f32", f, 8)
KCC_OPERANDS(16, 16, 8, precision::tf32, ".tf32", r, 4, 4)
KCC_PRODUCT(16, 16, 8, float, precision::tf32, float, ".f32.tf32.tf32.f32", f, 8, r, 4, 4, f, 8)

KCC_ACCUMULATOR(8, 8, 4, double, ".f64", d, 2)
KCC_OPERANDS(8, 8, 4, double, ".f64", d, 1, 1)
KCC_PRODUCT(8, 8, 4, double, double, double, ".f64.f64.f64.f64", d, 2, d, 1, 1, d, 2)

} // namespace wmma
} // namespace nvcuda
