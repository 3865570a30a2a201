/* The scheduler, the control codes, and the hazard checker that judges them. */
#include "codegen/sm90/schedule/hazards.h"
#include "tests/sm90/helpers.h"
#include "tests/sm90/interpreter/decode.h"
#include "tests/sm90/random/code.h"

static MachineKernel *kernel_of(const char *body) {
    return assemble_text(arena_format(&test_context()->arena, ".kernel k %s EXIT;", body))->kernels.items[0];
}

static MachineControl control_of(const MachineKernel *kernel, uint32_t index) {
    return kernel->code.items[index].control;
}

static MachineInstruction *decoded(const MachineKernel *kernel) {
    return decode_code(&test_context()->arena, kernel->description.code, kernel->description.code_size);
}

static const char *hazard_in(const MachineKernel *kernel, const MachineInstruction *code) {
    return find_hazard(&test_context()->arena, code, kernel->description.code_size / SM_INSTRUCTION_SIZE, NULL);
}

START_TEST(stalls_are_as_long_as_needed_and_no_longer) {
    static const struct {
        const char *body;
        unsigned stall;
    } cases[] = {
        {"FADD R0, R1, R2; FADD R3, R1, R2;", 1},
        {"FADD R0, R1, R2; FADD R3, R0, R2;", 4},
        {"FADD R0, R1, R2; LOP3.LUT R3, R0, R2, RZ, 0xc0, !PT;", 5},
        {"DADD R0, R2, R4; MOV R6, R1;", 10},
        {"ISETP.EQ.AND P0, PT, R0, R1, PT; SEL R2, R0, R1, P0;", 4},
        {"ISETP.EQ.AND P0, PT, R0, R1, PT; @P0 MOV R2, R0;", 13},
        {"UIADD3 UR4, UR5, 1, URZ; MOV R0, UR4;", 6},
        {"UIADD3 UR4, UR5, 1, URZ; UMOV UR5, 1;", 3},
        {"LDS R0, [R1]; MOV R2, R0;", 2},
        {"HMNMX2 R0, R1, R2, PT; HADD2 R3, R0, R2;", 5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MachineKernel *kernel = kernel_of(cases[i].body);
        ck_assert_msg(control_of(kernel, 0).stall == cases[i].stall, "%s",
                      listing_of(&(MachineModule){.kernels = {&kernel, 1, 1}}));
        MachineInstruction *code = decoded(kernel);
        ck_assert_pstr_eq(hazard_in(kernel, code), NULL);
        if (--code[0].control.stall)
            ck_assert_msg(hazard_in(kernel, code), "a shorter stall passes: %s", cases[i].body);
    }
}
END_TEST

START_TEST(a_uniform_predicate_is_read_before_a_vote_overwrites_it) {
    MachineKernel *kernel = kernel_of("PLOP3.LUT P0, PT, PT, PT, UP1, 0x80, 0; VOTEU.ANY UP1, P1;");
    MachineInstruction *code = decoded(kernel);
    ck_assert_pstr_eq(hazard_in(kernel, code), NULL);
    code[0].control.stall = 1;
    ck_assert_ptr_nonnull(hazard_in(kernel, code));
}
END_TEST

START_TEST(a_branch_stalls_only_for_what_its_target_needs) {
    const char *format = ".top: %s ISETP.EQ.AND P1, PT, R0, R1, PT; @P0 BRA .top;";
    ck_assert_uint_eq(control_of(kernel_of(arena_format(&test_context()->arena, format, "MOV R2, R3;")), 3).stall, 5);
    ck_assert_uint_eq(control_of(kernel_of(arena_format(&test_context()->arena, format, "@P1 MOV R2, R3;")), 3).stall,
                      12);
}
END_TEST

START_TEST(a_load_is_awaited_in_the_next_trip) {
    MachineKernel *kernel = kernel_of(".top: FADD R5, R5, R4; LDG.E R4, [R2]; @P0 BRA .top;");
    ck_assert_uint_ne(control_of(kernel, 2).sets_on_write, 0);
    ck_assert_uint_eq(control_of(kernel, 1).waits, control_of(kernel, 2).sets_on_write);
    ck_assert_uint_eq(control_of(kernel, 3).waits, 0);
    MachineInstruction *code = decoded(kernel);
    code[0].control.waits = 0;
    assert_contains(hazard_in(kernel, code), "'FADD R5, R5, R4', may come too soon after instruction 1");
}
END_TEST

START_TEST(an_address_is_freed_before_the_data_arrives) {
    MachineKernel *kernel = kernel_of("LDG.E R4, [R2]; MOV R2, RZ; MOV R5, R4;");
    ck_assert_uint_ne(control_of(kernel, 0).sets_on_read, control_of(kernel, 0).sets_on_write);
    ck_assert_uint_eq(control_of(kernel, 1).waits, control_of(kernel, 0).sets_on_read);
    MachineInstruction *code = decoded(kernel);
    code[1].control.waits = 0;
    assert_contains(hazard_in(kernel, code), "'MOV R2, RZ'");
}
END_TEST

START_TEST(a_global_load_need_not_wait_to_overwrite_an_address) {
    MachineKernel *kernel = kernel_of("LDG.E R4, [R2]; LDG.E R2, [R6]; LDS R3, [R8];");
    ck_assert_uint_eq(control_of(kernel, 1).waits, 0);
    ck_assert_uint_ne(control_of(kernel, 2).waits, 0);
}
END_TEST

START_TEST(fences_wait_and_are_waited_for) {
    MachineKernel *kernel = kernel_of("LDG.E.STRONG.SM R4, [R2]; MEMBAR.ALL.CTA; LDS R5, [R6];");
    ck_assert_uint_eq(control_of(kernel, 1).waits, control_of(kernel, 0).sets_on_write);
    ck_assert_uint_ne(control_of(kernel, 2).waits & control_of(kernel, 1).sets_on_read, 0);
}
END_TEST

START_TEST(operands_are_reused_unless_overwritten) {
    MachineKernel *kernel =
        kernel_of("FFMA R0, R4, R6, R0; FFMA R1, R4, R7, R1; FFMA R4, R4, R7, R2; FFMA R3, R4, R5, R3;");
    ck_assert_uint_eq(control_of(kernel, 0).reuse, 1);
    ck_assert_uint_eq(control_of(kernel, 1).reuse, 3);
    ck_assert_uint_eq(control_of(kernel, 2).reuse, 0);
}
END_TEST

static const char *scheduled(const char *body) {
    MachineModule *module = assemble_text(arena_format(&test_context()->arena, ".kernel k %s EXIT;", body));
    MachineKernel *kernel = module->kernels.items[0];
    machine_finish(test_context(), module, kernel, TIMING_SCHEDULED);
    Buffer names = {.arena = &test_context()->arena};
    FOR_EACH (MachineInstruction, instruction, &kernel->code)
        buffer_format(&names, "%s ", machine_info(&instruction)->mnemonic);
    return buffer_string(&names);
}

START_TEST(loads_pass_stores_only_when_they_are_apart) {
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R1; STG.E [R2], R0; LDG.E R6, [R4];"), "MUFU STG.E LDG.E EXIT ");
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R1; STG.E [R2], R0; LDG.E.CONSTANT R6, [R4];"), "LDG.E MUFU STG.E EXIT ");
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R1; STS [R2], R0; LDG.E R6, [R4];"), "LDG.E MUFU STS EXIT ");
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R1; STS [R2], R0; LDS R6, [R2+4];"), "MUFU STS LDS EXIT ");
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R2; STL [R1+4], R0; LDL R6, [R1];"), "LDL MUFU STL EXIT ");
    ck_assert_str_eq(scheduled("MUFU.RCP R0, R2; STL [R1+4], R0; LDL.64 R6, [R1];"), "MUFU STL LDL EXIT ");
}
END_TEST

START_TEST(moves_are_shared_between_two_pipes) {
    const char *names = scheduled("MOV R0, R8; MOV R1, R8; MOV R2, R8; MOV R3, R8;");
    ck_assert_str_eq(names, "IMAD MOV IMAD MOV EXIT ");
}
END_TEST

/* The interpreter also refuses a kernel with a hazard. */
START_TEST(scheduling_keeps_the_results_of_random_kernels) {
    enum { WORDS = RANDOM_BLOCK_SIZE * RANDOM_WORDS };
    Device *device = device_new(test_context());
    for (uint64_t seed = 0; seed < 60; seed++) {
        MachineModule module = {0};
        uint32_t *results[TIMING_SERIAL + 1];
        for (MachineTiming timing = TIMING_SCHEDULED; timing <= TIMING_SERIAL; timing++)
            check_hazards(test_context(),
                          add_random_kernel(test_context(), &module,
                                            (RandomKernelOptions){.seed = seed, .length = 300, .timing = timing},
                                            NULL));
        Buffer image = cubin_of(&module);
        LoadedCubin *cubin = sm90_load(device, image.items, image.count);
        FOR_EACH (const MachineKernel *, kernel, &module.kernels) {
            Random random = {seed};
            RandomParameters parameters = {.words = results[kernel_index] =
                                               device_allocate(device, 4 * WORDS, MEMORY_DEVICE)};
            for (unsigned i = 0; i < WORDS; i++) parameters.words[i] = random_word(&random);
            for (unsigned i = 0; i < RANDOM_CONSTANTS; i++) parameters.constants[i] = random_word(&random);
            Launch launch = {.grid = {1, 1, 1}, .block = {RANDOM_BLOCK_SIZE, 1, 1}, .parameters = &parameters};
            ck_assert_msg(!sm90_launch(sm90_find_kernel(cubin, kernel->description.name), &launch), "%s",
                          test_diagnostics());
            ck_assert_msg(!memcmp(results[0], parameters.words, 4 * WORDS), "seed %u differs", (unsigned)seed);
        }
    }
    device_release(device);
}
END_TEST

TEST_SUITE("timing", stalls_are_as_long_as_needed_and_no_longer,
           a_uniform_predicate_is_read_before_a_vote_overwrites_it, a_branch_stalls_only_for_what_its_target_needs,
           a_load_is_awaited_in_the_next_trip, an_address_is_freed_before_the_data_arrives,
           a_global_load_need_not_wait_to_overwrite_an_address, fences_wait_and_are_waited_for,
           operands_are_reused_unless_overwritten, loads_pass_stores_only_when_they_are_apart,
           moves_are_shared_between_two_pipes, scheduling_keeps_the_results_of_random_kernels)
