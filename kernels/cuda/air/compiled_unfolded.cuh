/* Generated code on stored columns. */
#pragma once

#include "compiled_base.cuh"

/* Of any layout. */
template <bool IS_EXT> DEVICE ext read_stored(const program_job *job, const point *at, uint32_t index) {
    column source = job->columns.list[index];
    source.data += at->first_row * source.stride;
    source.stride *= job->look.vertex_step;
    ext corners[MAX_CORNERS];
    fp largest = 0;
    UNROLL
    for (unsigned i = 0; i < MAX_CORNERS; i++) {
        corners[i] = column_load_below(&source, i, at->vertices, IS_EXT, source.is_aligned);
        watch_words(&largest, corners[i]);
    }
    report_words(job->saw_bad_word, largest);
    return column_convert(&source, weigh<MAX_CORNERS>(corners, at->weights), IS_EXT);
}

/* clang-format off */
#define CALL_READER(d, function, index) \
    "{" PASS("b64", "pa", "own_job") PASS("b64", "pb", "own_point") PASS("b32", "pc", index) \
    CALL(d, function, "pa,pb,pc") "}\n"

/* Leaves that of the subcube's first row in a dense column. */
#define ROW_ADDRESS(index, value_bytes) \
    ADDRESS("list", index, "column_bytes") "ld.global.nc.u64 address,[address];" \
    "mad.lo.u64 address,first_row," value_bytes ",address;"

CALLED_BY_TEXT ext read_base(const program_job *job, const point *at, uint32_t index) {
    return read_stored<false>(job, at, index);
}

CALLED_BY_TEXT ext read_wide(const program_job *job, const point *at, uint32_t index) {
    return read_stored<true>(job, at, index);
}

CALLED_BY_TEXT ext read_selector(const program_job *job, const point *at, uint32_t index) {
    return read_unstored<false>(job, *at, index);
}

CALLED_BY_TEXT ext read_pattern(const program_job *job, const point *at, uint32_t index) {
    return read_unstored<true>(job, *at, index);
}

#define COLUMN_W(d, index) NEW_WIDE(#d) CALL_READER(#d "_", "read_wide", #index)
#define SELECTOR_B(d, index) NEW_WORD(#d) CALL_READER("x", "read_selector", #index) WORD_MOVE(#d, "x0")
#define PATTERN_B(d, index) NEW_WORD(#d) CALL_READER("x", "read_pattern", #index) WORD_MOVE(#d, "x0")

#if defined(READS_APART)
#define LOAD_VERTEX(i) "ld.global.nc" WORD "x" i ",[address]; add.u64 address,address,vertex_bytes;"
#define LOAD_VERTICES LOAD_VERTEX("0") LOAD_VERTEX("1") LOAD_VERTEX("2") LOAD_VERTEX("3")
#elif EXT_DEGREE == 4
#define LOAD_VERTICES "ld.global.nc.v4.u32 {x0,x1,x2,x3},[address];"
#else
#define LOAD_VERTICES "ld.global.nc.v2.u64 {x0,x1},[address]; ld.global.nc.v2.u64 {x2,x3},[address+16];"
#endif

#ifdef READS_STORED
#define COLUMN_B(d, index) NEW_WORD(#d) CALL_READER("x", "read_base", #index) WORD_MOVE(#d, "x0")
#else
/* A new sum takes four products before it must be trimmed. */
#define ADD_VERTEX(i) "max" WORD "largest,largest,x" i ";" SUM_ADD_PRODUCT("sum", "x" i, "weight" i)
#define COLUMN_B(d, index) \
    NEW_WORD(#d) ROW_ADDRESS(#index, WORD_BYTES) LOAD_VERTICES SUM_CLEAR("sum") \
    ADD_VERTEX("0") ADD_VERTEX("1") ADD_VERTEX("2") ADD_VERTEX("3") SUM_TRIM("sum") SUM_REDUCE(#d, "sum")
#endif
/* clang-format on */

struct machine {
    const program_job *job;
    thread_place place;
    point on_grid;
    point *at; /* in memory, for the functions that the text calls */
    ext sum = element_zero();

    METHOD machine(const program_job *shared, unsigned thread, point *buffer)
        : job(shared), place(place_of_thread(job, thread, 1)), on_grid(point_of(job, place.point_index)),
          at(buffer) {
        asm volatile(".reg .u32 column_bytes; .reg .u64 own_job,own_point,list,first_row,vertex_bytes;"
                     ".reg " WORD "largest,weight<4>;");
        BIND_32("column_bytes", sizeof(column));
        BIND_64("own_job", job);
        BIND_64("own_point", at);
        BIND_64("list", job->columns.list);
        BIND_64("vertex_bytes", job->look.vertex_step * sizeof(fp));
        declare_unit();
        BIND_WORD("largest", 0);
        BIND_WORD("weight0", uniform_weight(0));
        BIND_WORD("weight1", uniform_weight(1));
        BIND_WORD("weight2", uniform_weight(2));
        BIND_WORD("weight3", uniform_weight(3));
    }

    /* It also brings a vertex of uniform columns to the internal form. */
    METHOD fp uniform_weight(unsigned vertex) {
        return job->columns.is_canonical ? fp_from_canonical(on_grid.weights[vertex])
                                         : on_grid.weights[vertex];
    }

    METHOD bool start_turn() {
        *at = point_in_subcube(job, on_grid, place.subcube);
        BIND_64("first_row", at->first_row);
        return place.subcube < job->threads.end_subcube;
    }

    METHOD void end_turn(ext totals, bool has_first_piece) {
        sum = ext_add(sum, summand_of(job, totals, place.subcube, has_first_piece));
        place.subcube += place.stride;
    }

    METHOD void finish() {
        fp largest;
        asm volatile(WORD_MOVE("%0", "largest") : "=" WORD_OPERAND(largest));
        report_words(job->saw_bad_word, largest);
        add_to_sums(job, place, sum);
    }
};
