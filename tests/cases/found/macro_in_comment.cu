// A macro's name in a comment or a literal is only text, whatever the macro would do there.
#include "check.h"

#define CLOSE */ +100 /*
*/
#define TWO_ARGUMENTS(a, b) a b
#define LAUNCH kernel<<<1, 1>>>(rows)

__global__ void kernel(long long *rows) {
  EXPECT(1 /* CLOSE */, 1);
  EXPECT(2 /* TWO_ARGUMENTS( */ + 3, 5);  // TWO_ARGUMENTS(1) LAUNCH
  EXPECT(sizeof "CLOSE /* LAUNCH */", 19);
  EXPECT_END();
}

int main() {
  long long *rows = ROWS();
  /* LAUNCH, TWO_ARGUMENTS( */ LAUNCH;  // LAUNCH
  check_rows(rows);
  return done();
}
