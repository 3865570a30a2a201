/* Expands inline assembly. Every statement is first read into a throwaway function, to find its mistakes and to learn
 * whether it stands alone; those that do are then read again in place. */
#include <stdlib.h>

#include "codegen/ptx/ptx.h"
#include "codegen/ptx/read/reader.h"
#include "ir/analysis/flow/dominance.h"

typedef struct Statement {
    Function *function;
    Value *value;
    const char *text;
    Findings findings;
    bool has_branches;
} Statement;

/* The text as PTX, in which %0 and so on are registers; or NULL while an "n" operand is not yet a constant. */
static const char *substitute_constants(Arena *arena, const Value *statement) {
    const Assembly *assembly = statement->assembly;
    size_t outputs = strlen(assembly->outputs);
    Buffer text = {.arena = arena};
    for (const char *at = assembly->text; *at;) {
        char *end = NULL;
        size_t input = at[0] == '%' && is_digit(at[1]) ? strtoul(at + 1, &end, 10) - outputs : SIZE_MAX;
        if (input < statement->operand_count && assembly->inputs[input] == 'n') {
            if (!value_is(operand(statement, input), OP_CONSTANT)) return NULL;
            buffer_signed(&text, constant_signed(operand(statement, input)));
            at = end;
        } else {
            buffer_char(&text, *at);
            at += at[0] == '%' && at[1] == '%' ? 2 : 1;
        }
    }
    return buffer_string(&text);
}

static bool has_balanced_braces(const char *text) {
    int depth = 0;
    for (; *text && depth >= 0; text++) depth += (*text == '{') - (*text == '}');
    return depth == 0;
}

static Symbol *declare_operand(Reader *reader, uint32_t number, char constraint) {
    ValueType type = constraint_type(constraint);
    PtxType declared = type == IR_PREDICATE ? PTX_PREDICATE
                                            : (PtxType){type_is_float(type) ? 'f' : 'b',
                                                        constraint == 'h' ? 16 : value_type_bits(type), 0};
    return declare_register(reader, intern_string(reader->context, arena_format(reader->arena, "%%%u", number)),
                            declared);
}

/* Reads the statement into the block, and returns its operands' registers. In a trial its inputs are undefined. */
static Symbol **read_inline(Reader *reader, const Statement *statement, Block *block, Value *before) {
    const Value *value = statement->value;
    const Assembly *assembly = value->assembly;
    Function *function = block->function;
    Module *module = function->module;
    Arena *scratch = &module->context->scratch;
    *reader = (Reader){.context = module->context,
                       .module = module,
                       .arena = scratch,
                       .statement = value->location,
                       .is_inline = true,
                       .function = function};
    reader->scanner = (Scanner){module->context, statement->text, statement->text, value->location, true};
    builder_initialize(&reader->builder, function, scratch);
    ssa_initialize(&reader->ssa, function, scratch);
    builder_move(&reader->builder, block, before);

    uint32_t outputs = (uint32_t)strlen(assembly->outputs);
    Symbol **registers = NEW_ARRAY(scratch, Symbol *, outputs + value->operand_count);
    for (uint32_t i = 0; i < outputs; i++) {
        registers[i] = declare_operand(reader, i, assembly->outputs[i]);
        ssa_write(&reader->ssa, registers[i]->variable, block, value_undefined(function, registers[i]->variable->type));
    }
    for (uint32_t i = 0; i < value->operand_count; i++) {
        if (assembly->inputs[i] == 'n') continue;
        bool is_tied = assembly->tied && assembly->tied[i] >= 0;
        Symbol *input = declare_operand(reader, outputs + i, assembly->inputs[i]);
        if (is_tied) input->variable = registers[assembly->tied[i]]->variable;
        if (function != statement->function) continue;
        ssa_write(&reader->ssa, input->variable, block,
                  build_bitcast(&reader->builder, input->variable->type, operand(value, i)));
    }
    enter_scope(reader);
    read_statements(reader);
    leave_scope(reader);
    return registers;
}

static void try_out(Statement *statement, Function *trial) {
    if (!statement->text || !has_balanced_braces(statement->text)) {
        statement->findings = (Findings){.has_unknown = true, .needs_others = statement->text};
        return;
    }
    Reader reader;
    trial->blocks.count = 0;
    read_inline(&reader, statement, block_new(trial, NULL), NULL);
    statement->has_branches = trial->blocks.count > 1;
    statement->findings = reader.findings;
}

static void add_fence(Value *before) {
    static const Assembly nothing = {"", "", "", NULL, true, true};
    Value *fence = value_new(before->block->function, (Operation){.opcode = OP_ASSEMBLY}, 0);
    fence->assembly = &nothing;
    fence->location = before->location;
    value_insert(fence, before->block, before);
}

static void expand(const Statement *statement) {
    Value *value = statement->value;
    Block *block = value->block;
    bool is_fenced =
        value->assembly->clobbers_memory || (value->assembly->is_volatile && statement->findings.touches_memory);
    if (is_fenced && statement->findings.touches_memory) add_fence(value);
    if (statement->has_branches) block_split(value);
    Reader reader;
    Symbol **registers = read_inline(&reader, statement, block, statement->has_branches ? NULL : value);
    FOR_EACH_USE (use, value)
        value_replace(use->user,
                      ssa_read(&reader.ssa, registers[use->user->immediate]->variable, reader.builder.block));
    if (statement->has_branches) build_jump(&reader.builder, value->block);
    if (is_fenced) add_fence(value);
    value_remove(value);
    ssa_finish(&reader.ssa);
}

void ptx_expand_assembly(Module *module, bool everything) {
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    module->context->phase = "the reader of inline assembly";
    Function trial = {.module = module, .source_name = "", .is_kernel = true};
    VECTOR(Statement) statements = {0};
    bool are_linked = false;
    FOR_EACH (Function *, function, &module->functions) {
        FOR_EACH (Block *, block, &function->blocks) {
            FOR_EACH_VALUE (value, block) {
                if (!value_is(value, OP_ASSEMBLY)) continue;
                vector_push(
                    scratch, &statements,
                    (Statement){.function = function, .value = value, .text = substitute_constants(scratch, value)});
                try_out(&vector_last(&statements), &trial);
                are_linked |= vector_last(&statements).findings.needs_others;
            }
        }
    }
    /* Last first, so that splitting a block moves each value once. */
    for (uint32_t i = statements.count; i-- > 0;) {
        Findings found = statements.items[i].findings;
        if (found.has_unknown || found.needs_others || (found.serves_others && are_linked) ||
            (found.has_composite && !everything))
            continue;
        expand(&statements.items[i]);
    }
    FOR_EACH (Statement, statement, &statements) function_order_blocks(statement.function);
    arena_rewind(scratch, mark);
}
