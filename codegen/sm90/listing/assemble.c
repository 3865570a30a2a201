/* Reads a listing: its directives, labels and instructions. docs/sm90.md describes the format. */
#include <ctype.h>
#include <stdlib.h>

#include "codegen/sm90/listing/reader.h"
#include "codegen/sm90/schedule/schedule.h"

enum {
    LARGEST_ALIGNMENT = 1 << 20,
    LARGEST_PARAMETERS = 32764,
    LARGEST_SHARED = 48 << 10,
    LARGEST_STACK = 512 << 10,
    MOST_THREADS = 1024
};
#define LARGEST_VARIABLE ((int64_t)1 << 40)

/* A pointer may name a symbol that is declared later. */
typedef struct PendingPointer {
    uint32_t variable;
    const Name *target;
    CubinPointer pointer;
    Location location;
} PendingPointer;

typedef struct Assembler {
    Scanner scanner;
    Labels labels;
    Context *context;
    MachineModule *module;
    MachineKernel *kernel;
    Location directive, kernel_location;
    Map names;    /* to one more than a symbol's index, or to KERNEL_NAME */
    Buffer bytes; /* of the latest variable */
    VECTOR(PendingPointer) pointers;
} Assembler;

#define KERNEL_NAME UINTPTR_MAX

static int64_t read_alignment(Assembler *assembler) {
    Location location = scanner_location(&assembler->scanner);
    int64_t alignment = listing_read_integer(&assembler->scanner, 0, LARGEST_ALIGNMENT);
    if (alignment && !is_power_of_two(alignment))
        fail(assembler->context, location, "an alignment must be a power of two");
    return alignment;
}

static const char *declare(Assembler *assembler, uintptr_t meaning) {
    Location location = scanner_location(&assembler->scanner);
    const Name *name = listing_read_name(&assembler->scanner, "a name");
    if (map_get_pointer(&assembler->names, name))
        fail(assembler->context, location, "'%s' is declared twice", name->text);
    map_put_pointer(&assembler->context->arena, &assembler->names, name, (void *)meaning);
    return name->text;
}

static uint32_t find_symbol(Assembler *assembler, const Name *name, Location location) {
    uintptr_t meaning = (uintptr_t)map_get_pointer(&assembler->names, name);
    if (!meaning || meaning == KERNEL_NAME) fail(assembler->context, location, "there is no variable '%s'", name->text);
    return meaning - 1;
}

static CubinSymbol *latest_variable(Assembler *assembler) {
    Cubin *cubin = &assembler->module->cubin;
    if (assembler->kernel || !cubin->symbols.count || vector_last(&cubin->symbols).kind == CUBIN_DRIVER_FUNCTION)
        fail(assembler->context, assembler->directive, "this directive must follow a variable");
    return &vector_last(&cubin->symbols);
}

static void finish_variable(Assembler *assembler) {
    if (!assembler->bytes.count) return;
    CubinSymbol *variable = latest_variable(assembler);
    if (assembler->bytes.count != variable->size)
        fail(assembler->context, assembler->directive, "'%s' is given %u of its %llu bytes", variable->name,
             assembler->bytes.count, (unsigned long long)variable->size);
    variable->bytes = (const uint8_t *)assembler->bytes.items;
    assembler->bytes = (Buffer){.arena = &assembler->context->arena};
}

static void read_symbol(Assembler *assembler, CubinSymbol symbol) {
    if (assembler->kernel)
        fail(assembler->context, assembler->directive, "variables must come before the first kernel");
    finish_variable(assembler);
    Cubin *cubin = &assembler->module->cubin;
    symbol.name = declare(assembler, cubin->symbols.count + 1);
    if (symbol.kind != CUBIN_DRIVER_FUNCTION) {
        symbol.size = listing_read_integer(&assembler->scanner, 0, LARGEST_VARIABLE);
        symbol.alignment = read_alignment(assembler);
    }
    cubin_add_symbol(assembler->context, cubin, symbol, assembler->directive);
}

static void read_bytes(Assembler *assembler) {
    latest_variable(assembler);
    Location location = scanner_location(&assembler->scanner);
    const Name *digits = listing_read_name(&assembler->scanner, "hexadecimal digits");
    for (uint32_t i = 0; i < digits->length; i += 2) {
        char pair[] = {digits->text[i], digits->text[i + 1], 0};
        if (!isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1]))
            fail(assembler->context, location + i, "a byte is two hexadecimal digits");
        buffer_char(&assembler->bytes, (char)strtol(pair, NULL, 16));
    }
}

static void read_pointer(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    int64_t size = (int64_t)latest_variable(assembler)->size;
    if (size > INT32_MAX) fail(assembler->context, assembler->directive, "an initialized variable must be under 2 GB");
    PendingPointer pending = {.variable = assembler->module->cubin.symbols.count - 1};
    pending.pointer.offset = listing_read_integer(scanner, 0, size - 8);
    pending.location = scanner_location(scanner);
    pending.target = listing_read_name(scanner, "a name");
    pending.pointer.addend = listing_read_integer(scanner, INT64_MIN, INT64_MAX);
    vector_push(&assembler->context->arena, &assembler->pointers, pending);
}

static void read_address(Assembler *assembler) {
    if (assembler->kernel)
        fail(assembler->context, assembler->directive, "addresses must come before the first kernel");
    Location location = scanner_location(&assembler->scanner);
    uint32_t symbol = find_symbol(assembler, listing_read_name(&assembler->scanner, "a name"), location);
    if (assembler->module->cubin.symbols.items[symbol].slot)
        fail(assembler->context, location, "this address has a slot already");
    cubin_add_address(assembler->context, &assembler->module->cubin, symbol, location);
}

