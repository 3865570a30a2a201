/* Loads, stores and fences, and the windows through which generic addresses see each space. */
#include "codegen/sm90/select/selector.h"

enum { MOST_INDEXED_OFFSET = 0x7fff };

static MachineType sized_type(unsigned size, Narrowing narrowing) {
    bool is_signed = narrowing == NARROW_S8 || narrowing == NARROW_S16;
    if (size < 4) return size == 1 ? (is_signed ? DATA_S8 : DATA_U8) : is_signed ? DATA_S16 : DATA_U16;
    return size == 4 ? DATA_U32 : size == 8 ? DATA_U64 : DATA_128;
}

static MachineModifiers access_modifiers(const Operation *access) {
    static const uint8_t hinted_orders[CACHE_WRITE_THROUGH + 1] = {
        [CACHE_GLOBAL] = SM_SCOPE_DEVICE, [CACHE_VOLATILE] = SM_SCOPE_SYSTEM, [CACHE_WRITE_THROUGH] = SM_SCOPE_SYSTEM};
    MachineModifiers modifiers = {.type = sized_type(access_size(access), access->narrowing),
                                  .order = hinted_orders[access->cache]};
    if (access->cache == CACHE_STREAM) modifiers.cache = SM_EVICT_FIRST;
    if (access->cache == CACHE_LAST_USE) modifiers.cache = SM_LAST_USE;
    if (access->flags & FLAG_READ_ONLY && access->space == SPACE_GLOBAL && !modifiers.order)
        modifiers.order = SM_READ_ONLY;
    if (access->ordering) modifiers.order = scope_order(access->scope);
    if (access->flags & FLAG_VOLATILE) modifiers.order = SM_SCOPE_SYSTEM;
    return modifiers;
}

Words read_constant(Selector *selector, MachineOperand place, MachineOperand index, unsigned size, Narrowing narrowing,
                    MachineOperand guard) {
    if (index.kind || size < 4)
        return split(selector, COMPUTE(selector, SM_LDC, .modifiers.type = sized_type(size, narrowing),
                                       .sources = {place, index}, .guard = guard));
    return size == 4 ? one_word(place) : constant_words(place.bank, place.value);
}

static void load_constant_words(Selector *selector, const Value *load, MachineOperand *words) {
    bool is_parameter = load->operation.space == SPACE_PARAMETER;
    unsigned size = access_size(&load->operation);
    Address address = find_address(selector, load);
    address.offset += is_parameter ? CUBIN_PARAMETERS : 0;
    bool is_indexed = address.base.low.kind;
    if (address.offset < 0 || address.offset + size > (is_indexed ? MOST_INDEXED_OFFSET : CUBIN_BANK_SIZE) ||
        (!is_indexed && address.offset % size))
        address = add_offset_to_base(selector, address);
    MachineOperand index = address.base.low.kind ? in_register(selector, address.base.low) : address.base.low;
    MachineOperand guard = access_guard(load) ? word_of(selector, access_guard(load)) : (MachineOperand){0};
    for (unsigned done = 0; done < size; done += 8) {
        MachineOperand place = sm_constant(is_parameter ? CUBIN_DRIVER_BANK : CUBIN_DATA_BANK, address.offset + done);
        Words part = read_constant(selector, place, index, size < 8 ? size : 8, load->operation.narrowing, guard);
        words[done / 4] = part.low;
        words[done / 4 + 1] = part.high;
    }
}

/* The select that is the one use of a loaded element, if it takes the element under the load's guard and otherwise
 * something that is known already. */
static const Value *default_for(Selector *selector, const Value *element, MachineOperand guard, Words *otherwise) {
    const Value *choice = value_has_one_use(element) ? element->uses->user : NULL;
    if (!choice || !value_is(choice, OP_SELECT) || choice->block != element->block) return NULL;
    uint32_t arm = use_index(element->uses);
    MachineOperand condition = operand_word(selector, choice, 0), wanted = arm == 1 ? guard : sm_negate(guard);
    if (memcmp(&condition, &wanted, sizeof wanted) != 0) return NULL;
    *otherwise = operand_words(selector, choice, 3 - arm);
    return otherwise->low.kind ? choice : NULL;
}

