/* Writes a cubin: an ELF file with the notes, attributes and constant banks that the CUDA driver expects.
 * docs/sm90.md lists the sections. */
#include "codegen/binary/cubin.h"

#include <elf.h>

#include "codegen/binary/cubin_lines.h"

enum {
    CUDA_OSABI = 0x41,
    CUDA_ABI_VERSION = 8,
    CUDA_SM_90_FLAGS = 0x5a04, /* the top byte adds the index of .note.nv.cuinfo */
    TOOLKIT_VERSION = 130,
    /* The layout of CUDA 12, whose drivers know no other for sm_90. */
    OLD_OSABI = 0x33,
    OLD_ABI_VERSION = 7,
    OLD_SM_90_FLAGS = 0x55a, /* the next byte holds the virtual architecture */
    OLD_FLAG_SPECIFIC = 0x800,
    OLD_TOOLKIT_VERSION = 120,
    SECTION_ATTRIBUTES = 0x70000000,
    SECTION_COMPATIBILITY = 0x70000086,
    FLAG_CUDA_NOTE = 0x1000000,
    FLAG_TOOL_NOTE = 0x2000000,
    SYMBOL_MANAGED = 0x04,
    SYMBOL_ENTRY = 0x10,
    RELOCATE_ADDRESS = 2,
    RELOCATE_GENERIC_ADDRESS = 4,
    SMALL_PARAMETERS = 4096,
    SECTIONS_PER_KERNEL = 4,
    MODULE_SECTIONS = 17,
};

typedef enum Attribute {
    MAX_THREADS = 0x05,
    PARAMETER_BANK = 0x0a,
    EXTERNALS = 0x0f,
    FRAME_SIZE = 0x11,
    STACK_SIZE = 0x12,
    PARAMETER = 0x17,
    PARAMETER_SIZE = 0x19,
    EXIT_OFFSETS = 0x1c,
    REGISTER_COUNT = 0x2f,
    WORKAROUNDS = 0x36,
    API_VERSION = 0x37,
    LARGE_PARAMETER = 0x45,
    CALL_OFFSETS = 0x46,
    BARRIER_COUNT = 0x4c,
} Attribute;

enum { FORMAT_BYTE = 2, FORMAT_HALF = 3, FORMAT_DATA = 4 };

/* The sections that others refer to by number. */
enum { SECTION_NAMES = 1, SYMBOL_NAMES, SYMBOLS, TOOL_NOTE, CUDA_NOTE, COMPATIBILITY, FIRST_FREE_SECTION };

typedef VECTOR(Elf64_Rela) Relocations;

typedef struct Writer {
    Context *context;
    const Cubin *cubin;
    Buffer *out;
    uint32_t start; /* of the file in `out` */
    Buffer section_names, symbol_names;
    Elf64_Shdr *sections;
    uint32_t section_count;
    Elf64_Sym *symbols;       /* none, the variables, the kernels' banks; then the driver's functions and the kernels */
    uint32_t *symbol_numbers; /* for each of Cubin.symbols */
    uint32_t first_bank_symbol, first_global_symbol, first_kernel_symbol;
} Writer;

uint32_t cubin_add_symbol(Context *context, Cubin *cubin, CubinSymbol symbol, Location location) {
    if (!symbol.alignment) symbol.alignment = 1;
    if (symbol.kind == CUBIN_CONSTANT) {
        uint64_t offset = align_up(cubin->data_bank_size, symbol.alignment);
        if (symbol.size > CUBIN_BANK_SIZE || offset + symbol.size > CUBIN_BANK_SIZE)
            fail(context, location, "'%s' does not fit in the %d bytes of constant memory", symbol.name,
                 CUBIN_BANK_SIZE);
        symbol.bank_offset = offset;
        cubin->data_bank_size = offset + symbol.size;
    }
    vector_push(&context->arena, &cubin->symbols, symbol);
    return cubin->symbols.count - 1;
}

