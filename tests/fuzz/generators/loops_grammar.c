/* The rules of the `loops` generator. */
#include "tests/fuzz/generators/loops_grammar.h"

static const Rule values[] = {
    {9, 0, "(V)@a"},
    {9, 0, "(V)@a"},
    {2, 0, "(V)@o"},
    {3, 0, "`x y`"},
    {2, 0, "(d < 3 ? (V)@2[d - 1] : y)"},
    {1, 0, "(V)`2 3 g m`"},
    {1, IN_I, "(V)i"},
    {2, IN_J, "`best[j] best[k-1-j]`"},
    {9, 0, "($v `+ - * *` $v)"},
    {1, 0, "($c ? $v : $v)"},
    {1, 0, "`min max`($v, $v)"},
    {2, FLOATS, "($v / $v)"},
    {1, FLOATS, "((V)1 / sqrt($v * $v + (V)17))"},
    {2, FLOATS, "sqrt(fabs($v))"},
    {1, FLOATS, "sqrt(fmax($v, (V)0))"},
    {1, FLOATS, "(fmin($v, (V)0) / $v)"},
    {1, FLOATS, "((V)1 / $v)"},
    {2, INTEGERS | IN_I, "(V)((const `unsigned signed` char *)@i)[i]"},
    {1, FLOATS, "($v / (V)d)"},
    {9, LIBRARY, "`exp sin cos log tanh rsqrt exp2`($v)"},
    {2, LIBRARY, "(`pow(x,y)~+~pow(x,y) sin(x*y)~*~sin(x*y) log(y+x)~-~log(y-x) exp(-x)~/~exp(-x)`)"},
    {2, INTEGERS,
     "(V)(`char short unsigned~char unsigned~short`)($v `+ * ^ >>~3~+` (`signed~char short unsigned~char`)$v)"},
    {1, INTEGERS, "(V)((`short signed~char unsigned~char`)$v * `256 65536` >> `8 16`)"},
    {1, 0, "($v * (V)(($v > (V)1) `!= ==` ($v < y)))"},
    {3, INTEGERS, "($v ^ $v >> `1 5 8`)"},
    {2, INTEGERS, "($v `/ %` (V)d)"},
    {1, INTEGERS, "(V)((int)$v `/ %` `d d -1-d`)"},
    {2, IN_I, "(V)(int)((big + (long long)i * `1 1 3 -1`) `/ % /~d~%` `d d (big|1)`)"},
    {1, INTEGERS, "(V)((big + (int)$v) `/ %` `d (big|1)`)"},
};

static const Rule conditions[] = {
    {9, 0, "($v `< > <= >=` $v)"},
    {3, 0, "(@k & `1 3`)"},
    {2, 0, "(`d~>~2 k~&~1 m~<~17`)"},
    {1, 0, "((@k >> `1 7 29 31` & `1 1 6 255`) `!= ==` `0 1`)"},
    {2, 0, "(g % `2 3`)"},
    {2, 0, "(__builtin_expect($c && $c, 0))"},
    {3, IN_I, "(i `< > == != %` `2 5 d`)"},
};

