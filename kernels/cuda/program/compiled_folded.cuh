/* Generated code on folded columns, where all values but the literals lie in the extension. EXT_DEGREE adjacent
 * threads take one group, each one coefficient of every value. So the code is about as short as that for base
 * values, and needs as few registers. Only a product crosses lanes; all lanes of a warp must run it. */
#pragma once

#include "point.cuh"
#include "words.cuh"

/* This thread's coefficient. */
struct wide {
    fp word;
};

constexpr bool ADDS = DEGREE <= 3; /* see on_line */

struct machine {
    const program_job *job;
    unsigned k = threadIdx.x % EXT_DEGREE;
    thread_place place;
    point at;
    uint64_t turns_left, group;
    const ext *constants;
    const char *members[2]; /* this thread's words in column 0 */
    uint32_t pitches[2];    /* equal, but one product for both addresses would be slower */
    fp lowest_mask, third_point_mask;
    ext_sum total; /* of this turn's outputs, and still to be multiplied by x^k */
    fp sum = 0;

    METHOD machine(const program_job *shared, unsigned thread)
        : job(shared), place(place_of_thread(job, thread / EXT_DEGREE, 1)), at(point_of(job, place.point_index)),
          turns_left(job->threads.turns), lowest_mask(k == 0 ? ~(fp)0 : 0),
          third_point_mask(at.weights[1] == FP_CONSTANT(3) ? ~(fp)0 : 0) {}

    /* Every thread takes all turns, so that the assembler sees that no warp diverges. Beyond the end it repeats the
     * last group, and adds nothing. */
    METHOD bool start_turn() {
        group = min_u64(place.group, job->threads.end_group - 1);
        at.first_row = grouping_row(&job->look, group, 0);
        const ext *low = job->columns.folded + at.first_row, *high = low + job->look.member_step;
        members[0] = (const char *)(ADDS && at.weights[1] == FP_ONE ? high : low) + k * sizeof(fp);
        members[1] = (const char *)(ADDS && at.weights[1] == 0 ? low : high) + k * sizeof(fp);
        total = ext_sum_zero();
        return turns_left-- > 0;
    }

    METHOD void end_turn(bool has_first_piece) {
        wide value = outcome();
        if (has_first_piece)
            value = sub(value, load(&job->at_zero));
        if (job->eq_factors)
            value = mul(value, eq());
        sum = word_add(sum, group == place.group ? value.word : 0);
        place.group += place.stride;
    }

    METHOD void finish() {
        for (unsigned distance = 1; distance < place.lanes; distance *= 2)
            sum = word_add(sum, __shfl_xor_sync(~0u, sum, distance * EXT_DEGREE));
        constexpr unsigned limbs = ELEMENT_LIMBS / EXT_DEGREE;
        for (unsigned limb = 0; limb < limbs && place.lane == 0; limb++)
            add_limb(job, place, k * limbs + limb, (uint32_t)((uint64_t)sum >> 32 * limb));
    }

    /* Otherwise all that follows from these would be worked out before the loops, and fill the registers. */
    METHOD void start_piece() {
        constants = (const ext *)opaque((uint64_t)job->constants);
        pitches[0] = opaque((uint32_t)job->columns.pitch);
        pitches[1] = opaque((uint32_t)job->columns.pitch);
    }

    METHOD fp coefficient(fp own, unsigned index) { return __shfl_sync(~0u, own, index, EXT_DEGREE); }

    METHOD fp times_nonresidue(fp a) {
        if constexpr (EXT_NONRESIDUE == 3)
            return word_add(word_add(a, a), a);
        else
            return word_mul(a, FP_CONSTANT(EXT_NONRESIDUE));
    }

    /* `wrapped` is times_nonresidue(own). */
    METHOD fp times_x(unsigned power, fp own, fp wrapped) {
        return power == 0 ? own : coefficient(k + power >= EXT_DEGREE ? wrapped : own, k - power);
    }

    METHOD wide add(wide a, wide b) { return {word_add(a.word, b.word)}; }

    METHOD wide sub(wide a, wide b) { return {word_sub(a.word, b.word)}; }

    /* A new sum takes four products before it must be trimmed. */
    METHOD wide mul(wide a, wide b) {
        fp wrapped = times_nonresidue(a.word);
        fp_sum product = fp_sum_zero();
#define OF(i) product = word_sum_add_product(product, times_x(i, a.word, wrapped), coefficient(b.word, i))
        EACH_COEFFICIENT(OF);
#undef OF
        return {word_sum_reduce(word_sum_trim(product))};
    }

    METHOD wide add(wide a, fp literal) { return add(a, wide{literal & lowest_mask}); }

    METHOD wide sub(wide a, fp literal) { return sub(a, wide{literal & lowest_mask}); }

    METHOD wide sub(fp literal, wide b) { return sub(wide{literal & lowest_mask}, b); }

    METHOD wide mul(wide a, fp literal) { return {word_mul(a.word, literal)}; }

    METHOD wide load(const ext *value) { return {value->FP_COEFFICIENTS[k]}; }

    METHOD uint32_t next(uint32_t index) { return __ldg(job->next_places + index); }

    METHOD wide constant(uint32_t index) { return {__ldg((const fp *)(constants + index) + k)}; }

    METHOD wide weighted(fp low, fp high) {
        return {word_sum_reduce(word_sum_add_product(word_product(low, at.weights[0]), high, at.weights[1]))};
    }

    METHOD wide selector(unsigned index) {
        return weighted(load(selector_address(&job->selectors, index, at.first_row)).word,
                        load(selector_address(&job->selectors, index, at.first_row + job->look.member_step)).word);
    }

    /* Low degrees go by additions: point 2 is one slope past the high member, and point 3 two. At 0 and 1
     * both members are the same one. */
    METHOD wide on_line(fp low, fp high) {
        if constexpr (!ADDS)
            return weighted(low, high);
        fp slope = word_sub(high, low), value = word_add(high, slope);
        return {DEGREE < 3 ? value : word_add(value, slope & third_point_mask)};
    }

    METHOD fp member(unsigned i, uint32_t index) {
        const fp *address;
        asm("mad.wide.u32 %0, %1, %2, %3;"
            : "=l"(address)
            : "r"(index * (uint32_t)sizeof(ext)), "r"(pitches[i]), "l"(members[i]));
        return __ldg(address);
    }

    METHOD wide ext_column(uint32_t index) { return on_line(member(0, index), member(1, index)); }

    METHOD void output(wide value, uint32_t index) {
        total = plus_weighted(total, value.word, load_words(constants + index));
    }

    METHOD void output(fp literal, uint32_t index) { output(wide{literal & lowest_mask}, index); }

    /* The sum of the weighted outputs. */
    METHOD wide outcome() {
        fp value = 0, own;
#define OF(i) (own = word_sum_reduce(total.coefficients[i]), value = word_add(value, times_x(i, own, times_nonresidue(own))))
        EACH_COEFFICIENT(OF);
#undef OF
        return {value};
    }

    METHOD wide eq() {
        uint64_t index = row_map_at(job->rest, group), low_entries = power_of_two(job->rest_variables / 2);
        return mul(load(job->eq_factors + (index & (low_entries - 1))),
                   load(job->eq_factors + low_entries + (index >> job->rest_variables / 2)));
    }
};