/* The same for each element of a load, or false. */
static bool find_defaults(Selector *selector, const Value *load, MachineOperand guard, const Value **choices,
                          Words *defaults) {
    if (!load->operation.lanes) return (*choices = default_for(selector, load, guard, defaults));
    if (load->operation.narrowing) return false;
    unsigned found = 0;
    FOR_EACH_USE (use, load) {
        uint32_t i = use->user->immediate;
        if (choices[i] || !(choices[i] = default_for(selector, use->user, guard, &defaults[i]))) return false;
        found++;
    }
    return found == load->operation.lanes;
}

/* Where a guarded load has defaults, they go into its registers first. The selects then need no instructions, which
 * would wait for a load that may have been started early on purpose. */
static Instruction *emit_load(Selector *selector, const Value *load, MachineInstruction *model) {
    const Value *choices[MAX_VECTOR] = {0};
    Words defaults[MAX_VECTOR];
    if (!model->guard.kind || !find_defaults(selector, load, model->guard, choices, defaults))
        return emit(selector, model);
    MachineOperand old[MAX_VECTOR], result = model->results[0];
    unsigned size = result.width / access_lanes(&load->operation);
    for (unsigned i = 0; i < result.width; i++) {
        old[i] = i % size ? defaults[i / size].high : defaults[i / size].low;
        if (!(old[i].flags & SM_VIRTUAL)) old[i] = COMPUTE(selector, SM_MOV, .sources = {old[i]});
        Words *chosen = &selector->words[choices[i / size]->id];
        *(i % size ? &chosen->high : &chosen->low) = member(selector, result, i);
    }
    return emit_over(selector, model, register_vector(selector, old, result.width));
}

static Words select_load(Selector *selector, const Value *load) {
    static const uint16_t opcodes[] = {
        [SPACE_GENERIC] = SM_LD, [SPACE_GLOBAL] = SM_LDG, [SPACE_SHARED] = SM_LDS, [SPACE_LOCAL] = SM_LDL};
    const Operation *access = &load->operation;
    MachineOperand words[MAX_VECTOR] = {0};
    if (access->space >= SPACE_CONSTANT) {
        load_constant_words(selector, load, words);
    } else {
        MachineInstruction model = addressed(selector, load, opcodes[access->space]);
        model.modifiers = access_modifiers(access);
        model.results[0] = fresh_register(selector, sm_type_width(model.modifiers.type));
        emit_load(selector, load, &model)->node.has_effect =
            model.modifiers.order > SM_READ_ONLY && access->cache != CACHE_GLOBAL;
        for (unsigned i = 0; i < model.results[0].width; i++) words[i] = member(selector, model.results[0], i);
    }
    if (!access->lanes) return (Words){words[0], words[1]};
    Words elements[16];
    unsigned size = access_element_size(access);
    for (unsigned i = 0; i < access->lanes; i++) {
        MachineOperand *word = &words[i * size / 4];
        elements[i] =
            size == 8 ? (Words){word[0], word[1]}
                      : one_word(size == 4 ? *word : extract_bytes(selector, *word, i * size % 4, access->narrowing));
    }
    define_extracts(selector, load, elements);
    return (Words){0};
}

/* Puts the low `size` bytes of `element` at byte `first` of `word`. */
static MachineOperand pack(Selector *selector, MachineOperand word, MachineOperand element, unsigned first,
                           unsigned size) {
    unsigned selection = 0;
    for (unsigned i = 0; i < 4; i++) selection |= (i >= first && i < first + size ? 4 + i - first : i) << 4 * i;
    return COMPUTE(selector, SM_PRMT, .sources = {word, sm_immediate(selection), element});
}

static void select_store(Selector *selector, const Value *store) {
    static const uint16_t opcodes[] = {
        [SPACE_GENERIC] = SM_ST, [SPACE_GLOBAL] = SM_STG, [SPACE_SHARED] = SM_STS, [SPACE_LOCAL] = SM_STL};
    const Operation *access = &store->operation;
    if (access->space >= SPACE_CONSTANT)
        fail(selector->code->context, store->location, "device code cannot write to %s memory",
             space_name(access->space));
    MachineOperand words[MAX_VECTOR] = {0};
    unsigned size = access_element_size(access);
    for (unsigned i = 0; i < access_lanes(access); i++) {
        Words element = operand_words(selector, store, 1 + i);
        MachineOperand *word = &words[i * size / 4];
        *word = i * size % 4 ? pack(selector, *word, element.low, i * size % 4, size) : element.low;
        if (size == 8) word[1] = element.high;
    }
    MachineInstruction model = addressed(selector, store, opcodes[access->space]);
    model.modifiers = access_modifiers(access);
    model.sources[3] = data_operand(selector, words, sm_type_width(model.modifiers.type));
    perform(selector, &model);
}

