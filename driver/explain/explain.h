/* The report of --explain: where each variable lives and why. It only gathers what the compiler recorded.
 * Call these in order, on a module that keeps remarks. */
#pragma once

#include "codegen/sm90/backend.h"

typedef struct Explanation Explanation;

typedef enum ExplainFormat { EXPLAIN_TEXT, EXPLAIN_JSON, EXPLAIN_HTML } ExplainFormat;

/* Before the passes, while each kernel still calls what the source calls. */
Explanation *explain_source(Module *module, ExplainFormat format);

/* After the passes, and before a backend. */
void explain_optimized(Explanation *explanation);

/* One of these two. The backend must have tracked variables; `log` is what `ptxas -v` printed. */
void explain_backend(Explanation *explanation, const BackendOutput *output);
void explain_ptxas(Explanation *explanation, uint32_t architecture, const char *log);

void explain_write(Explanation *explanation, Buffer *out);
