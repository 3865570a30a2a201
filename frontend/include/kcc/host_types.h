/* Stand-ins with the size and alignment of libstdc++'s classes. Kernels cannot use these, but they do reach the other
 * members of structures that hold one. Custom allocators, comparisons and deleters may add to the size, so there are no
 * parameters for them. */

#define KCC_OPAQUE(name, words) \
    class name {                \
        void *__words[words];   \
                                \
      public:                   \
        name() = delete;        \
    }

namespace std {

KCC_OPAQUE(string, 4);
template <class T> KCC_OPAQUE(vector, (__is_same(T, bool) ? 5 : 3));
template <class T> KCC_OPAQUE(unique_ptr, 1);
template <class T> KCC_OPAQUE(shared_ptr, 2);
template <class Key> KCC_OPAQUE(set, 6);
template <class Key, class T> KCC_OPAQUE(map, 6);
template <class Key, class T> KCC_OPAQUE(unordered_map, 7);
template <class Signature> KCC_OPAQUE(function, 4);

} // namespace std
