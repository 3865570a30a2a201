/* Arenas, containers, diagnostics and subprocesses. */
#include "support/bits.h"
#include "support/map.h"
#include "support/system/file.h"
#include "support/system/process.h"
#include "tests/unit/harness.h"

START_TEST(rewound_memory_is_reused_and_zeroed) {
    Arena *arena = &test_context()->scratch;
    ArenaMark mark = arena_mark(arena);
    for (int i = 0; i < 100; i++) memset(arena_allocate(arena, 10000), 1, 10000);
    size_t reserved = arena->reserved;
    arena_rewind(arena, mark);
    for (int i = 0; i < 100; i++) ck_assert_int_eq(NEW_ARRAY(arena, char, 10000)[9999], 0);
    ck_assert_uint_eq(arena->reserved, reserved);
}
END_TEST

START_TEST(a_pool_is_used_until_it_runs_out) {
    enum { SIZE = 200 << 10, PIECE = 50 << 10 };
    char *block = arena_reserve(&test_context()->arena, SIZE);
    Arena arena = {.pool = &(ArenaPool){block, block + SIZE}};
    for (int i = 0; i < 5; i++) {
        char *piece = arena_allocate(&arena, PIECE);
        ck_assert_int_eq((uintptr_t)piece - (uintptr_t)block <= SIZE - PIECE, i < 3);
    }
    arena_release(&arena);
    memset(block, 0, SIZE); /* it is still its owner's */
}
END_TEST

static void exhaust_memory(void *context) {
    arena_reserve(&((Context *)context)->arena, SIZE_MAX / 2);
}

START_TEST(exhausted_memory_is_an_error) {
    test_context()->recovery = NULL;
    ck_assert(!context_run(test_context(), exhaust_memory, test_context()));
    assert_contains(test_diagnostics(), "out of memory");
}
END_TEST

START_TEST(containers_keep_what_they_are_given) {
    Context *context = test_context();
    VECTOR(Name *) names = {0};
    Map map = {0};
    for (unsigned i = 0; i < 5000; i++) {
        vector_push(&context->arena, &names, intern_string(context, arena_format(&context->arena, "name%u", i)));
        map_put(&context->arena, &map, i, vector_last(&names));
    }
    unsigned visited = 0;
    FOR_EACH (Name *, name, &names) {
        if (name_index == 4000) break;
        ck_assert_ptr_eq(intern_string(context, name->text), map_get(&map, visited++));
    }
    ck_assert_uint_eq(visited, 4000);
    ck_assert_ptr_null(map_get(&map, 5000));
}
END_TEST

START_TEST(bit_sets_iterate_in_order) {
    uint64_t *set = bits_new(&test_context()->arena, 200);
    bits_set(set, 199), bits_set(set, 0), bits_set(set, 64);
    uint64_t seen = 1;
    FOR_EACH_BIT (bit, set, 200) seen = seen * 1000 + bit;
    ck_assert_uint_eq(seen, 1000064199);
}
END_TEST

START_TEST(numbers_and_strings_are_spelled_exactly) {
    Buffer out = {.arena = &test_context()->arena};
    buffer_signed(&out, INT64_MIN);
    buffer_hexadecimal(&out, 0xab, 4);
    buffer_quoted(&out, "a\"\\\n1", 5);
    ck_assert_str_eq(buffer_string(&out), "-922337203685477580800ab\"a\\\"\\\\\\0121\"");
}
END_TEST

START_TEST(a_diagnostic_shows_its_line_and_a_caret) {
    const char *text = "one\r\n\t\xc3\xa9 two\r\nthree";
    Source *source = source_add(test_context(), "a b.cu", text, strlen(text));
    source_mark_line(test_context(), source, 14, 70, "other.cu");
    report(test_context(), SEVERITY_ERROR, source->start + 9, "bad %s", "word");
    report(test_context(), SEVERITY_NOTE, source->start + 14, "here");
    ck_assert_str_eq(test_diagnostics(), "a b.cu:2:5: error: bad word\n    2 | \t\xc3\xa9 two\n      | \t  ^\n"
                                         "other.cu:70:1: note: here\n   70 | three\n      | ^\n");
}
END_TEST

START_TEST(a_process_gets_its_input_and_gives_its_output) {
    Buffer output = {.arena = &test_context()->arena};
    Process process = {
        .arguments = (const char *[]){"tr", "a-z", "A-Z", NULL}, .input = "kcc", .input_size = 3, .output = &output};
    ck_assert_int_eq(process_run(test_context(), &process), 0);
    ck_assert_str_eq(buffer_string(&output), "KCC");
    ck_assert(!file_write("/dev/full", "x", 1));
}
END_TEST

TEST_SUITE("support", rewound_memory_is_reused_and_zeroed, a_pool_is_used_until_it_runs_out,
           exhausted_memory_is_an_error, containers_keep_what_they_are_given, bit_sets_iterate_in_order,
           numbers_and_strings_are_spelled_exactly, a_diagnostic_shows_its_line_and_a_caret,
           a_process_gets_its_input_and_gives_its_output)
