/* NVIDIA's disassembler as a second opinion. Its text for the bits of random instructions, read by kcc's assembler,
 * must give the same bits again; and it and cuobjdump must accept kcc's cubins. */
#include <stdlib.h>
#include <unistd.h>

#include "support/system/file.h"
#include "support/system/process.h"
#include "tests/sm90/helpers.h"

static char *output_of(const char *tool, const char *option, const void *bytes, size_t size) {
    char path[] = "nvdisasm_test_XXXXXX";
    close(mkstemp(path));
    ck_assert(file_write(path, bytes, size));
    Buffer output = {.arena = &test_context()->arena}, errors = output;
    Process process = {.arguments = (const char *[]){tool, option, path, NULL}, .output = &output, .errors = &errors};
    int status = process_run(test_context(), &process);
    unlink(path);
    ck_assert_msg(status == 0 && !errors.count, "%.2000s", buffer_string(&errors));
    return buffer_string(&output);
}

/* nvdisasm writes a label as an address, after a blank where kcc has a comma. All of these are at offset 0. */
static const char *with_label(char *text, const MachineInstruction *instruction) {
    if (instruction->sources[0].kind != SM_TARGET && instruction->sources[1].kind != SM_TARGET) return text;
    char *address = strrchr(text, ' ');
    if (instruction->opcode != SM_BRX) ck_assert_str_eq(address, " 0x0;");
    bool needs_comma = instruction->sources[1].kind == SM_REGISTER;
    return arena_format(&test_context()->arena, "%.*s%s .L0;", (int)(address - text), text, needs_comma ? "," : "");
}

/* It drops a NaN's payload, and writes the halves of an immediate as two numbers. */
static bool is_spelled_differently(const char *text, const MachineInstruction *instruction) {
    bool has_immediate = instruction->sources[1].kind == SM_IMMEDIATE || instruction->sources[2].kind == SM_IMMEDIATE;
    return strstr(text, "QNAN") || strstr(text, "SNAN") ||
           (has_immediate && instruction->opcode >= SM_HADD2 && instruction->opcode <= SM_HSET2);
}

START_TEST(every_opcode_means_the_same) {
    const MachineInstruction *instructions = sample_every_opcode();
    Encoding *code = NEW_ARRAY(&test_context()->arena, Encoding, SAMPLE_COUNT);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) code[i] = encoding_of(instructions[i], i);
    char *at = output_of(NVDISASM, "--binary=SM90", code, sizeof *code * SAMPLE_COUNT);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        at = strstr(at, arena_format(&test_context()->arena, "/*%04x*/", i * SM_INSTRUCTION_SIZE));
        ck_assert_ptr_nonnull(at);
        size_t length = strcspn(at, ";");
        while (at[length - 1] == ' ') length--;
        char *text = arena_format(&test_context()->arena, "%.*s;", (int)length, at);
        if (!is_spelled_differently(text, &instructions[i]))
            assert_reads_as(with_label(text, &instructions[i]), &instructions[i], i);
    }
}
END_TEST

START_TEST(a_cubin_shows_its_data_and_lines) {
    MachineModule module = {.cubin.line_table = true};
    machine_assemble(test_context(), source_add(test_context(), "whole.sass", full_listing, strlen(full_listing)),
                     &module);
    Buffer image = cubin_of(&module);
    const char *text = output_of(NVDISASM, "--print-line-info", image.items, image.count);
    assert_contains(text, "//## File \"whole.sass\", line 16");
    assert_contains(text, "//## File \"whole.sass\", line 45");
    assert_contains(text, "STG.E.128 [R2], R4");
    assert_contains(text, "EIATTR_MAX_THREADS");
    assert_contains(text, "STO_CUDA_MANAGED");
    assert_contains(text, "vprintf");
    assert_contains(output_of(CUOBJDUMP, "-elf", image.items, image.count), "EIATTR_KPARAM_INFO");
}
END_TEST

TEST_SUITE("nvdisasm", every_opcode_means_the_same, a_cubin_shows_its_data_and_lines)
