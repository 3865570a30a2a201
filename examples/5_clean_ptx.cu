// Why is the PTX full of moves, and can inline assembly name C variables?
// `clamp_down` must hold no register-to-register move; `lane_sum` binds C variables in asm.
// ptx-lacks: mov\.\w+ %\w+, %(?!tid|laneid)
// ptx-has: mov\.u32 %lane_0, %laneid
// ptx-has: add\.s32 %sum_0, .*%lane_0
extern "C" __global__ void clamp_down(int *score, const int *diag) {
  int h = score[threadIdx.x];
  int gap = diag[threadIdx.x] - 1;
  int copy = gap;
  int best = copy;
  h = max(h - 2, best);
  score[threadIdx.x] = h;
}

extern "C" __global__ void lane_sum(unsigned *v) {
  unsigned lane, sum;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("add.u32 %0, %1, %2;" : "=r"(sum) : "r"(lane), "r"(v[threadIdx.x]));
  v[threadIdx.x] = sum;
}
