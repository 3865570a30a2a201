/* Cooperative groups: tiles, whose size is a constant, and coalesced groups, which are any lanes of one warp. */

namespace cooperative_groups {

/* Shuffles a value of any type, word by word. */
#define KCC_GROUP_SHUFFLE(name, shuffle)                                                     \
    template <class T> __device__ T name(unsigned mask, T value, unsigned lane, int width) { \
        if constexpr (__is_arithmetic(T)) {                                                  \
            return shuffle(mask, value, lane, width);                                        \
        } else {                                                                             \
            unsigned words[(sizeof(T) + 3) / 4] = {};                                        \
            memcpy(words, &value, sizeof(T));                                                \
            for (unsigned &word : words) word = shuffle(mask, word, lane, width);            \
            memcpy(&value, words, sizeof(T));                                                \
            return value;                                                                    \
        }                                                                                    \
    }

KCC_GROUP_SHUFFLE(__shuffle, __shfl_sync)
KCC_GROUP_SHUFFLE(__shuffle_up, __shfl_up_sync)
KCC_GROUP_SHUFFLE(__shuffle_down, __shfl_down_sync)
KCC_GROUP_SHUFFLE(__shuffle_xor, __shfl_xor_sync)

/* Members for a group within a warp. Its __renumber turns a mask of lanes into one of ranks. */
#define KCC_GROUP_VOTES                                                                                      \
    __device__ unsigned ballot(int predicate) const { return __renumber(__ballot_sync(__mask, predicate)); } \
    template <class T> __device__ unsigned match_any(T value) const {                                        \
        return __renumber(__match_any_sync(__mask, value));                                                  \
    }                                                                                                        \
    template <class T> __device__ unsigned match_all(T value, int &same) const {                             \
        return __renumber(__match_all_sync(__mask, value, &same));                                           \
    }                                                                                                        \
    __device__ unsigned meta_group_rank() const { return __meta_rank; }                                      \
    __device__ unsigned meta_group_size() const { return __meta_size; }

class coalesced_group : public thread_group {
  public:
    unsigned __meta_rank, __meta_size;

    __device__ coalesced_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
        : thread_group(__group_of_lanes, mask, __popc(mask)), __meta_rank(meta_rank), __meta_size(meta_size) {}
    __device__ unsigned __renumber(unsigned lanes) const {
        if (__size == 32) return lanes;
        unsigned ranks = 0;
        for (; lanes; lanes &= lanes - 1) ranks |= 1u << __popc(__mask & ~lanes & (lanes - 1));
        return ranks;
    }
    __device__ void sync() const { __syncwarp(__mask); }
    __device__ unsigned size() const { return __size; }
    __device__ unsigned num_threads() const { return __size; }
    __device__ unsigned thread_rank() const { return __popc(__mask & __kcc_lanes_below()); }
    __device__ int any(int predicate) const { return __any_sync(__mask, predicate); }
    __device__ int all(int predicate) const { return __all_sync(__mask, predicate); }
    template <class T> __device__ T shfl(T value, unsigned rank) const {
        unsigned lane = rank == 0 ? __ffs(__mask) - 1 : __size == 32 ? rank : __kcc_select_bit(__mask, rank);
        return __shuffle(__mask, value, lane, 32);
    }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> __device__ T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < __size - thread_rank() ? delta : 0));
    }
    KCC_GROUP_VOTES
};

/* The lanes of the aligned run of `size` that holds this thread. */
__device__ unsigned __tile_mask(unsigned size) {
    return size >= 32 ? ~0u : ((1u << size) - 1) << (__kcc_lane() & -size);
}

#define KCC_TILE_SHUFFLE(name, shuffle)                                      \
    template <class T> __device__ T name(T value, unsigned distance) const { \
        static_assert(Size <= 32, "this shuffle stays within one warp");     \
        return shuffle(__tile_mask(Size), value, distance, Size);            \
    }

