/* The listing's printer and assembler, the encoder's refusals, and what a cubin holds. */
#include <stdlib.h>

#include "support/bits.h"
#include "tests/sm90/helpers.h"
#include "tests/sm90/interpreter/decode.h"
#include "tests/sm90/random/code.h"

START_TEST(every_opcode_reads_back) {
    const MachineInstruction *instructions = sample_every_opcode();
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        assert_reads_as(text_of(&instructions[i]), &instructions[i], i);
        MachineInstruction decoded;
        ck_assert_msg(decode_instruction(encoding_of(instructions[i], i), i, &decoded), "%s",
                      text_of(&instructions[i]));
        ck_assert_str_eq(text_of(&decoded), text_of(&instructions[i]));
    }
}
END_TEST

static void assert_same_cubin(const MachineModule *a, const MachineModule *b) {
    Buffer first = cubin_of(a), second = cubin_of(b);
    ck_assert_uint_eq(first.count, second.count);
    ck_assert(!memcmp(first.items, second.items, first.count));
}

START_TEST(a_listing_gives_its_cubin_again) {
    MachineModule *module = assemble_text(full_listing);
    for (uint64_t seed = 0; seed < 20; seed++)
        add_random_kernel(test_context(), module, (RandomKernelOptions){.seed = seed, .length = 200}, NULL);
    assert_same_cubin(module, assemble_text(listing_of(module)));
}
END_TEST

START_TEST(a_byte_order_mark_and_crlf_change_nothing) {
    Buffer saved = {.arena = &test_context()->arena};
    buffer_text(&saved, "\xef\xbb\xbf");
    for (const char *at = full_listing; *at; at++) {
        if (*at == '\n') buffer_text(&saved, " // caf\xc3\xa9\r");
        buffer_char(&saved, *at);
    }
    assert_same_cubin(assemble_text(full_listing), assemble_text(buffer_string(&saved)));
}
END_TEST

START_TEST(names_may_have_accents) {
    assert_contains(listing_of(assemble_text(".global café 4 4 .address café .kernel été EXIT;")), ".kernel été");
}
END_TEST

START_TEST(a_listing_shows_control_codes_lines_and_variables) {
    MachineModule *module = assemble_text(".kernel k\n  LDC R0, c[0][0]; /* \r */\n  STS [R0], R0; EXIT;");
    module->kernels.items[0]->code.items[0].variable = "width";
    const char *text = listing_of(module);
    assert_contains(text, "    // test.sass:2: LDC R0, c[0][0]; /*   */\n    /*0000*/  LDC R0, c[0x0][0x0];");
    assert_contains(text, "// stall 2, write 0 | width\n");
    assert_contains(text, "// stall 1, wait 0, read 0\n    /*0020*/  EXIT;");
}
END_TEST

START_TEST(a_cubin_runs_with_its_data) {
    Device *device = device_new(test_context());
    char *printed;
    size_t size;
    device->output = open_memstream(&printed, &size);
    Buffer image = cubin_of(assemble_text(full_listing));
    LoadedCubin *cubin = sm90_load(device, image.items, image.count);
    const Kernel *kernel = sm90_find_kernel(cubin, "report");
    uint32_t *words = device_allocate(device, 16, MEMORY_DEVICE);
    ck_assert_msg(!sm90_launch(kernel, &(Launch){.grid = {1, 1, 1}, .block = {1, 1, 1}, .parameters = &words}), "%s",
                  test_diagnostics());
    ck_assert_mem_eq(words, ((uint32_t[]){42, 7, float_to_bits(1.5F), 7}), 16);
    fclose(device->output);
    ck_assert_str_eq(printed, "hi\n");
    free(printed);
    ck_assert(kernel->shared_size == 12 && kernel->local_size == 16 && kernel->max_threads == 32);
    ck_assert(sm90_find_variable(cubin, "zeros", &size) && size == 40);
    device_release(device);
}
END_TEST

static void assemble_for_errors(void *listing) {
    assemble_text(listing);
}

START_TEST(mistakes_are_named_at_their_place) {
    static const char *const cases[][2] = {
        {"EXIT;", "1:1: error: expected '.kernel'"},
        {".target sm_80", "only sm_90"},
        {".kernel k\n FOO R1;", "2:2: error: unknown instruction 'FOO'"},
        {".kernel k\n FADD.U32 R0, R1, R2;", "unknown instruction"},
        {".kernel k\n FADD R0, R1;", "does not take these operands"},
        {".kernel k\n FADD R0, R1, R2 EXIT;", "2:18: error: expected ';'"},
        {".kernel k\n MOV R300, R1;", "2:6: error: there is no such register"},
        {".kernel k\n MOV R254, R1;", "there is no such register"},
        {".kernel k\n MOV R0, -R1;", "cannot be modified"},
        {".kernel k\n MOV R0, 1.5;", "does not take these operands"},
        {".kernel k\n DADD R1, R2, R4;", "misaligned"},
        {".kernel k\n DADD R0, R2, 0.1;", "does not take these operands"},
        {".kernel k\n FFMA R0, R1, UR4, 2;", "only one source"},
        {".kernel k\n LDS R0, [R1+0x800000];", "out of range"},
        {".kernel k\n LDS R0, [R1+R2];", "an address has one register"},
        {".kernel k\n ATOMS.ADD.64 R0, [R1], R2;", "do not go together"},
        {".kernel k\n @R0 EXIT;", "the guard"},
        {".kernel k\n S2R R0, SR_NONE;", "unknown special register"},
        {".kernel k\n BRA .away;", "2:6: error: there is no label '.away'"},
        {".kernel k\n.a:\n.a: EXIT;", "3:1: error: the label '.a' is placed twice"},
        {".kernel k\n @P0 EXIT;", "past the end"},
        {".kernel k\n BRA .end;\n.end:", "past the end"},
        {".kernel k", "at least an EXIT"},
        {".kernel k EXIT; .kernel k EXIT;", "declared twice"},
        {".kernel k .parameter 0 8 .parameter 4 4", "must be from 8"},
        {".global a 4 3", "power of two"},
        {".global a 4 4 .bytes 00", "is given 1 of its 4 bytes"},
        {".global a 4 4 .bytes 0g000000", "two hexadecimal digits"},
        {".global a 8 8 .pointer 0 b 0", "there is no variable 'b'"},
        {".constant a 65537 4", "does not fit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t before = strlen(test_diagnostics());
        ck_assert_msg(!context_run(test_context(), assemble_for_errors, (void *)cases[i][0]), "%s", cases[i][0]);
        assert_contains(test_diagnostics() + before, cases[i][1]);
    }
}
END_TEST

START_TEST(a_damaged_listing_is_never_an_internal_error) {
    Random random = {2};
    for (unsigned i = 0; i < 2000; i++) {
        char *text = arena_copy(&test_context()->arena, full_listing, strlen(full_listing) + 1);
        for (unsigned j = 0; j <= i % 3; j++)
            text[random_below(&random, strlen(full_listing))] =
                full_listing[random_below(&random, strlen(full_listing) + 1)];
        test_context()->error_count = test_context()->diagnostics.count = 0;
        context_run(test_context(), assemble_for_errors, text);
        ck_assert_msg(!test_context()->internal_error, "%s", test_diagnostics());
    }
}
END_TEST

TEST_SUITE("listing", every_opcode_reads_back, a_listing_gives_its_cubin_again,
           a_byte_order_mark_and_crlf_change_nothing, names_may_have_accents,
           a_listing_shows_control_codes_lines_and_variables, a_cubin_runs_with_its_data,
           mistakes_are_named_at_their_place, a_damaged_listing_is_never_an_internal_error)
