/* The math library and its constants. */

#include "kcc/math/primitives.h"

#include "kcc/math/bessel.h"
#include "kcc/math/error_function.h"
#include "kcc/math/exact.h"
#include "kcc/math/exponential.h"
#include "kcc/math/fits/bessel.h"
#include "kcc/math/fits/double.h"
#include "kcc/math/fits/float.h"
#include "kcc/math/gamma.h"
#include "kcc/math/intrinsics.h"
#include "kcc/math/logarithm.h"
#include "kcc/math/overloads.h"
#include "kcc/math/roots.h"
#include "kcc/math/trigonometric.h"

typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define MAXFLOAT 0x1.fffffep127F
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define M_Ef 2.718281828f
#define M_LOG2Ef 1.442695041f
#define M_LOG10Ef 0.4342944819f
#define M_LN2f 0.6931471806f
#define M_LN10f 2.302585093f
#define M_PIf 3.141592654f
#define M_PI_2f 1.570796327f
#define M_PI_4f 0.7853981634f
#define M_1_PIf 0.3183098862f
#define M_2_PIf 0.6366197724f
#define M_2_SQRTPIf 1.128379167f
#define M_SQRT2f 1.414213562f
#define M_SQRT1_2f 0.7071067812f
