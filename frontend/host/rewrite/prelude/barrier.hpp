// The types of <cuda/barrier>, which declarations outside device functions may name.
namespace cuda {
template <size_t Alignment> struct aligned_size_t;
template <thread_scope Scope> struct alignas(8) barrier {
    using arrival_token = unsigned long;
    unsigned __expected, __state;
};
} // namespace cuda
