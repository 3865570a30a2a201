/* What device code sees with no #include. */

#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <new>
#include <sys/types.h>

#include "kcc/atomic.h"
#include "kcc/cluster.h"
#include "kcc/int128.h"
#include "kcc/integer.h"
#include "kcc/memory.h"
#include "kcc/ordered_atomic.h"
#include "kcc/runtime.h"
#include "kcc/simd.h"
#include "kcc/surface.h"
#include "kcc/synchronization.h"
#include "kcc/texture.h"
#include "kcc/vector_types.h"
