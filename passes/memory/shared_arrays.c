/* An array that is whole vectors long needs no padding after it, but may need some before it. That must not take a
 * kernel past the limit. */
#include "passes/memory/shared_arrays.h"

#include "passes/edit/access.h"
#include "support/bits.h"

static bool can_gain(const Global *global) {
    return global->space == SPACE_SHARED && global->size % MAX_ACCESS_SIZE == 0 && global->alignment < MAX_ACCESS_SIZE;
}

/* The most shared memory that the globals may take once the arrays are aligned, or 0 if that adds no padding. */
static uint64_t padded_size(const Reach *reach) {
    uint64_t size = 0;
    bool has_odd_size = false;
    FOR_EACH (Global *, global, &reach->globals) {
        if (global->space != SPACE_SHARED) continue;
        size += align_up(global->size, MAX_ACCESS_SIZE);
        has_odd_size |= global->size % MAX_ACCESS_SIZE != 0;
    }
    return has_odd_size ? size : 0;
}

void align_shared_arrays(Module *module) {
    Reach everything = {.globals = module->globals};
    bool may_be_tight = padded_size(&everything) > MOST_STATIC_SHARED;
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint64_t *is_tight = bits_new(scratch, module->global_count);
    FOR_EACH (Function *, function, &module->functions) {
        if (!may_be_tight || !function->is_kernel) continue;
        Reach reach = function_reach(function, scratch);
        if (padded_size(&reach) <= MOST_STATIC_SHARED) continue;
        FOR_EACH (Global *, global, &reach.globals) bits_set(is_tight, global->index);
    }
    FOR_EACH (Global *, global, &module->globals)
        if (can_gain(global) && !bits_test(is_tight, global->index)) global->alignment = MAX_ACCESS_SIZE;
    arena_rewind(scratch, mark);
}
