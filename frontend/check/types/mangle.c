/* Link names, by the Itanium C++ ABI. They equal g++'s for everything that the host can name, unless a function
 * template's signature computes with its parameters. The instances of kernels are named by g++ itself. */
#include "frontend/check/names/names.h"
#include "frontend/check/types/types.h"

typedef struct {
    Buffer out;
    VECTOR(const void *) substitutions; /* the types, namespaces and templates written so far */
    bool is_file_local; /* something was written that another file spells differently, or means differently */
} Mangler;

static void mangle_type(Mangler *mangler, const CType *type);

static bool substitute(Mangler *mangler, const void *component) {
    FOR_EACH (const void *, seen, &mangler->substitutions) {
        if (seen != component) continue;
        char digits[8];
        size_t start = sizeof digits;
        for (uint32_t number = seen_index - 1; seen_index && (start == sizeof digits || number); number /= 36)
            digits[--start] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36];
        buffer_char(&mangler->out, 'S');
        buffer_bytes(&mangler->out, digits + start, sizeof digits - start);
        buffer_char(&mangler->out, '_');
        return true;
    }
    return false;
}

static void remember(Mangler *mangler, const void *component) {
    vector_push(mangler->out.arena, &mangler->substitutions, component);
}

static void mangle_source_name(Mangler *mangler, const char *text) {
    buffer_unsigned(&mangler->out, strlen(text));
    buffer_text(&mangler->out, text);
}

static bool is_std(const Scope *scope) {
    return scope->kind == SCOPE_NAMESPACE && scope->name && !scope->parent->parent && name_is(scope->name, "std");
}

static bool is_nested(const Scope *scope) {
    return scope->kind != SCOPE_BLOCK && scope->parent && !is_std(scope);
}

static void mangle_argument(Mangler *mangler, const Argument *argument);
static void mangle_tag(Mangler *mangler, const CType *type);

static void mangle_prefix(Mangler *mangler, const Scope *scope) {
    if (is_std(scope)) buffer_text(&mangler->out, "St");
    if (!is_nested(scope) || substitute(mangler, scope->record ? (const void *)scope->record->type : scope)) return;
    if (scope->record) {
        mangle_tag(mangler, scope->record->type);
        return;
    }
    mangle_prefix(mangler, scope->parent);
    mangler->is_file_local |= !scope->name;
    mangle_source_name(mangler, scope->name ? scope->name->text : "_GLOBAL__N_1");
    remember(mangler, scope);
}

static void mangle_template_name(Mangler *mangler, const Template *generic) {
    if (substitute(mangler, generic)) return;
    mangle_prefix(mangler, owning_scope(generic->scope));
    mangle_source_name(mangler, generic->entity->name->text);
    remember(mangler, generic);
}

static void mangle_arguments(Mangler *mangler, char opener, Arguments arguments) {
    buffer_char(&mangler->out, opener);
    for (uint32_t i = 0; i < arguments.count; i++) mangle_argument(mangler, &arguments.items[i]);
    buffer_char(&mangler->out, 'E');
}

static void mangle_parameter_number(Mangler *mangler, uint64_t index) {
    buffer_char(&mangler->out, 'T');
    if (index) buffer_unsigned(&mangler->out, index - 1);
    buffer_char(&mangler->out, '_');
}

static void mangle_argument(Mangler *mangler, const Argument *argument) {
    if (argument->kind == ARGUMENT_PARAMETER) {
        buffer_text(&mangler->out, argument->expands ? "Xsp" : "X");
        mangle_parameter_number(mangler, argument->value);
        buffer_char(&mangler->out, 'E');
    } else if (argument->kind == ARGUMENT_TYPE) {
        if (argument->expands) buffer_text(&mangler->out, "Dp");
        mangle_type(mangler, argument->type);
        if (argument->expands) remember(mangler, argument);
    } else if (argument->kind == ARGUMENT_PACK) {
        mangle_arguments(mangler, 'J', argument->pack);
    } else if (argument->kind == ARGUMENT_TEMPLATE) {
        mangle_template_name(mangler, argument->generic);
    } else {
        bool is_negative = is_signed(argument->type) && (int64_t)argument->value < 0;
        mangler->is_file_local |= is_pointer(argument->type) || is_reference(argument->type);
        buffer_char(&mangler->out, 'L');
        mangle_type(mangler, argument->type);
        if (is_negative) buffer_char(&mangler->out, 'n');
        buffer_unsigned(&mangler->out, is_negative ? -argument->value : argument->value);
        buffer_char(&mangler->out, 'E');
    }
}

static void mangle_instance(Mangler *mangler, const Template *generic, const Argument *arguments, uint32_t count) {
    mangle_template_name(mangler, generic);
    bool has_pack = generic->parameters.count && vector_last(&generic->parameters).is_pack;
    uint32_t single = has_pack && count >= generic->parameters.count ? generic->parameters.count - 1 : count;
    buffer_char(&mangler->out, 'I');
    for (uint32_t i = 0; i < single; i++) mangle_argument(mangler, &arguments[i]);
    if (has_pack)
        mangle_arguments(mangler, 'J', (Arguments){.items = (Argument *)arguments + single, .count = count - single});
    buffer_char(&mangler->out, 'E');
}

