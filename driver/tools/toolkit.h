/* The CUDA toolkit, of which kcc uses ptxas, nvlink, the host headers and the libraries. It is sought on first need. */
#pragma once

#include "driver/session.h"

/* Its `root` is NULL if there is none. */
const Toolkit *toolkit_find(Session *session);

/* Fails, saying what to install, if there is none. */
const Toolkit *toolkit_require(Session *session);

const char *toolkit_program(Session *session, const char *name);

uint32_t toolkit_runtime_version(Session *session);

/* The newest PTX version that its ptxas knows: 85 for 8.5. */
uint32_t toolkit_ptx_version(Session *session);

/* The architectures of the machine's GPUs, as "90,86"; empty if it has none. */
const char *toolkit_native_architectures(Session *session);

/* The -L options for its libraries. */
Strings toolkit_library_options(Session *session);

/* The lines of nvcc -v from which CMake learns where the toolkit is. */
void toolkit_show(Session *session);
