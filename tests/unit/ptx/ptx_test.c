/* The PTX printer, the reader and inline assembly. What instructions compute is checked by letting the builder fold
 * them. */
#include "codegen/ptx/ptx.h"
#include "ir/analysis/flow/loops.h"
#include "ir/verify.h"
#include "tests/unit/ir/ir_helpers.h"

#define HEADER ".version 8.1\n.target sm_90\n.address_size 64\n"

static Module *read_ptx(const char *text) {
    Module *module = module_new(test_context(), 0);
    module->simplifies = true;
    ptx_read(module, source_add(test_context(), "test.ptx", text, strlen(text)));
    return module;
}

static const char *printed(Module *module) {
    Buffer out = {.arena = module->arena};
    ptx_print(&out, module, &(PtxPrintOptions){0});
    return buffer_string(&out);
}

static const char *kernel_around(const char *statements) {
    return arena_format(
        &test_context()->arena,
        HEADER
        ".entry k(.param .u64 out) {\n.reg .b64 %%o, d, e; .reg .b32 r, s; .reg .b16 h, g; .reg .pred p, q;\n%s\n}",
        statements);
}

/* The statements leave their result in `r`. */
static void assert_computes(const char *statements, uint32_t wanted) {
    const char *body = arena_format(&test_context()->arena, "%s ld.param.u64 %%o, [out]; st.u32 [%%o], r;", statements);
    const Value *stored = operand(function_entry(read_ptx(kernel_around(body))->functions.items[0])->last->previous, 1);
    ck_assert_msg(value_is_constant(stored, wanted), "%s gives 0x%llx", statements, (unsigned long long)stored->bits);
}

START_TEST(composite_instructions_compute_what_ptx_says) {
    assert_computes("add.cc.u32 s, 0xffffffff, 1; addc.u32 r, 5, 0;", 6);
    assert_computes("sub.cc.u32 s, 0, 1; subc.u32 r, 5, 0;", 4);
    assert_computes("sub.cc.u32 s, 1, 1; subc.u32 r, 5, 0;", 5);
    assert_computes("mad.lo.cc.u32 s, 0xffffffff, 1, 1; madc.hi.u32 r, 0x80000000, 4, 7;", 10);
    assert_computes("add.sat.s32 r, 0x7fffffff, 9;", 0x7fffffff);
    assert_computes("mul24.hi.s32 r, 0xffffff, 0x10000;", 0xffffffff);
    assert_computes("mul.wide.s16 r, -2, 3;", (uint32_t)-6);
    assert_computes("mul.hi.u16 h, 0xffff, 0xffff; cvt.u32.u16 r, h;", 0xfffe);
    assert_computes("sad.s32 r, -3, 4, 10;", 17);
    assert_computes("bfe.s32 r, 0x00000f00, 8, 4;", 0xffffffff);
    assert_computes("bfe.s32 r, 0x80000000, 28, 8;", 0xfffffff8);
    assert_computes("bfe.s32 r, -1, 4, 0;", 0);
    assert_computes("bfe.u32 r, 0xabcd1234, 16, 40;", 0xabcd);
    assert_computes("bfi.b32 r, 0xff, 0x12345678, 8, 4;", 0x12345f78);
    assert_computes("bmsk.clamp.b32 r, 30, 4;", 0xc0000000);
    assert_computes("bfind.u32 r, 0;", 0xffffffff);
    assert_computes("bfind.s32 r, -16;", 3);
    assert_computes("bfind.shiftamt.u32 r, 16;", 27);
    assert_computes("lop3.b32 r, 0xf0, 0xcc, 0xaa, 0x1e;", 0x1e);
    assert_computes("cnot.b32 r, 0;", 1);
}
END_TEST

