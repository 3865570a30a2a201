/* Prints the kernels, and then the functions that they turn out to call. */
#include "codegen/cuda/printer.h"

static void reserve_name(Printer *printer, const char *text) {
    const Name *name = intern(printer->module->context, text, strcspn(text, ":"));
    map_put_pointer(printer->arena, &printer->file_names, name, name);
}

/* No local may hide one of the source's variables. */
static void reserve_source_names(Printer *printer) {
    FOR_EACH (const char *, name, &printer->options.reserved_names) reserve_name(printer, name);
    FOR_EACH (Global *, global, &printer->module->globals) {
        const char *name = source_name_of(printer->arena, global);
        if (name) reserve_name(printer, name);
    }
}

static const char *print_body(Printer *printer, Function *function) {
    printer->function = function;
    printer->taken_names = printer->arrays = (Map){0};
    printer->array_text = (Buffer){.arena = printer->arena};
    prepare_function(printer);
    infer_pointers(printer);
    assign_locals(printer);
    Sequence body = structure_function(printer);
    tidy_function(printer, &body);
    add_comments(printer, &body);
    return write_body(printer, &body);
}

static void print_function(Printer *printer, Function *function) {
    const char *body = print_body(printer, function);
    Buffer head = {.arena = printer->arena};
    buffer_format(&head, "static __device__ __noinline__ %s %s(", result_type_text(printer, function),
                  function_name(printer, function));
    FOR_EACH (Value *, parameter, &function->parameters) {
        const Local *local = local_of(printer, parameter);
        buffer_format(&head, "%s%s", parameter_index ? ", " : "",
                      declaration_text(printer->arena, local->type, local->name));
    }
    buffer_format(&printer->text.declarations, "%s);\n\n", buffer_string(&head));
    buffer_format(&printer->text.definitions, "\n%s) {\n%s}\n", buffer_string(&head), body);
}

CudaText cuda_print(Module *module, const KernelList *kernels, CudaOptions options) {
    Arena *arena = module->arena;
    Printer printer = {
        .module = module,
        .options = options,
        .arena = arena,
        .remarks = remarks_by_function(module, arena),
        .text = {NEW_ARRAY(arena, const char *, module->function_count), {.arena = arena}, {.arena = arena}}};
    reserve_source_names(&printer);
    FOR_EACH (Function *, kernel, kernels) printer.text.bodies[kernel->index] = print_body(&printer, kernel);
    FOR_EACH (Function *, function, &printer.pending_functions) print_function(&printer, function);
    return printer.text;
}
