/* After Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
#include "ir/analysis/flow/frontiers.h"

#include "ir/analysis/flow/dominance.h"

Frontiers function_find_frontiers(const Function *function, Arena *arena) {
    Block **dominators = function_list_dominators(function, arena);
    BlockList *lists = NEW_ARRAY(arena, BlockList, function->blocks.count);
    FOR_EACH (Block *, join, &function->blocks) {
        FOR_EACH (Block *, block, &join->predecessors) {
            for (; block != dominators[join_index] && dominators[block->index]; block = dominators[block->index]) {
                BlockList *list = &lists[block->index];
                if (list->count && vector_last(list) == join) break;
                vector_push(arena, list, join);
            }
        }
    }
    return (Frontiers){dominators, lists};
}

Map find_meetings_of(const Frontiers *frontiers, const BlockList *sources, Arena *arena) {
    Map found = {0};
    BlockList work = {0};
    FOR_EACH (Block *, source, sources) vector_push(arena, &work, source);
    while (work.count) {
        const Block *block = vector_pop(&work);
        FOR_EACH (Block *, join, &frontiers->lists[block->index]) {
            if (map_get_pointer(&found, join)) continue;
            map_put_pointer(arena, &found, join, join);
            vector_push(arena, &work, join);
        }
    }
    return found;
}
