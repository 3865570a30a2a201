/* Loads a cubin as the driver would: places its data, applies its relocations and reads its kernels' attributes. */
#include <elf.h>

#include "tests/sm90/interpreter/state.h"

enum { SECTION_ATTRIBUTES = 0x70000000, SYMBOL_ENTRY = 0x10, FORMAT_DATA = 4 };
enum { MAX_THREADS = 0x05, STACK_SIZE = 0x12, PARAMETER = 0x17, REGISTER_COUNT = 0x2f, LARGE_PARAMETER = 0x45 };

typedef struct Loader {
    LoadedCubin *cubin;
    Arena *arena;
    const uint8_t *image;
    const Elf64_Shdr *sections;
    uint32_t section_count, symbol_count;
    const Elf64_Sym *symbols;
    const char *section_names, *symbol_names;
    uint8_t **memory;       /* of each data section */
    LoadedKernel **kernels; /* by symbol */
} Loader;

static const char *section_name(const Loader *loader, uint32_t index) {
    return loader->section_names + loader->sections[index].sh_name;
}
static bool begins(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static void place_section(Loader *loader, uint32_t index) {
    const Elf64_Shdr *section = &loader->sections[index];
    const char *name = section_name(loader, index);
    LoadedVariable *bank = !strcmp(name, ".nv.constant3")   ? &loader->cubin->data_bank
                           : !strcmp(name, ".nv.constant4") ? &loader->cubin->address_bank
                                                            : NULL;
    if (!bank && !begins(name, ".nv.global")) return;
    uint8_t *memory = device_allocate(loader->cubin->device, section->sh_size + section->sh_addralign, MEMORY_VARIABLE);
    loader->memory[index] = memory = (uint8_t *)align_up((uintptr_t)memory, section->sh_addralign);
    if (section->sh_type != SHT_NOBITS) memcpy(memory, loader->image + section->sh_offset, section->sh_size);
    if (bank) *bank = (LoadedVariable){name, memory, section->sh_size};
}

static uint64_t symbol_address(const Loader *loader, const Elf64_Sym *symbol) {
    static const char *const functions[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (unsigned i = 0; !symbol->st_shndx && i < COUNT_OF(functions); i++)
        if (!strcmp(loader->symbol_names + symbol->st_name, functions[i])) return DRIVER_PRINTF + i;
    return (uintptr_t)loader->memory[symbol->st_shndx] + symbol->st_value;
}

static void relocate(const Loader *loader, const Elf64_Shdr *section) {
    const Elf64_Rela *relocations = (const Elf64_Rela *)(loader->image + section->sh_offset);
    for (size_t i = 0; loader->memory[section->sh_info] && i < section->sh_size / sizeof *relocations; i++) {
        uint64_t address =
            symbol_address(loader, &loader->symbols[ELF64_R_SYM(relocations[i].r_info)]) + relocations[i].r_addend;
        memcpy(loader->memory[section->sh_info] + relocations[i].r_offset, &address, sizeof address);
    }
}

static void add_symbol(Loader *loader, uint32_t index) {
    const Elf64_Sym *symbol = &loader->symbols[index];
    const char *name = loader->symbol_names + symbol->st_name;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && loader->memory[symbol->st_shndx])
        vector_push(loader->arena, &loader->cubin->variables,
                    (LoadedVariable){name, (void *)symbol_address(loader, symbol), symbol->st_size});
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !(symbol->st_other & SYMBOL_ENTRY)) return;
    const Elf64_Shdr *text = &loader->sections[symbol->st_shndx];
    LoadedKernel *kernel = loader->kernels[index] = NEW(loader->arena, LoadedKernel);
    *kernel = (LoadedKernel){.kernel = {.name = name, .code = kernel, .constant_size = loader->cubin->data_bank.size},
                             .cubin = loader->cubin,
                             .bytes = loader->image + text->sh_offset,
                             .length = text->sh_size / SM_INSTRUCTION_SIZE};
    vector_push(loader->arena, &loader->cubin->kernels, kernel);
}

/* The kernel whose text section a section's `info` names. */
static LoadedKernel *owner_of(const Loader *loader, const Elf64_Shdr *section) {
    return loader->kernels[loader->sections[section->sh_info].sh_info];
}

