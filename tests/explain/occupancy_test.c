/* kcc's occupancy against the toolkit's calculator. */
#include <cuda_occupancy.h>

#include "driver/explain/occupancy.h"
#include "tests/unit/harness.h"

static uint32_t toolkit_blocks(const cudaOccDeviceProp *device, uint32_t threads, uint32_t registers, uint32_t shared) {
    cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = 1024, .numRegs = (int)registers, .sharedSizeBytes = shared, .numBlockBarriers = 1};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    ck_assert_int_eq(cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, &kernel, &state, (int)threads, 0),
                     CUDA_OCC_SUCCESS);
    return (uint32_t)result.activeBlocksPerMultiprocessor;
}

static void compare(const cudaOccDeviceProp *device, uint32_t threads, uint32_t registers, uint32_t shared) {
    Occupancy ours =
        occupancy_of((uint32_t)(10 * device->computeMajor + device->computeMinor), threads, registers, shared);
    ck_assert_uint_eq(ours.blocks, toolkit_blocks(device, threads, registers, shared));
    if (!ours.next_warps) return;
    /* The next step is reached with what is named, and with nothing more. */
    ck_assert_uint_gt(toolkit_blocks(device, threads, ours.next_registers, ours.next_shared), ours.blocks);
    if (ours.next_registers < registers)
        ck_assert_uint_eq(toolkit_blocks(device, threads, ours.next_registers + 1, ours.next_shared), ours.blocks);
    if (ours.next_shared < shared)
        ck_assert_uint_eq(toolkit_blocks(device, threads, ours.next_registers, ours.next_shared + 1), ours.blocks);
}

START_TEST(occupancy_agrees_with_the_toolkit) {
    static const int devices[][4] = {
        {7, 5, 1024, 64}, {8, 0, 2048, 164}, {8, 6, 1536, 100}, {8, 9, 1536, 100}, {9, 0, 2048, 228}};
    static const uint32_t block_sizes[] = {1, 32, 96, 128, 200, 256, 640, 1024},
                          shared_sizes[] = {0, 4, 6200, 16384, 33000, 49152};
    for (size_t d = 0; d < COUNT_OF(devices); d++) {
        size_t shared = (size_t)devices[d][3] * 1024, reserved = devices[d][0] >= 8 ? 1024 : 0;
        cudaOccDeviceProp device = {devices[d][0], devices[d][1], 1024, devices[d][2],     65536,   65536, 32,
                                    49152,         shared,        1,    shared - reserved, reserved};
        for (size_t b = 0; b < COUNT_OF(block_sizes); b++)
            for (size_t s = 0; s < COUNT_OF(shared_sizes); s++)
                for (uint32_t registers = 8; registers <= 255; registers += 13)
                    compare(&device, block_sizes[b], registers, shared_sizes[s]);
    }
}
END_TEST

TEST_SUITE("occupancy", occupancy_agrees_with_the_toolkit)
