/* The conversions behind include/half_format.h, so that the host's 16-bit floats are the device's. */
#include "ir/evaluate.h"
#include "support/bits.h"

unsigned short __cudaRoundToHalf(double number, bool is_bfloat, Rounding rounding) {
    Operation operation = {OP_TO_HALF, IR_I32, IR_F64, .rounding = rounding, .flags = is_bfloat ? FLAG_BFLOAT : 0};
    return (unsigned short)evaluate(&operation, &(uint64_t){double_to_bits(number)});
}

float __cudaWidenHalf(unsigned short bits, bool is_bfloat) {
    Operation operation = {OP_FROM_HALF, IR_F32, IR_I32, .flags = is_bfloat ? FLAG_BFLOAT : 0};
    return float_from_bits((uint32_t)evaluate(&operation, &(uint64_t){bits}));
}