void cubin_add_address(Context *context, Cubin *cubin, uint32_t index, Location location) {
    CubinSymbol *symbol = &cubin->symbols.items[index];
    if (symbol->slot) return;
    if (cubin->slots.count == CUBIN_BANK_SIZE / 8)
        fail_unsupported(context, location, "the built-in backend can address at most %d variables",
                         CUBIN_BANK_SIZE / 8);
    vector_push(&context->arena, &cubin->slots, index);
    symbol->slot = cubin->slots.count;
}

uint32_t cubin_parameter_size(const CubinKernel *kernel) {
    if (!kernel->parameters.count) return 0;
    return vector_last(&kernel->parameters).offset + vector_last(&kernel->parameters).size;
}

static uint32_t add_name(Buffer *names, const char *prefix, const char *name) {
    uint32_t offset = names->count;
    buffer_text(names, prefix);
    buffer_bytes(names, name, strlen(name) + 1);
    return offset;
}

static uint32_t position(const Writer *writer) {
    return writer->out->count - writer->start;
}

static void align(Writer *writer, uint64_t alignment) {
    buffer_zeros(writer->out, align_up(position(writer), alignment) - position(writer));
}

/* What is written up to end_section is the section's content. */
static void begin_section_at(Writer *writer, uint32_t index, const char *prefix, const char *name, Elf64_Shdr header) {
    if (header.sh_type != SHT_NOBITS) align(writer, header.sh_addralign);
    header.sh_name = add_name(&writer->section_names, prefix, name);
    header.sh_offset = position(writer);
    writer->sections[index] = header;
}

static uint32_t begin_section(Writer *writer, const char *prefix, const char *name, Elf64_Shdr header) {
    begin_section_at(writer, writer->section_count, prefix, name, header);
    return writer->section_count++;
}

static void end_section(Writer *writer, uint32_t index) {
    writer->sections[index].sh_size = position(writer) - writer->sections[index].sh_offset;
}

static void write_section_at(Writer *writer, uint32_t index, const char *name, Elf64_Shdr header, const void *data,
                             size_t size) {
    begin_section_at(writer, index, name, "", header);
    buffer_bytes(writer->out, data, size);
    end_section(writer, index);
}

static Elf64_Shdr header_of(uint32_t type, uint64_t flags, uint64_t alignment, uint32_t link, uint32_t info) {
    return (Elf64_Shdr){
        .sh_type = type, .sh_flags = flags, .sh_addralign = alignment, .sh_link = link, .sh_info = info};
}

static uint32_t virtual_architecture(const Writer *writer) {
    return writer->cubin->virtual_architecture ? writer->cubin->virtual_architecture : 90;
}

static void write_notes(Writer *writer) {
    static const struct {
        Elf64_Nhdr header;
        char owner[12];
        uint32_t words[6]; /* a version, and the offsets of the tool's strings */
        char strings[8];
    } tool = {{12, 32, 2000}, "NVIDIA Corp", {2, 0, 1}, "\0kcc"};
    const struct {
        Elf64_Nhdr header;
        char owner[12];
        uint16_t version, architecture;
        uint32_t toolkit;
    } cuda = {{12, 8, 1000}, "NVIDIA Corp", 2, virtual_architecture(writer), TOOLKIT_VERSION};
    const uint8_t compatibility[] = {FORMAT_BYTE, 9, writer->cubin->specific, 0, FORMAT_BYTE, 2, 1, 0};
    write_section_at(writer, TOOL_NOTE, ".note.nv.tkinfo", header_of(SHT_NOTE, FLAG_TOOL_NOTE, 4, 0, 0), &tool,
                     sizeof tool);
    write_section_at(writer, CUDA_NOTE, ".note.nv.cuinfo",
                     header_of(SHT_NOTE, FLAG_CUDA_NOTE | SHF_INFO_LINK, 4, TOOL_NOTE, COMPATIBILITY), &cuda,
                     sizeof cuda);
    write_section_at(writer, COMPATIBILITY, ".nv.compat", header_of(SECTION_COMPATIBILITY, 0, 4, 0, 0), compatibility,
                     sizeof compatibility);
}

