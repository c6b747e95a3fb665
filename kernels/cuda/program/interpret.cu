/* The kernel for any program. */
#include "interpret.cuh"
#include "kernels/sweep/fold.h"
#include "point.cuh"

/* A thread's slots: the first in shared memory, and with SPILLS any others in scratch. */
template <typename Value, bool SPILLS> struct slot_file {
    Value *shared;
    ext *scratch;

    __device__ Value &operator[](uint32_t slot) const {
        if (SPILLS && slot >= SHARED_SLOTS)
            return *(Value *)&scratch[(uint64_t)(slot - SHARED_SLOTS) * gridDim.x * INTERPRETER_THREADS];
        return shared[slot * INTERPRETER_THREADS];
    }
};

static __device__ __noinline__ ext read_any(const interpreter_job *job, point at, uint32_t index) {
    column source = column_at(&job->common.columns, index);
    fp largest = 0;
    ext corners[MAX_CORNERS] = {};
#pragma unroll 1
    for (unsigned i = 0; i < at.members; i++)
        corners[i] = fold_row_by(&job->fold, job->fold_weights, &source,
                                 at.first_row + i * job->common.look.member_step, &largest);
    report_words(job->common.saw_bad_word, largest);
    return weigh<MAX_CORNERS>(corners, at.weights);
}

/* What a thread keeps in registers of its job, and the arithmetic of a piece that stays in the base field. */
struct base_machine {
    typedef fp value;
    const interpreter_job *job;
    program_job common;
    point at;
    fp largest;

    __device__ fp column(uint32_t index) {
        return ext_get(read_stored<false>(&common, at, index, &largest), 0);
    }

    __device__ fp narrow(ext wide) { return ext_get(wide, 0); }

    __device__ bool is_zero(fp a) { return a == 0; }

    __device__ fp apply(instruction step, fp a, fp b) {
        return step.op == OP_ADD ? fp_add(a, b) : step.op == OP_SUB ? fp_sub(a, b) : fp_mul(a, b);
    }
};

struct ext_machine {
    typedef ext value;
    const interpreter_job *job;
    program_job common;
    point at;
    fp largest;
    value_level base_up_to;
    bool reads_folded;

    __device__ ext column(uint32_t index) {
        if (!reads_folded)
            return read_any(job, at, index);
        return common.look.bits == 2 ? read_folded<4>(&common, at, index)
                                     : read_folded<2>(&common, at, index);
    }

    __device__ ext narrow(ext wide) { return wide; }

    __device__ bool is_zero(ext a) { return element_equal(a, element_zero()); }

    __device__ ext apply(instruction step, ext a, ext b) {
        if (step.op == OP_MUL)
            return ext_mul_typed(a, step.a_level <= base_up_to, b, step.b_level <= base_up_to);
        return step.op == OP_ADD ? ext_add(a, b) : ext_sub(a, b);
    }
};

DEVICE instruction fetch(const instruction *address) {
    uint4 words = __ldg((const uint4 *)address);
    return {(uint8_t)words.x,
            (uint8_t)(words.x >> 8),
            (uint8_t)(words.x >> 16),
            (uint8_t)(words.x >> 24),
            words.y,
            words.z,
            words.w};
}

/* The instruction after this one is fetched meanwhile; a piece ends with an output, which is fetched twice.
 */
template <typename Machine, typename Slots>
DEVICE ext run_piece(Machine machine, Slots slots, code_piece part, uint64_t group) {
    const program_job *job = &machine.job->common;
    const instruction *steps = machine.job->instructions;
    ext_sum total = ext_sum_zero();
    instruction next = fetch(steps + part.first);
    for (uint32_t at = part.first + 1; at <= part.end; at++) {
        instruction step = next;
        next = fetch(steps + min_u32(at, part.end - 1));
        if (is_arithmetic(step.op)) {
            slots[step.slot] = machine.apply(step, slots[step.a], slots[step.b]);
        } else if (step.op == OP_COLUMN || step.op == OP_NEXT) {
            slots[step.slot] = machine.column(step.op == OP_NEXT ? job->next_places[step.a] : step.a);
        } else if (step.op == OP_LITERAL) {
            slots[step.slot] = machine.narrow(ext_from_base((fp)literal_word(step)));
        } else if (step.op != OP_OUTPUT) {
            slots[step.slot] = machine.narrow(
                step.op == OP_CONSTANT ? job->constants[step.a] : read_selector(job, machine.at, step.a));
        } else if (machine.common.look.bits > 0) {
            add_output(&total, &machine.common, slots[step.a], step.b);
        } else if (!machine.is_zero(slots[step.a])) {
            uint64_t key = failure_key(row_map_at(job->rest, group), step.b);
            if (key > *(volatile uint64_t *)job->sums)
                atomicMax((unsigned long long *)job->sums, key);
        }
    }
    report_words(job->saw_bad_word, machine.largest);
    return ext_sum_reduce(&total);
}

template <bool SPILLS>
static __global__ void __launch_bounds__(INTERPRETER_THREADS, 8)
    interpret_kernel(const posted_batch<interpreter_job> jobs, ext *scratch) {
    extern __shared__ ext shared_slots[];
    if (SPILLS)
        scratch += blockIdx.x * INTERPRETER_THREADS + threadIdx.x;
    for (uint64_t task = blockIdx.x; task < jobs.blocks; task += gridDim.x) {
        uint64_t block = task;
        const interpreter_job *job = &jobs.job_of(&block);
        const program_job *common = &job->common;
        uint32_t index = (uint32_t)block / common->threads.blocks;
        unsigned thread = (uint32_t)block % common->threads.blocks * INTERPRETER_THREADS + threadIdx.x;
        code_piece part = job->pieces[index];
        bool is_stored = common->columns.list, is_unfolded = is_stored && job->fold.bits == 0;
        sum_over_groups(common, thread, index == 0, [&](point at, uint64_t group) {
            if (is_unfolded && part.level < BASE_NEVER)
                return run_piece(base_machine{job, *common, at, 0},
                                 slot_file<fp, SPILLS>{(fp *)shared_slots + threadIdx.x, scratch}, part,
                                 group);
            ext_machine machine = {job,
                                   *common,
                                   at,
                                   0,
                                   is_unfolded ? BASE_UNTIL_FOLDED : BASE_ALWAYS,
                                   !is_stored && job->fold.bits == 0};
            return run_piece(machine, slot_file<ext, SPILLS>{shared_slots + threadIdx.x, scratch}, part,
                             group);
        });
        __syncthreads(); /* the next task may lay out the slots differently */
    }
}

void PER_FIELD(cuda_interpret)(backend *self, cudaStream_t stream, const interpreter_launch *planned) {
    launch_on(self, stream, planned->scratch ? interpret_kernel<true> : interpret_kernel<false>,
              min_u64(planned->jobs.blocks, planned->most_blocks), INTERPRETER_THREADS, planned->shared_bytes,
              posted(self, planned->jobs), planned->scratch);
}
