/* Writes x86-64 assembly in the GNU syntax. docs/usage.md describes the sections. */
#include "frontend/host/registration.h"

#include "frontend/preprocess/lexer.h"

/* Starts a call with the handle, a host address and the device's name twice: what all registrations begin with. */
static void write_common_arguments(Buffer *out, const char *label, const char *device_name) {
    buffer_text(out, "\t.pushsection .rodata\n1:\t.string ");
    buffer_quoted(out, device_name, strlen(device_name));
    buffer_format(out,
                  "\n\t.popsection\n\tmovq %%rbx, %%rdi\n\tmovq %s@GOTPCREL(%%rip), %%rsi\n"
                  "\tleaq 1b(%%rip), %%rdx\n\tmovq %%rdx, %%rcx\n",
                  label);
}

/* Whether an instruction or a table names the stub, apart from the one with which it takes its own address. */
static bool is_stub_used(HostAssembly *assembly, const char *label) {
    const char *text = buffer_string(&assembly->text);
    uint32_t uses = 0;
    for (const char *at = text; (at = strstr(at, label)); at++) {
        const char *line = at;
        while (line > text && line[-1] != '\n') line--;
        uses += !is_word_character(at[strlen(label)]) && line[0] == '\t' &&
                (is_word_character(line[1]) || starts_with(line + 1, ".quad"));
    }
    return uses > 1;
}

static void register_kernels(Context *context, HostAssembly *assembly, const Registration *registration) {
    Map kernels = {0};
    const DeviceSymbol *symbols = registration->symbols.items;
    for (uint32_t i = 0; i < registration->symbols.count; i++)
        if (symbols[i].kind == SYMBOL_KERNEL)
            map_put_pointer(&context->arena, &kernels, without_linkage(context, symbols[i].symbol), &symbols[i]);
    FOR_EACH (HostObject, stub, &assembly->kernels) {
        const DeviceSymbol *kernel = map_get_pointer(&kernels, without_linkage(context, stub.label));
        if (!kernel && !is_stub_used(assembly, stub.label)) continue;
        if (!kernel)
            fail(context, 0,
                 "the host code has a kernel '%s' that the device code lacks; a kernel and its parameter types "
                 "must not depend on __CUDA_ARCH__",
                 stub.label);
        if (kernel->size != stub.size)
            fail(context, 0,
                 "the parameters of the kernel '%s' take %ju bytes on the host and %ju on the device; their types "
                 "must not depend on __CUDA_ARCH__",
                 stub.label, (uintmax_t)stub.size, (uintmax_t)kernel->size);
        write_common_arguments(&assembly->text, stub.label, kernel->device_name);
        buffer_text(&assembly->text,
                    "\tmovl $-1, %r8d\n\txorl %r9d, %r9d\n\tpushq $0\n\tpushq $0\n\tpushq $0\n\tpushq $0\n"
                    "\tcall __cudaRegisterFunction@PLT\n\taddq $32, %rsp\n");
    }
}

/* Returns the label that stands for the variable on the host, or NULL if the host text has none. */
static const char *place_shadow(Context *context, HostAssembly *assembly, DeviceSymbol symbol, bool is_exported) {
    const Name *name = without_linkage(context, symbol.symbol);
    if (symbol.kind == SYMBOL_MANAGED) {
        if (is_exported) buffer_format(&assembly->text, "\t.globl %s\n", name->text);
        buffer_format(&assembly->text, "\t.pushsection .data\n\t.balign 8\n%s:\t.quad 0\n\t.popsection\n", name->text);
        return name->text;
    }
    const HostObject *object = map_get_pointer(&assembly->objects, name);
    if (!object) return NULL;
    /* Each file has device variables of its own, so that two files may use one name. */
    if (object->export_offset && !is_exported) assembly->text.items[object->export_offset] = '#';
    return object->label;
}

/* Returns whether any is managed. */
static bool register_variables(Context *context, HostAssembly *assembly, const Registration *registration) {
    bool has_managed = false;
    FOR_EACH (DeviceSymbol, symbol, &registration->symbols) {
        if (symbol.kind == SYMBOL_KERNEL) continue;
        const char *label = place_shadow(context, assembly, symbol, registration->is_relocatable && symbol.is_external);
        if (!label) continue;
        has_managed |= symbol.kind == SYMBOL_MANAGED;
        write_common_arguments(&assembly->text, label, symbol.device_name);
        buffer_format(&assembly->text,
                      "\txorl %%r8d, %%r8d\n\tmovabsq $%llu, %%r9\n\tpushq $0\n\tpushq $%d\n"
                      "\tcall __cudaRegister%sVar@PLT\n\taddq $16, %%rsp\n",
                      (unsigned long long)symbol.size, symbol.kind == SYMBOL_CONSTANT,
                      symbol.kind == SYMBOL_MANAGED ? "Managed" : "");
    }
    return has_managed;
}

static void write_fat_binary(Buffer *out, const char *section, Buffer data, const char *wrapper,
                             const char *prelinked) {
    buffer_format(out, "\t.section %s, \"a\"\n\t.balign 8\n.Lkcc_fat_binary:\n\t.ascii ", section);
    buffer_quoted(out, data.items, data.count);
    buffer_format(out,
                  "\n\t.section .nvFatBinSegment, \"aw\"\n\t.balign 8\n%s:\n\t.long 0x466243b1, %d\n\t.quad "
                  ".Lkcc_fat_binary, %s\n",
                  wrapper, prelinked ? 2 : 1, prelinked ? prelinked : "0");
}

/* `.Lkcc_register` hands the fat binary to the runtime, passes its handle to `.Lkcc_entities`, and has it withdrawn at
 * exit. */
