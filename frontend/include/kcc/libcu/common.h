/* What every header of libcu++ brings. cuda::std also has all of std, through a using-directive that the compiler adds.
 * The host compiler gets the text of these headers too, so host and device agree on them. */

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };

template <class A, class B> __host__ __device__ constexpr auto ceil_div(A a, B b) { return a / b + (a % b != 0); }

namespace std {

template <class T> struct type_identity { using type = T; };
template <class T> using type_identity_t = typename type_identity<T>::type;
template <class T> using remove_cvref_t = typename ::std::remove_cv<typename ::std::remove_reference<T>::type>::type;

} // namespace std
} // namespace cuda
