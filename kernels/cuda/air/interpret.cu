#include "interpret.cuh"
#include "kernels/common/output.h"
#include "machines.cuh"

/* Each lane of a warp fetches one operation, and hands it round in its turn. One at a time, every second
 * operation would be a miss of the cache, which the slots and the columns leave little of. */
struct operation_batch {
    uint4 own;

    METHOD void fetch(const operation *all, uint32_t first, uint32_t end) {
        own = __ldg((const uint4 *)all + min(first + lane_index(), end - 1));
    }

    METHOD operation head(unsigned lane) const {
        return {__shfl_sync(~0u, own.x, lane), __shfl_sync(~0u, own.y, lane), {}};
    }

    METHOD uint32_t word(unsigned lane, unsigned index) const {
        return __shfl_sync(~0u, index ? own.w : own.z, lane);
    }
};

/* A thread's slots, by their address in shared memory. With a pointer, the compiler would work that out anew
 * for every access. */
struct slot_file {
    static_assert(ELEMENT_LIMBS == 4, "a slot is one vector of four words");
    uint32_t first;

    METHOD uint32_t address(uint32_t index) const {
        return first + index * INTERPRETER_THREADS * sizeof(ext);
    }

    METHOD void read_if(uint32_t flag, ext &value, uint32_t index) const {
        asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p ld.shared.v4.u32 {%0,%1,%2,%3}, [%4];}"
                     : "+r"(value.limbs[0]), "+r"(value.limbs[1]), "+r"(value.limbs[2]), "+r"(value.limbs[3])
                     : "r"(address(index)), "r"(flag));
    }

    METHOD void write_if(uint32_t flag, ext value, uint32_t index) const {
        asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p st.shared.v4.u32 [%4], {%0,%1,%2,%3};}"
                     :
                     : "r"(value.limbs[0]), "r"(value.limbs[1]), "r"(value.limbs[2]), "r"(value.limbs[3]),
                       "r"(address(index)), "r"(flag));
    }
};

DEVICE ext as_ext(fp value) { return ext_from_base(value); }

DEVICE ext as_ext(ext value) { return value; }

/* The whole warp calls this. Where many rows fail, the first lane's is mostly the first of all, and spares
 * the others their turn at the word. */
DEVICE void report_failures(uint64_t *word, uint64_t own_key) {
    uint32_t failing = warp_ballot(own_key != 0);
    if (failing && own_key >= warp_broadcast(own_key, first_lane(failing)))
        raise_word(word, own_key);
}

/* A thread at the subcubes of one turn. */
template <typename Machine> struct interpreter {
    static constexpr unsigned SUBCUBES = Machine::SUBCUBES;
    const interpreter_job *job;
    Machine machine;
    slot_file slots;
    ext *scratch;
    const ext *constants;
    bool weighs; /* the outputs */
    operation_batch batch;
    unsigned current; /* the lane that holds the operation */
    ext_sum totals[SUBCUBES];
    uint64_t failure = 0; /* the key of what a search has found */

    METHOD interpreter(const interpreter_job *own, const thread_place &place, point at, slot_file shared,
                       ext *spare)
        : job(own), machine(own, place, at), slots(shared), scratch(spare), constants(job->common.constants),
          weighs(job_has_sums(&job->common)) {
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            totals[g] = ext_sum_zero();
    }

    /* The address is not worked out ahead of the branch that needs it. */
    METHOD ext &spilled(uint32_t index) {
        return scratch[((uint64_t)opaque(index) * gridDim.x + blockIdx.x) * INTERPRETER_THREADS +
                       threadIdx.x];
    }

    METHOD bool has_subcube(unsigned g) { return machine.subcube(g) < job->common.threads.end_subcube; }

    METHOD ext take_column(operation step) {
        ext value = machine.take();
        if (operand_index(step) != NO_READ)
            machine.ask_for(operand_index(step));
        slots.write_if(operand_detail(step) != NO_SLOT, value, operand_detail(step));
        return value;
    }

    METHOD ext from_elsewhere(operation step) {
        uint32_t index = operand_index(step);
        if (operand_detail(step) == IN_SELECTORS)
            return machine.selector(index);
        return operand_detail(step) == IN_CONSTANTS ? load_element(constants + index) : spilled(index);
    }

    METHOD ext operand_of(operation step, ext accumulator) {
        ext operand = accumulator;
        slots.read_if(step.control & FROM_SLOT, operand, step.operand);
        if (!(step.control & (FROM_COLUMN | FROM_LITERAL | FROM_ELSEWHERE | IS_SCALED)))
            return operand;
        fp literal = batch.word(current, 0);
        if constexpr (sizeof(fp) > sizeof(uint32_t))
            literal |= (uint64_t)batch.word(current, 1) << 32;
        if (step.control & FROM_COLUMN)
            operand = take_column(step);
        else if (step.control & FROM_LITERAL)
            operand = machine.literal(literal);
        else if (step.control & FROM_ELSEWHERE)
            operand = from_elsewhere(step);
        return step.control & IS_SCALED ? ext_scale(operand, literal) : operand;
    }

    /* What a pass without sums does with an output. */
    METHOD void deliver(uint32_t output, unsigned g, ext value) {
        if (job->kind == PASS_OUTPUTS)
            store_output(&job->outputs, output, machine.subcube(g), value);
        else if (!element_equal(value, element_zero()))
            failure = max_u64(failure, failure_key(row_map_at(job->common.rest, machine.subcube(g)), output));
    }

    METHOD void output(ext values) {
        uint32_t output = batch.word(current, 0);
        if (weighs) {
            ext weight = load_element(constants + output);
            UNROLL
            for (unsigned g = 0; g < SUBCUBES; g++)
                add_weighted(&totals[g], machine.of_subcube(values, g), weight);
            return;
        }
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            if (has_subcube(g))
                deliver(output, g, as_ext(machine.of_subcube(values, g)));
    }

    METHOD void act(operation step, ext &accumulator) {
        slots.write_if(step.control & SAVES, accumulator, saved_to(step));
        ext operand = operand_of(step, accumulator);
        slots.read_if(step.control & LOADS_LEFT, accumulator, left_slot(step));
        if (step.control & DO_ADD)
            accumulator = ext_add(accumulator, operand);
        else if (step.control & DO_MUL)
            accumulator = machine.mul(step, accumulator, operand);
        else if (step.control & DO_SUB)
            accumulator = ext_sub(accumulator, operand);
        else if ((step.control & ACTION_FLAGS) == DO_LOAD)
            accumulator = operand;
        else if ((step.control & ACTION_FLAGS) == DO_OUTPUT)
            output(operand);
        else if ((step.control & ACTION_FLAGS) == DO_SUB_FROM)
            accumulator = ext_sub(operand, accumulator);
        else
            spilled(operand_index(step)) = accumulator;
    }

    /* The next batch is fetched meanwhile, and the next operation handed round. */
    METHOD void run(operation_piece piece) {
        operation_batch upcoming;
        upcoming.fetch(job->operations, piece.first, piece.end);
        if (piece.first_read != NO_READ)
            machine.ask_for(piece.first_read);
        ext accumulator = element_zero();
#pragma unroll 1
        for (uint32_t first = piece.first; first < piece.end; first += WARP_LANES) {
            batch = upcoming;
            upcoming.fetch(job->operations, first + WARP_LANES, piece.end);
            unsigned count = min(piece.end - first, WARP_LANES);
            operation next = batch.head(0);
#pragma unroll 1
            for (current = 0; current < count; current++) {
                operation step = next;
                next = batch.head(current + 1);
                act(step, accumulator);
            }
        }
    }

    METHOD ext summand(bool has_first_piece) {
        ext sum = element_zero();
        UNROLL
        for (unsigned g = 0; g < SUBCUBES; g++)
            if (has_subcube(g))
                sum = ext_add(sum, called_summand(&job->common, ext_sum_reduce(&totals[g]),
                                                  machine.subcube(g), has_first_piece));
        return sum;
    }

    CALLED ext called_summand(const program_job *job, ext value, uint64_t subcube, bool has_first_piece) {
        return summand_of(job, value, subcube, has_first_piece);
    }
};

