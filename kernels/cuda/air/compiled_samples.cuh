/* Generated code on a skip's samples, in tiles of the full size. A column's place is then a constant. */
#pragma once

#include "compiled_base.cuh"

static_assert(1 << MOST_TILE_BITS == 32, "the text has the length of a line");

/* clang-format off */
#define LINE_ADDRESS(index) ADDRESS("samples", index, "(32*" WORD_BYTES ")")
#define COLUMN_B(d, index) NEW_WORD(#d) LINE_ADDRESS(#index) "ld.global.nc" WORD #d ",[address];"
#define LOAD_LINE(k, d) "ld.global.nc" WORD d k ",[address]; add.u64 address,address,plane_bytes;"
#define COLUMN_W(d, index) NEW_WIDE(#d) LINE_ADDRESS(#index) EACH_COEFFICIENT(LOAD_LINE, #d "_")
#define SELECTOR_B(d, index) "add.u32 t,first_selector," #index ";" COLUMN_B(d, t)
#define PATTERN_B SELECTOR_B

/* clang-format on */

/* A thread's turns take adjacent tiles. Those mostly share eq's second factor, which thus weighs their sum.
 */
struct machine {
    const program_job *job;
    thread_place place;
    uint64_t end;
    ext sum = element_zero(), partial_sum = element_zero();

    METHOD machine(const program_job *shared, unsigned thread, point *)
        : job(shared), place(place_of_thread(job, thread, 1)) {
        place.subcube = (place.subcube - place.lane) * job->threads.turns + place.lane;
        end = place.is_idle
                  ? 0
                  : min_u64(job->threads.end_subcube, place.subcube + job->threads.turns * place.lanes);
        asm volatile(".reg .u32 first_selector; .reg .u64 samples,plane_bytes;");
        BIND_32("first_selector", sampled_selector(&job->samples, 0));
        BIND_64("plane_bytes", sample_plane_bytes(&job->samples));
        declare_unit();
    }

    METHOD bool start_turn() {
        BIND_64("samples", sample_address(&job->samples, place.subcube, place.point_index, 0));
        return place.subcube < end;
    }

    METHOD void end_turn(ext totals, bool has_first_piece) {
        if (has_first_piece)
            totals = ext_sub(totals, job->at_zero);
        uint64_t index = row_map_at(job->rest, place.subcube);
        place.subcube += place.lanes;
        if (!job->eq_factors) {
            sum = ext_add(sum, totals);
            return;
        }
        unsigned low_bits = job->rest_variables / 2;
        const ext *highs = job->eq_factors + power_of_two(low_bits);
        ext low = load_element(job->eq_factors + (index & (power_of_two(low_bits) - 1)));
        partial_sum = ext_add(partial_sum, ext_mul(totals, low));
        if (place.subcube < end && row_map_at(job->rest, place.subcube) >> low_bits == index >> low_bits)
            return;
        sum = ext_add(sum, ext_mul(partial_sum, load_element(highs + (index >> low_bits))));
        partial_sum = element_zero();
    }

    METHOD void finish() { add_to_sums(job, place, sum); }
};
