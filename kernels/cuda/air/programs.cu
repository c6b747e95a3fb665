/* Each tall program runs its machine code, if there is any, in
 * launches beside the others; the rest share one launch of the interpreter. */
#include "interpret.cuh"
#include "kernels/common/fold.h"
#include "kernels/cuda/runtime/streams.cuh"
#include "machine_code.cuh"
#include "preamble.cuh"
#include "programs.cuh"

#include <initializer_list>

/* Blocks that are short keep the last wave small, but a thread needs some turns to pay for its start and end.
 * So a program is spread over USUAL_WARPS, or over a wave for each of its tasks: those that run at once share
 * the caches. Its slices times its tasks, and thus the limbs that it adds to a word, are at most MOST_WARPS +
 * MAX_PIECES. */
enum { WAVE_WARPS = 1 << 12, USUAL_WARPS = 1 << 15, MOST_WARPS = 1 << 18 };

/* From about so many subcubes on, the launch of one module fills the GPU. */
enum { WIDE_SUBCUBES = 4096 };

/* With fewer, the interpreter gives each piece warps of its own. */
enum { AMPLE_WARPS = 1 << 14 };

/* How a kernel's threads take subcubes: several each, or one in several threads. */
struct thread_shape {
    unsigned block_threads, subcubes_at_once, subcube_threads;
};

/* `tasks` is the number of pieces or parts that get threads of their own. */
static thread_plan plan_threads(const table_pass *pass, const claim_pass *claim, uint64_t first, uint64_t end,
                                uint64_t tasks, thread_shape shape) {
    thread_plan plan = {first, end, 0, 0, summed_points(pass, claim), 0, 0};
    if (first == end || plan.points == 0)
        return plan;
    while (1u << plan.lane_bits <
           min_u64(divide_up(end - first, shape.subcubes_at_once), WARP_LANES / shape.subcube_threads))
        plan.lane_bits++;
    uint64_t tiles = divide_up(end - first, shape.subcubes_at_once << plan.lane_bits);
    uint64_t warps = min_u64(max_u64(tasks * WAVE_WARPS, USUAL_WARPS), MOST_WARPS);
    plan.slices = (unsigned)divide_up(tiles, divide_up(tiles * tasks * plan.points, warps));
    plan.turns = divide_up(tiles, plan.slices);
    plan.blocks = (unsigned)divide_up(
        (uint64_t)plan.slices * plan.points * shape.subcube_threads << plan.lane_bits, shape.block_threads);
    return plan;
}

static program_job job_of(const table_pass *pass, const claim_pass *claim, thread_plan threads) {
    sum_job sum = has_sums(pass) ? claim->sum : sum_job{};
    sample_store samples = pass->samples;
    if (pass->kind == PASS_SAMPLES)
        samples.data = sample_address(&samples, 0, sum.first_sample, 0);
    return {.columns = pass->columns,
            .next_places = pass->next_places,
            .look = pass->look,
            .samples = samples,
            .rest = pass->rest,
            .rest_variables = pass->rest_variables,
            .degree = claim->code.degree,
            .known = sum.known,
            .threads = threads,
            .constants = claim->constants,
            .eq_factors = sum.eq_point ? sum.eq_factors : NULL,
            .sums = pass->kind == PASS_CHECK ? claim->failure : sum.sums,
            .saw_bad_word = pass->saw_bad_word,
            .at_zero = sum.at_zero,
            .selectors = pass->selectors};
}

static uint64_t point_count(const table_pass *pass, const claim_pass *claim) {
    return pass->look.subcubes * summed_points(pass, claim);
}

static column_access access_of(const table_pass *pass) {
    if (pass->kind == PASS_SAMPLES)
        return pass->samples.tile_bits == MOST_TILE_BITS ? ACCESS_SAMPLES : ACCESS_NONE;
    if (pass->look.bits == 0 || pass->fold.bits > 0)
        return ACCESS_NONE;
    if (pass->columns.list)
        return unfolded_access(&pass->look, pass->columns.is_uniform);
    return pass->look.bits == 1 && pass->columns.pitch <= UINT32_MAX ? ACCESS_FOLDED : ACCESS_NONE;
}

