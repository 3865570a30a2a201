/* Prints a module: its target, declarations, data and functions, each name declared before it is used. */
#include "codegen/ptx/prepare/prepare.h"
#include "codegen/ptx/print/printer.h"

#include "ir/parallel.h"

typedef struct ModulePrinter {
    Module *module;
    PtxPrintOptions *options;
    Strings files;
    FunctionText *kernels; /* by function index */
} ModulePrinter;

static bool has_large_parameters(const Module *module) {
    enum { EARLY_LIMIT = 4096 };
    FOR_EACH (Function *, function, &module->functions) {
        const Signature *signature = &function->signature;
        if (function->is_kernel && signature_parameter_offset(signature, signature->parameters.count) > EARLY_LIMIT)
            return true;
    }
    return false;
}

static uint32_t default_version(const Module *module) {
    uint32_t architecture = module->architecture;
    if (module->architecture_suffix == 'f' && architecture != 110) return 88;
    switch (architecture) {
    case 100:
    case 101: return 86;
    case 120: return 87;
    case 103:
    case 121: return 88;
    default: return architecture == 88 || architecture > 90 ? 90 : has_large_parameters(module) ? 81 : 80;
    }
}

static void print_address(Buffer *out, const DataAddress *address) {
    if (address->global) buffer_text(out, "generic(");
    print_symbol(out, address->global ? address->global->name : address->function->name);
    if (address->global) buffer_char(out, ')');
    if (address->addend) buffer_format(out, "+%lld", (long long)address->addend);
}

/* Data goes out in the widest elements that its size and addresses allow: it is then shorter and quicker to read. */
static unsigned element_size(const Global *global) {
    uint64_t offsets = global->size | global->alignment | (global->addresses.count ? 8 : 4);
    FOR_EACH (DataAddress, address, &global->addresses) offsets |= address.offset;
    return offsets % 8 == 0 ? 8 : offsets % 4 == 0 && !global->addresses.count ? 4 : 1;
}

static uint64_t initialized_size(const Global *global) {
    uint64_t size = global->data ? global->size : 0;
    while (size && !global->data[size - 1]) size--;
    uint64_t addressed = global->addresses.count ? vector_last(&global->addresses).offset + 8 : 0;
    return size > addressed ? size : addressed;
}

static void print_initializer(Buffer *out, const Global *global, unsigned element, uint64_t size) {
    uint32_t next = 0;
    for (uint64_t offset = 0; offset < size; offset += element) {
        buffer_text(out, !offset ? " = {" : offset / element % 16 ? ", " : ",\n\t");
        const DataAddress *address = next < global->addresses.count ? &global->addresses.items[next] : NULL;
        if (!address || offset < address->offset) {
            uint64_t bits = 0;
            if (global->data) memcpy(&bits, global->data + offset, element);
            buffer_unsigned(out, bits);
            continue;
        }
        /* A misaligned address is given byte by byte, through masks. */
        if (element == 1) buffer_format(out, "0x%llX(", 0xffULL << 8 * (offset - address->offset));
        print_address(out, address);
        if (element == 1) buffer_char(out, ')');
        next += offset + element == address->offset + 8;
    }
    if (size) buffer_char(out, '}');
}

static void print_global(ModulePrinter *printer, Buffer *out, const Global *global, bool is_definition,
                         Linkage linkage) {
    unsigned element = global->space == SPACE_SHARED ? 1 : element_size(global);
    bool is_visible = global->space != SPACE_SHARED || printer->module->is_relocatable;
    vector_push(printer->module->arena, &printer->options->origins, (Origin){out->count, global->location});
    if (!is_definition)
        buffer_text(out, ".extern ");
    else if (is_visible)
        buffer_text(out, (const char *[]){"", ".visible ", ".weak "}[linkage]);
    buffer_format(out, ".%s %s.align %u .%s ", space_name(global->space),
                  global->is_managed ? ".attribute(.managed) " : "", global->alignment,
                  element == 8   ? "u64"
                  : element == 4 ? "u32"
                                 : "b8");
    print_symbol(out, global->name);
    buffer_char(out, '[');
    if (global->is_defined || (global->size && global->space != SPACE_SHARED))
        buffer_unsigned(out, global->size ? global->size / element : 1);
    buffer_char(out, ']');
    if (is_definition && global->space != SPACE_SHARED)
        print_initializer(out, global, element, initialized_size(global));
    buffer_text(out, ";\n");
}

