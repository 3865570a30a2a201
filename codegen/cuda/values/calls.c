/* Spells calls. vprintf becomes printf again, with its arguments read back from where the caller stored them. */
#include "codegen/cuda/printer.h"

static const CType BYTES = {C_CHAR, true, true, SPACE_GENERIC};

static const char *printf_arguments(Printer *printer, const char *format, const Value *list) {
    Buffer text = {.arena = printer->arena};
    uint64_t offset = 0;
    while ((format = strchr(format, '%'))) {
        size_t length = strspn(++format, "-+ #0123456789.*hlLzjt");
        bool is_long = strcspn(format, "lLzjt") < length;
        for (const char *end = format + length; *format && format <= end; format++) {
            if (*format != '*' && (format < end || *format == '%')) continue;
            Scalar scalar = strchr("aAeEfFgG", *format)                            ? C_DOUBLE
                            : *format != '*' && (is_long || strchr("sp", *format)) ? C_LONG_LONG
                                                                                   : C_INT;
            offset = align_up(offset, scalar_table[scalar].size);
            Expression address = displaced(printer, read_as(printer, list, printer->types[list->id]), (int64_t)offset);
            const char *conversion = *format == 's' ? "(const char *)*" : *format == 'p' ? "(void *)*" : "*";
            address = converted(printer, address, (CType){scalar, true, false, SPACE_GENERIC});
            buffer_format(&text, ", %s", unary(printer, conversion, address, BYTES).text);
            offset += scalar_table[scalar].size;
        }
    }
    return buffer_string(&text);
}

/* The undefined functions take pointers where the IR knows only of integers. */
static CType argument_type(const Function *callee, uint32_t index) {
    if (name_is(callee->name, "free")) return (CType){C_CHAR, true, false, SPACE_GENERIC};
    if (name_is(callee->name, "__assertfail") && index != 2) return BYTES;
    return piece_type(&callee->signature, index);
}

Expression call_expression(Printer *printer, const Value *call) {
    Function *callee = call->function;
    CType type = number_type(value_type(call), SIGNED);
    if (name_is(callee->name, "vprintf")) {
        const char *format = string_at(operand(call, 0));

        return primary(FORMAT("%s(%s%s)", outer_name(printer, "printf"), string_literal(printer, format),
                              printf_arguments(printer, format, operand(call, 1))),
                       type);
    }
    /* The C library's name for a failed assertion lacks the last argument, the size of a character. */
    bool is_assertion = name_is(callee->name, "__assertfail");
    const char *name = is_assertion ? "__assert_fail" : callee->name->text;
    Buffer text = {.arena = printer->arena};
    buffer_format(&text, "%s(",
                  function_is_defined(callee) ? function_name(printer, callee) : outer_name(printer, name));
    for (uint32_t i = 0; i < call->operand_count - is_assertion; i++)
        buffer_format(&text, "%s%s", i ? ", " : "",
                      read_assignable(printer, operand(call, i), argument_type(callee, i)).text);
    buffer_char(&text, ')');
    return primary(buffer_string(&text), name_is(callee->name, "malloc") ? (CType){.is_pointer = true} : type);
}
