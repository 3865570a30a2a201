/* A view of consecutive elements, for std and for cuda::std. As in the host's library, the pointer comes first, and a
 * fixed length takes no room. */

#define KCC_MEMBER __host__ __device__ constexpr

#define KCC_SPAN                                                                                          \
    constexpr size_t dynamic_extent = ~(size_t)0;                                                         \
                                                                                                          \
    template <size_t Extent> struct __length {                                                            \
        KCC_MEMBER __length(size_t) {}                                                                    \
        KCC_MEMBER size_t size() const noexcept { return Extent; }                                        \
    };                                                                                                    \
                                                                                                          \
    template <> struct __length<dynamic_extent> {                                                         \
        size_t __count;                                                                                   \
        KCC_MEMBER __length(size_t count) : __count(count) {}                                             \
        KCC_MEMBER size_t size() const noexcept { return __count; }                                       \
    };                                                                                                    \
                                                                                                          \
    template <class T, size_t Extent = dynamic_extent> class span {                                       \
        T *__first;                                                                                       \
        [[no_unique_address]] __length<Extent> __size;                                                    \
                                                                                                          \
      public:                                                                                             \
        using element_type = T;                                                                           \
        using value_type = typename ::std::remove_cv<T>::type;                                            \
        using size_type = size_t;                                                                         \
        using pointer = T *;                                                                              \
        using reference = T &;                                                                            \
        using iterator = T *;                                                                             \
        static constexpr size_t extent = Extent;                                                          \
                                                                                                          \
        KCC_MEMBER span() : __first(nullptr), __size(0) {}                                                \
        KCC_MEMBER span(T *first, size_t count) : __first(first), __size(count) {}                        \
        template <class End> KCC_MEMBER span(T *first, End *end) : span(first, size_t(end - first)) {}    \
        template <size_t Count> KCC_MEMBER span(T (&array)[Count]) : span(array, Count) {}                \
        template <class Range, class = decltype(static_cast<T *>(::std::declval<Range &>().data()))>      \
        KCC_MEMBER span(Range &&range) : span(range.data(), range.size()) {}                              \
                                                                                                          \
        KCC_MEMBER size_t size() const noexcept { return __size.size(); }                                 \
        KCC_MEMBER T *data() const noexcept { return __first; }                                           \
        KCC_MEMBER T *begin() const noexcept { return __first; }                                          \
        KCC_MEMBER T *end() const noexcept { return __first + size(); }                                   \
        KCC_MEMBER T &operator[](size_t i) const { return __first[i]; }                                   \
        KCC_MEMBER T &front() const { return *__first; }                                                  \
        KCC_MEMBER T &back() const { return end()[-1]; }                                                  \
        KCC_MEMBER bool empty() const noexcept { return !size(); }                                        \
        KCC_MEMBER size_t size_bytes() const noexcept { return size() * sizeof(T); }                      \
        template <size_t Count> KCC_MEMBER span<T, Count> first() const { return {__first, Count}; }      \
        template <size_t Count> KCC_MEMBER span<T, Count> last() const { return {end() - Count, Count}; } \
        KCC_MEMBER span<T> first(size_t count) const { return {__first, count}; }                         \
        KCC_MEMBER span<T> last(size_t count) const { return {end() - count, count}; }                    \
        KCC_MEMBER span<T> subspan(size_t offset, size_t count = dynamic_extent) const {                  \
            return {__first + offset, count == dynamic_extent ? size() - offset : count};                 \
        }                                                                                                 \
    };                                                                                                    \
    template <class T, size_t Count> span(T(&)[Count]) -> span<T, Count>;
