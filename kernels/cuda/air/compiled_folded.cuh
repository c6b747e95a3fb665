/* Generated code on folded columns, where all values but the literals are wide. EXT_DEGREE adjacent threads
 * take one subcube, and thread k has coefficient k of every value. So the code is about as short as that for
 * base values, and needs as few registers. Only a product crosses lanes; all lanes of a warp must run it. */
#pragma once

#include "calls.cuh"
#include "point.cuh"

/* The thread's own coefficient at the two vertices from `row` on, as the lowest two. */
CALLED_BY_TEXT ext read_pattern(const program_job *job, uint64_t row, uint32_t index) {
    ext vertices = element_zero();
    UNROLL
    for (unsigned i = 0; i < 2; i++) {
        ext value = pattern_at(&job->selectors, index - SELECTOR_COUNT, row + i * job->look.vertex_step);
        UNROLL
        for (unsigned k = 0; k < EXT_DEGREE; k++)
            if (k == threadIdx.x % EXT_DEGREE)
                ext_set(&vertices, i, ext_get(value, k));
    }
    return vertices;
}

/* clang-format off */
#define ADD_WW(d, a, b) NEW_WORD(#d) WORD_ADD(#d, #a, #b)
#define SUB_WW(d, a, b) NEW_WORD(#d) WORD_SUB(#d, #a, #b)
#define MUL_WB(d, a, b) NEW_WORD(#d) WORD_MUL(#d, #a, #b)
#define MUL_WL MUL_BL

#define WIDEN(literal) "selp" WORD "y0," #literal ",0,is_lowest;"
#define ADD_WB(d, a, b) WIDEN(b) ADD_WW(d, a, y0)
#define SUB_WB(d, a, b) WIDEN(b) SUB_WW(d, a, y0)
#define SUB_BW(d, a, b) WIDEN(a) SUB_WW(d, y0, b)

#if EXT_NONRESIDUE == 3
#define TIMES_NONRESIDUE(d, a) WORD_ADD(d, a, a) WORD_ADD(d, d, a)
#else
#define TIMES_NONRESIDUE(d, a) WORD_MUL(d, a, "nonresidue")
#endif

/* Adds b's coefficient i times a * x^i. A coefficient that this wraps around is sent times the non-residue. */
#define ADD_TERM(i, a, wrapped, b) \
    "selp" WORD "x0," wrapped "," a ",wraps" i ";" WORD_SHUFFLE("x0", "x0", "sender" i) \
    WORD_SHUFFLE("x1", b, i) SUM_ADD_PRODUCT("sum", "x0", "x1")
#if EXT_DEGREE == 4
#define ADD_TERMS(...) ADD_TERM("1", __VA_ARGS__) ADD_TERM("2", __VA_ARGS__) ADD_TERM("3", __VA_ARGS__)
#else
#define ADD_TERMS(...) ADD_TERM("1", __VA_ARGS__)
#endif

/* A new sum takes four products before it must be trimmed. */
#define WIDE_MUL(d, a, b) \
    TIMES_NONRESIDUE("x2", a) WORD_SHUFFLE("x1", b, "0") SUM_PRODUCT("sum", a, "x1") ADD_TERMS(a, "x2", b) \
    SUM_TRIM("sum") SUM_REDUCE(d, "sum")
#define MUL_WW(d, a, b) NEW_WORD(#d) WIDE_MUL(#d, #a, #b)

#define WEIGH_VERTICES(d, low, high) \
    SUM_PRODUCT("sum", low, "weight0") SUM_ADD_PRODUCT("sum", high, "weight1") SUM_REDUCE(d, "sum")

/* Low degrees go by additions: point 2 is one slope past the high vertex, and point 3 two. At 0 and 1 both
 * vertices are the same one. */
#if DEGREE > 3
#define ON_LINE WEIGH_VERTICES
#elif DEGREE == 3
#define ON_LINE(d, low, high) \
    WORD_SUB(low, high, low) WORD_ADD(d, high, low) "selp" WORD low "," low ",0,is_third;" WORD_ADD(d, d, low)
#else
#define ON_LINE(d, low, high) WORD_SUB(low, high, low) WORD_ADD(d, high, low)
#endif

