/* The host compiler's assembly: which kernel stubs and shadow variables it holds. */
#pragma once

#include "frontend/preprocess/preprocess.h"
#include "support/map.h"

typedef struct {
    const char *label;
    uint64_t size;          /* of a kernel: that of its parameters, without padding */
    uint32_t export_offset; /* of its .globl directive in the text, or 0 */
} HostObject;

typedef struct {
    Buffer text;
    VECTOR(HostObject) kernels; /* the stubs */
    Strings instances;          /* the labels of those that are instances of templates */
    Map objects;                /* HostObject, by interned linkage-free name */
} HostAssembly;

/* Gives each stub its own address. */
HostAssembly host_assembly_read(Context *context, const char *text);

/* The name under which the host and the device side know the same thing. */
const Name *without_linkage(Context *context, const char *symbol);