static void finish_kernel(Assembler *assembler) {
    MachineKernel *kernel = assembler->kernel;
    if (!kernel) return;
    FOR_EACH (const Label *, label, &assembler->labels.list)
        if (!label->placed) fail(assembler->context, label->first_use, "there is no label '%s'", label->name->text);
    if (!kernel->code.count) fail(assembler->context, assembler->kernel_location, "a kernel needs at least an EXIT");
    const MachineInstruction *last = &vector_last(&kernel->code);
    if (falls_through(last) && last->opcode != SM_TRAP)
        fail(assembler->context, last->location, "execution would run past the end of the kernel");
    kernel->label_count = assembler->labels.list.count;
    machine_finish(assembler->context, assembler->module, kernel, TIMING_IN_ORDER);
    assembler->labels = (Labels){0};
}

static void read_kernel(Assembler *assembler) {
    finish_variable(assembler);
    finish_kernel(assembler);
    assembler->kernel_location = assembler->directive;
    assembler->kernel = machine_add_kernel(assembler->context, assembler->module, declare(assembler, KERNEL_NAME));
}

static MachineKernel *current_kernel(Assembler *assembler) {
    if (!assembler->kernel) fail(assembler->context, assembler->directive, "expected '.kernel' before this line");
    return assembler->kernel;
}

static void read_kernel_directive(Assembler *assembler, const Name *name) {
    Scanner *scanner = &assembler->scanner;
    if (name_is(name, ".parameter")) {
        CubinKernel *kernel = &current_kernel(assembler)->description;
        CubinParameter parameter = {
            .offset = listing_read_integer(scanner, cubin_parameter_size(kernel), LARGEST_PARAMETERS - 1)};
        parameter.size = listing_read_integer(scanner, 1, LARGEST_PARAMETERS - parameter.offset);
        vector_push(&assembler->context->arena, &kernel->parameters, parameter);
    } else if (name_is(name, ".shared")) {
        current_kernel(assembler)->description.shared_size = listing_read_integer(scanner, 0, LARGEST_SHARED);
        current_kernel(assembler)->description.shared_alignment = read_alignment(assembler);
    } else if (name_is(name, ".stack")) {
        current_kernel(assembler)->description.stack_size = listing_read_integer(scanner, 0, LARGEST_STACK);
    } else if (name_is(name, ".max_threads")) {
        for (unsigned i = 0; i < 3; i++)
            current_kernel(assembler)->description.max_threads[i] = listing_read_integer(scanner, 1, MOST_THREADS);
    } else {
        fail(assembler->context, assembler->directive, "unknown directive '%s'", name->text);
    }
}

static void read_target(Assembler *assembler) {
    const Name *target = listing_read_name(&assembler->scanner, "an architecture");
    assembler->module->cubin.specific = name_is(target, "sm_90a");
    if (!assembler->module->cubin.specific && !name_is(target, "sm_90"))
        fail(assembler->context, assembler->directive, "only sm_90 can be assembled, not '%s'", target->text);
}

static void read_directive(Assembler *assembler, const Name *name) {
    if (name_is(name, ".target"))
        read_target(assembler);
    else if (name_is(name, ".global"))
        read_symbol(assembler, (CubinSymbol){.kind = CUBIN_GLOBAL});
    else if (name_is(name, ".managed"))
        read_symbol(assembler, (CubinSymbol){.kind = CUBIN_GLOBAL, .managed = true});
    else if (name_is(name, ".constant"))
        read_symbol(assembler, (CubinSymbol){.kind = CUBIN_CONSTANT});
    else if (name_is(name, ".extern"))
        read_symbol(assembler, (CubinSymbol){.kind = CUBIN_DRIVER_FUNCTION});
    else if (name_is(name, ".bytes"))
        read_bytes(assembler);
    else if (name_is(name, ".pointer"))
        read_pointer(assembler);
    else if (name_is(name, ".address"))
        read_address(assembler);
    else if (name_is(name, ".kernel"))
        read_kernel(assembler);
    else
        read_kernel_directive(assembler, name);
}

static void place_label(Assembler *assembler) {
    MachineKernel *kernel = current_kernel(assembler);
    Label *label = listing_read_label(&assembler->scanner, &assembler->labels);
    if (label->placed)
        fail(assembler->context, assembler->directive, "the label '%s' is placed twice", label->name->text);
    label->placed = true;
    scanner_expect(&assembler->scanner, ':');
    MachineInstruction mark = {
        .opcode = SM_LABEL, .sources = {sm_target(label->number)}, .location = assembler->directive};
    vector_push(&assembler->context->arena, &kernel->code, mark);
}

static void read_statement(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    assembler->directive = scanner_location(scanner);
    if (scanner_peek(scanner) != '.') {
        MachineKernel *kernel = current_kernel(assembler);
        vector_push(&assembler->context->arena, &kernel->code, listing_read_instruction(scanner, &assembler->labels));
        return;
    }
    const char *start = scanner->at;
    const Name *name = listing_read_name(scanner, "a directive");
    if (scanner_peek(scanner) == ':') {
        scanner->at = start;
        place_label(assembler);
        return;
    }
    read_directive(assembler, name);
}

void machine_assemble(Context *context, const Source *source, MachineModule *module) {
    Assembler assembler = {.scanner = scanner_of_source(context, source),
                           .context = context,
                           .module = module,
                           .bytes.arena = &context->arena};
    while (scanner_peek(&assembler.scanner)) read_statement(&assembler);
    finish_variable(&assembler);
    finish_kernel(&assembler);
    FOR_EACH (PendingPointer, pending, &assembler.pointers) {
        pending.pointer.symbol = find_symbol(&assembler, pending.target, pending.location);
        vector_push(&context->arena, &module->cubin.symbols.items[pending.variable].pointers, pending.pointer);
    }
}
