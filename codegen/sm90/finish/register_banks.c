/* Even and odd registers are two banks, and each gives one operand a cycle. Of three operands, one usually comes from
 * the reuse cache, being the same as in the instruction before, so it is the other two that should be in different
 * banks. Outside loops only multiply-adds are worth the trouble. */
#include "codegen/sm90/finish/finish.h"

void mark_bank_readers(const Code *code, const CodeBlock *block) {
    const Reference *previous = NULL;
    FOR_EACH (Node *, node, &block->nodes) {
        const MachineInstruction *machine = &instruction_of(node)->machine;
        if (node->use_count < 2 || node->kind == NODE_FIXED || machine_info(machine)->pipe > PIPE_FMA) continue;
        if (!block->loop && machine->opcode != SM_FFMA) continue;
        Reference *uses = node_uses(node);
        unsigned marked = 0, count = 0;
        while (count < node->use_count && value_info(code, uses[count].value)->file == FILE_GENERAL) count++;
        for (unsigned i = count; i-- && marked < 2;) {
            uses[i].uses_bank = !(count == 3 && previous && previous[i].value == uses[i].value);
            marked += uses[i].uses_bank;
        }
        previous = count == 3 ? uses : NULL;
    }
}
