/* Runs Csmith. tests/fuzz/include/csmith.h turns its output into a kernel. */
#include <inttypes.h>

#include "support/system/process.h"
#include "tests/fuzz/generators/generators.h"

/* Structs and volatiles together would bring member functions, and packed structs misaligned pointers. */
static const char *const flavours[][6] = {
    {"--max-array-dim", "2", "--no-volatiles", "--no-unions", "--no-bitfields"},
    {"--max-array-dim", "1", "--no-volatiles", "--no-unions"},
    {"--max-array-dim", "1", "--no-volatiles"},
    {"--max-array-dim", "1", "--no-structs", "--no-unions"},
};

char *generate_csmith(Context *context, uint64_t seed) {
    const char *const *flavour = flavours[seed % COUNT_OF(flavours)];
    const char *number = arena_format(&context->arena, "%" PRIu64, seed);
    /* clang-format off */
    const char *arguments[] = {
        "csmith", "--seed", number, "--no-argc", "--lang-cpp", "--cpp11", "--concise", "--no-packed-struct",
        "--max-funcs", "4", "--max-block-depth", "4", "--max-expr-complexity", "6", "--max-array-len-per-dim", "6",
        flavour[0], flavour[1], flavour[2], flavour[3], flavour[4], NULL};
    /* clang-format on */
    Buffer text = {.arena = &context->arena};
    buffer_text(&text, "// checksum\n");
    Process csmith = {.arguments = arguments, .output = &text};
    if (process_run(context, &csmith)) fail(context, 0, "csmith failed on seed %s", number);
    return buffer_string(&text);
}