typedef struct Waiting {
    const Global *global;
    uint32_t next_address;
} Waiting;

/* Each global follows those whose addresses it holds. In a cycle one is declared ahead, which PTX allows if it is
 * visible. */
static void print_globals(ModulePrinter *printer, Buffer *out) {
    Module *module = printer->module;
    enum { UNSEEN, WAITING, DECLARED, PRINTED };
    uint8_t *state = NEW_ARRAY(module->arena, uint8_t, module->global_count);
    VECTOR(Waiting) stack = {0};
    for (uint32_t next = 0; next < module->globals.count || stack.count;) {
        Waiting *top = stack.count ? &vector_last(&stack) : NULL;
        if (top && top->next_address == top->global->addresses.count) {
            const Global *ready = vector_pop(&stack).global;
            print_global(printer, out, ready, ready->is_defined,
                         state[ready->index] == DECLARED && !ready->linkage ? LINKAGE_EXTERNAL : ready->linkage);
            state[ready->index] = PRINTED;
            continue;
        }
        const Global *needed =
            top ? top->global->addresses.items[top->next_address++].global : module->globals.items[next++];
        if (!needed || state[needed->index] > WAITING) continue;
        if (state[needed->index]++ == UNSEEN)
            vector_push(module->arena, &stack, (Waiting){needed, 0});
        else
            print_global(printer, out, needed, false, LINKAGE_EXTERNAL);
    }
}

/* Nothing in device code can name a kernel. */
static void print_declarations(Buffer *out, const Module *module) {
    FOR_EACH (Function *, function, &module->functions) {
        if (function->is_kernel) continue;
        print_function_header(out, function);
        buffer_text(out, ";\n");
    }
}

static void print_kernel(Function *kernel, uint32_t number, void *argument) {
    const ModulePrinter *printer = argument;
    (void)number;
    printer->kernels[kernel->index] = print_function(kernel, &printer->files);
}

static void print_functions(ModulePrinter *printer, Buffer *out) {
    Module *module = printer->module;
    if (printer->options->line_information) printer->files = list_source_files(module);
    printer->kernels = NEW_ARRAY(module->arena, FunctionText, module->function_count);
    for_each_kernel(module, print_kernel, printer);
    FOR_EACH (Function *, function, &module->functions) {
        if (!function_is_defined(function)) continue;
        FunctionText printed =
            function->is_kernel ? printer->kernels[function->index] : print_function(function, &printer->files);
        if (out->items[out->count - 2] != '\n') buffer_char(out, '\n');
        append_origins(module->arena, &printer->options->origins, &printed.origins, out->count);
        buffer_bytes(out, printed.text.items, printed.text.count);
    }
}

void ptx_print(Buffer *out, Module *module, PtxPrintOptions *options) {
    module->context->phase = "the PTX printer";
    ptx_prepare(module);
    ModulePrinter printer = {.module = module, .options = options};
    uint32_t version = options->version ? options->version : default_version(module);
    buffer_format(out, "// Generated by kcc\n\n.version %u.%u\n.target sm_%u%.1s%s\n.address_size 64\n\n", version / 10,
                  version % 10, module->architecture, &module->architecture_suffix, options->debug ? ", debug" : "");
    print_declarations(out, module);
    print_globals(&printer, out);
    print_functions(&printer, out);
    FOR_EACH (const char *, path, &printer.files) {
        buffer_format(out, ".file %u ", path_index + 1);
        buffer_quoted(out, path, strlen(path));
        buffer_char(out, '\n');
    }
    if (options->debug) buffer_text(out, ".section .debug_abbrev {}\n.section .debug_info {}\n");
}