void select_fence(Selector *selector, MachineFunction kind, MemoryScope scope, bool acquires) {
    PERFORM(selector, SM_MEMBAR, .modifiers = {.function = kind, .order = scope_order(scope)});
    if (scope == MEMORY_SCOPE_BLOCK) return;
    PERFORM(selector, SM_ERRBAR, );
    PERFORM(selector, SM_CGAERRBAR, );
    if (acquires) PERFORM(selector, SM_CCTL_IVALL, );
}

static Words select_plain_access(Selector *selector, Value *value) {
    if (value_is(value, OP_LOAD)) return select_load(selector, value);
    if (opcode_has(value_opcode(value), IS_ATOMIC)) return select_atomic(selector, value);
    if (value_is(value, OP_STORE)) {
        select_store(selector, value);
    } else if (value->operation.space <= SPACE_GLOBAL) {
        MachineInstruction model = addressed(selector, value, SM_CCTL);
        model.modifiers.function = value->operation.cache == CACHE_GLOBAL ? FN_L2 : FN_L1;
        perform(selector, &model);
    }
    return (Words){0};
}

Words select_access(Selector *selector, Value *value) {
    Ordering ordering = value->operation.ordering;
    MemoryScope scope = value->operation.scope;
    if (ordering == ORDER_SEQUENTIAL || (ordering >= ORDER_RELEASE && !value_is(value, OP_LOAD)))
        select_fence(selector, ordering == ORDER_SEQUENTIAL ? FN_SEQUENTIAL : FN_ACQUIRE_RELEASE, scope, false);
    Words result = select_plain_access(selector, value);
    if (ordering < ORDER_ACQUIRE || ordering == ORDER_RELEASE || value_is(value, OP_STORE)) return result;
    if (scope == MEMORY_SCOPE_BLOCK)
        select_fence(selector, FN_ACQUIRE_RELEASE, scope, true);
    else
        PERFORM(selector, SM_CCTL_IVALL, );
    return result;
}

static Words window_start(Space space) {
    return constant_words(CUBIN_DRIVER_BANK, space == SPACE_LOCAL      ? CUBIN_LOCAL_WINDOW
                                             : space == SPACE_CONSTANT ? CUBIN_CONSTANT_WINDOW
                                                                       : CUBIN_PARAMETER_WINDOW);
}

static MachineOperand is_in_bank(Selector *selector, Words address, Space space) {
    Words start = window_start(space),
          offset = add_pairs(selector, address, (Words){sm_negate(start.low), sm_negate(start.high)});
    return compare_integers(selector, FN_LT, false, offset, (Words){sm_immediate(CUBIN_BANK_SIZE), sm_immediate(0)});
}

/* To the hardware, the constant window is global memory. */
static MachineOperand is_in_space(Selector *selector, Words address, Space space) {
    if (space >= SPACE_CONSTANT) return is_in_bank(selector, address, space);
    MachineFunction window = space == SPACE_SHARED ? FN_SHARED : space == SPACE_LOCAL ? FN_LOCAL : FN_GLOBAL;
    MachineOperand is_inside =
        COMPUTE(selector, SM_QSPC, .modifiers.function = window,
                .sources = {register_vector(selector, (MachineOperand[]){address.low, address.high}, 2)});
    if (window != FN_GLOBAL) return is_inside;
    return combine_predicates(selector, TABLE_A & ~TABLE_B, is_inside, is_in_bank(selector, address, SPACE_CONSTANT),
                              (MachineOperand){0});
}

Words select_window(Selector *selector, Value *value) {
    Space space = value->operation.space;
    Words address = operand_words(selector, value, 0);
    if (value_is(value, OP_IS_IN_SPACE)) return one_word(is_in_space(selector, address, space));
    if (value_is(value, OP_FROM_GENERIC))
        return one_word(space == SPACE_SHARED ? address.low
                                              : add_words(selector, address.low, sm_negate(window_start(space).low)));
    if (space == SPACE_SHARED) return (Words){address.low, read_special(selector, SR_SWINHI)};
    return add_pairs(selector, window_start(space), (Words){address.low, sm_immediate(0)});
}
