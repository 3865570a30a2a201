/* The functions that the CUDA driver gives to device code. */
#pragma once

#include "ir/ir.h"

static inline bool is_in_driver(const Function *function) {
    static const char *const names[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_is(function->name, names[i])) return true;
    return false;
}
