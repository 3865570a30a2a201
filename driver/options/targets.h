/* What -arch, -code and -gencode ask for. */
#pragma once

#include "driver/compile.h"
#include "driver/options/architectures.h"
#include "driver/options/options.h"

enum { BUILTIN_ARCHITECTURE = 90 };

/* One compilation of the device code, and the images to make from it. */
typedef struct {
    Architecture architecture; /* the virtual one, which sets __CUDA_ARCH__ */
    bool embeds_ptx;
    VECTOR(Architecture) cubins;
} Target;

typedef VECTOR(Target) Targets;

/* `native` lists the machine's GPUs, as "90,86", if -arch=native asks for them. The result is in ascending order, and
 * empty if the options name no architecture. */
Targets targets_from_options(Context *context, HostOracle *oracle, const Options *options, const char *native);

/* What runs on every architecture, with a cubin that spares an H100 the just-in-time compilation. */
Targets default_targets(Context *context, HostOracle *oracle, bool is_relocatable);

/* As "sm_90a", with this prefix. */
const char *architecture_name(Arena *arena, const char *prefix, Architecture architecture);

static inline bool same_architecture(Architecture a, Architecture b) {
    return a.number == b.number && a.suffix == b.suffix;
}
