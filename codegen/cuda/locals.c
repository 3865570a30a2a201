/* Gives the values that are not inlined their C variables. Values share one where phis join them or the source had
 * them in one variable, and their lives do not overlap. */
#include "codegen/cuda/printer.h"

/* Any name that the preprocessor has met may be a macro, unless the source has a variable of that name. */
static bool is_taken(Printer *printer, const Name *name, bool is_from_source) {
    static const char built_in[] =
        " min max abs umin umax llmin llmax llabs ullmin ullmax fma fmaf fmin fminf fmax fmaxf fabs fabsf sqrt sqrtf "
        "rsqrtf exp2f rint rintf trunc truncf floor floorf ceil ceilf printf malloc free INFINITY ";
    return (name->macro && !is_from_source) || name->keyword || map_get_pointer(&printer->taken_names, name) ||
           map_get_pointer(&printer->file_names, name) || strstr(built_in, FORMAT(" %s ", name->text));
}

/* The map holds the last number that each stem was given. */
const char *new_local_name(Printer *printer, const Variable *variable, const char *stem) {
    Context *context = printer->module->context;
    bool is_from_source = is_user_variable(printer, variable);
    if (variable && variable->name) stem = variable->name->text;
    stem += strspn(stem, "_");
    if (!*stem || (*stem >= '0' && *stem <= '9')) stem = FORMAT("t%s", stem);
    const Name *first = intern_string(context, stem), *name = first;
    uintptr_t number = (uintptr_t)map_get_pointer(&printer->taken_names, first);
    number += !number;
    bool ends_in_digit = strchr("0123456789", stem[first->length - 1]);
    while (is_taken(printer, name, name == first && is_from_source))
        name = intern_string(context, FORMAT("%s%s%u", stem, ends_in_digit ? "_" : "", (unsigned)++number));
    map_put_pointer(printer->arena, &printer->taken_names, name, (void *)1);
    if (name != first) map_put_pointer(printer->arena, &printer->taken_names, first, (void *)number);
    return name->text;
}

const char *outer_name(Printer *printer, const char *name) {
    bool is_hidden =
        starts_with(printer->function->name->text, "_ZN") && printer->function->is_kernel && !starts_with(name, "__");
    const Name *outermost = intern(printer->module->context, name, strcspn(name, ":"));
    FOR_EACH (Parameter, parameter, &printer->function->signature.parameters)
        is_hidden |= parameter.variable && parameter.variable->name == outermost;
    return is_hidden ? FORMAT("::%s", name) : name;
}

Local *new_local(Printer *printer, const char *stem, CType type) {
    Local *local = NEW(printer->arena, Local);
    *local = (Local){.name = new_local_name(printer, NULL, stem), .type = type};
    return local;
}

Local *local_of(const Printer *printer, const Value *value) {
    return printer->locals[group_leader(printer->coalescing, value)->id];
}

Expression read_local(Printer *printer, Local *local) {
    vector_push(printer->arena, &printer->mentions, local);
    return (Expression){.text = local->name, .precedence = *local->name == '(' ? UNARY : PRIMARY, .type = local->type};
}

static bool needs_local(const Printer *printer, const Value *value) {
    bool is_own_statement = value_is(value, OP_ASSEMBLY) || value_type(value) == IR_VOID;
    return !printer->is_inlined[value->id] && !is_own_statement && value->uses;
}

static bool are_alike(const Printer *printer, const Value *a, const Value *b) {
    CType x = printer->types[a->id], y = printer->types[b->id];
    return value_type(a) == value_type(b) && value_type(a) != IR_TUPLE && x.scalar == y.scalar &&
           x.is_const == y.is_const && x.space == y.space;
}

static void join_source_variables(Printer *printer) {
    Map latest = {0};
    FOR_EACH (Block *, block, &printer->layout) {
        FOR_EACH_VALUE (value, block) {
            if (!value->variable || !needs_local(printer, value) || value_is(value, OP_EXTRACT)) continue;
            const Value *earlier = map_get_pointer(&latest, value->variable);
            if (earlier && are_alike(printer, earlier, value)) coalesce_pair(printer->coalescing, earlier, value);
            map_put_pointer(printer->arena, &latest, value->variable, value);
        }
    }
}

static Sign natural_sign(const Value *value) {
    switch (value_opcode(value)) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL: return value_has_flag(value, FLAG_NO_SIGNED_WRAP) ? SIGNED : UNSIGNED;
    case OP_MUL_HIGH_U:
    case OP_MUL_WIDE_U:
    case OP_DIV_U:
    case OP_REM_U:
    case OP_MIN_U:
    case OP_MAX_U:
    case OP_SHR_U:
    case OP_XOR:
    case OP_FUNNEL_LEFT:
    case OP_FUNNEL_RIGHT:
    case OP_EXTEND_U:
    case OP_BALLOT: return UNSIGNED;
    case OP_PHI:
        return !value_is(operand(value, value->operand_count - 1), OP_PHI) &&
               natural_sign(operand(value, value->operand_count - 1));
    default: return SIGNED;
    }
}

