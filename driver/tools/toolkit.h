/* The CUDA toolkit, of which kcc uses ptxas, nvlink, the host headers and the libraries. It is sought on first need. */
#pragma once

#include "driver/driver.h"

/* Its `root` is NULL if there is none. */
const Toolkit *toolkit_find(Driver *driver);

/* Fails, saying what to install, if there is none. */
const Toolkit *toolkit_require(Driver *driver);

const char *toolkit_program(Driver *driver, const char *name);

bool toolkit_has_header(Driver *driver, const char *name);

/* Its CUDART_VERSION: 12040 for 12.4. */
uint32_t toolkit_runtime_version(Driver *driver);

/* The newest PTX version that its ptxas knows: 85 for 8.5. */
uint32_t toolkit_ptx_version(Driver *driver);

/* The architectures of the machine's GPUs, as "90,86"; empty if it has none. */
const char *toolkit_native_architectures(Driver *driver);

/* The -L options for its libraries. */
Strings toolkit_library_options(Driver *driver);

/* The lines of nvcc -v from which CMake learns where the toolkit is. */
void toolkit_show(Driver *driver);
