/* A kernel's printf. Its arguments lie in memory, each aligned to its size; the host's printf formats them one by one.
 */
#include "emulator/device.h"
#include "support/bits.h"

typedef struct Printer {
    Buffer out;
    MemoryReader *read;
    void *thread;
    uint64_t arguments;
    int argument_count;
} Printer;

void device_read_string(Buffer *out, MemoryReader *read, void *thread, uint64_t address, size_t limit) {
    for (size_t i = 0; i < limit; i++) {
        char character = *(const char *)read(thread, address + i, 1);
        if (!character) break;
        buffer_char(out, character);
    }
}

static uint64_t next_argument(Printer *printer, uint32_t size) {
    uint64_t address = align_up(printer->arguments, size), bits = 0;
    memcpy(&bits, printer->read(printer->thread, address, size), size);
    printer->arguments = address + size;
    printer->argument_count++;
    return bits;
}

/* A width or a precision. */
static int read_count(Printer *printer, const char **cursor) {
    enum { LIMIT = 1 << 16 };
    int count = 0;
    if (**cursor == '*') {
        count = (int)next_argument(printer, 4);
        ++*cursor;
    }
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor) count = (count < LIMIT ? count * 10 : 0) + **cursor - '0';
    return count % LIMIT;
}

static const char *string_argument(Printer *printer, int precision) {
    Buffer text = {.arena = printer->out.arena};
    uint64_t address = next_argument(printer, 8);
    if (!address) return "(null)";
    device_read_string(&text, printer->read, printer->thread, address, (size_t)precision);
    return buffer_string(&text);
}

/* Prints the conversion that starts at a percent sign, and returns what follows it. */
static const char *print_conversion(Printer *printer, const char *start) {
    Buffer *out = &printer->out;
    int flag_count = (int)strspn(start + 1, "-+ #0"), precision = -1;
    const char *cursor = start + 1 + flag_count;
    int width = read_count(printer, &cursor);
    if (*cursor == '.') {
        cursor++;
        precision = read_count(printer, &cursor);
    }
    unsigned bits = 32;
    for (; *cursor && strchr("hlLzjt", *cursor); cursor++) bits = *cursor == 'h' && bits > 8 ? bits / 2 : 64;

    char letter = *cursor;
    bool is_integer = letter && strchr("diouxX", letter);
    const char *format =
        arena_format(out->arena, "%%%.*s*.*%s%c", flag_count, start + 1, is_integer ? "ll" : "", letter);
    if (is_integer) {
        uint64_t number = next_argument(printer, bits == 64 ? 8 : 4) & low_mask(bits);
        buffer_format(out, format, width, precision,
                      strchr("di", letter) ? (uint64_t)sign_extend(number, bits) : number);
    } else if (letter && strchr("aAeEfFgG", letter)) {
        buffer_format(out, format, width, precision, double_from_bits(next_argument(printer, 8)));
    } else if (letter == 's') {
        buffer_format(out, format, width, precision, string_argument(printer, precision));
    } else if (letter == 'c') {
        buffer_format(out, format, width, -1, (int)next_argument(printer, 4));
    } else if (letter == 'p') {
        buffer_format(out, format, width, -1, (void *)next_argument(printer, 8));
    } else {
        buffer_bytes(out, start, letter == '%' ? 1 : (size_t)(cursor - start) + (letter != 0));
    }
    return cursor + (letter != 0);
}

int device_printf(Device *device, MemoryReader *read, void *thread, uint64_t format, uint64_t arguments) {
    if (!format) return -1;
    Arena *scratch = &device->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Buffer text = {.arena = scratch};
    device_read_string(&text, read, thread, format, SIZE_MAX);

    Printer printer = {{.arena = scratch}, read, thread, arguments, 0};
    for (const char *cursor = buffer_string(&text); *cursor;) {
        if (*cursor == '%')
            cursor = print_conversion(&printer, cursor);
        else
            buffer_char(&printer.out, *cursor++);
    }
    if (device->output && printer.out.count) fwrite(printer.out.items, 1, printer.out.count, device->output);
    arena_rewind(scratch, mark);
    return printer.argument_count;
}
