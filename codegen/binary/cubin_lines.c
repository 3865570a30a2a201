/* Writes a DWARF 2 line program with one sequence for each kernel. Code from kcc's own headers counts as the line
 * that came before it, since a profiler could not show those. */
#include "codegen/binary/cubin_lines.h"

#include <stdlib.h>

enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE };
enum { END_SEQUENCE = 1, SET_ADDRESS };

typedef struct LineProgram {
    Context *context;
    Buffer code;
    VECTOR(const char *) files;
} LineProgram;

/* One encoding serves both signs: an unsigned reader takes the extra byte of a positive number as zeros. */
static void write_operation(Buffer *out, char opcode, int64_t operand) {
    buffer_char(out, opcode);
    for (; operand < -64 || operand >= 64; operand >>= 7) buffer_char(out, (char)(operand | 0x80));
    buffer_char(out, (char)(operand & 0x7f));
}

static uint32_t file_number(LineProgram *program, const char *path) {
    FOR_EACH (const char *, file, &program->files)
        if (!strcmp(file, path)) return file_index + 1;
    vector_push(&program->context->arena, &program->files, path);
    return program->files.count;
}

/* Returns where the kernel's address goes. */
static uint32_t write_sequence(LineProgram *program, const CubinKernel *kernel) {
    Buffer *out = &program->code;
    buffer_bytes(out, (char[]){EXTENDED, 9, SET_ADDRESS}, 3);
    uint32_t address = out->count;
    buffer_zeros(out, 8);
    uint32_t offset = 0, file = 0, line = 1;
    FOR_EACH (CubinLine, row, &kernel->lines) {
        Position position = source_position(program->context, row.location);
        if (!position.source || position.source->built_in) continue;
        uint32_t number = file_number(program, position.path);
        if (number == file && position.line == line) continue;
        if (file) {
            write_operation(out, ADVANCE_PC, row.offset - offset);
            offset = row.offset;
        }
        if (number != file) write_operation(out, SET_FILE, number);
        write_operation(out, ADVANCE_LINE, (int64_t)position.line - line);
        buffer_char(out, COPY);
        file = number;
        line = position.line;
    }
    write_operation(out, ADVANCE_PC, kernel->code_size - offset);
    buffer_bytes(out, (char[]){EXTENDED, 1, END_SEQUENCE}, 3);
    return address;
}

static void write_prologue(const LineProgram *program, Buffer *out) {
    /* Instruction size, is_stmt, line base and range, opcode base, the opcodes' operand counts, no directories. */
    static const signed char parameters[] = {1, 1, -5, 14, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0};
    buffer_bytes(out, parameters, sizeof parameters);
    FOR_EACH (const char *, file, &program->files) {
        char *absolute = realpath(file, NULL);
        buffer_text(out, absolute ? absolute : file);
        free(absolute);
        buffer_zeros(out, 4); /* the name's end, its directory, time and size */
    }
    buffer_char(out, 0);
}

void cubin_write_lines(Context *context, const Cubin *cubin, Buffer *out, uint32_t *addresses) {
    LineProgram program = {.context = context, .code.arena = &context->arena};
    FOR_EACH (const CubinKernel *, kernel, &cubin->kernels) addresses[kernel_index] = write_sequence(&program, kernel);
    Buffer prologue = {.arena = &context->arena};
    write_prologue(&program, &prologue);

    uint16_t version = 2;
    uint32_t start = out->count, length = sizeof version + sizeof prologue.count + prologue.count + program.code.count;
    buffer_bytes(out, &length, sizeof length);
    buffer_bytes(out, &version, sizeof version);
    buffer_bytes(out, &prologue.count, sizeof prologue.count);
    buffer_bytes(out, prologue.items, prologue.count);
    for (uint32_t i = 0; i < cubin->kernels.count; i++) addresses[i] += out->count - start;
    buffer_bytes(out, program.code.items, program.code.count);
}
