/* A container header, then for each image a header and its uncompressed payload. Everything is aligned to 8 bytes. */
#include "codegen/binary/fatbin.h"

#include <stdio.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size; /* of all the entries */
} ContainerHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size, options_offset;
    uint16_t code_minor, code_major;
    uint32_t architecture, name_offset, name_length;
    uint64_t flags, unused, uncompressed_size;
} EntryHeader;

/* Follows the header of PTX. The driver crashes without it. */
typedef struct {
    uint32_t text_offset, text_length;
} OptionsRecord;

enum { KIND_PTX = 1, KIND_CUBIN = 2 };
enum {
    FLAG_64_BIT = 1,
    FLAG_DEBUG = 2,
    FLAG_LINUX = 0x10,
    FLAG_ARCHITECTURE_SPECIFIC = 1 << 20,
    FLAG_FAMILY_SPECIFIC = 1 << 21
};

static void write_entry(Buffer *out, const FatImage *image, const char *options, bool is_debug) {
    OptionsRecord record = {sizeof(EntryHeader) + sizeof record, (uint32_t)strlen(options)};
    EntryHeader header = {
        .kind = image->is_ptx ? KIND_PTX : KIND_CUBIN,
        .version = 0x101,
        .header_size = image->is_ptx ? record.text_offset + align_up(record.text_length + 1, 8) : sizeof header,
        .payload_size = align_up(image->size + image->is_ptx, 8),
        .options_offset = image->is_ptx ? sizeof header : 0,
        .code_minor = 8,
        .code_major = 1,
        .architecture = image->architecture,
        .flags = FLAG_64_BIT | FLAG_LINUX | (is_debug ? FLAG_DEBUG : 0),
    };
    if (image->architecture_suffix)
        header.flags |= image->architecture_suffix == 'a' ? FLAG_ARCHITECTURE_SPECIFIC : FLAG_FAMILY_SPECIFIC;
    const char *version = image->is_ptx ? memmem(image->data, image->size, ".version ", 9) : NULL;
    if (version) sscanf(version, ".version %hu.%hu", &header.code_major, &header.code_minor);

    uint32_t start = out->count;
    buffer_bytes(out, &header, sizeof header);
    if (image->is_ptx) {
        buffer_bytes(out, &record, sizeof record);
        buffer_text(out, options);
    }
    buffer_zeros(out, start + header.header_size - out->count);
    buffer_bytes(out, image->data, image->size);
    buffer_zeros(out, header.payload_size - image->size);
}

void fatbin_write(Buffer *out, const FatImage *images, size_t count, const char *ptxas_options, bool is_debug) {
    ContainerHeader header = {0xba55ed50, 1, sizeof header, 0};
    uint32_t start = out->count;
    buffer_zeros(out, sizeof header);
    for (size_t i = 0; i < count; i++) write_entry(out, &images[i], ptxas_options, is_debug);
    header.size = out->count - start - sizeof header;
    memcpy(out->items + start, &header, sizeof header);
}