#define COLUMN_W(d, index) \
    NEW_WORD(#d) "shl.b32 t," #index ",4;" ADDRESS("low_vertex", "t", "pitch") "ld.global.nc" WORD "x0,[address];" \
    "add.u64 address,address,to_high_vertex; ld.global.nc" WORD "x1,[address];" ON_LINE(#d, "x0", "x1")
#define CONSTANT_W(d, index) NEW_WORD(#d) ADDRESS("own_constants", #index, "16") "ld.global.nc" WORD #d ",[address];"
#define SELECTOR_W(d, index) NEW_WORD(#d) WORD_MOVE(#d, "selector" #index)
#define PATTERN_W(d, index) \
    NEW_WORD(#d) "{" PASS("b64", "pa", "own_job") PASS("b64", "pb", "first_row") PASS("b32", "pc", #index) \
    CALL("x", "read_pattern", "pa,pb,pc") "}\n" WEIGH_VERTICES(#d, "x0", "x1")

/* Thread k's totals are still to be multiplied by x^k. */
#define OUTPUT_W(a, index) ADD_WEIGHTED(#a, #index)
#define OUTPUT_B(a, index) WIDEN(a) OUTPUT_W(y0, index)

#define SET_UP_LANE(i, ...) "setp.ge.u32 wraps" i ",%0,%1-" i "; sub.u32 sender" i ",%0," i ";"

/* clang-format on */

struct machine {
    const program_job *job;
    unsigned k = threadIdx.x % EXT_DEGREE;
    thread_place place;
    point &at;
    uint64_t turns_left, subcube;
    fp sum = 0;

    METHOD machine(const program_job *shared, unsigned thread, point *buffer)
        : job(shared), place(place_of_thread(job, thread / EXT_DEGREE, 1)),
          at(*buffer = point_of(job, place.point_index)), turns_left(job->threads.turns) {
        asm volatile(".reg .pred is_lowest,is_third,wraps<4>; .reg .u32 pitch,sender<4>;"
                     ".reg .u64 own_job,own_constants,first_row,low_vertex,to_high_vertex;"
                     ".reg " WORD "nonresidue,weight<2>,selector<3>;"
                     "setp.eq.u32 is_lowest,%0,0; setp.eq.u32 is_third,%2,3;" EACH_COEFFICIENT(SET_UP_LANE)
                     :
                     : "r"(k), "n"(EXT_DEGREE), "r"(place.point_index));
        BIND_64("own_job", job);
        BIND_32("pitch", job->columns.pitch);
        BIND_64("own_constants", (const fp *)job->constants + k);
        BIND_64("to_high_vertex",
                DEGREE <= 3 && place.point_index < 2 ? 0 : job->look.vertex_step * sizeof(ext));
        BIND_WORD("nonresidue", FP_CONSTANT(EXT_NONRESIDUE));
        BIND_WORD("weight0", at.weights[0]);
        BIND_WORD("weight1", at.weights[1]);
    }

    METHOD fp own(const ext *value) { return value->FP_COEFFICIENTS[k]; }

    /* The assembler drops those that the code does not read. */
    METHOD fp selector(unsigned index, uint64_t row) {
        fp vertices[] = {own(selector_address(&job->selectors, index, row)),
                         own(selector_address(&job->selectors, index, row + job->look.vertex_step))};
        return weigh<2>(vertices, at.weights);
    }

    /* Every thread takes all turns, so that the assembler sees that no warp diverges. Beyond the end it
     * repeats the last subcube, and adds nothing. */
    METHOD bool start_turn() {
        subcube = min_u64(place.subcube, job->threads.end_subcube - 1);
        uint64_t row = vertex_row(&job->look, subcube, 0);
        uint64_t low_row = DEGREE <= 3 && place.point_index == 1 ? row + job->look.vertex_step : row;
        BIND_64("first_row", row);
        BIND_64("low_vertex", (const fp *)(job->columns.folded + low_row) + k);
        BIND_WORD("selector0", selector(0, row));
        BIND_WORD("selector1", selector(1, row));
        BIND_WORD("selector2", selector(2, row));
        return turns_left-- > 0;
    }

    METHOD fp mul(fp a, fp b) {
        asm volatile(WIDE_MUL("%0", "%0", "%1") : "+" WORD_OPERAND(a) : WORD_OPERAND(b));
        return a;
    }

    METHOD fp eq() {
        uint64_t index = row_map_at(job->rest, subcube), low_entries = power_of_two(job->rest_variables / 2);
        return mul(own(job->eq_factors + (index & (low_entries - 1))),
                   own(job->eq_factors + low_entries + (index >> job->rest_variables / 2)));
    }

    METHOD void end_turn(ext totals, bool has_first_piece) {
        fp value = ext_get(totals, 0);
        UNROLL
        for (unsigned i = 1; i < EXT_DEGREE; i++) {
            fp sent = k + i < EXT_DEGREE ? ext_get(totals, i) : fp_mul_nonresidue(ext_get(totals, i));
            value = fp_add(value, __shfl_sync(~0u, sent, k - i, EXT_DEGREE));
        }
        if (has_first_piece)
            value = fp_sub(value, own(&job->at_zero));
        if (job->eq_factors)
            value = mul(value, eq());
        sum = fp_add(sum, subcube == place.subcube ? value : 0);
        place.subcube += place.stride;
    }

    METHOD void finish() {
        for (unsigned distance = 1; distance < place.lanes; distance *= 2)
            sum = fp_add(sum, __shfl_xor_sync(~0u, sum, distance * EXT_DEGREE));
        constexpr unsigned limbs = ELEMENT_LIMBS / EXT_DEGREE;
        for (unsigned limb = 0; limb < limbs && place.lane == 0; limb++)
            add_limb(job, place, k * limbs + limb, (uint32_t)((uint64_t)sum >> 32 * limb));
    }
};