static CType type_for(const Printer *printer, const Value *value, const Variable *variable) {
    if (printer->types[value->id].is_pointer) return printer->types[value->id];
    CType declared = declared_type(variable), natural = number_type(value_type(value), natural_sign(value));
    const ScalarInfo *a = &scalar_table[declared.scalar], *b = &scalar_table[natural.scalar];
    return !declared.is_pointer && a->size == b->size && a->is_float == b->is_float && a->size > 1 ? declared : natural;
}

/* A pointer or a load without a name of its own is called after the pointer that it derives from. */
static const char *stem_for(Printer *printer, const Value *value) {
    enum { REACH = 8 };
    if (value_type(value) == IR_PREDICATE) return "test";
    bool is_pointer = printer->types[value->id].is_pointer, is_tuple = value_type(value) == IR_TUPLE;
    if (!is_pointer && !is_tuple && !value_is(value, OP_LOAD)) return "t";
    const char *kind = is_pointer ? "at" : is_tuple ? "items" : "item";
    const Value *base = value;
    for (unsigned step = 0; step < REACH && base->operand_count && !value_is(base, OP_CALL); step++)
        base = operand(base, value_is(base, OP_SELECT));
    const Variable *variable = value_is(base, OP_GLOBAL_ADDRESS) ? base->global->variable
                               : value_is(base, OP_SLOT_ADDRESS) ? base->slot->variable
                                                                 : base->variable;
    return variable && variable->name ? FORMAT("%s_%s", variable->name->text, kind) : kind;
}

static void create_local(Printer *printer, const Value *value) {
    const Value *leader = group_leader(printer->coalescing, value);
    if (printer->locals[leader->id]) return;
    const Variable *variable = leader->variable && leader->variable->name ? leader->variable : NULL;
    const Value *model = printer->types[leader->id].is_pointer || value_is(leader, OP_PHI) ? leader : value;
    FOR_EACH_USE (use, value)
        if (value_is(use->user, OP_PHI) && group_leader(printer->coalescing, use->user) == leader) model = use->user;
    Local *local = NEW(printer->arena, Local);
    *local = (Local){.name = new_local_name(printer, variable, stem_for(printer, model)),
                     .type = type_for(printer, model, variable)};
    if (value_type(value) == IR_TUPLE)
        local->vector_type = value_is(value, OP_LOAD) ? vector_type_text(printer, &value->operation)
                                                      : result_type_text(printer, value->function);
    printer->locals[leader->id] = local;
}

/* A kernel's parameter whose type is not plainly the one that we want is read through a cast. */
static void name_kernel_parameter(Printer *printer, Local *local, const Value *value) {
    const Variable *variable = value->variable;
    CType declared = declared_type(variable);
    bool is_reference = variable->type && (ends_with(variable->type, "&") || strstr(variable->type, "(&)"));
    bool is_plain =
        !is_reference && declared.scalar == local->type.scalar && declared.is_pointer == local->type.is_pointer;
    map_put_pointer(printer->arena, &printer->taken_names, variable->name, (void *)1);
    local->name = variable->name->text;
    if (is_plain || is_kernel_aggregate(printer->function, value)) return;
    if (printer->types[value->id].is_pointer) local->type = printer->types[value->id];
    local->name = FORMAT("(%s)%s%s", type_text(printer->arena, local->type), is_reference ? "&" : "", local->name);
}

static void create_parameter(Printer *printer, const Value *value) {
    Local *local = printer->locals[value->id] = NEW(printer->arena, Local);
    *local =
        (Local){.type = piece_type(&printer->function->signature, (uint32_t)value->immediate), .is_parameter = true};
    if (!printer->function->is_kernel)
        local->name = new_local_name(printer, value->variable, "argument");
    else if (value->variable && value->variable->name)
        name_kernel_parameter(printer, local, value);
}

typedef struct HiddenUse {
    Value *user, *parameter;
    uint32_t index;
} HiddenUse;

/* A parameter keeps the source's declaration, which may be const. So the coalescer must not see its copies. */
static void coalesce_all_but_parameters(Printer *printer) {
    VECTOR(HiddenUse) hidden = {0};
    FOR_EACH (Value *, parameter, &printer->function->parameters) {
        FOR_EACH_USE (use, parameter)
            vector_push(printer->arena, &hidden, (HiddenUse){use->user, parameter, use_index(use)});
        value_replace_uses(parameter, value_undefined(printer->function, value_type(parameter)));
    }
    printer->coalescing = coalesce_values(printer->function, &printer->layout, printer->arena);
    FOR_EACH (HiddenUse, use, &hidden) value_set_operand(use.user, use.index, use.parameter);
}

void assign_locals(Printer *printer) {
    Function *function = printer->function;
    printer->locals = NEW_ARRAY(printer->arena, Local *, function->value_count);
    coalesce_all_but_parameters(printer);
    join_source_variables(printer);
    FOR_EACH (Value *, parameter, &function->parameters) create_parameter(printer, parameter);
    FOR_EACH (Block *, block, &printer->layout)
        FOR_EACH_VALUE (value, block)
            if (needs_local(printer, value) || value_is(value, OP_PHI)) create_local(printer, value);
}
