// The host compiler cannot read mma.h, yet signatures and template arguments name these.
#include <cuda_fp16.h>
#include <cuda_bf16.h>

namespace nvcuda { namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };
template <class, int, int, int, class, class = void> struct fragment {};
} }
