/* See helpers.h. */
#include "tests/sm90/helpers.h"

#include "codegen/sm90/listing/reader.h"
#include "tests/sm90/random/code.h"

const char full_listing[] = ".target sm_90\n"
                            ".global head 16 8\n"
                            ".pointer 8 table 4\n"
                            ".constant padding 1 1\n"
                            ".constant table 8 4\n"
                            ".bytes 07000000\n"
                            ".bytes 2a000000\n"
                            ".managed zeros 40 16\n"
                            ".global format 4 1\n"
                            ".bytes 68690a00\n"
                            ".extern vprintf\n"
                            ".address head\n"
                            ".address format\n"
                            ".address vprintf\n"
                            ".kernel idle\n"
                            "    EXIT;\n"
                            ".kernel report\n"
                            ".parameter 0 8\n"
                            ".shared 12 4\n"
                            ".stack 16\n"
                            ".max_threads 32 1 1\n"
                            "    MOV R1, c[0][0x28];\n"
                            "    LDC.64 R4, c[4][8];\n"
                            "    CS2R R6, SRZ;\n"
                            "    LDC.64 R8, c[4][16];\n"
                            "    LEPC R20, .back;\n"
                            "    CALL.ABS.NOINC R8;\n"
                            ".back:\n"
                            "    LDC.64 R2, c[4][0];\n"
                            "    LDG.E.64 R2, [R2+8];\n"
                            "    LD.E R4, [R2];\n"
                            "    MOV R5, c[3][4];\n"
                            "    FMUL R6, RZ, 0;\n"
                            "    MOV R0, 3;\n"
                            ".again:\n"
                            "    FADD R6, R6, 0.5;\n"
                            "    IADD3 R0, R0, -1, RZ;\n"
                            "    ISETP.GT.AND P0, PT, R0, RZ, PT;\n"
                            "    @P0 BRA .again;\n"
                            "    STS [RZ+0x408], R5;\n"
                            "    BAR.SYNC.DEFER_BLOCKING 0;\n"
                            "    LDS R7, [0x408];\n"
                            "    LDC.64 R2, c[0][0x210];\n"
                            "    STG.E.128 [R2], R4;\n"
                            "    EXIT;\n";

static const Source *source_of(const char *text) {
    return source_add(test_context(), "test.sass", text, strlen(text));
}

MachineModule *assemble_text(const char *listing) {
    MachineModule *module = NEW(&test_context()->arena, MachineModule);
    machine_assemble(test_context(), source_of(listing), module);
    return module;
}

Buffer cubin_of(const MachineModule *module) {
    Buffer image = {.arena = &test_context()->arena};
    cubin_write(test_context(), &module->cubin, &image);
    return image;
}

char *listing_of(const MachineModule *module) {
    Buffer text = {.arena = &test_context()->arena};
    machine_print(test_context(), module, &text);
    return buffer_string(&text);
}

char *text_of(const MachineInstruction *instruction) {
    Buffer text = {.arena = &test_context()->arena};
    machine_print_instruction(instruction, &text);
    buffer_char(&text, ';');
    return buffer_string(&text);
}

Encoding encoding_of(MachineInstruction instruction, uint32_t index) {
    Encoding encoding;
    instruction.control = (MachineControl){.stall = 1};
    const char *problem =
        encode_instruction(&instruction, index * SM_INSTRUCTION_SIZE, (const int32_t[]){0}, &encoding);
    if (problem) ck_abort_msg("%s %s", text_of(&instruction), problem);
    return encoding;
}

void assert_reads_as(const char *text, const MachineInstruction *expected, uint32_t index) {
    Scanner scanner = scanner_of_source(test_context(), source_of(text));
    Encoding got = encoding_of(listing_read_instruction(&scanner, &(Labels){0}), index),
             wanted = encoding_of(*expected, index);
    ck_assert_msg(got.low == wanted.low && got.high == wanted.high, "'%s' is not '%s'", text, text_of(expected));
}

MachineInstruction *sample_every_opcode(void) {
    MachineInstruction *instructions = NEW_ARRAY(&test_context()->arena, MachineInstruction, SAMPLE_COUNT);
    Random random = {1};
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) instructions[i] = random_instruction(&random, i / SAMPLES_PER_OPCODE);
    return instructions;
}