/* The parameters come last first. */
static void add_parameter(Loader *loader, Kernel *kernel, const uint32_t *words, bool large) {
    uint32_t ordinal = words[1] & UINT16_MAX;
    KernelParameter parameter = {words[1] >> 16, large ? words[2] : words[2] >> 18};
    if (!kernel->parameters) {
        kernel->parameter_count = ordinal + 1;
        kernel->parameter_size = parameter.offset + parameter.size;
        kernel->parameters = NEW_ARRAY(loader->arena, KernelParameter, kernel->parameter_count);
    }
    ((KernelParameter *)kernel->parameters)[ordinal] = parameter;
}

static void read_attributes(Loader *loader, const Elf64_Shdr *section) {
    const uint32_t *at = (const uint32_t *)(loader->image + section->sh_offset), *end = at + section->sh_size / 4;
    while (at < end) {
        uint32_t header = *at++, attribute = header >> 8 & 0xff;
        const uint32_t *words = at;
        if ((header & 0xff) != FORMAT_DATA) continue;
        at += (header >> 16) / 4;
        if (attribute == REGISTER_COUNT && loader->kernels[words[0]])
            loader->kernels[words[0]]->register_count = words[1];
        if (attribute == STACK_SIZE && loader->kernels[words[0]])
            loader->kernels[words[0]]->kernel.local_size = words[1];
        if (attribute == MAX_THREADS) owner_of(loader, section)->kernel.max_threads = words[0] * words[1] * words[2];
        if (attribute == PARAMETER || attribute == LARGE_PARAMETER)
            add_parameter(loader, &owner_of(loader, section)->kernel, words, attribute == LARGE_PARAMETER);
    }
}

LoadedCubin *sm90_load(Device *device, const void *image, size_t size) {
    Arena *arena = &device->context->arena;
    if (size < sizeof(Elf64_Ehdr) || memcmp(image, ELFMAG, SELFMAG) != 0) {
        report(device->context, SEVERITY_ERROR, 0, "the image is not a cubin");
        return NULL;
    }
    Loader loader = {.cubin = NEW(arena, LoadedCubin), .arena = arena, .image = arena_copy(arena, image, size)};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)loader.image;
    loader.cubin->device = device;
    loader.sections = (const Elf64_Shdr *)(loader.image + header->e_shoff);
    loader.section_count = header->e_shnum;
    loader.section_names = (const char *)loader.image + loader.sections[header->e_shstrndx].sh_offset;
    loader.memory = NEW_ARRAY(arena, uint8_t *, loader.section_count);
    for (uint32_t i = 0; i < loader.section_count; i++) {
        const Elf64_Shdr *section = &loader.sections[i];
        place_section(&loader, i);
        if (section->sh_type != SHT_SYMTAB) continue;
        loader.symbols = (const Elf64_Sym *)(loader.image + section->sh_offset);
        loader.symbol_count = section->sh_size / sizeof(Elf64_Sym);
        loader.symbol_names = (const char *)loader.image + loader.sections[section->sh_link].sh_offset;
    }
    loader.kernels = NEW_ARRAY(arena, LoadedKernel *, loader.symbol_count);
    for (uint32_t i = 0; i < loader.symbol_count; i++) add_symbol(&loader, i);
    for (uint32_t i = 0; i < loader.section_count; i++) {
        const Elf64_Shdr *section = &loader.sections[i];
        if (section->sh_type == SHT_RELA) relocate(&loader, section);
        if (section->sh_type == SECTION_ATTRIBUTES) read_attributes(&loader, section);
        if (begins(section_name(&loader, i), ".nv.shared.") && section->sh_info)
            owner_of(&loader, section)->kernel.shared_size = section->sh_size - CUBIN_SHARED_START;
        if (begins(section_name(&loader, i), ".nv.constant2."))
            owner_of(&loader, section)->table_bank =
                (LoadedVariable){NULL, (void *)(loader.image + section->sh_offset), section->sh_size};
    }
    return loader.cubin;
}

const Kernel *sm90_find_kernel(const LoadedCubin *cubin, const char *name) {
    FOR_EACH (const LoadedKernel *, loaded, &cubin->kernels)
        if (!strcmp(loaded->kernel.name, name)) return &loaded->kernel;
    return NULL;
}

void *sm90_find_variable(const LoadedCubin *cubin, const char *name, size_t *size) {
    FOR_EACH (LoadedVariable, variable, &cubin->variables) {
        if (strcmp(variable.name, name) != 0) continue;
        if (size) *size = variable.size;
        return variable.memory;
    }
    return NULL;
}
