/* kcc, within this process. */
#pragma once

#include "driver/driver.h"
#include "tests/fuzz/runner/settings.h"

/* Gives a cubin for a GPU, unless the variant says --emulate, or if the variant names a backend, and PTX otherwise.
 * Multiplies and adds are never fused, so that results are comparable, and the IR and the allocation are verified
 * throughout. The driver is new, but for its context. */
Image compile_with_kcc(Driver *driver, const Settings *settings, const Variant *variant, const char *program);
