/* The arithmetic of one field, chosen by -DFIELD_<NAME>. A file that includes this is compiled once per
 * field, and names what it exports with PER_FIELD.
 *
 * `fp` is a base element and `ext` an extension element. Both are fully reduced on the way into and out of
 * every function, and in internal form unless the name says canonical. */
#pragma once

#include "element.h"

#if defined(FIELD_BABYBEAR)
#define PER_FIELD(name) name##_babybear
#define FIELD_ID CUBESUM_BABYBEAR
#define FIELD_NAME "babybear"
#define FP_MODULUS 0x78000001u
#define FP_TWO_ADICITY 27
#define FP_ROOT 440564289u /* Plonky3's generator of the subgroup of size 2^FP_TWO_ADICITY */
#define EXT_DEGREE 4
#define EXT_NONRESIDUE 11
#define EXT_FROBENIUS_ROOT 1728404513u /* EXT_NONRESIDUE^((p - 1) / EXT_DEGREE) */
#include "montgomery31.h"

#elif defined(FIELD_KOALABEAR)
#define PER_FIELD(name) name##_koalabear
#define FIELD_ID CUBESUM_KOALABEAR
#define FIELD_NAME "koalabear"
#define FP_MODULUS 0x7f000001u
#define FP_TWO_ADICITY 24
#define FP_ROOT 1791270792u
#define EXT_DEGREE 4
#define EXT_NONRESIDUE 3
#define EXT_FROBENIUS_ROOT 2113994754u
#include "montgomery31.h"

#elif defined(FIELD_GOLDILOCKS)
#define PER_FIELD(name) name##_goldilocks
#define FIELD_ID CUBESUM_GOLDILOCKS
#define FIELD_NAME "goldilocks"
#define FP_MODULUS 0xffffffff00000001u
#define FP_TWO_ADICITY 32
#define FP_ROOT 1753635133440165772u
#define EXT_DEGREE 2
#define EXT_NONRESIDUE 7
#define EXT_FROBENIUS_ROOT (FP_MODULUS - 1)
#include "goldilocks.h"

#else
#error "define FIELD_BABYBEAR, FIELD_KOALABEAR or FIELD_GOLDILOCKS"
#endif

#include "extension.h"
