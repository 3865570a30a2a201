/* IR from and to text, for tests. */
#include "tests/unit/ir/ir_helpers.h"

#include "ir/text/text.h"
#include "ir/verify.h"

Module *module_from_text(const char *text) {
    Module *module = module_new(test_context(), 90);
    module->simplifies = module->keeps_remarks = true;
    ir_read(module, source_add(test_context(), "test.ir", text, strlen(text)));
    return module;
}

const char *module_text(Module *module) {
    Buffer out = {.arena = module->arena};
    verify_module(module);
    ir_print_module(&out, module);
    return buffer_string(&out);
}