static void write_attribute(Writer *writer, unsigned format, Attribute attribute, uint32_t value) {
    uint32_t word = format | attribute << 8 | value << 16;
    buffer_bytes(writer->out, &word, sizeof word);
}

/* An attribute's length has 16 bits, so a longer list repeats it. An empty list is left out. */
static void write_words(Writer *writer, Attribute attribute, const uint32_t *words, uint32_t count) {
    enum { MOST = UINT16_MAX / sizeof *words };
    for (uint32_t done = 0; done < count; done += MOST) {
        uint32_t size = sizeof *words * (count - done < MOST ? count - done : MOST);
        write_attribute(writer, FORMAT_DATA, attribute, size);
        buffer_bytes(writer->out, words + done, size);
    }
}

static void write_module_attributes(Writer *writer) {
    uint32_t section = begin_section(writer, ".nv.info", "", header_of(SECTION_ATTRIBUTES, 0, 4, SYMBOLS, 0));
    FOR_EACH (const CubinKernel *, kernel, &writer->cubin->kernels) {
        uint32_t symbol = writer->first_kernel_symbol + kernel_index;
        write_words(writer, REGISTER_COUNT, (uint32_t[]){symbol, kernel->register_count}, 2);
        write_words(writer, FRAME_SIZE, (uint32_t[]){symbol, kernel->stack_size}, 2);
        write_words(writer, STACK_SIZE, (uint32_t[]){symbol, kernel->stack_size}, 2);
    }
    end_section(writer, section);
}

static void write_kernel_attributes(Writer *writer, const CubinKernel *kernel, uint32_t bank_symbol) {
    uint32_t size = cubin_parameter_size(kernel);
    write_words(writer, API_VERSION,
                (uint32_t[]){writer->cubin->is_for_cuda_12 ? OLD_TOOLKIT_VERSION : TOOLKIT_VERSION}, 1);
    for (uint32_t i = kernel->parameters.count; i-- > 0;) {
        CubinParameter parameter = kernel->parameters.items[i];
        bool large = size > SMALL_PARAMETERS;
        uint32_t words[] = {0, i | parameter.offset << 16, large ? parameter.size : parameter.size << 18 | 0x1f000};
        write_words(writer, large ? LARGE_PARAMETER : PARAMETER, words, COUNT_OF(words));
    }
    if (kernel->barrier_count && !writer->cubin->is_for_cuda_12)
        write_attribute(writer, FORMAT_BYTE, BARRIER_COUNT, kernel->barrier_count);
    uint32_t *externals = NEW_ARRAY(&writer->context->arena, uint32_t, kernel->externals.count);
    FOR_EACH (uint32_t, external, &kernel->externals) externals[external_index] = writer->symbol_numbers[external];
    write_words(writer, EXTERNALS, externals, kernel->externals.count);
    write_words(writer, CALL_OFFSETS, kernel->calls.items, kernel->calls.count);
    write_words(writer, EXIT_OFFSETS, kernel->exits.items, kernel->exits.count);
    if (kernel->max_threads[0]) write_words(writer, MAX_THREADS, kernel->max_threads, 3);
    write_attribute(writer, FORMAT_HALF, PARAMETER_SIZE, size);
    write_words(writer, PARAMETER_BANK, (uint32_t[]){bank_symbol, CUBIN_PARAMETERS | size << 16}, 2);
    write_words(writer, WORKAROUNDS, (uint32_t[]){8}, 1);
}

