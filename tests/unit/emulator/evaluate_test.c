/* The evaluator's corner cases, each with the bits that an H100 gives. tests/emulator/operations.c does the rest there.
 */
#include "ir/evaluate.h"
#include "tests/unit/harness.h"

typedef struct Case {
    const char *operation;
    ValueType source, type;
    uint64_t operands[3], result;
} Case;

static const Case cases[] = {
    {"div_s", IR_I32, IR_I32, {0x80000000, 0xffffffff}, 0x80000000},
    {"rem_s", IR_I32, IR_I32, {0xfffffff9, 2}, 0xffffffff},
    {"mul_high_s", IR_I64, IR_I64, {UINT64_MAX, 2}, UINT64_MAX},
    {"shl", IR_I32, IR_I32, {1, 32}, 0},
    {"shr_s", IR_I32, IR_I32, {0x80000000, 200}, 0xffffffff},
    {"funnel_left", IR_I32, IR_I32, {0x11111111, 0x22222222, 36}, 0x22222221},
    {"funnel_left.sat", IR_I32, IR_I32, {0x11111111, 0x22222222, 36}, 0x11111111},
    {"permute", IR_I32, IR_I32, {0x44332281, 0x88776655, 0x7481}, 0x8855ff22},
    {"leading_zeros", IR_I32, IR_I32, {0}, 32},
    {"dot4_s", IR_I32, IR_I32, {0xff02, 0x0303, 10}, 13},
    {"fadd", IR_F32, IR_F32, {0xffc00001, 0}, 0x7fffffff},
    {"fadd.rm", IR_F32, IR_F32, {0x3f800000, 0xbf800000}, 0x80000000},
    {"fadd.sat", IR_F32, IR_F32, {0x7fc00000, 0}, 0},
    {"fmul", IR_F32, IR_F32, {0x3f7fffff, 0x00800000}, 0x00800000},
    {"fmul.ftz", IR_F32, IR_F32, {0x3f7fffff, 0x00800000}, 0},
    {"fdiv.rm.ftz", IR_F32, IR_F32, {0x80800000, 0x3f800001}, 0x80000000},
    {"fma.rz.ftz", IR_F32, IR_F32, {0x3f000000, 0xff7fffff, 0x7f7fffff}, 0x7effffff},
    {"fmin", IR_F32, IR_F32, {0, 0x80000000}, 0x80000000},
    {"fmax", IR_F32, IR_F32, {0x7fc00000, 0xbf800000}, 0xbf800000},
    {"fsub", IR_F64, IR_F64, {0x7ff0000000000000, 0x7ff0000000000000}, 0xfff8000000000000},
    {"fadd", IR_F64, IR_F64, {0x7ff0000000000001, 0}, 0x7ff8000000000001},
    {"float_to_s.rz", IR_F32, IR_I32, {0x7fc00000}, 0},
    {"float_to_s.rz", IR_F64, IR_I32, {0x7ff8000000000000}, 0x80000000},
    {"float_to_u.rz", IR_F32, IR_I64, {0x5f800000}, UINT64_MAX},
    {"float_to_s", IR_F32, IR_I32, {0x40200000}, 2},
    {"u_to_float.rz", IR_I64, IR_F32, {UINT64_MAX}, 0x5f7fffff},
    {"float_convert.ftz", IR_F32, IR_F64, {0xfffffffe}, 0x7fffffffe0000000},
    {"to_half", IR_F32, IR_I32, {0x477ff000}, 0x7c00},
    {"to_half.rz", IR_F32, IR_I32, {0x477ff000}, 0x7bff},
    {"to_half", IR_F64, IR_I32, {0x7ff8000000000001}, 0x7e00},
    {"half_fma", IR_I32, IR_I32, {0x3c01, 0x3c01, 0xbc02}, 0x0010},
    {"half_add.bfloat.pair", IR_I32, IR_I32, {0x3f804380, 0x3f803f80}, 0x40004380},
};

START_TEST(corner_cases_have_the_hardware_bits) {
    for (const Case *item = cases; item < cases + COUNT_OF(cases); item++) {
        Operation operation;
        ck_assert(operation_parse(item->operation, strlen(item->operation), &operation));
        operation.source = item->source;
        operation.type = item->type;
        uint64_t result = evaluate(&operation, item->operands);
        ck_assert_msg(result == item->result, "%s gave %#lx, not %#lx", item->operation, result, item->result);
    }
}
END_TEST

START_TEST(only_the_named_lanes_change) {
    uint64_t a[] = {1, 2, 3}, result[] = {7, 7, 7};
    evaluate_lanes(&(Operation){OP_ADD, IR_I32, .source = IR_I32}, 5, &(LaneOperands){result, a, a, a});
    ck_assert(result[0] == 2 && result[1] == 7 && result[2] == 6);
}
END_TEST

TEST_SUITE("evaluate", corner_cases_have_the_hardware_bits, only_the_named_lanes_change)
