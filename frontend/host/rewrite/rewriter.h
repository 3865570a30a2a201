/* What the parts of the host rewriting share. */
#pragma once

#include "frontend/host/host.h"
#include "frontend/host/rewrite/edits.h"
#include "frontend/split/declaration_list.h"
#include "support/map.h"

/* How a name figures in the file. */
enum {
    NAME_OF_KERNEL = 1 << 0,
    NAME_OF_OTHER = 1 << 1,     /* something that is not a kernel is declared under it */
    NAME_WITH_BODY = 1 << 2,    /* a function of this name is defined */
    NAME_ON_HOST = 1 << 3,      /* the text that the host compiler gets mentions it */
    NAME_IN_DUAL_CODE = 1 << 4, /* and does so in code that may be meant for the device alone */
    NAME_REPEATED = 1 << 5,     /* it does so more than once */
};

typedef struct {
    Context *context;
    const TranslationUnit *unit;
    const HostOptions *options;
    Edits edits;
    DeclarationList declarations;
    Map names; /* to NAME_... */
} Rewriter;

static inline uint32_t name_uses(const Rewriter *rewriter, const Name *name) {
    return (uint32_t)(uintptr_t)map_get_pointer(&rewriter->names, name);
}

/* stubs.c */
bool keeps_body(const Declaration *declaration);
void write_kernel_stub(Rewriter *rewriter, const Declaration *declaration);
void write_device_function_stub(Rewriter *rewriter, ListedDeclaration listed);
void write_shadow_variables(Rewriter *rewriter, const Declaration *declaration);

/* closures.c: replaces device lambdas, and defines their classes */
void write_closures(Rewriter *rewriter, Buffer *out);

/* launch.c */
void rewrite_launches(Rewriter *rewriter);
void check_kernel_calls(Rewriter *rewriter, TokenRange host_body);

/* prelude.c */
/* Nothing in what follows is warned of. */
void mark_as_system_header(const Rewriter *rewriter, Buffer *out);
void write_standard_headers(Rewriter *rewriter, Buffer *out);
void write_runtime(Rewriter *rewriter, Buffer *out);
/* Declares what dual code takes from the device library and the host lacks. */
void write_device_declarations(Rewriter *rewriter, Buffer *out);