/* They come first. */
static uint64_t subcubes_without_padding(const subcube_split *split) {
    uint64_t last_vertex = vertex_row(split, 0, (1u << split->bits) - 1);
    return min_u64(split->subcubes,
                   divide_up(split->rows - min_u64(split->rows, last_vertex), split->subcube_step));
}

/* The machine code that a pass runs as far as it is loaded, and how many of the subcubes that takes. */
struct compiled_work {
    machine_code *code;
    uint64_t subcubes;
};

static compiled_work compiled_work_of(backend *self, const table_pass *pass, const claim_pass *claim) {
    column_access access = access_of(pass);
    stored_program *program = access != ACCESS_NONE ? program_store_find(self, &claim->code) : NULL;
    machine_code *version = program ? &program->versions[access] : NULL;
    if (!version || !version->modules ||
        !(pass->always_runs_compiled || machine_code_pays(version, &claim->code, point_count(pass, claim))))
        return {};
    return {version, access == ACCESS_STORED ? pass->look.subcubes : subcubes_without_padding(&pass->look)};
}

/* Some pieces of a program, for the subcubes from one on. */
struct interpreted_work {
    uint32_t first_piece, end_piece;
    uint64_t first_subcube;
};

static void add_job(backend *self, interpreter_launch *launch, const table_pass *pass,
                    const claim_pass *claim, interpreted_work work) {
    const bytecode *code = &claim->code;
    unsigned at_once = subcubes_at_once(launch->kind);
    uint64_t end_subcube = end_subcube_of(pass, claim), pieces = work.end_piece - work.first_piece;
    uint64_t warps =
        (end_subcube - work.first_subcube) * summed_points(pass, claim) * pieces / (WARP_LANES * at_once);
    uint64_t together =
        min_u64(divide_up((uint64_t)PART_LENGTH * code->piece_count, code->length), warps / AMPLE_WARPS + 1);
    uint64_t tasks = divide_up(pieces, together);
    thread_plan threads =
        plan_threads(pass, claim, work.first_subcube, end_subcube, tasks, {INTERPRETER_THREADS, at_once, 1});
    const stored_program *program = threads.blocks ? program_store_find(self, code) : NULL;
    if (!program)
        return;
    interpreter_job job = {job_of(pass, claim, threads),
                           program->operations,
                           program->pieces,
                           work.first_piece,
                           work.end_piece,
                           (uint32_t)divide_up(pieces, tasks),
                           pass->fold,
                           {},
                           pass->kind,
                           pass->kind == PASS_OUTPUTS ? claim->outputs : output_store{}};
    prepare_weights(job.fold_weights, pass->weights, pass->fold.bits);
    launch->shared_bytes =
        max_u64(launch->shared_bytes, program->shared_slots * sizeof(ext) * INTERPRETER_THREADS);
    batch_add(self, &launch->jobs, job, threads.blocks * tasks);
}

/* Adjacent modules share a job if all of them are loaded, or none. */
static void add_interpreted(backend *self, interpreter_launch *launch, const table_pass *pass,
                            const claim_pass *claim) {
    compiled_work compiled = compiled_work_of(self, pass, claim);
    if (!compiled.code) {
        add_job(self, launch, pass, claim, {0, claim->code.piece_count, first_subcube_of(pass, claim)});
        return;
    }
    const code_module *first = compiled.code->modules, *end = first + compiled.code->module_count;
    for (const code_module *last = first; last < end; last++) {
        if (last + 1 < end && !last[1].kernel == !first->kernel)
            continue;
        add_job(self, launch, pass, claim,
                {first->layout.first_piece, last->layout.end_piece, first->kernel ? compiled.subcubes : 0});
        first = last + 1;
    }
}

/* Calls visit(pass, claim) for each program. The pass is as the program sees it, after a kept fold. */
template <typename Visit> static void for_each_program(const table_pass *passes, size_t count, Visit visit) {
    for (const table_pass *pass = passes; pass < passes + count; pass++) {
        table_pass folded = pass_after_fold(pass);
        for (const claim_pass *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++)
            if (!is_product(&claim->code))
                visit(&folded, claim);
    }
}

