/* Texture objects. The hardware returns four words whatever the instruction's result type, so one form serves all. */

template <class Channel> __device__ Channel __kcc_channel(unsigned bits) {
    if constexpr (__is_floating_point(Channel))
        return __uint_as_float(bits);
    else
        return bits;
}

template <class T> __device__ T __kcc_texel(uint4 words) {
    T texel;
    if constexpr (__is_arithmetic(T)) {
        texel = __kcc_channel<T>(words.x);
    } else {
        typedef decltype(texel.x) Channel;
        texel.x = __kcc_channel<Channel>(words.x);
        if constexpr (sizeof(T) > sizeof(Channel)) texel.y = __kcc_channel<Channel>(words.y);
        if constexpr (sizeof(T) > 2 * sizeof(Channel))
            texel.z = __kcc_channel<Channel>(words.z), texel.w = __kcc_channel<Channel>(words.w);
    }
    return texel;
}

#define KCC_LIST(...) __VA_ARGS__

/* The operands follow the texture, from %5 on. */
#define KCC_FETCH(instruction, rest, ...)                            \
    asm(instruction " {%0, %1, %2, %3}, [%4, " rest ";"              \
        : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w) \
        : "l"(texture), __VA_ARGS__)

#define KCC_TEXTURE(name, parameters, arguments, instruction, rest, ...)                                  \
    template <class T> __device__ T name(cudaTextureObject_t texture, KCC_LIST parameters) {              \
        uint4 words;                                                                                      \
        KCC_FETCH(instruction, rest, __VA_ARGS__);                                                        \
        return __kcc_texel<T>(words);                                                                     \
    }                                                                                                     \
    template <class T> __device__ void name(T *texel, cudaTextureObject_t texture, KCC_LIST parameters) { \
        *texel = name<T>(texture, KCC_LIST arguments);                                                    \
    }

/* A geometry's plain, level and gradient fetches. The coordinates are %5 to %8 and `layout` lists those that count. */
#define KCC_TEXTURES(name, geometry, parameters, arguments, layout, GRADIENT, ...)                         \
    KCC_TEXTURE(name, parameters, arguments, "tex" geometry ".v4.u32.f32", layout "]", __VA_ARGS__)        \
    KCC_TEXTURE(name##Lod, (KCC_LIST parameters, float level), (KCC_LIST arguments, level),                \
                "tex.level" geometry ".v4.u32.f32", layout "], %9", __VA_ARGS__, "f"(level))               \
    KCC_TEXTURE(name##Grad, (KCC_LIST parameters, GRADIENT dx, GRADIENT dy), (KCC_LIST arguments, dx, dy), \
                "tex.grad" geometry ".v4.u32.f32", layout "], " KCC_GRADIENTS_##GRADIENT, __VA_ARGS__,     \
                KCC_GRADIENT_##GRADIENT(dx), KCC_GRADIENT_##GRADIENT(dy))

#define KCC_GRADIENT_float(d) "f"(d)
#define KCC_GRADIENT_float2(d) "f"(d.x), "f"(d.y)
#define KCC_GRADIENT_float4(d) "f"(d.x), "f"(d.y), "f"(d.z)
#define KCC_GRADIENTS_float "{%9}, {%10}"
#define KCC_GRADIENTS_float2 "{%9, %10}, {%11, %12}"
#define KCC_GRADIENTS_float4 "{%9, %10, %11, %11}, {%12, %13, %14, %14}"

KCC_TEXTURE(tex1Dfetch, (int x), (x), "tex.1d.v4.u32.s32", "{%5}]", "r"(x))
KCC_TEXTURES(tex1D, ".1d", (float x), (x), "{%5}", float, "f"(x), "f"(x), "f"(x), "f"(x))
KCC_TEXTURES(tex2D, ".2d", (float x, float y), (x, y), "{%5, %6}", float2, "f"(x), "f"(y), "f"(y), "f"(y))
KCC_TEXTURES(tex3D, ".3d", (float x, float y, float z), (x, y, z), "{%5, %6, %7, %8}", float4, "f"(x), "f"(y), "f"(z),
             "f"(z))
KCC_TEXTURES(texCubemap, ".cube", (float x, float y, float z), (x, y, z), "{%5, %6, %7, %8}", float4, "f"(x), "f"(y),
             "f"(z), "f"(z))
KCC_TEXTURES(tex1DLayered, ".a1d", (float x, int layer), (x, layer), "{%5, %6}", float, "r"(layer), "f"(x), "f"(x),
             "f"(x))
KCC_TEXTURES(tex2DLayered, ".a2d", (float x, float y, int layer), (x, y, layer), "{%5, %6, %7, %8}", float2, "r"(layer),
             "f"(x), "f"(y), "f"(y))
KCC_TEXTURES(texCubemapLayered, ".acube", (float x, float y, float z, int layer), (x, y, z, layer), "{%5, %6, %7, %8}",
             float4, "r"(layer), "f"(x), "f"(y), "f"(z))

template <class T> __device__ T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
    uint4 words;
    switch (channel) {
    case 0: KCC_FETCH("tld4.r.2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y)); break;
    case 1: KCC_FETCH("tld4.g.2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y)); break;
    case 2: KCC_FETCH("tld4.b.2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y)); break;
    default: KCC_FETCH("tld4.a.2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y)); break;
    }
    return __kcc_texel<T>(words);
}

template <class T>
__device__ void tex2Dgather(T *texel, cudaTextureObject_t texture, float x, float y, int channel = 0) {
    *texel = tex2Dgather<T>(texture, x, y, channel);
}
