/* The base field's arithmetic as PTX text, each step like its namesake in field/. Operands are the names of
 * registers. Generated code is one string of such text. NVRTC's optimizer passes over that, where C would
 * take it several times as long as the assembler then needs, and under a lock that all its threads share. */
#pragma once

#include "kernels/cuda/runtime/lanes.cuh"

static_assert((EXT_DEGREE == 4 && FP_IS_MONTGOMERY) || (EXT_DEGREE == 2 && !FP_IS_MONTGOMERY),
              "generated code is written out for four 31-bit coefficients, and for two of Goldilocks");

/* clang-format off */
#if EXT_DEGREE == 4

#define WORD ".u32 "
#define WORD_BYTES "4"
#define WORD_OPERAND "r"
#define WORD_ADD(d, a, b) "add.u32 t," a "," b "; sub.u32 u,t,modulus; min.u32 " d ",t,u;\n"
#define WORD_SUB(d, a, b) "sub.u32 t," a "," b "; add.u32 u,t,modulus; min.u32 " d ",t,u;\n"
#define WORD_SHUFFLE(d, a, lane) "shfl.sync.idx.b32 " d "," a "," lane ",0x1c03,-1;\n"

#define SUM_DECLARE(s) ".reg .u64 " s ";"
#define SUM_CLEAR(s) "mov.u64 " s ",0;"
#define SUM_PRODUCT(s, a, b) "mul.wide.u32 " s "," a "," b ";"
#define SUM_ADD_PRODUCT(s, a, b) "mul.wide.u32 long0," a "," b "; add.u64 " s "," s ",long0;"
#define SUM_TRIM(s) "mov.b64 {u,t}," s "; sub.u32 half,t,modulus; min.u32 t,t,half; mov.b64 " s ",{u,t};"
#define SUM_REDUCE(d, s) \
    "mov.b64 {half,t}," s "; mul.lo.u32 half,half,inverse; mul.hi.u32 half,half,modulus;" WORD_SUB(d, "t", "half")

/* Shoup's product, which saves a long one. The assembler works out the quotient and the canonical factor from
 * factor * 2^32 = quotient * modulus + known. */
#define WORD_MUL_KNOWN(d, a, known) \
    "sub.u32 half,0," known "; mul.lo.u32 half,half,inverse; mul.wide.u32 long0,half,modulus;" \
    "cvt.u64.u32 long1," known "; add.u64 long0,long0,long1; mov.b64 {t,u},long0;" \
    "mul.hi.u32 half,half," a "; mul.lo.u32 t,u," a "; sub.u32 u,0,modulus; mad.lo.u32 t,half,u,t;" \
    "add.u32 u,t,u; min.u32 " d ",t,u;\n"

#define EACH_COEFFICIENT(step, ...) \
    step("0", __VA_ARGS__) step("1", __VA_ARGS__) step("2", __VA_ARGS__) step("3", __VA_ARGS__)
#define VECTOR ".v4.u32 "
#define COEFFICIENTS(v) "{" v "0," v "1," v "2," v "3}"

#else

#define WORD ".u64 "
#define WORD_BYTES "8"
#define WORD_OPERAND "l"
#define WORD_SUB(d, a, b) \
    "sub.cc.u64 long0," a "," b "; subc.u32 t,0,0; cvt.u64.u32 long1,t; sub.u64 " d ",long0,long1;\n"
#define WORD_ADD(d, a, b) "sub.u64 long1,modulus," b ";" WORD_SUB(d, a, "long1")
#define WORD_SHUFFLE(d, a, lane) \
    "mov.b64 {t,u}," a "; shfl.sync.idx.b32 t,t," lane ",0x1e01,-1; shfl.sync.idx.b32 u,u," lane ",0x1e01,-1;" \
    "mov.b64 " d ",{t,u};\n"

#define SUM_DECLARE(s) ".reg .u64 " s "_low," s "_high; .reg .u32 " s "_top;"
#define SUM_CLEAR(s) "mov.u64 " s "_low,0; mov.u64 " s "_high,0; mov.u32 " s "_top,0;"
#define SUM_PRODUCT(s, a, b) \
    "mul.lo.u64 " s "_low," a "," b "; mul.hi.u64 " s "_high," a "," b "; mov.u32 " s "_top,0;"
