/* asm statements: matches each operand with its constraint. The text is read later, as PTX. */
#include <stdlib.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/statements/statements.h"

enum { OUTPUTS, INPUTS, CLOBBERS };

static unsigned constraint_size(char letter) {
    switch (letter) {
    case 'h': return 2;
    case 'r':
    case 'f': return 4;
    case 'l':
    case 'd': return 8;
    default: return 0;
    }
}

static void read_constraint(Checker *checker, const AsmStatement *statement, const Syntax *literal, bool is_output,
                            AsmOperand *operand) {
    Buffer buffer = read_string(checker, syntax_tokens(literal));
    const char *constraint = buffer_string(&buffer), *at = constraint;
    operand->is_read = !is_output || *at == '+';
    if (is_output != (*at == '=' || *at == '+'))
        reject(checker, literal->begin->location,
               "the constraint \"%s\" is wrong here: an output's, and only an output's, starts with '=' or '+'",
               constraint);
    at += is_output;
    at += is_output && *at == '&';
    char *end;
    unsigned long tied = strtoul(at, &end, 10);
    if (!is_output && end != at && !*end && tied < statement->output_count) {
        operand->tied = (int32_t)tied;
        operand->letter = statement->operands.items[tied].letter;
        return;
    }
    operand->letter = *at;
    if ((!constraint_size(*at) && (*at != 'n' || is_output)) || at[1])
        reject(checker, literal->begin->location,
               "unknown asm constraint \"%s\": the letters are h, r, l, f, d and, for an input, n", constraint);
}

static void add_operand(Checker *checker, Scope *scope, AsmStatement *statement, const Syntax *syntax, bool is_output) {
    AsmOperand operand = {.tied = -1};
    Location location = syntax->begin->location;
    read_constraint(checker, statement, syntax->child, is_output, &operand);
    if (!syntax->child->next) expect(checker, syntax->end, TOKEN_LEFT_PAREN);
    Expression *value = check_expression(checker, scope, syntax->child->next);
    if (is_output) require_modifiable(checker, value, "an asm output");
    operand.value = is_output ? value : full_expression(checker, rvalue(checker, value));

    CType *type = operand.value->type;
    bool is_narrow_input = !is_output && operand.letter == 'r' && is_integral(type) && size_of(type) < sizeof(int32_t);
    bool fits = operand.letter == 'n' ? is_scalar(type) && !is_floating(type)
                                      : is_scalar(type) && size_of(type) == constraint_size(operand.letter);
    if (!fits && !is_narrow_input)
        reject(checker, location, "the constraint '%c' does not fit an operand of type '%s'", operand.letter,
               spell_type(checker, type));
    uint64_t bits;
    if (operand.letter == 'n' && evaluate_scalar(checker, operand.value, &bits))
        operand.value = constant(checker, type, bits, location);
    vector_push(checker->arena, &statement->operands, operand);
    statement->output_count += is_output;
}

AsmStatement *check_asm(Checker *checker, Scope *scope, const Syntax *syntax) {
    AsmStatement *statement = NEW(checker->arena, AsmStatement);
    const Syntax *text = find_child(syntax, SYNTAX_LITERAL);
    Buffer buffer = read_string(checker, syntax_tokens(text));
    statement->text = buffer_string(&buffer);
    unsigned section = OUTPUTS;
    for (const Syntax *list = text->next; list; list = list->next, section++) {
        FOR_EACH_CHILD(item, list) {
            if (section < CLOBBERS) {
                add_operand(checker, scope, statement, item, section == OUTPUTS);
                continue;
            }
            Buffer clobber = read_string(checker, syntax_tokens(item->child));
            statement->clobbers_memory |= strcmp(buffer_string(&clobber), "memory") == 0;
        }
    }
    statement->is_volatile = find_child(syntax, SYNTAX_TYPE_QUALIFIER) || !statement->output_count;
    return statement;
}