START_TEST(conversions_and_comparisons_compute_what_ptx_says) {
    assert_computes("cvt.sat.u8.s32 r, -5;", 0);
    assert_computes("cvt.sat.s8.u32 r, 0x80000000;", 127);
    assert_computes("cvt.rzi.s8.f32 r, -300.0;", (uint32_t)-128);
    assert_computes("cvt.s32.s8 r, 0x180;", (uint32_t)-128);
    assert_computes("cvt.rn.f16.s32 h, 3; cvt.u32.u16 r, h;", 0x4200);
    assert_computes("mov.b64 d, {1, 2}; mov.b64 {_, r}, d;", 2);
    assert_computes("mov.b16 h, -1; mov.b16 g, 2; mov.b32 r, {h, g};", 0x2ffff);
    assert_computes("copysign.f32 r, -1.0, 2.0;", 0xc0000000);
    assert_computes("setp.hi.u32 p|q, -1, 1; selp.u32 r, 1, 2, q;", 2);
    assert_computes("mov.pred q, 1; setp.geu.and.f32 p, 0f7fc00000, 1.0, !q; selp.u32 r, 1, 2, p;", 2);
    assert_computes("set.gt.f32.s32 r, 2, -1;", 0x3f800000);
    assert_computes("mov.b16 g, 0x7fff; set.nan.f16.f16 h, g, g; cvt.u32.u16 r, h;", 0x3c00);
    assert_computes("slct.u32.s32 r, 1, 2, -1;", 2);
    assert_computes("testp.subnormal.f32 p, 0f00000001; selp.u32 r, 1, 2, p;", 1);
}
END_TEST

static void read_statements(void *statements) {
    read_ptx(kernel_around(statements));
}

static void assert_refused(const char *statements, const char *message) {
    test_context()->diagnostics.count = 0;
    ck_assert(!context_run(test_context(), read_statements, (void *)statements));
    assert_contains(test_diagnostics(), message);
}

START_TEST(mistakes_are_reported_at_their_line) {
    assert_refused("frob.u32 r, 1;", "test.ptx:6:1: error: PTX has no instruction 'frob.u32'");
    assert_refused("add.u32 r, 1;", "takes 3 operands, not 2");
    assert_refused("add.u32 r, 1, t;", "'t' is not declared");
    assert_refused("add.u32 r, 1, d;", "a 64-bit register");
    assert_refused("add.u32 1, r, r;", "must be a register");
    assert_refused("add.u32 r, r, r ret;", "expected ';'");
    assert_refused("{ bra away; }", "the label 'away' is not defined");
    assert_refused(".reg .b32 r;", "declared twice");
    assert_refused(".const .u32 .param .u32 x;", "only one state space");
    assert_refused(".shared .reg .u32 x;", "only one state space");
}
END_TEST

START_TEST(an_unmodelled_instruction_passes_through) {
    const char *ptx =
        printed(read_ptx(kernel_around("mov.u32 s, %clusterid.x; wgmma.fence.sync.aligned; ld.param.u64 %o, [out];"
                                       "ldmatrix.sync.aligned.m8n8.x2.b16 {r, s}, [%o+16]; st.v2.u32 [%o], {s, r};")));
    assert_contains(ptx, "mov.u32 %r0, %clusterid.x;");
    assert_contains(ptx, "wgmma.fence.sync.aligned ;");
    assert_contains(ptx, "ldmatrix.sync.aligned.m8n8.x2.b16 {%r1, %r0}, [%rd0+16];");
    assert_contains(ptx, "st.v2.u32 [%rd0], {%r0, %r1};");
}
END_TEST

