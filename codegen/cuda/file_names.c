/* Names for what is declared outside the kernels. A function takes an aggregate as its scalars, and returns one as a
 * struct of them. */
#include "codegen/cuda/printer.h"
#include "support/text/scanner.h"

const char *new_file_name(Printer *printer, const char *stem, const char *suffix) {
    Context *context = printer->module->context;
    Buffer plain = {.arena = printer->arena};
    for (stem += strspn(stem, "_"); *stem && *stem != '<'; stem++)
        buffer_char(&plain, is_name_character(*stem) && *stem != '$' ? *stem : '_');
    uint64_t key = hash_mix(hash_bytes(plain.items, plain.count), hash_bytes(suffix, strlen(suffix))) >> 1;
    for (unsigned number = (uintptr_t)map_get(&printer->last_numbers, key) + 1;; number++) {
        uint32_t known = context->names.count;
        const Name *name =
            intern_string(context, FORMAT(number > 1 ? "%s_%s%u" : "%s_%s", buffer_string(&plain), suffix, number));
        if (context->names.count == known) continue;
        map_put_pointer(printer->arena, &printer->file_names, name, name);
        map_put(printer->arena, &printer->last_numbers, key, (void *)(uintptr_t)number);
        return name->text;
    }
}

const char *function_name(Printer *printer, Function *function) {
    const char *name = map_get_pointer(&printer->file_names, function);
    if (name) return name;
    name = new_file_name(printer, function->source_name, "optimized");
    map_put_pointer(printer->arena, &printer->file_names, function, name);
    vector_push(printer->arena, &printer->pending_functions, function);
    return name;
}

const char *result_type_text(Printer *printer, Function *function) {
    ValueType type = signature_result_type(&function->signature);
    if (type != IR_TUPLE) return scalar_table[number_type(type, SIGNED).scalar].name;
    const char *name = map_get_pointer(&printer->result_types, function);
    if (name) return name;
    map_put_pointer(printer->arena, &printer->result_types, function,
                    name = new_file_name(printer, function->source_name, "result"));
    buffer_format(&printer->text.declarations, "struct %s {\n", name);
    FOR_EACH (Piece, piece, &function->signature.result_pieces)
        buffer_format(&printer->text.declarations, "  %s part%u;\n",
                      scalar_table[number_type(piece.type, SIGNED).scalar].name, piece_index);
    buffer_text(&printer->text.declarations, "};\n\n");
    return name;
}
