/* The copy becomes the fallback, so that what a pass knows of the loop stays true of the version that it improves. */
#include "passes/loops/version.h"

#include "passes/edit/edges.h"

bool can_version(const Pass *pass, const Loop *loop, uint32_t max_size) {
    if (pass->options->level < 3 || loop->header->is_cold || !may_grow(pass)) return false;
    LoopContents contents = loop_contents(loop);
    return contents.size <= max_size && !contents.is_tangled && !(contents.properties & IS_CONVERGENT);
}

void add_fallback(Checks *checks, Copier *copier) {
    Builder *builder = checks->builder;
    const Loop *loop = checks->loop;
    Block *entrance = block_split_edge(checks->otherwise, 0);
    build_branch(builder, checks->holds, entrance, checks->otherwise);
    block_drop_terminator(checks->otherwise);
    checks->otherwise->is_cold = true;

    copier_begin(copier, &loop->blocks);
    copier_enter_loop(copier, loop, entrance);
    builder_move(builder, checks->otherwise, NULL);
    Block *header = copier_open_loop(copier, loop, "as_written");
    header->is_cold = true;
    header->unroll = UNROLL_NEVER;
    if (!copy_trip(copier, loop)) return;
    build_jump(builder, header);
    copier_close_loop(copier, loop, header);
}
