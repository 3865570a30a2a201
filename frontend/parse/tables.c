/* Follows the generated parse tables directly, for as long as they give one action at a time.
 *
 * That is nearly every statement, and it takes a tenth of the time that tree-sitter's runtime does, which builds trees
 * fit for editing. Ambiguous input and wrong input are left to the runtime. */
#include "frontend/check/checker.h"
#include "frontend/parse/mark.h"
#include "grammar/src/tree_sitter/parser.h"

const TSLanguage *tree_sitter_cuda(void);

enum { START_STATE = 1 };

/* A state on the stack, with the nodes made of the input that led to it. */
typedef struct {
    TSStateId state;
    uint32_t start; /* its first terminal */
    Syntax *first, *last;
} Entry;

static uint16_t search_table(const TSLanguage *language, TSStateId state, TSSymbol symbol) {
    if (state < language->large_state_count) return language->parse_table[state * language->symbol_count + symbol];
    const uint16_t *data =
        &language->small_parse_table[language->small_parse_table_map[state - language->large_state_count]];
    for (unsigned groups = *data++; groups--; data += 2 + data[1])
        for (unsigned i = 0; i < data[1]; i++)
            if (data[2 + i] == symbol) return data[0];
    return 0;
}

/* For a terminal, an index among the actions; otherwise the next state. The tables are packed as lists, so what has
 * been found in them is remembered. */
static uint16_t table_entry(Checker *checker, const TSLanguage *language, TSStateId state, TSSymbol symbol) {
    uint16_t key = state * language->symbol_count + symbol;
    TableMemory *memory = &checker->table_memory[key % COUNT_OF(checker->table_memory)];
    if (memory->key != key) *memory = (TableMemory){key, search_table(language, state, symbol)};
    return memory->entry;
}

/* NULL if there is none, or more than one. The shift that the generator adds to a repetition does not count. */
static const TSParseAction *only_action(const TSLanguage *language, uint16_t index) {
    const TSParseActionEntry *entry = &language->parse_actions[index];
    const TSParseAction *actions = &entry[1].action;
    bool repeats = entry->entry.count == 2 && actions[1].type == TSParseActionTypeShift && actions[1].shift.repetition;
    return entry->entry.count == 1 || repeats ? actions : NULL;
}

/* Makes the entry's nodes the children of one new node, if the symbol is of a kind that has nodes. */
static inline void wrap(Checker *checker, const TSLanguage *language, const Marking *marking, Entry *entry,
                        TSSymbol symbol, uint32_t end) {
    TSSymbolMetadata kind = language->symbol_metadata[symbol];
    if (!kind.named || !kind.visible || symbol == SYNTAX_EXPRESSION || symbol == SYNTAX_TRANSLATION_UNIT) return;
    Syntax *node = new_syntax(checker, symbol, marking->starts.items[entry->start], marking->starts.items[end]);
    node->child = entry->first;
    entry->first = entry->last = node;
}

static void join(Entry *into, const Entry *next) {
    if (!next->first) return;
    if (into->last)
        into->last->next = next->first;
    else
        into->first = next->first;
    into->last = next->last;
}

Syntax *follow_tables(Checker *checker, const Marking *marking) {
    static const uint8_t symbols[] = {TERMINAL_SYMBOLS};
    const TSLanguage *language = tree_sitter_cuda();
    uint32_t count = marking->terminals.count;
    Entry *top = arena_reserve(&checker->context->scratch, (count + 1) * sizeof *top);
    top->state = START_STATE;
    for (uint32_t at = 0;;) {
        TSSymbol symbol = at < count ? symbols[marking->terminals.items[at] - FIRST_TERMINAL_BYTE] : ts_builtin_sym_end;
        const TSParseAction *action =
            symbol == UINT8_MAX ? NULL : only_action(language, table_entry(checker, language, top->state, symbol));
        if (!action) return NULL;
        if (action->type == TSParseActionTypeAccept) return top->first;
        if (action->type == TSParseActionTypeShift) {
            *++top = (Entry){.state = action->shift.state, .start = at++};
            wrap(checker, language, marking, top, symbol, at);
            continue;
        }
        top -= action->reduce.child_count - 1;
        for (unsigned i = 1; i < action->reduce.child_count; i++) join(top, top + i);
        wrap(checker, language, marking, top, action->reduce.symbol, at);
        top->state = table_entry(checker, language, top[-1].state, action->reduce.symbol);
    }
}
