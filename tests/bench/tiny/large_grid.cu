// Loops of a few trips in a grid that fills the device many times: occupancy counts too.
#include "tiny.h"

int main(void) {
  set_up();
  for (int trips = 1; trips <= 5; trips++) {
    time_rows(500000, trips);
    time_squares(2048, trips);
  }
}