static bool has_work_for(interpreter_kind kind, const table_pass *pass, const bytecode *code) {
    if (kind == WIDE_INTERPRETER)
        return !is_unfolded(pass) || code->level == BASE_NEVER;
    return is_unfolded(pass) && kind == (pass->kind == PASS_SAMPLES ? SAMPLE_INTERPRETER
                                         : pass->look.bits == 0     ? ROW_INTERPRETER
                                                                    : SUBCUBE_INTERPRETER);
}

static bool spills(const bytecode *code) { return code->slots > SHARED_SLOTS; }

static interpreter_launch plan_interpreter(backend *self, const table_pass *passes, size_t count,
                                           interpreter_kind kind, bool has_scratch) {
    interpreter_launch launch = {kind, {}, 0, NULL, INT32_MAX};
    for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
        if (!has_work_for(kind, pass, &claim->code) || has_scratch != spills(&claim->code))
            return;
        add_interpreted(self, &launch, pass, claim);
        if (has_scratch) {
            launch.scratch = (ext *)pass->scratch;
            launch.most_blocks =
                min_u64(launch.most_blocks, pass->scratch_bytes / spilled_block_bytes(&claim->code));
        }
    });
    return launch;
}

static launch_width width_of(const table_pass *pass) {
    return pass->look.subcubes * max_u64(pass->samples.points / 4, 1) >= WIDE_SUBCUBES ? WIDE_LAUNCH
                                                                                       : NARROW_LAUNCH;
}

static void launch_compiled(backend *self, const table_pass *pass, const claim_pass *claim) {
    compiled_work work = compiled_work_of(self, pass, claim);
    if (!work.code)
        return;
    thread_shape shape = {COMPILED_BLOCK_THREADS, 1, access_of(pass) == ACCESS_FOLDED ? EXT_DEGREE : 1u};
    program_job job =
        job_of(pass, claim, plan_threads(pass, claim, 0, work.subcubes, work.code->parts, shape));
    for (size_t i = 0; job.threads.blocks > 0 && i < work.code->module_count; i++) {
        const code_module *each = &work.code->modules[i];
        if (each->kernel)
            launch_on(self, cuda_next_stream(self, width_of(pass)), (void (*)(program_job, bool))each->kernel,
                      (uint64_t)job.threads.blocks * each->layout.parts, COMPILED_BLOCK_THREADS, 0, job,
                      i == 0);
    }
}

void PER_FIELD(cuda_run_programs)(backend *self, const table_pass *passes, size_t count) {
    size_t modules = 0;
    bool is_wanted[INTERPRETER_KINDS][2] = {};
    for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
        if (machine_code *code = compiled_work_of(self, pass, claim).code) {
            machine_code_update(self, code, &claim->code, point_count(pass, claim));
            modules += code->module_count;
        }
        for (int kind = 0; kind < INTERPRETER_KINDS; kind++)
            is_wanted[kind][spills(&claim->code)] |= has_work_for((interpreter_kind)kind, pass, &claim->code);
    });
    preamble first = PER_FIELD(preamble_plan)(self, passes, count);
    interpreter_launch interpreted[2 * INTERPRETER_KINDS] = {};
    size_t launches = modules;
    for (int i = 0; i < 2 * INTERPRETER_KINDS; i++) {
        if (is_wanted[i / 2][i % 2])
            interpreted[i] = plan_interpreter(self, passes, count, (interpreter_kind)(i / 2), i % 2);
        launches += interpreted[i].jobs.count > 0;
    }
    descriptor_buffer_post(self);
    PER_FIELD(preamble_run)(self, &first);

    cuda_fork(self, launches);
    /* Launches that share the scratch share a stream. */
    for (const interpreter_launch &launch : interpreted) {
        if (launch.jobs.count == 0)
            continue;
        cudaStream_t stream = launch.scratch ? cuda_enter(self) : cuda_next_stream(self, WIDE_LAUNCH);
        PER_FIELD(cuda_interpret)(self, stream, &launch);
    }
    for (launch_width width : {WIDE_LAUNCH, NARROW_LAUNCH})
        if (modules > 0)
            for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
                if (width_of(pass) == width)
                    launch_compiled(self, pass, claim);
            });
    cuda_join(self);
}
