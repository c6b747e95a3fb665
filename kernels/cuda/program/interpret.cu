/* The kernel for any program. */
#include "kernels/sweep/leaf.h"
#include "machines.cuh"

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

/* The whole warp calls this. Where many rows fail, the first lane's is mostly the first of all, and spares
 * the others their turn at the word. */
DEVICE void report_failures(uint64_t *word, uint64_t own_key) {
    uint32_t failing = warp_ballot(own_key != 0);
    if (failing && own_key >= warp_broadcast(own_key, first_lane(failing)))
        raise_word(word, own_key);
}

/* The next instruction is fetched meanwhile. A search raises `failure` to the key of what it finds. */
template <typename Machine>
DEVICE ext run_piece(Machine machine, stored_piece part, uint64_t group, uint64_t *failure) {
    const program_job *job = &machine.job->common;
    const instruction *upcoming = machine.job->instructions + part.first;
    const ext *constants = job->constants;
    bool sums = job_has_sums(job);
    ext_sum total = ext_sum_zero();
    if (part.first_read != NO_READ)
        machine.ask_for(part.first_read);
    instruction next = fetch(upcoming);
    for (uint32_t left = part.end - part.first; left > 0; left--) {
        instruction step = next;
        next = fetch(++upcoming);
        if (is_arithmetic(step.op)) {
            machine.slot(step.slot) = machine.apply(step, machine.slot(step.a), machine.slot(step.b));
        } else if (step.op == OP_COLUMN || step.op == OP_NEXT) {
            machine.slot(step.slot) = machine.take(step);
            if (step.b != NO_READ)
                machine.ask_for(step.b);
        } else if (step.op == OP_LITERAL) {
            machine.slot(step.slot) = machine.narrow(ext_from_base((fp)literal_word(step)));
        } else if (step.op != OP_OUTPUT) {
            machine.slot(step.slot) = machine.narrow(
                step.op == OP_CONSTANT ? constants[step.a] : read_selector(job, machine.at, step.a));
        } else if (sums || (machine.job->leaves.denominators && !is_count(step))) {
            add_weighted(&total, machine.slot(step.a), load_element(constants + step.b));
        } else if (machine.job->leaves.denominators) {
            store_leaf(&machine.job->leaves, step, group, machine.widen(machine.slot(step.a)),
                       ext_add(ext_sum_reduce(&total), load_element(constants + step.b)));
            total = ext_sum_zero();
        } else if (machine.job->outputs.values) {
            store_output(&machine.job->outputs, step, group, machine.widen(machine.slot(step.a)));
        } else if (!machine.is_zero(machine.slot(step.a))) {
            *failure = max_u64(*failure, failure_key(row_map_at(job->rest, group), step.b));
        }
    }
    report_words(job->saw_bad_word, machine.largest);
    return ext_sum_reduce(&total);
}

template <interpreter_kind KIND, typename Machine>
static __global__ void __launch_bounds__(INTERPRETER_THREADS, KIND == BASE_INTERPRETER ? 14 : 8)
    interpret_kernel(const posted_batch<interpreter_job> jobs, ext *scratch) {
    extern __shared__ ext shared_slots[];
    for (uint64_t task = blockIdx.x; task < jobs.blocks; task += gridDim.x) {
        uint64_t block = task;
        const interpreter_job *job = &jobs.job_of(&block);
        const program_job *common = &job->common;
        uint32_t index = (uint32_t)block / common->threads.blocks;
        unsigned thread = (uint32_t)block % common->threads.blocks * INTERPRETER_THREADS + threadIdx.x;
        stored_piece part = job->pieces[index];
        bool is_base = common->columns.list && job->fold.bits == 0 && part.level < BASE_NEVER;
        if (KIND != SPILLING_INTERPRETER && is_base != (KIND == BASE_INTERPRETER))
            continue;
        uint64_t failure = 0;
        sum_over_groups(common, thread, index == 0, [&](point at, uint64_t group) {
            return run_piece(Machine(job, at, shared_slots, scratch), part, group, &failure);
        });
        report_failures(common->sums, failure);
    }
}

void PER_FIELD(cuda_interpret)(backend *self, cudaStream_t stream, const interpreter_launch *planned) {
    static void (*const kernels[INTERPRETER_KINDS])(posted_batch<interpreter_job>, ext *) = {
        interpret_kernel<BASE_INTERPRETER, base_machine>,
        interpret_kernel<WIDE_INTERPRETER, wide_machine<false>>,
        interpret_kernel<SPILLING_INTERPRETER, wide_machine<true>>};
    launch_on(self, stream, kernels[planned->kind], min_u64(planned->jobs.blocks, planned->most_blocks),
              INTERPRETER_THREADS, planned->shared_bytes, posted(self, planned->jobs), planned->scratch);
}