#define SUM_ADD_PRODUCT(s, a, b) \
    "mul.lo.u64 long0," a "," b "; mul.hi.u64 long1," a "," b "; add.cc.u64 " s "_low," s "_low,long0;" \
    "addc.cc.u64 " s "_high," s "_high,long1; addc.u32 " s "_top," s "_top,0;"
#define SUM_TRIM(s) ""
#define SUM_REDUCE(d, s) \
    "mov.b64 {half,t}," s "_high; mov.b64 long2,{t," s "_top};" WORD_SUB("long2", s "_low", "long2") \
    "mul.wide.u32 long1,half,0xffffffff;" WORD_ADD(d, "long2", "long1")

#define WORD_MUL_KNOWN WORD_MUL

#define EACH_COEFFICIENT(step, ...) step("0", __VA_ARGS__) step("1", __VA_ARGS__)
#define VECTOR ".v2.u64 "
#define COEFFICIENTS(v) "{" v "0," v "1}"

#endif

#define WORD_MUL(d, a, b) SUM_PRODUCT("sum", a, b) SUM_REDUCE(d, "sum")
#define WORD_MOVE(d, a) "mov" WORD d "," a ";"
#define NEW_WORD(d) ".reg " WORD d ";"

/* Leaves base + index * bytes in `address`. */
#define ADDRESS(base, index, bytes) "mul.wide.u32 address," index "," bytes "; add.u64 address,address," base ";"

/* Adds the word `a` times the claim's constant `index` to the totals. They must be trimmed after two. */
#define ADD_TO_TOTAL(k, a, weight) SUM_ADD_PRODUCT("total" k, a, weight k)
#define LOAD_CONSTANT(d, index) ADDRESS("constants", index, "16") "ld.global.nc" VECTOR COEFFICIENTS(d) ",[address];"
#define ADD_WEIGHTED(a, index) LOAD_CONSTANT("x", index) EACH_COEFFICIENT(ADD_TO_TOTAL, a, "x")

#define TRIM_TOTAL(k, ...) SUM_TRIM("total" k)
#define TRIM_TOTALS EACH_COEFFICIENT(TRIM_TOTAL)
#define DECLARE_TOTAL(k, ...) SUM_DECLARE("total" k)
#define CLEAR_TOTAL(k, ...) SUM_CLEAR("total" k)
#define REDUCE_TOTAL(k, ...) SUM_REDUCE("%" k, "total" k)

/* Gives a register of the text a value from C. */
#define BIND_32(name, value) asm volatile("mov.u32 " name ",%0;" ::"r"((uint32_t)(value)))
#define BIND_64(name, value) asm volatile("mov.u64 " name ",%0;" ::"l"((uint64_t)(value)))
#define BIND_WORD(name, value) asm volatile(WORD_MOVE(name, "%0") ::WORD_OPERAND((fp)(value)))

/* clang-format on */

/* Comes first in the kernel. The registers up to `y` are any step's to overwrite. */
DEVICE void declare_words(const ext *constants) {
    asm volatile(".reg .pred holds; .reg .u32 t,u,half; .reg .u64 long<3>,address;" SUM_DECLARE(
        "sum") ".reg " WORD "x<4>,y<4>,modulus,inverse;"
               ".reg .u64 constants;" EACH_COEFFICIENT(DECLARE_TOTAL));
    BIND_WORD("modulus", FP_MODULUS);
#if FP_IS_MONTGOMERY
    BIND_WORD("inverse", FP_MODULUS_INVERSE);
#endif
    BIND_64("constants", constants);
}

DEVICE void clear_totals() { asm volatile(EACH_COEFFICIENT(CLEAR_TOTAL)); }

DEVICE ext take_totals() {
    ext totals;
#if EXT_DEGREE == 4
    asm volatile(EACH_COEFFICIENT(REDUCE_TOTAL)
                 : "=r"(totals.limbs[0]), "=r"(totals.limbs[1]), "=r"(totals.limbs[2]),
                   "=r"(totals.limbs[3]));
#else
    asm volatile(EACH_COEFFICIENT(REDUCE_TOTAL) : "=l"(totals.pairs[0]), "=l"(totals.pairs[1]));
#endif
    return totals;
}