static void write_register_function(Buffer *out) {
    buffer_text(out,
                "\t.data\n\t.balign 8\n.Lkcc_handle:\n\t.quad 0\n\t.text\n"
                ".Lkcc_unregister:\n\tmovq .Lkcc_handle(%rip), %rdi\n\tjmp __cudaUnregisterFatBinary@PLT\n"
                ".Lkcc_register:\n\tpushq %rbx\n\tleaq .Lkcc_wrapper(%rip), %rdi\n\tcall __cudaRegisterFatBinary@PLT\n"
                "\tmovq %rax, .Lkcc_handle(%rip)\n\tmovq %rax, %rdi\n\tcall .Lkcc_entities\n"
                "\tmovq .Lkcc_handle(%rip), %rdi\n\tcall __cudaRegisterFatBinaryEnd@PLT\n"
                "\tleaq .Lkcc_unregister(%rip), %rdi\n\tpopq %rbx\n\tjmp atexit@PLT\n");
}

/* The priority puts it before every constructor of the program's own, which may launch kernels. */
static void write_constructor(Buffer *out, const char *label, int priority) {
    buffer_format(out, "\t.section .init_array.%05d, \"aw\", @init_array\n\t.balign 8\n\t.quad %s\n", priority, label);
}

/* The device link's object defines the function, and calls back once every module has reported. */
static void write_module_report(Buffer *out, const char *id) {
    buffer_format(
        out,
        "\t.globl __fatbinwrap%s\n\t.section __nv_module_id, \"a\"\n.Lkcc_module_id:\n\t.string \"%s\"\n\t.text\n"
        ".Lkcc_register:\n\tleaq .Lkcc_entities(%%rip), %%rdi\n\tmovq __fatbinwrap%s@GOTPCREL(%%rip), %%rsi\n"
        "\tleaq .Lkcc_module_id(%%rip), %%rdx\n\tleaq 1f(%%rip), %%rcx\n\tjmp "
        "__cudaRegisterLinkedBinary%s@PLT\n1:\tret\n",
        id, id, id, id);
}

void host_assembly_register(Context *context, HostAssembly *assembly, const Registration *registration) {
    enum { REGISTRATION_PRIORITY = 65000 };
    Buffer *out = &assembly->text;
    const char *id = registration->module_id;
    buffer_text(out, "\t.data\n\t.balign 8\n.Lkcc_module:\n\t.quad 0\n\t.text\n"
                     ".Lkcc_entities:\n\tpushq %rbx\n\tmovq %rdi, %rbx\n\tmovq %rdi, .Lkcc_module(%rip)\n");
    register_kernels(context, assembly, registration);
    bool has_managed = register_variables(context, assembly, registration);
    buffer_text(out, "\tpopq %rbx\n\tret\n");
    if (id) {
        write_fat_binary(out, "__nv_relfatbin", registration->fat_binary,
                         arena_format(&context->arena, "__fatbinwrap%s", id), NULL);
        write_module_report(out, id);
    } else {
        write_fat_binary(out, ".nv_fatbin", registration->fat_binary, ".Lkcc_wrapper", NULL);
        write_register_function(out);
    }
    write_constructor(out, ".Lkcc_register", REGISTRATION_PRIORITY);
    if (!has_managed) return;
    buffer_text(out, "\t.text\n.Lkcc_bind_managed:\n\tmovq .Lkcc_module(%rip), %rdi\n\ttestq %rdi, %rdi\n\tjz 1f\n"
                     "\tjmp __cudaInitModule@PLT\n1:\tret\n");
    write_constructor(out, ".Lkcc_bind_managed", REGISTRATION_PRIORITY + 1);
}

void write_linked_registration(Buffer *out, Buffer fat_binary, Strings module_ids) {
    uint32_t count = module_ids.count;
    buffer_text(out, "\t.section .note.GNU-stack, \"\", @progbits\n");
    if (!count) return;
    write_fat_binary(out, ".nv_fatbin", fat_binary, ".Lkcc_wrapper", ".Lkcc_prelinked");
    write_register_function(out);
    buffer_format(out,
                  "\t.data\n.Lkcc_awaited:\n\t.quad %u\n.Lkcc_prelinked:\n\t.zero %u\n.Lkcc_callbacks:\n\t.zero %u\n",
                  count, 8 * (count + 1), 8 * count);
    for (uint32_t i = 0; i < count; i++) {
        const char *id = module_ids.items[i];
        buffer_format(out,
                      "\t.section __nv_module_id, \"a\"\n\t.string \"def %s\"\n\t.text\n"
                      "\t.globl __cudaRegisterLinkedBinary%s\n\t.type __cudaRegisterLinkedBinary%s, @function\n"
                      "__cudaRegisterLinkedBinary%s:\n\tmovq %%rdi, .Lkcc_callbacks+%u(%%rip)\n"
                      "\tmovq __fatbinwrap%s@GOTPCREL(%%rip), %%rax\n\tmovq 8(%%rax), %%rax\n\tmovq %%rax, "
                      ".Lkcc_prelinked+%u(%%rip)\n"
                      "\tdecq .Lkcc_awaited(%%rip)\n\tjz .Lkcc_register\n\tret\n",
                      id, id, id, id, 8 * i, id, 8 * i);
    }
    buffer_text(out, ".Lkcc_entities:\n\tpushq %rbx\n\tmovq %rdi, %rbx\n");
    for (uint32_t i = 0; i < count; i++)
        buffer_format(out, "\tmovq %%rbx, %%rdi\n\tcall *.Lkcc_callbacks+%u(%%rip)\n", 8 * i);
    buffer_text(out, "\tpopq %rbx\n\tret\n");
}