static void write_kernel(Writer *writer, uint32_t index) {
    const CubinKernel *kernel = writer->cubin->kernels.items[index];
    uint32_t symbol = writer->first_kernel_symbol + index, bank_symbol = writer->first_bank_symbol + index;
    Elf64_Shdr code = header_of(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 128, SYMBOLS, symbol);
    if (writer->cubin->is_for_cuda_12) code.sh_flags |= kernel->barrier_count << 20;
    uint32_t text = begin_section(writer, ".text.", kernel->name, code);
    buffer_bytes(writer->out, kernel->code, kernel->code_size);
    end_section(writer, text);
    writer->symbols[symbol] = (Elf64_Sym){add_name(&writer->symbol_names, "", kernel->name),
                                          ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                          SYMBOL_ENTRY,
                                          text,
                                          0,
                                          kernel->code_size};

    uint32_t section = begin_section(writer, ".nv.info.", kernel->name,
                                     header_of(SECTION_ATTRIBUTES, SHF_INFO_LINK, 4, SYMBOLS, text));
    write_kernel_attributes(writer, kernel, bank_symbol);
    end_section(writer, section);

    section = begin_section(writer, ".nv.constant0.", kernel->name,
                            header_of(SHT_PROGBITS, SHF_ALLOC | SHF_INFO_LINK, 4, 0, text));
    buffer_zeros(writer->out, CUBIN_PARAMETERS + cubin_parameter_size(kernel));
    end_section(writer, section);
    writer->symbols[bank_symbol] =
        (Elf64_Sym){.st_name = add_name(&writer->symbol_names, ".nv.constant0.", kernel->name),
                    .st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                    .st_shndx = section};

    if (!kernel->shared_size) return;
    uint32_t alignment = kernel->shared_alignment ? kernel->shared_alignment : 16;
    section = begin_section(writer, ".nv.shared.", kernel->name,
                            header_of(SHT_NOBITS, SHF_WRITE | SHF_ALLOC | SHF_INFO_LINK, alignment, 0, text));
    writer->sections[section].sh_size = CUBIN_SHARED_START + kernel->shared_size;
}

static void relocate(Writer *writer, Relocations *relocations, uint64_t offset, uint32_t symbol, unsigned type,
                     int64_t addend) {
    vector_push(&writer->context->arena, relocations, (Elf64_Rela){offset, ELF64_R_INFO(symbol, type), addend});
}

static void write_relocations(Writer *writer, const char *name, uint32_t target, const Relocations *relocations) {
    if (!relocations->count) return;
    uint32_t section = begin_section(writer, ".rela", name, header_of(SHT_RELA, SHF_INFO_LINK, 8, SYMBOLS, target));
    writer->sections[section].sh_entsize = sizeof(Elf64_Rela);
    buffer_bytes(writer->out, relocations->items, relocations->count * sizeof(Elf64_Rela));
    end_section(writer, section);
}

typedef enum DataSection { DATA_CONSTANT, DATA_INITIALIZED, DATA_ZEROED, DATA_NONE } DataSection;

static DataSection data_section_of(const CubinSymbol *symbol) {
    if (symbol->kind != CUBIN_GLOBAL) return symbol->kind == CUBIN_CONSTANT ? DATA_CONSTANT : DATA_NONE;
    return symbol->bytes || symbol->pointers.count ? DATA_INITIALIZED : DATA_ZEROED;
}

