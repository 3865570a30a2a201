// The host compiler cannot read cooperative_groups.h, yet signatures and using-declarations name these.
namespace cooperative_groups {
struct thread_group {};
struct thread_block : thread_group {};
struct grid_group : thread_group {};
struct cluster_group : thread_group {};
struct coalesced_group : thread_group {};
template <unsigned, class = void> struct thread_block_tile : thread_group {};
template <unsigned = 1024> struct block_tile_memory {};
template <class> struct plus {};
template <class> struct less {};
template <class> struct greater {};
template <class> struct bit_and {};
template <class> struct bit_or {};
template <class> struct bit_xor {};
thread_block this_thread_block();
grid_group this_grid();
}
