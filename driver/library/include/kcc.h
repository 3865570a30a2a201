/* libkcc: compiles CUDA kernels in memory.
 *
 * Every function may be called from any number of threads at once. None prints or ends the process. */
#ifndef KCC_H
#define KCC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kcc_status {
    KCC_SUCCESS,
    KCC_ERROR_OPTION,      /* an option is unknown or has a wrong value */
    KCC_ERROR_SOURCE,      /* the program has a mistake */
    KCC_ERROR_UNSUPPORTED, /* the program may be valid, but kcc cannot compile it */
    KCC_ERROR_MEMORY,
    KCC_ERROR_INTERNAL
} kcc_status;

/* What to make; combine them with `|`. */
enum {
    KCC_PTX = 1,
    KCC_CUBIN = 2,      /* runs the toolkit's ptxas, unless the built-in sm_90 backend covers the code */
    KCC_EXPLANATION = 4 /* where each variable lives; text, unless an option says --explain=json or html */
};

/* A header that #include finds by this name, before it looks at any folder. */
typedef struct kcc_header {
    const char *name;
    const char *text;
} kcc_header;

/* Set to zero whatever you do not use. Nothing here is needed after kcc_compile returns. */
typedef struct kcc_request {
    const char *source;
    const char *name; /* of the source, for messages and for finding "headers" beside it */
    unsigned outputs;

    /* As on kcc's command line, such as "-arch=sm_90", "-DTILE=16" or "--use_fast_math". */
    const char *const *options;
    size_t option_count;

    const kcc_header *headers;
    size_t header_count;

    /* Kernels, such as "scale<float, 4>", and variables, such as "&table", whose names in the output are wanted.
     * Naming an instance of a kernel template compiles it. */
    const char *const *name_expressions;
    size_t name_expression_count;
} kcc_request;

typedef struct kcc_result {
    kcc_status status;
    const char *log; /* errors and warnings; never null */

    /* Null unless asked for and successful. */
    const char *ptx; /* ends in a NUL, which the size leaves out */
    size_t ptx_size;
    const void *cubin;
    size_t cubin_size;
    const char *explanation;
    const char *const *lowered_names; /* one for each name expression */
} kcc_result;

/* Never returns null. Pass the result to kcc_release. */
const kcc_result *kcc_compile(const kcc_request *request);
void kcc_release(const kcc_result *result);

/* As "0.1.0". */
const char *kcc_version(void);

#ifdef __cplusplus
}
#endif

#endif
