/* Generated code before any fold, where a thread takes one subcube. Most values lie in the base field; a wide
 * one has a register for each coefficient, and what is long to do with it is called. */
#pragma once

#include "calls.cuh"
#include "point.cuh"

CALLED_BY_TEXT ext wide_product(ext a, ext b) { return ext_mul(a, b); }

/* clang-format off */
#define NEW_WIDE(d) ".reg " WORD d "_<4>;"
#define PASS_WIDE(name, a) ".param .align 16 .b8 " name "[16]; st.param" VECTOR "[" name "]," COEFFICIENTS(a) ";"
#define WIDE_MUL(d, a, b) "{" PASS_WIDE("pa", a) PASS_WIDE("pb", b) CALL(d, "wide_product", "pa,pb") "}\n"

#define ADD_BB(d, a, b) NEW_WORD(#d) WORD_ADD(#d, #a, #b)
#define SUB_BB(d, a, b) NEW_WORD(#d) WORD_SUB(#d, #a, #b)
#define MUL_BB(d, a, b) NEW_WORD(#d) WORD_MUL(#d, #a, #b)

#define ON_BOTH(k, step, d, a, b) step(d k, a k, b k)
#define SCALE(k, d, a, b) WORD_MUL(d k, a k, b)
#define NEGATE(k, d, a) WORD_SUB(d k, "0", a k)
#define COPY(k, d, a) WORD_MOVE(d k, a k)
#define ADD_WW(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(ON_BOTH, WORD_ADD, #d "_", #a "_", #b "_")
#define SUB_WW(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(ON_BOTH, WORD_SUB, #d "_", #a "_", #b "_")
#define MUL_WW(d, a, b) NEW_WIDE(#d) WIDE_MUL(#d "_", #a "_", #b "_")
#define ADD_WB(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(COPY, #d "_", #a "_") WORD_ADD(#d "_0", #a "_0", #b)
#define SUB_WB(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(COPY, #d "_", #a "_") WORD_SUB(#d "_0", #a "_0", #b)
#define SUB_BW(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(NEGATE, #d "_", #b "_") WORD_SUB(#d "_0", #a, #b "_0")
#define MUL_WB(d, a, b) NEW_WIDE(#d) EACH_COEFFICIENT(SCALE, #d "_", #a "_", #b)
#define MUL_WL MUL_WB

#define CONSTANT_W(d, index) NEW_WIDE(#d) LOAD_CONSTANT(#d "_", #index)
#define ADD_COEFFICIENT(k, a) SUM_ADD_PRODUCT("total" k, a k, "unit")
#define OUTPUT_B(a, index) ADD_WEIGHTED(#a, #index)
#define OUTPUT_W(a, index) LOAD_CONSTANT("x", #index) WIDE_MUL("x", #a "_", "x") EACH_COEFFICIENT(ADD_COEFFICIENT, "x")

/* clang-format on */

DEVICE void declare_unit() {
    asm volatile(".reg " WORD "unit;");
    BIND_WORD("unit", FP_ONE);
}
