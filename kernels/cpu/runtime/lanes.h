/* What code that knows no field or instruction set may assume of the inner loops. */
#pragma once

/* Every vector's lanes divide this. */
enum { MOST_LANES = 16 };

/* With at most EXT_DEGREE additions a subcube, this stays within what a packed_total takes. */
enum { MAX_SIMD_SUBCUBES = 1 << 22 };
