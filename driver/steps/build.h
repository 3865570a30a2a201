/* The build: each input is taken as far as the phase asks, and the results are linked. */
#pragma once

#include "driver/driver.h"

/* A lone CUDA file without `main` is compiled to a cubin. Changes the phase if this is one. */
void build_notice_lone_kernel(Driver *driver);

bool build_needs_workspace(const Driver *driver);

void build_inputs(Driver *driver);
