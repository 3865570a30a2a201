/* Marks a kernel's loads from memory that nothing writes during the launch: that behind a __restrict__ parameter
 * through which the kernel never stores. All threads run the same code, so what this one cannot write, none can. */
#include "ir/analysis/values/alias.h"
#include "passes/pass.h"

/* Returns false if the value may write anywhere. */
static bool note_writes(Pass *pass, const Value *value, bool *is_written) {
    if (!(value_properties(value) & WRITES_MEMORY) || value_is(value, OP_FENCE)) return true;
    if (!opcode_has(value_opcode(value), IS_ACCESS))
        return !value_is_call(value) && !value_is(value, OP_COPY) && !value_is(value, OP_FILL);
    if (value->operation.space > SPACE_GLOBAL) return true;
    const Value *object = address_object(operand(value, 0));
    if (!value_is(object, OP_PARAMETER)) return value_is_floating(object) && !value_is(object, OP_CONSTANT);
    const Signature *signature = &pass->function->signature;
    is_written[object->immediate] = true;
    return signature->parameters.items[signature->pieces.items[object->immediate].parameter].is_pointer;
}

bool mark_read_only_loads(Pass *pass) {
    Function *function = pass->function;
    bool has_restrict = false, changed = false;
    FOR_EACH (Parameter, parameter, &function->signature.parameters) has_restrict |= parameter.is_restrict;
    if (!function->is_kernel || !has_restrict) return false;

    bool *is_written = NEW_ARRAY(pass->arena, bool, function->parameters.count);
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (!note_writes(pass, value, is_written)) return false;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!value_is(value, OP_LOAD) || !is_plain_access(value) || value->operation.space != SPACE_GLOBAL)
                continue;
            const Value *object = address_object(operand(value, 0));
            if (value->operation.cache || !is_restrict_parameter(function, object) || is_written[object->immediate])
                continue;
            value->operation.flags |= FLAG_READ_ONLY;
            changed = true;
        }
    return changed;
}