static void write_variables(Writer *writer, DataSection which, const char *name, Elf64_Shdr header) {
    const Cubin *cubin = writer->cubin;
    for (uint32_t i = 0; i < cubin->symbols.count; i++)
        if (data_section_of(&cubin->symbols.items[i]) == which &&
            cubin->symbols.items[i].alignment > header.sh_addralign)
            header.sh_addralign = cubin->symbols.items[i].alignment;
    if (!header.sh_addralign) return;
    if (header.sh_addralign < 8) header.sh_addralign = 8;

    uint32_t section = begin_section(writer, name, "", header);
    Relocations relocations = {0};
    uint64_t size = 0;
    for (uint32_t i = 0; i < cubin->symbols.count; i++) {
        const CubinSymbol *symbol = &cubin->symbols.items[i];
        if (data_section_of(symbol) != which) continue;
        uint64_t offset = align_up(size, symbol->alignment);
        writer->symbols[writer->symbol_numbers[i]] = (Elf64_Sym){add_name(&writer->symbol_names, "", symbol->name),
                                                                 ELF64_ST_INFO(STB_LOCAL, STT_OBJECT),
                                                                 symbol->managed ? SYMBOL_MANAGED : 0,
                                                                 section,
                                                                 offset,
                                                                 symbol->size};
        FOR_EACH (CubinPointer, pointer, &symbol->pointers)
            relocate(writer, &relocations, offset + pointer.offset, writer->symbol_numbers[pointer.symbol],
                     RELOCATE_GENERIC_ADDRESS, pointer.addend);
        if (which != DATA_ZEROED) buffer_zeros(writer->out, offset - size + (symbol->bytes ? 0 : symbol->size));
        if (symbol->bytes) buffer_bytes(writer->out, symbol->bytes, symbol->size);
        size = offset + symbol->size;
    }
    writer->sections[section].sh_size = size;
    write_relocations(writer, name, section, &relocations);
}

static void write_address_bank(Writer *writer) {
    const Cubin *cubin = writer->cubin;
    if (!cubin->slots.count) return;
    uint32_t section = begin_section(writer, ".nv.constant4", "", header_of(SHT_PROGBITS, SHF_ALLOC, 8, 0, 0));
    buffer_zeros(writer->out, 8 * (size_t)cubin->slots.count);
    end_section(writer, section);
    Relocations relocations = {0};
    FOR_EACH (uint32_t, symbol, &cubin->slots)
        relocate(writer, &relocations, 8 * symbol_index, writer->symbol_numbers[symbol],
                 cubin->symbols.items[symbol].kind == CUBIN_CONSTANT ? RELOCATE_GENERIC_ADDRESS : RELOCATE_ADDRESS, 0);
    write_relocations(writer, ".nv.constant4", section, &relocations);
}

static void write_line_table(Writer *writer) {
    uint32_t *addresses = NEW_ARRAY(&writer->context->arena, uint32_t, writer->cubin->kernels.count);
    uint32_t section = begin_section(writer, ".debug_line", "", header_of(SHT_PROGBITS, 0, 1, 0, 0));
    cubin_write_lines(writer->context, writer->cubin, writer->out, addresses);
    end_section(writer, section);
    Relocations relocations = {0};
    for (uint32_t i = 0; i < writer->cubin->kernels.count; i++)
        relocate(writer, &relocations, addresses[i], writer->first_kernel_symbol + i, RELOCATE_ADDRESS, 0);
    write_relocations(writer, ".debug_line", section, &relocations);
}

/* ELF wants local symbols before global ones. */
static void number_symbols(Writer *writer) {
    const Cubin *cubin = writer->cubin;
    Arena *arena = &writer->context->arena;
    writer->symbols = NEW_ARRAY(arena, Elf64_Sym, 1 + cubin->symbols.count + 2 * cubin->kernels.count);
    writer->symbol_numbers = NEW_ARRAY(arena, uint32_t, cubin->symbols.count);
    uint32_t next = 1;
    for (uint32_t i = 0; i < cubin->symbols.count; i++)
        if (cubin->symbols.items[i].kind != CUBIN_DRIVER_FUNCTION) writer->symbol_numbers[i] = next++;
    writer->first_bank_symbol = next;
    writer->first_global_symbol = next += cubin->kernels.count;
    for (uint32_t i = 0; i < cubin->symbols.count; i++) {
        if (cubin->symbols.items[i].kind != CUBIN_DRIVER_FUNCTION) continue;
        writer->symbols[next] =
            (Elf64_Sym){.st_name = add_name(&writer->symbol_names, "", cubin->symbols.items[i].name),
                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)};
        writer->symbol_numbers[i] = next++;
    }
    writer->first_kernel_symbol = next;
}

