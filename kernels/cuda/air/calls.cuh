/* Calls from generated text to functions of C, which each give an ext. */
#pragma once

#include "words.cuh"

#define CALLED_BY_TEXT extern "C" __device__ __noinline__ __attribute__((used))

/* clang-format off */
#define PASS(type, name, a) ".param ." type " " name "; st.param." type " [" name "]," a ";"
#define CALL(d, function, parameters) \
    ".param .align 16 .b8 result[16]; call (result)," function ",(" parameters ");" \
    "ld.param" VECTOR COEFFICIENTS(d) ",[result];"
/* clang-format on */