START_TEST(data_and_calls_survive_a_round_trip) {
    const char *ptx = printed(module_from_text(
        "global global @first size 11 align 1 data \"a\\0\\0\\0\\0\\0\\0\\0\\0\\0z\" address 1 @second+4\n"
        "global const @second size 16 align 8 address 8 @swap\n"
        "function @swap(aggregate 8 align 4 (%a: i32 at 0, %b: i32 at 4)) -> aggregate 8 align 4 (i32 at 0, i32 at 4) "
        "{ e: return %b, %a }\n"));
    assert_contains(ptx, ".const .align 8 .u64 second[2] = {0, swap};\n.global .align 1 .b8 first[11] = {97, "
                         "0xFF(generic(second)+4), 0xFF00(");
    const char *again = module_text(read_ptx(ptx));
    assert_contains(again, "data \"a\\000\\000\\000\\000\\000\\000\\000\\000\\000z\" address 1 @second+4");
    assert_contains(again, "-> aggregate 8 align 4 (i32 at 0, i32 at 4)");
}
END_TEST

static const char loop_with[] =
    "kernel @k(%%p: i64, %%n: i32) { entry: jump loop\n"
    "loop: %%a: i32 = phi entry 0, loop %s\n %%b: i32 = phi entry 1, loop %s\n %%next: i32 = add %%a, 1\n"
    "store %%p, %%b\n %%more: pred = lt_s %%next, %%n\n branch %%more, loop, done\n done: store %%p, %s\n return }";

static const char *print_loop(const char *to_a, const char *to_b, const char *after) {
    return strstr(printed(module_from_text(arena_format(&test_context()->arena, loop_with, to_a, to_b, after))),
                  "_loop:");
}

START_TEST(phis_cost_moves_only_where_ranges_overlap) {
    assert_lacks(print_loop("%next", "%b", "%next"), "mov");
    assert_contains(print_loop("%next", "%b", "%a"),
                    "@!%more_0 bra $else0;\n\tmov.u32 %a_0, %next_0;\n\tbra $L1_loop;");
    assert_contains(print_loop("%b", "%a", "%n"),
                    "mov.u32 %r0, %b_0;\n\tmov.u32 %b_0, %a_0;\n\tmov.u32 %a_0, %r0;\n\t@%more_0 bra");
}
END_TEST

START_TEST(forms_that_ptxas_gets_wrong_are_avoided) {
    const char *ptx =
        printed(module_from_text("function @f(%n: i32) -> i32 { e: %c: pred = eq %n, 0 branch %c, a, b\n a: return 1\n"
                                 "b: %h: i32 = mul_high_u %n, 7\n %r: i32 = call @f, %h\n return %r }"));
    ck_assert_uint_eq(count_occurrences(ptx, "ret;"), 1);
    ck_assert_uint_eq(count_occurrences(ptx, ".visible .func"), 2);
    assert_lacks(ptx, "mul.hi");
    ck_assert_uint_eq(count_occurrences(ptx, "bar.warp.sync"), 1);
}
END_TEST

START_TEST(every_cycle_is_given_one_entry) {
    Module *module = module_from_text("function @f(%n: i32) -> i32 { e: %c: pred = eq %n, 0 branch %c, a, b\n"
                                      "a: %x: i32 = phi e 1, b %v\n %u: i32 = mul %x, 3\n jump b\n"
                                      "b: %y: i32 = phi e %n, a %u\n %v: i32 = add %y, 5\n"
                                      "%d: pred = lt_u %v, 99\n branch %d, a, z\n z: return %v }");
    Function *function = module->functions.items[0];
    ck_assert_uint_eq(function_find_loops(function, module->arena).count, 0);
    const char *ptx = printed(module);
    verify_module(module);
    ck_assert_uint_eq(function_find_loops(function, module->arena).count, 1);
    ck_assert_str_eq(printed(module), ptx);
}
END_TEST

START_TEST(a_comparison_that_its_type_lacks_is_not_translated) {
    assert_contains(printed(read_ptx(kernel_around("setp.lo.f32 p, 1.0, 2.0;"))), "setp.lo.f32");
    assert_contains(printed(read_ptx(kernel_around("setp.ltu.s32 p, 1, 2;"))), "setp.ltu.s32");
}
END_TEST

