/* A small grid whose threads each walk a row has too few loads in flight to hide the latency of device memory. There,
 * each batch asks L2 for what a later batch will load. It asks only for bytes that the loop is going to load. */
#include "passes/batch/batch.h"
#include "passes/edit/edges.h"
#include "passes/loops/bounds.h"
#include "passes/versions/registers.h"

#include <stdlib.h>

enum { BYTES_AHEAD = 512, SECTOR_PAIR = 64, FEW_THREADS = 256 * MULTIPROCESSORS };

static uint32_t row_step(const Window *window) {
    const Stream *stream = window->stream;
    if (!window->is_buffered || !stream->loads || stream->stores || stream->place.space != SPACE_GLOBAL ||
        !value_is(window->step, OP_CONSTANT))
        return 0;
    return window->is_per_thread && llabs(constant_signed(window->step)) <= stream->place.size
               ? (uint32_t)llabs(constant_signed(window->step))
               : 0;
}

Value *build_wants_prefetch(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    bool has_row = false;
    FOR_EACH (Window *, window, &batch->windows) {
        if (window->is_buffered)
            window->is_per_thread = !is_steady(build_first(builder, batch->loop, window->stream->place.address));
        has_row |= row_step(window) * batch->stages[0].trips >= SECTOR_PAIR / 2;
    }
    if (!has_row || batch->skip.block || batch->loop->parent || batch->pass->options->level < 3 ||
        !batch->pass->function->is_kernel)
        return NULL;
    return build_binary(builder, OP_LT_U, build_thread_count(builder), build_i32(builder, FEW_THREADS));
}

void prefetch_rows(Batch *batch, Value *is_wanted, uint32_t trips) {
    Builder *builder = &batch->pass->builder;
    uint32_t least_step = BYTES_AHEAD;
    FOR_EACH (Window *, window, &batch->windows)
        if (row_step(window) && row_step(window) < least_step) least_step = row_step(window);
    uint32_t ahead = BYTES_AHEAD / least_step;
    Value *is_far_from_end = build_binary(builder, OP_LE_U, build_i32(builder, ahead + trips), batch->emitted.left);
    Block *rest = block_new(builder->function, NULL);
    continue_if(builder, build_binary(builder, OP_AND, is_wanted, is_far_from_end), rest);
    FOR_EACH (Window *, window, &batch->windows)
        for (uint32_t trip = 0; row_step(window) && trip < trips;
             trip += (SECTOR_PAIR + row_step(window) - 1) / row_step(window)) {
            Operation prefetch = {.opcode = OP_PREFETCH, .space = SPACE_GLOBAL, .cache = CACHE_GLOBAL};
            int64_t offset =
                window->stream->accesses.items[0]->immediate + (int64_t)(ahead + trip) * constant_signed(window->step);
            build(builder, &(Recipe){prefetch, offset, NULL, &window->address, 1});
        }
    continue_in(builder, rest);
}
