// See closures.c.
template <unsigned long, class...> struct __kcc_closure;

#if __cplusplus > 201103L
template <class Closure> struct __kcc_tag { friend auto __kcc_body(__kcc_tag); };

// Instantiating this defines the friend. A body captures nothing, so any address serves as one.
template <class Closure, class Body, class = void> struct __kcc_tie {
    typedef Closure type;
    friend auto __kcc_body(__kcc_tag<Closure>) {
        static const char anything = 0;
        return (const Body *)&anything;
    }
};

// Instances of a template that differ in nothing that the lambda names share its class, and the first body serves them all.
template <class Closure, class Body> struct __kcc_tie<Closure, Body, decltype(void(__kcc_body(__kcc_tag<Closure>())))> {
    typedef Closure type;
};

template <class Closure, class Body> typename __kcc_tie<Closure, Body>::type __kcc_with_body(Closure closure, Body) {
    return closure;
}
#endif
