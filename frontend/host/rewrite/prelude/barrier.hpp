// The types of <cuda/barrier>, which declarations outside device functions may name.
namespace cuda {
enum thread_scope { thread_scope_block = 2 };
template <size_t Alignment> struct aligned_size_t;
template <thread_scope Scope> struct alignas(8) barrier {
    using arrival_token = unsigned long;
    unsigned __expected, __state;
};
} // namespace cuda
