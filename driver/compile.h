/* Compiling device code in memory: no files are written and no programs are run. */
#pragma once

#include "codegen/ptx/ptx.h"
#include "codegen/sm90/backend.h"
#include "driver/explain/explain.h"
#include "frontend/preprocess/preprocess.h"
#include "passes/pipeline.h"

typedef struct {
    uint32_t number; /* 90 for sm_90 */
    char suffix;     /* 'a' for sm_90a, or 0 */
} Architecture;

typedef struct {
    Architecture architecture;
    const char *architecture_list; /* __CUDA_ARCH_LIST__; just the one architecture if NULL */
    uint32_t standard;             /* the value of __cplusplus */
    uint32_t ptx_version;          /* as in PtxPrintOptions */
    uint32_t threads;              /* the most that may work on one file; 0 for one on each processor */
    bool contract, flush_denormals, precise_division, precise_square_root, fast_math;
    bool relocatable, restrict_parameters, extended_lambdas, relaxed_constexpr, device_by_default;
    bool debug, line_information, keep_remarks;
    bool explains; /* needs the remarks, and a backend that tracks variables */
    ExplainFormat explain_format;
    Strings definitions, undefinitions; /* as for -D and -U */
    Strings preincludes, directories;
    MemoryHeaders headers;
    Strings name_expressions; /* kernels and variables to compile and find the names of */
    PassOptions passes;
    BackendOptions backend;
} CompileOptions;

typedef enum { INPUT_CUDA, INPUT_PTX, INPUT_IR } InputLanguage;

typedef struct CompileInput {
    InputLanguage language;
    const char *path;
    const char *text; /* NUL-terminated; read from `path` if NULL */
    bool for_builtin_backend;

    /* Skip the bodies of host functions, and find the instances of kernel templates unaided. If compiling
     * then fails, it may yet succeed without. */
    bool takes_shortcuts;
    bool has_instances_anyway; /* so that calling find_instances costs nothing */

    /* The host compiler's part, if there is one. */
    HostOracle *oracle;
    bool expand_system_macros;
    /* Called only if the file defines a kernel template. Returns the instances' mangled names. */
    Strings (*find_instances)(struct CompileInput *input);

    /* Filled in. */
    TranslationUnit unit;
    Strings lowered_names;
    Explanation *explanation; /* if the options ask for one; it still lacks the backend's part */
} CompileInput;

/* As nvcc with no options, but for sm_90. */
CompileOptions compile_default_options(void);

/* Runs the preprocessor alone, for the device or for the host. */
TranslationUnit compile_preprocess(Context *context, const CompileOptions *options, PreprocessOptions source);

/* The macros that the options define on both sides, as #define and #undef lines. */
void compile_write_definitions(Buffer *out, const CompileOptions *options);

/* From source to optimized IR. A context serves one compilation. */
Module *compile_module(Context *context, const CompileOptions *options, CompileInput *input);

/* Returns where each stretch of the text came from. */
PtxPrintOptions compile_write_ptx(Module *module, const CompileOptions *options, Buffer *out);