static void mangle_dependent_instance(Mangler *mangler, const Arguments *arguments) {
    const Template *generic = arguments->items[0].generic;
    bool nests = is_nested(owning_scope(generic->scope));
    if (nests) buffer_char(&mangler->out, 'N');
    mangle_instance(mangler, generic, arguments->items + 1, arguments->count - 1);
    if (nests) buffer_char(&mangler->out, 'E');
}

bool can_mangle(const CType *type) {
    if (!type->is_dependent || type->kind == CTYPE_PARAMETER) return true;
    if (type->kind == CTYPE_DEPENDENT || (type->kind == CTYPE_INSTANCE && !type->arguments->items[0].generic))
        return false;
    for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++) {
        const Argument *argument = &type->arguments->items[i];
        if (argument->kind == ARGUMENT_DEPENDENT || (argument->kind == ARGUMENT_TYPE && !can_mangle(argument->type)))
            return false;
    }
    for (uint32_t i = 0; is_function(type) && i < type->prototype->parameters.count; i++)
        if (!can_mangle(type->prototype->parameters.items[i])) return false;
    return !type->target || can_mangle(type->target);
}

static void mangle_tag(Mangler *mangler, const CType *type) {
    const Tag *tag = type->tag;
    if (type->record && type->record->generic) {
        mangle_instance(mangler, type->record->generic, type->record->arguments.items, type->record->arguments.count);
    } else {
        mangle_prefix(mangler, tag->scope);
        const char *name = tag->name ? tag->name->text : type->record && type->record->closure ? "lambda" : "unnamed";
        bool is_unique = tag->name && tag->scope->kind != SCOPE_BLOCK;
        mangler->is_file_local |= !is_unique;
        mangle_source_name(mangler, is_unique ? name : arena_format(mangler->out.arena, "%s_%u", name, tag->number));
    }
    remember(mangler, type);
}

static void mangle_qualifiers(Mangler *mangler, unsigned qualifiers) {
    if (qualifiers & QUALIFIER_VOLATILE) buffer_char(&mangler->out, 'V');
    if (qualifiers & QUALIFIER_CONST) buffer_char(&mangler->out, 'K');
}

static void mangle_parameters(Mangler *mangler, const Prototype *prototype) {
    FOR_EACH (CType *, parameter, &prototype->parameters) mangle_type(mangler, parameter);
    if (prototype->is_variadic)
        buffer_char(&mangler->out, 'z');
    else if (!prototype->parameters.count)
        buffer_char(&mangler->out, 'v');
}

static void mangle_type(Mangler *mangler, const CType *type) {
    static const char codes[][4] = {
#define BASIC_TYPE(kind, spelling, mangling, size, is_signed) mangling,
#include "frontend/check/types/basic.def"
#undef BASIC_TYPE
    };
    Buffer *out = &mangler->out;
    if (type->kind < CTYPE_BASIC_COUNT && !type->qualifiers) {
        buffer_text(out, codes[type->kind]);
        return;
    }
    if (is_int128(type) && !type->qualifiers) {
        buffer_char(out, type->record->arguments.items[0].value ? 'n' : 'o');
        return;
    }
    if (substitute(mangler, type)) return;
    if (is_array(type)) {
        buffer_char(out, 'A');
        if (type->arguments)
            mangle_parameter_number(mangler, type->arguments->items[0].value);
        else if (type->length != UNKNOWN_LENGTH)
            buffer_unsigned(out, type->length);
        buffer_char(out, '_');
        mangle_type(mangler, type->target);
    } else if (type->qualifiers) {
        mangle_qualifiers(mangler, type->qualifiers);
        mangle_type(mangler, type->bare);
    } else if (type->tag) {
        if (is_nested(type->tag->scope)) buffer_char(out, 'N');
        mangle_tag(mangler, type);
        if (is_nested(type->tag->scope)) buffer_char(out, 'E');
        return;
    } else if (type->kind == CTYPE_MEMBER_POINTER) {
        buffer_char(out, 'M');
        mangle_type(mangler, type->arguments->items[0].type);
        mangle_type(mangler, type->target);
    } else if (type->kind == CTYPE_PARAMETER) {
        mangle_parameter_number(mangler, type->index);
    } else if (type->kind == CTYPE_INSTANCE) {
        mangle_dependent_instance(mangler, type->arguments);
    } else if (is_function(type)) {
        mangle_qualifiers(mangler, type->prototype->qualifiers);
        buffer_text(out, type->prototype->is_noexcept ? "DoF" : "F");
        mangle_type(mangler, type->target);
        mangle_parameters(mangler, type->prototype);
        buffer_char(out, 'E');
    } else {
        buffer_text(out, is_pointer(type)                ? "P"
                         : type->kind == CTYPE_REFERENCE ? "R"
                         : is_reference(type)            ? "O"
                                                         : "Dp");
        mangle_type(mangler, type->target);
    }
    remember(mangler, type);
}