template <typename Machine> DEVICE bool takes_piece(const interpreter_job *job, uint32_t index) {
    bool is_base = job->common.columns.list && job->fold.bits == 0 && job->pieces[index].level < BASE_NEVER;
    return is_base == (Machine::KIND != WIDE_INTERPRETER);
}

template <typename Machine>
DEVICE void run_block(const interpreter_job *job, uint32_t block, slot_file shared, ext *scratch) {
    const program_job *common = &job->common;
    uint32_t first = job->first_piece + block / common->threads.blocks * job->pieces_per_block;
    uint32_t end = min(first + job->pieces_per_block, job->end_piece);
    while (first < end && !takes_piece<Machine>(job, first))
        first++;
    if (first == end)
        return;
    thread_place place = place_of_thread(
        common, block % common->threads.blocks * INTERPRETER_THREADS + threadIdx.x, Machine::SUBCUBES);
    point at = point_of(common, place.point_index);
    ext sum = element_zero();
    uint64_t failure = 0;
    /* Every thread takes all turns, so that no warp diverges. */
    for (uint64_t turn = 0; turn < common->threads.turns; turn++, place.subcube += place.stride) {
        interpreter<Machine> runner(job, place, at, shared, scratch);
        for (uint32_t index = first; index < end; index++)
            if (takes_piece<Machine>(job, index))
                runner.run(job->pieces[index]);
        report_words(common->saw_bad_word, runner.machine.largest);
        failure = max_u64(failure, runner.failure);
        if (job_has_sums(common))
            sum = ext_add(sum, runner.summand(first == 0));
    }
    if (job_has_sums(common))
        add_to_sums(common, place, sum);
    else if (job->kind == PASS_CHECK)
        report_failures(common->sums, failure);
}

template <typename Machine>
static __global__ void __launch_bounds__(INTERPRETER_THREADS, 8)
    interpret_kernel(const posted_batch<interpreter_job> jobs, ext *scratch) {
    extern __shared__ ext shared_slots[];
    slot_file slots = {(uint32_t)__cvta_generic_to_shared(shared_slots + threadIdx.x)};
    slots.first =
        __shfl_sync(~0u, slots.first, lane_index()); /* or it would be worked out anew all the same */
    for (uint64_t task = blockIdx.x; task < jobs.blocks; task += gridDim.x) {
        uint64_t block = task;
        const interpreter_job *job = &jobs.job_of(&block);
        run_block<Machine>(job, (uint32_t)block, slots, scratch);
    }
}

void PER_FIELD(cuda_interpret)(backend *self, cudaStream_t stream, const interpreter_launch *planned) {
    static void (*const kernels[INTERPRETER_KINDS])(posted_batch<interpreter_job>, ext *) = {
        interpret_kernel<base_machine<1>>, interpret_kernel<base_machine<MAX_CORNERS>>,
        interpret_kernel<sample_machine>, interpret_kernel<wide_machine>};
    launch_on(self, stream, kernels[planned->kind], min_u64(planned->jobs.blocks, planned->most_blocks),
              INTERPRETER_THREADS, planned->shared_bytes, posted(self, planned->jobs), planned->scratch);
}
