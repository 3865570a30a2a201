/* Cooperative groups. */

#include <cstdint>
#include <cuda_fp16.h>

#include "kcc/groups/clusters.h"
#include "kcc/groups/groups.h"
#include "kcc/groups/tiles.h"