START_TEST(the_version_is_the_earliest_that_allows_the_parameters) {
    assert_contains(printed(read_ptx(HEADER ".entry k(.param .align 4 .b8 a[4096]) { ret; }")), ".version 8.0");
    assert_contains(printed(read_ptx(HEADER ".entry k(.param .align 4 .b8 a[4100]) { ret; }")), ".version 8.1");
}
END_TEST

START_TEST(an_indexed_branch_reaches_each_target) {
    for (uint32_t i = 0; i < 3; i++) {
        const char *body = arena_format(&test_context()->arena,
                                        "ld.param.u64 %%o, [out]; all: .branchtargets A, B, C; brx.idx %u, all;"
                                        "A: st.u32 [%%o], 10; ret; B: st.u32 [%%o], 11; ret; C: st.u32 [%%o], 12;",
                                        i);
        const Block *block = function_entry(read_ptx(kernel_around(body))->functions.items[0]);
        while (block->successor_count)
            block = block->successors[block->successor_count == 2 && value_is_constant(operand(block->last, 0), false)];
        ck_assert(value_is_constant(operand(block->last->previous, 1), 10 + i));
    }
}
END_TEST

static const char *expanded(const char *instructions, bool everything) {
    Module *module = module_from_text(
        arena_format(&test_context()->arena, "kernel @k(%%p: i64, %%a: i32) { e: %s return }", instructions));
    ptx_expand_assembly(module, everything);
    return module_text(module);
}

START_TEST(inline_assembly_joins_the_ir_when_it_stands_alone) {
    const char *clamp = "%t: tuple = assembly \"{ .reg .pred p; setp.lt.s32 p, %0, %1; @p mov.s32 %0, %1; }\" \"r\" "
                        "\"nr\" tie 1 0, 7, %a\n"
                        "%x: i32 = extract %t, 0\n store %p, %x";
    assert_lacks(expanded(clamp, false), "assembly");
    assert_contains(expanded(clamp, false), "phi");
    const char *carry = "%t: tuple = assembly \"add.cc.u32 %0, %1, 1; addc.u32 %0, 0, 0;\" \"r\" \"r\" volatile, %a";
    assert_contains(expanded(carry, false), "addc");
    assert_lacks(expanded(carry, true), "addc");
    const char *linked = "%t: tuple = assembly \"add.cc.u32 %0, %1, 1;\" \"r\" \"r\" volatile, %a\n %u: tuple = "
                         "assembly \"addc.u32 %0, 0, 0;\" \"r\" \"\" volatile";
    ck_assert_uint_eq(count_occurrences(expanded(linked, true), "assembly \"add"), 2);
    assert_contains(
        expanded("assembly \".reg .pred shared_name;\" \"\" \"\" assembly \"@shared_name trap;\" \"\" \"\"", true),
        ".reg .pred");
}
END_TEST

START_TEST(a_volatile_access_stays_between_fences) {
    const char *text = expanded("%t: tuple = assembly \"ld.global.cs.u32 %0, [%1];\" \"r\" \"l\" volatile, %p", false);
    assert_contains(text,
                    "assembly \"\" \"\" \"\" volatile memory\n    %0: i32 = load.global.cs %p\n    assembly \"\"");
}
END_TEST

TEST_SUITE("ptx", composite_instructions_compute_what_ptx_says, conversions_and_comparisons_compute_what_ptx_says,
           mistakes_are_reported_at_their_line, an_unmodelled_instruction_passes_through,
           data_and_calls_survive_a_round_trip, phis_cost_moves_only_where_ranges_overlap,
           inline_assembly_joins_the_ir_when_it_stands_alone, a_volatile_access_stays_between_fences,
           forms_that_ptxas_gets_wrong_are_avoided, every_cycle_is_given_one_entry,
           a_comparison_that_its_type_lacks_is_not_translated, the_version_is_the_earliest_that_allows_the_parameters,
           an_indexed_branch_reaches_each_target)
