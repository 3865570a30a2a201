/* The calls by which a program's start-up code registers its device code, and the loading of that code. */
#include "emulator/runtime/runtime.h"

/* docs/sm90.md describes these. */
typedef struct FatBinaryWrapper {
    uint32_t magic, version;
    const struct FatBinary *fat_binary;
} FatBinaryWrapper;

typedef struct FatBinary {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatBinary;

typedef struct FatBinaryEntry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} FatBinaryEntry;

static void *load_image(Runtime *runtime, const FatBinary *fat_binary) {
    const char *next = (const char *)fat_binary + fat_binary->header_size, *end = next + fat_binary->size;
    while (next < end) {
        const FatBinaryEntry *entry = (const void *)next;
        if (entry->kind == engine_image_kind)
            return engine_load(runtime->device, next + entry->header_size, entry->size);
        next += entry->header_size + entry->size;
    }
    report(&runtime->context, SEVERITY_ERROR, 0, "part of this program was compiled without --emulate");
    return NULL;
}

/* All images are loaded together, since one may use what another defines. */
static void *program_of(Runtime *runtime, const Image *wanted) {
    if (wanted->program) return wanted->program;
    FOR_EACH (Image *, image, &runtime->images) {
        if (image->program || !image->fat_binary) continue;
        image->program = load_image(runtime, image->fat_binary);
        if (!image->program) runtime_stop(runtime);
    }
    return wanted->program;
}

static const Symbol *find_symbol(const Map *symbols, const void *host_address) {
    const Symbol *symbol = map_get_pointer(symbols, host_address);
    return symbol && (symbol->image->program || symbol->image->fat_binary) ? symbol : NULL;
}

const Kernel *runtime_find_kernel(Runtime *runtime, const void *host_address) {
    const Symbol *symbol = find_symbol(&runtime->kernels, host_address);
    const Kernel *kernel = symbol ? engine_find_kernel(program_of(runtime, symbol->image), symbol->name) : NULL;
    if (runtime->context.diagnostics.count && !kernel) runtime_stop(runtime);
    return kernel;
}

static void *find_variable(Runtime *runtime, const Symbol *symbol, size_t *size) {
    void *address = engine_find_variable(program_of(runtime, symbol->image), symbol->name, size);
    if (runtime->context.diagnostics.count && !address) runtime_stop(runtime);
    return address;
}

void *runtime_find_variable(Runtime *runtime, const void *host_address, size_t *size) {
    const Symbol *symbol = find_symbol(&runtime->variables, host_address);
    return symbol ? find_variable(runtime, symbol, size) : NULL;
}

/* From now on the host names a managed variable by its real address. */
static void publish_managed_variables(Runtime *runtime, Image *image) {
    FOR_EACH (Symbol *, symbol, &image->managed_variables) {
        size_t size;
        *symbol->managed_pointer = find_variable(runtime, symbol, &size);
        map_put_pointer(&runtime->context.arena, &runtime->variables, *symbol->managed_pointer, symbol);
    }
}

void runtime_reload_images(Runtime *runtime) {
    FOR_EACH (Image *, image, &runtime->images) image->program = NULL;
    FOR_EACH (Image *, image, &runtime->images) publish_managed_variables(runtime, image);
}

static Symbol *add_symbol(Runtime *runtime, Map *symbols, Image *image, const void *host_address, const char *name) {
    Symbol *symbol = NEW(&runtime->context.arena, Symbol);
    *symbol = (Symbol){.image = image, .name = name};
    map_put_pointer(&runtime->context.arena, symbols, host_address, symbol);
    return symbol;
}

/* CUDA fixes these names. The calls pass further arguments, which say nothing that the device code does not. */

Image *__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper) {
    LOCK_RUNTIME;
    Image *image = NEW(&runtime->context.arena, Image);
    image->fat_binary = wrapper->fat_binary;
    vector_push(&runtime->context.arena, &runtime->images, image);
    return image;
}

void __cudaRegisterFunction(Image *image, const void *stub, const char *name) {
    LOCK_RUNTIME;
    add_symbol(runtime, &runtime->kernels, image, stub, name);
}

void __cudaRegisterVar(Image *image, const void *shadow, const char *name) {
    LOCK_RUNTIME;
    add_symbol(runtime, &runtime->variables, image, shadow, name);
}

void __cudaRegisterManagedVar(Image *image, void **pointer, const char *name) {
    LOCK_RUNTIME;
    Symbol *symbol = add_symbol(runtime, &runtime->variables, image, pointer, name);
    symbol->managed_pointer = pointer;
    vector_push(&runtime->context.arena, &image->managed_variables, symbol);
}

void __cudaRegisterFatBinaryEnd(const Image *image) {
    (void)image;
}

/* Comes after every image has been registered, for one that has managed variables. */
char __cudaInitModule(Image *image) {
    LOCK_RUNTIME;
    publish_managed_variables(runtime, image);
    return true;
}

/* The library that holds the image may be about to go. */
void __cudaUnregisterFatBinary(Image *image) {
    LOCK_RUNTIME;
    image->fat_binary = NULL;
    image->managed_variables.count = 0;
}