static const char *operator_code(const Routine *routine) {
    static const struct {
        char symbol[9], code[3], unary_code[3];
    } operators[] = {
        {"+", "pl", "ps"},      {"-", "mi", "ng"}, {"*", "ml", "de"}, {"&", "an", "ad"},   {"/", "dv", ""},
        {"%", "rm", ""},        {"|", "or", ""},   {"^", "eo", ""},   {"~", "co", ""},     {"!", "nt", ""},
        {"=", "aS", ""},        {"+=", "pL", ""},  {"-=", "mI", ""},  {"*=", "mL", ""},    {"/=", "dV", ""},
        {"%=", "rM", ""},       {"&=", "aN", ""},  {"|=", "oR", ""},  {"^=", "eO", ""},    {"<<", "ls", ""},
        {">>", "rs", ""},       {"<<=", "lS", ""}, {">>=", "rS", ""}, {"==", "eq", ""},    {"!=", "ne", ""},
        {"<", "lt", ""},        {">", "gt", ""},   {"<=", "le", ""},  {">=", "ge", ""},    {"&&", "aa", ""},
        {"||", "oo", ""},       {"++", "pp", ""},  {"--", "mm", ""},  {",", "cm", ""},     {"->", "pt", ""},
        {"()", "cl", ""},       {"[]", "ix", ""},  {"new", "nw", ""}, {"new[]", "na", ""}, {"delete", "dl", ""},
        {"delete[]", "da", ""}, {"<=>", "ss", ""},
    };
    if (strncmp(routine->name->text, "operator", strlen("operator")) != 0) return NULL;
    bool is_unary = routine->type->prototype->parameters.count + routine->has_self == 1;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (strcmp(routine->name->text + strlen("operator"), operators[i].symbol) == 0)
            return is_unary && operators[i].unary_code[0] ? operators[i].unary_code : operators[i].code;
    return NULL;
}

static void mangle_routine_name(Mangler *mangler, const Routine *routine) {
    const char *code = operator_code(routine);
    if (routine->kind == ROUTINE_CONVERSION) {
        buffer_text(&mangler->out, "cv");
        mangle_type(mangler, routine->type->target);
    } else if (routine->kind != ROUTINE_ORDINARY) {
        buffer_text(&mangler->out, routine->kind == ROUTINE_CONSTRUCTOR ? "C1" : "D1");
    } else if (code) {
        buffer_text(&mangler->out, code);
    } else {
        mangle_source_name(mangler, routine->name->text);
    }
}

static Mangler mangle_encoding(Checker *checker, const Routine *routine) {
    Mangler mangler = {.out.arena = checker->arena};
    const CType *type = routine->generic && can_mangle(routine->generic->pattern->type)
                            ? routine->generic->pattern->type
                            : routine->type;
    const Prototype *prototype = type->prototype;
    const Scope *scope = routine->record ? routine->record->tag.members : enclosing_namespace(routine->scope);
    buffer_text(&mangler.out, is_nested(scope) ? "_ZN" : "_Z");
    mangle_qualifiers(&mangler, prototype->qualifiers);
    if (prototype->reference) buffer_char(&mangler.out, prototype->reference == TOKEN_AND ? 'O' : 'R');
    mangle_prefix(&mangler, scope);
    mangle_routine_name(&mangler, routine);
    if (routine->generic) {
        remember(&mangler, routine->generic);
        mangle_arguments(&mangler, 'I', routine->arguments);
    }
    if (is_nested(scope)) buffer_char(&mangler.out, 'E');
    if (routine->generic && routine->kind == ROUTINE_ORDINARY) mangle_type(&mangler, type->target);
    mangle_parameters(&mangler, prototype);
    return mangler;
}

const char *mangle_routine(Checker *checker, const Routine *routine) {
    if (routine->link_name) return routine->link_name;
    if (routine->is_extern_c) return routine->name->text;
    Mangler mangler = mangle_encoding(checker, routine);
    return buffer_string(&mangler.out);
}

const char *mangle_static_local(Checker *checker, const Object *object) {
    Mangler mangler = mangle_encoding(checker, object->routine);
    if (mangler.is_file_local) return NULL;
    buffer_char(&mangler.out, 'E');
    mangle_source_name(&mangler, object->name->text);
    return arena_format(checker->arena, "_ZZ%s", buffer_string(&mangler.out) + strlen("_Z"));
}

const char *mangle_object(Checker *checker, const Object *object) {
    const Scope *scope = object->scope;
    if (object->is_extern_c || (!is_nested(scope) && !object->arguments.count)) return object->name->text;
    Mangler mangler = {.out.arena = checker->arena};
    buffer_text(&mangler.out, is_nested(scope) ? "_ZN" : "_Z");
    mangle_prefix(&mangler, scope);
    mangle_source_name(&mangler, object->name->text);
    if (object->arguments.count) {
        remember(&mangler, object);
        mangle_arguments(&mangler, 'I', object->arguments);
    }
    if (is_nested(scope)) buffer_char(&mangler.out, 'E');
    return buffer_string(&mangler.out);
}
