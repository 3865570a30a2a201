/* What device code sees with no #include. */

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

#include "kcc/atomic.h"
#include "kcc/integer.h"
#include "kcc/memory.h"
#include "kcc/runtime.h"
#include "kcc/simd.h"
#include "kcc/synchronization.h"
#include "kcc/vector_types.h"
