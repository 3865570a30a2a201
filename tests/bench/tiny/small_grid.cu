// Loops of a few trips in a few blocks: what counts is the way from a kernel's entry to its work.
#include "tiny.h"

int main(void) {
  set_up();
  for (int trips = 1; trips <= 5; trips++) {
    time_rows(1024, trips);
    time_squares(32, trips);
    TIME(of_nbody::nbody, trips, 3 * trips, 1, 256, (const of_nbody::Body *)d_a, d_out, trips, 0.01f);
  }
  TIME(of_saxpy::saxpy, 1, 1024, 4, 256, 1024, 0.25f, d_a, d_out);
  TIME(of_jacobi::jacobi, 1, 1024, dim3(1, 4), dim3(32, 8), d_a, d_out, 32, 32);
}