template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {
  public:
    static_assert(Size && !(Size & (Size - 1)) && Size <= 1024, "a tile's size is a power of two, at most 1024");
    unsigned __meta_rank, __meta_size;

    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : thread_group(Size > 32 ? __group_of_warps : __group_of_lanes, __tile_mask(Size), Size),
          __meta_rank(meta_rank), __meta_size(meta_size) {}
    template <class Other>
    __device__ thread_block_tile(const thread_block_tile<Size, Other> &tile)
        : thread_block_tile(tile.__meta_rank, tile.__meta_size) {}
    __device__ unsigned __renumber(unsigned lanes) const {
        static_assert(Size <= 32, "a mask covers one warp");
        return Size == 32 ? lanes : (lanes & __mask) >> (__kcc_lane() & -Size);
    }
    static __device__ void sync() {
        if constexpr (Size > 32)
            __sync_warps(Size);
        else
            __syncwarp(__tile_mask(Size));
    }
    static __device__ constexpr unsigned size() { return Size; }
    static __device__ constexpr unsigned num_threads() { return Size; }
    static __device__ unsigned thread_rank() { return Size > 32 ? __rank_in_block() % Size : __kcc_lane() % Size; }
    __device__ int all(int predicate) const { return !any(!predicate); }
    __device__ int any(int predicate) const {
        int result = __any_sync(__tile_mask(Size), predicate);
        if constexpr (Size > 32)
            return __across_warps(result, Size / 32, [](int a, int b) { return a | b; });
        else
            return result;
    }
    template <class T> __device__ T shfl(T value, unsigned rank) const {
        if constexpr (Size <= 32) {
            return __shuffle(__tile_mask(Size), value, rank, Size);
        } else {
            T *slot = __warp_slot<T>((__rank_in_block() & -Size) / 32);
            if (thread_rank() == rank % Size) *slot = value;
            sync();
            value = *slot;
            return sync(), value;
        }
    }
    KCC_TILE_SHUFFLE(shfl_up, __shuffle_up)
    KCC_TILE_SHUFFLE(shfl_down, __shuffle_down)
    KCC_TILE_SHUFFLE(shfl_xor, __shuffle_xor)
    KCC_GROUP_VOTES

    /* Each warp's last lane offers `value`. Combines the offers of the tile's first `warps` warps, at least one. */
    template <class T, class Operation>
    static __device__ T __across_warps(T value, unsigned warps, Operation operation) {
        unsigned first = (__rank_in_block() & -Size) / 32;
        if (__kcc_lane() == 31) *__warp_slot<T>(__rank_in_block() / 32) = value;
        sync();
        value = *__warp_slot<T>(first);
        for (unsigned warp = 1; warp < warps; warp++) value = operation(value, *__warp_slot<T>(first + warp));
        return sync(), value;
    }
};

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if constexpr (Size > 32) {
        parent.sync();
        if (__rank_in_block() % Size == 0) *__tile_counter(Size) = 0;
        parent.sync();
    }
    return thread_block_tile<Size, Parent>(parent.thread_rank() / Size, (parent.num_threads() + Size - 1) / Size);
}

__device__ thread_block_tile<1> this_thread() { return thread_block_tile<1>(0, 1); }
__device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask(), 0, 1); }

__device__ thread_group tiled_partition(const thread_block &block, unsigned size) {
    unsigned threads = umin(size, block.size() - (block.thread_rank() & -size));
    return thread_group(__group_of_lanes, (~0u >> (32 - threads)) << (__kcc_lane() & -size), threads);
}

__device__ coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    unsigned rank = parent.thread_rank() / size;
    return coalesced_group(__match_any_sync(parent.__mask, rank), rank, (parent.size() + size - 1) / size);
}

__device__ thread_group tiled_partition(const thread_group &parent, unsigned size) {
    if (parent.__kind != __group_of_lanes) return tiled_partition(thread_block(), size);
    return tiled_partition(coalesced_group(parent.__mask, 0, 1), size);
}

/* The parts are numbered in the order of their first lanes. */
template <class Label> __device__ coalesced_group labeled_partition(const thread_group &parent, Label label) {
    unsigned mask = __match_any_sync(parent.__mask, (unsigned long long)label);
    unsigned leaders = __ballot_sync(parent.__mask, !(mask & __kcc_lanes_below()));
    return coalesced_group(mask, __popc(leaders & ~mask & (mask - 1)), __popc(leaders));
}

__device__ coalesced_group binary_partition(const thread_group &parent, bool side) {
    unsigned chosen = __ballot_sync(parent.__mask, side);
    if (chosen == 0 || chosen == parent.__mask) return coalesced_group(parent.__mask, 0, 1);
    return coalesced_group(side ? chosen : chosen ^ parent.__mask, side, 2);
}

} // namespace cooperative_groups
