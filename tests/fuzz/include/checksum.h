/* For programs that one thread runs, and that g++ runs too. They define `program`, and `record` what they compute. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef __CUDACC__
#define __device__
#endif

static __device__ uint64_t checksum;

static __device__ void record(uint64_t value) {
    checksum = (checksum ^ value ^ checksum >> 29) * 0x9e3779b97f4a7c15 + 1;
}

__device__ int program();

#ifdef __CUDACC__
extern "C" __global__ void fuzz(uint64_t *result) {
    program();
    *result = checksum;
}
#else
#include <stdio.h>
#include <sys/time.h>

/* A program that needs more than 10 ms of processor time is ended by a signal, and dropped. */
int main() {
    itimerval limit = {{0, 0}, {0, 10000}};
    setitimer(ITIMER_VIRTUAL, &limit, NULL);
    program();
    printf("%lx\n", checksum);
}
#endif