static void write_tables(Writer *writer) {
    Elf64_Shdr strings = header_of(SHT_STRTAB, 0, 1, 0, 0),
               symbols = header_of(SHT_SYMTAB, 0, 8, SYMBOL_NAMES, writer->first_global_symbol);
    symbols.sh_entsize = sizeof(Elf64_Sym);
    write_section_at(writer, SYMBOLS, ".symtab", symbols, writer->symbols,
                     sizeof(Elf64_Sym) * (writer->first_kernel_symbol + writer->cubin->kernels.count));
    write_section_at(writer, SYMBOL_NAMES, ".strtab", strings, writer->symbol_names.items, writer->symbol_names.count);
    begin_section_at(writer, SECTION_NAMES, ".shstrtab", "", strings);
    buffer_bytes(writer->out, writer->section_names.items, writer->section_names.count);
    end_section(writer, SECTION_NAMES);

    align(writer, 8);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, CUDA_OSABI,
                    CUDA_ABI_VERSION},
        .e_type = ET_EXEC,
        .e_machine = EM_CUDA,
        .e_version = EV_CURRENT,
        .e_shoff = position(writer),
        .e_flags = CUDA_SM_90_FLAGS | CUDA_NOTE << 24,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = writer->section_count,
        .e_shstrndx = SECTION_NAMES,
    };
    buffer_bytes(writer->out, writer->sections, sizeof(Elf64_Shdr) * writer->section_count);
    if (writer->cubin->is_for_cuda_12) {
        header.e_ident[EI_OSABI] = OLD_OSABI;
        header.e_ident[EI_ABIVERSION] = OLD_ABI_VERSION;
        header.e_version = OLD_TOOLKIT_VERSION;
        header.e_flags =
            OLD_SM_90_FLAGS | virtual_architecture(writer) << 16 | (writer->cubin->specific ? OLD_FLAG_SPECIFIC : 0);
    }
    memcpy(writer->out->items + writer->start, &header, sizeof header);
}

void cubin_write(Context *context, const Cubin *cubin, Buffer *out) {
    size_t most_sections = MODULE_SECTIONS + SECTIONS_PER_KERNEL * (size_t)cubin->kernels.count;
    if (most_sections >= SHN_LORESERVE) fail_unsupported(context, 0, "too many kernels for one cubin");
    Writer writer = {.context = context,
                     .cubin = cubin,
                     .out = out,
                     .start = out->count,
                     .section_names.arena = &context->arena,
                     .symbol_names.arena = &context->arena,
                     .sections = NEW_ARRAY(&context->arena, Elf64_Shdr, most_sections),
                     .section_count = cubin->is_for_cuda_12 ? SYMBOLS + 1 : FIRST_FREE_SECTION};
    size_t likely_size = out->count + 2048;
    FOR_EACH (const CubinKernel *, kernel, &cubin->kernels) likely_size += kernel->code_size + 2048;
    vector_reserve(out->arena, out, likely_size);
    buffer_zeros(out, sizeof(Elf64_Ehdr));
    buffer_char(&writer.section_names, 0);
    buffer_char(&writer.symbol_names, 0);

    number_symbols(&writer);
    if (!cubin->is_for_cuda_12) write_notes(&writer);
    write_module_attributes(&writer);
    write_address_bank(&writer);
    write_variables(&writer, DATA_CONSTANT, ".nv.constant3", header_of(SHT_PROGBITS, SHF_ALLOC, 0, 0, 0));
    write_variables(&writer, DATA_INITIALIZED, ".nv.global.init",
                    header_of(SHT_PROGBITS, SHF_WRITE | SHF_ALLOC, 0, 0, 0));
    write_variables(&writer, DATA_ZEROED, ".nv.global", header_of(SHT_NOBITS, SHF_WRITE | SHF_ALLOC, 0, 0, 0));
    for (uint32_t i = 0; i < cubin->kernels.count; i++) write_kernel(&writer, i);
    if (cubin->line_table) write_line_table(&writer);
    write_tables(&writer);
}