static const Rule statements[] = {
    {9, 0, "@o `+= += -= *=` $v;"},
    {9, 0, "@o = $v;"},
    {9, 0, "`x y` `+= += =` $v;"},
    {3, 0, "x = x * (V)3 + $v;"},
    {2, 0, "if ($c) @o `= +=` $v;"},
    {2, 0, "if ($c) `x y` += $v;"},
    {1, 0, "{ V candidate = $v; if (candidate < y) y = candidate, x = (V)g; }"},
    {7, 0, "$A"},
    {2, 0, "if ($c) $A"},
    {1, 0, "for (int steps = 0; steps < `m 20` && $c; steps++) x = x * y + $v, y += (V)1;"},
    {1, 0, "best[(unsigned)@k % `8 3`] += $v;"},
    {1, 0,
     "if (k) { V entry = $v; int at = k - 1; if (entry < best[at]) {"
     " for (; at > 0 && best[at - 1] > entry; at--) best[at] = best[at - 1]; best[at] = entry; } }"},
    {4, OWNS_QUAD,
     "{ Quad quad = ((Quad *)@Q)[g]; quad.`a b c d` += $v; quad.a *= (V)quad.d; ((Quad *)@Q)[g] = quad; }"},
    {2, IN_I, "{ const Quad *quad = (const Quad *)@q + i; x += (V)quad->a * quad->b; y += (V)quad->c - quad->`c d`; }"},
    {2, IN_I | OWNS_ROW,
     "{ T *end = @r + (g + 1) * m; for (T *at = end - m + i; at < end && i < 2; at++) *at `= +=` $v; }"},
    {9, IN_I | OWNS_COLUMN, "@c[(i + 1) * n + g] `= +=` (V)out[i * n + g] `+ *` $v;"},
    /* A pointer and a size in memory, where the stores may reach the size. The atomics hide their values. */
    {2, 0,
     "{ atomicExch((unsigned long long *)&view->data, (size_t)view->cells); atomicExch(view->cells + 5, k);"
     " for (int s = 0; s < view->cells[5]; s++) view->data[s] = `s+1 3 8 d%8`; view->data = 0; }"},
    {2, IN_I,
     "{ unsigned sum = `0 w`; int s; for (s = `0 1 i`; s `< <=` `k m`; s += `1 2 d`) sum += `3 d`; x += (V)(sum + s); "
     "}"},
    {1, 0, "for (int s = 1; s < k - 1; s++) best[s`~ -1 +1`] = best[s - 1] * (V)3 + best[s`~ +1`] + `x (V)s`;"},
    {1, 0, "for (int s = k - 2; s > 0; s--) x += best[s + 1], best[s`~ -1`] -= best[s`~ -1 +1`];"},
    {1, 0,
     "{ `char int` count = 0; for (`unsigned size_t` bits = @k `~ *~big`; bits; count++) bits &= bits - 1; x += count; "
     "}"},
    {1, 0,
     "{ `char unsigned~char short` sum = 1; for (`signed~char short unsigned~char` s = `0 120`; s < `9 127 k`; s++) "
     "sum += s * @k; x += sum; }"},
    {1, 0, "for (int s = 0, before = m - 1; s < m; before = s++) x += (V)@i[s] * (V)a[before], y -= x;"},
    {4, IN_I,
     "{ int at = (int)((unsigned)i * `1 1 -1 3` + `g g/64 0 0 w w/2`); if (`at~>=~0~&&~at~<~m (unsigned)at~<~m "
     "g~%~5~&&~at~>~1~&&~m~>~at`) x += (V)@i[at]; }"},
    {3, IN_I, "x += (V)@p[i + 1] - (V)b[i];"},
    {4, IN_J, "best[j] `= +=` $v;"},
    {1, IN_I, "if ($c) `break continue`;"},
};

/* Each of the bins past the 256 counters takes one kind of operation, so the threads' order does not matter. */
static const Rule atomics[] = {
    {9, 0, "atomicAdd(&bins[(unsigned)@k % `256 256 64 16 7 100`], `1u 1u 3u (unsigned)g`);"},
    {2, 0, "atomicAdd(bins + `0 15 g`, `1u (unsigned)g`);"},
    {3, 0, "`atomicMin((int~*)bins+256, atomicMax((int~*)bins+257,` (int)@k);"},
    {3, 0, "`atomicMax(bins+258, atomicOr(bins+259, atomicXor(bins+260, atomicAdd(bins+261,` (unsigned)@k);"},
    {5, 0, "`atomicMin(limit, atomicMin((unsigned~*)limit, atomicAnd(limit,` (int)(@k & 255) + 1);"},
    {1, 0, "atomicAdd((unsigned long long *)bins + 131, (unsigned long long)@k);"},
};

const Symbol loops_grammar[128] = {
    ['A'] = SYMBOL(atomics), ['v'] = SYMBOL(values), ['c'] = SYMBOL(conditions), ['S'] = SYMBOL(statements)};
