/* Declares the arrays that stand for slots, shared memory and constant data, and names the source's own variables. */
#include "codegen/cuda/printer.h"

static const char *stem_of(const Variable *variable, const char *otherwise) {
    return variable && variable->name ? variable->name->text : otherwise;
}

static void declare_array(Buffer *out, Scalar scalar, const char *name, uint64_t size, uint32_t alignment,
                          bool has_size) {
    const ScalarInfo *element = &scalar_table[scalar];
    if (alignment > element->size) buffer_format(out, "__align__(%u) ", alignment);
    buffer_format(out, "%s %s[", element->name, name);
    if (has_size) buffer_unsigned(out, size ? (size + element->size - 1) / element->size : 1);
    buffer_char(out, ']');
}

static const char *define_constant_data(Printer *printer, const Global *global, Scalar scalar) {
    Buffer *out = &printer->text.declarations;
    const char *name = new_file_name(printer, stem_of(global->variable, "constant"), "data");
    buffer_text(out, global->space == SPACE_CONSTANT ? "static __constant__ const " : "static __device__ const ");
    declare_array(out, scalar, name, global->size, global->alignment, true);
    buffer_text(out, " = {");
    uint32_t size = scalar_table[scalar].size, line_start = 0;
    for (uint64_t offset = 0; global->data && offset < global->size; offset += size) {
        uint64_t bits = 0;
        memcpy(&bits, global->data + offset, global->size - offset < size ? global->size - offset : size);
        if (!offset || out->count - line_start > 100) {
            line_start = out->count;
            buffer_text(out, "\n ");
        }
        buffer_format(out, " %s,", literal(printer, bits, (CType){.scalar = scalar}).text);
    }
    buffer_text(out, "\n};\n\n");
    return name;
}

static bool holds_nan(const Global *global, Scalar scalar) {
    uint32_t size = scalar_table[scalar].size;
    for (uint64_t end = size; global->data && scalar_table[scalar].is_float && end <= global->size; end += size)
        if ((global->data[end - 1] & 0x7f) == 0x7f) return true;
    return false;
}

static bool calls_own_functions(const Function *function) {
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_CALL) && function_is_defined(value->function)) return true;
    return false;
}

/* Shared memory is declared within a kernel, unless a function might use it too or it is dynamic. */
static Expression global_array(Printer *printer, const Global *global, CType type) {
    const Expression *known = map_get_pointer(&printer->file_arrays, global);
    if (known) return *known;
    type.is_const = global->space != SPACE_SHARED;
    bool is_within = printer->function->is_kernel && global->is_defined && !calls_own_functions(printer->function);
    if (global->space == SPACE_SHARED && is_within) {
        const char *name = new_local_name(printer, global->variable, "shared");
        buffer_text(&printer->array_text, "  __shared__ ");
        declare_array(&printer->array_text, type.scalar, name, global->size, global->alignment, true);
        buffer_text(&printer->array_text, ";\n");
        return primary(name, type);
    }
    Expression array = primary(NULL, type);
    if (global->space == SPACE_SHARED) {
        array.text = new_file_name(printer, stem_of(global->variable, "block"), "shared");
        buffer_text(&printer->text.declarations, global->is_defined ? "static __shared__ " : "extern __shared__ ");
        declare_array(&printer->text.declarations, type.scalar, array.text, global->size, global->alignment,
                      global->is_defined);
        buffer_text(&printer->text.declarations, ";\n\n");
    } else {
        if (holds_nan(global, type.scalar))
            array.type.scalar = type.scalar == C_FLOAT ? C_UNSIGNED : C_UNSIGNED_LONG_LONG;
        array.text = define_constant_data(printer, global, array.type.scalar);
    }
    map_put_pointer(printer->arena, &printer->file_arrays, global, arena_copy(printer->arena, &array, sizeof array));
    return array;
}

/* A kernel reaches a variable that is defined after it through a function that is defined last. */
static const char *address_function(Printer *printer, const Global *global, const char *variable) {
    const char *name = map_get_pointer(&printer->file_names, global);
    if (name) return name;
    map_put_pointer(printer->arena, &printer->file_names, global, name = new_file_name(printer, variable, "address"));
    const char *head = FORMAT("static __device__ __forceinline__ void *%s()", name);
    buffer_format(&printer->text.declarations, "%s;\n\n", head);
    buffer_format(&printer->text.definitions, "\n%s { return (void *)&%s; }\n", head, variable);
    return name;
}

/* One of the source's own variables is used by its name: as it is if it is a plain array, and else through a cast. */
static Expression source_variable(Printer *printer, const Global *global, const char *name, CType type) {
    CType declared = declared_type(global->variable);
    if (printer->function->is_kernel &&
        !is_read_before(printer->module->context, global->location, printer->function->location))
        return cast(printer, primary(FORMAT("%s()", address_function(printer, global, name)), type), type);
    name = outer_name(printer, name);
    if (!declared.scalar || !strchr(global->variable->type, '['))
        return cast(printer, unary(printer, "&", primary(name, type), type), type);
    declared.space = type.space;
    return primary(name, declared);
}

static Expression new_array(Printer *printer, const Value *address) {
    CType type = printer->types[address->id];
    if (value_is(address, OP_PARAMETER))
        return cast(printer, unary(printer, "&", primary(local_of(printer, address)->name, type), type), type);
    if (value_is(address, OP_SLOT_ADDRESS)) {
        const char *name = new_local_name(printer, address->slot->variable, "buffer");
        buffer_text(&printer->array_text, "  ");
        declare_array(&printer->array_text, type.scalar, name, address->slot->size, address->slot->alignment, true);
        buffer_text(&printer->array_text, ";\n");
        type.is_const = false;
        return primary(name, type);
    }
    const Global *global = address->global;
    const char *name = source_name_of(printer->arena, global);
    if (name) return source_variable(printer, global, name, type);
    if (!string_at(address)) return global_array(printer, global, type);

    return primary(string_literal(printer, (const char *)global->data), (CType){C_CHAR, true, true, SPACE_GENERIC});
}

Expression array_expression(Printer *printer, const Value *address) {
    const void *object = value_is(address, OP_PARAMETER) ? address : address->target;
    const Expression *known = map_get_pointer(&printer->arrays, object);
    if (known) return *known;
    Expression array = new_array(printer, address);
    map_put_pointer(printer->arena, &printer->arrays, object, arena_copy(printer->arena, &array, sizeof array));
    return array;
}
