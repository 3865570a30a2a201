/* Moves lanes between a warp's lists of groups. Lanes that come to the same place become one group again. */
#include "emulator/execute/state.h"

void group_list_add(GroupList *list, Group group) {
    if (!group.lanes) return;
    for (Group *other = list->items; other < list->items + list->count; other++) {
        if (other->position != group.position || other->frame != group.frame || other->stack_top != group.stack_top)
            continue;
        other->lanes |= group.lanes;
        return;
    }
    list->items[list->count++] = group;
}

void warp_wake(Warp *warp, uint32_t lanes) {
    warp->at_barrier &= ~lanes;
    warp->at_collective &= ~lanes;
    for (uint32_t i = warp->waiting.count; i--;) {
        Group *group = &warp->waiting.items[i];
        group_list_add(&warp->ready,
                       (Group){group->lanes & lanes, group->position + 1, group->frame, group->stack_top});
        group->lanes &= ~lanes;
        if (!group->lanes) *group = warp->waiting.items[--warp->waiting.count];
    }
}
