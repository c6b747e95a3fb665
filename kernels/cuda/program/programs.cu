/* The programs of a pass, of all its tables. Each tall one runs its machine code, if there is any, in
 * launches beside the others; the rest share one launch of the interpreter. */
#include "interpret.cuh"
#include "kernels/cuda/field_kernels.cuh"
#include "preamble.cuh"
#include "store.cuh"

#include <initializer_list>

/* Many short blocks keep the last wave small. This also bounds a program's slices times its pieces or parts,
 * and thus the limbs that it adds to a word, by MOST_WARPS + MAX_PIECES. */
enum { MOST_WARPS = 1 << 18 };

/* From about so many groups on, the launch of one module fills the GPU. */
enum { WIDE_GROUPS = 4096 };

static thread_plan plan_threads(const table_pass *pass, const claim_pass *claim, uint64_t first, uint64_t end,
                                uint64_t pieces, unsigned block_threads) {
    thread_plan plan = {first, end, 0, summed_points(pass, claim), 0, 0};
    if (first == end || plan.points == 0)
        return plan;
    while (1u << plan.lane_bits < min_u64(end - first, WARP_LANES))
        plan.lane_bits++;
    uint64_t tiles = divide_up(end - first, WARP_LANES),
             turns = divide_up(tiles * pieces * plan.points, MOST_WARPS);
    plan.slices = (unsigned)divide_up(tiles, turns);
    plan.blocks = (unsigned)divide_up((uint64_t)plan.slices * plan.points << plan.lane_bits, block_threads);
    return plan;
}

static program_job job_of(const table_pass *pass, const claim_pass *claim, thread_plan threads) {
    return {.columns = pass->columns,
            .next_places = pass->next_places,
            .look = pass->look,
            .sample_step = pass->samples ? pass->look.groups : 0,
            .rest = pass->rest,
            .rest_variables = pass->rest_variables,
            .degree = claim->code.degree,
            .known = claim->known,
            .threads = threads,
            .constants = claim->constants,
            .eq_factors = claim->eq_point ? claim->eq_factors : NULL,
            .sums = claim->sums,
            .saw_bad_word = pass->saw_bad_word,
            .at_zero = claim->at_zero,
            .selectors = pass->selectors};
}

static uint64_t thread_count(const table_pass *pass, const claim_pass *claim) {
    return pass->look.groups * summed_points(pass, claim);
}

/* ACCESS_COUNT for a pass that machine code does not serve. */
static column_access access_of(const table_pass *pass, const claim_pass *claim) {
    const grouping *look = &pass->look;
    bool is_small =
        thread_count(pass, claim) < FEWEST_COMPILED_THREADS && claim->code.longest_piece < SLOW_PIECE;
    if (!has_sums(pass) || (is_small && !pass->always_runs_compiled))
        return ACCESS_COUNT;
    if (pass->samples)
        return ACCESS_SAMPLES;
    if (!pass->columns.list && pass->fold.bits == 0)
        return look->bits == 1 ? ACCESS_FOLDED : ACCESS_COUNT;
    if (!is_unfolded(pass))
        return ACCESS_COUNT;
    /* Padding in high order may leave few whole groups. */
    bool is_apart = look->group_step == 1 && look->rows == look->groups * MAX_CORNERS;
    if (!pass->columns.is_uniform || look->bits < 2 || (look->group_step == 1 && !is_apart))
        return ACCESS_STORED;
    return is_apart ? ACCESS_APART : ACCESS_QUADS;
}

/* They come first. */
static uint64_t groups_without_padding(const grouping *split) {
    uint64_t last_member = grouping_row(split, 0, (1u << split->bits) - 1);
    return min_u64(split->groups,
                   divide_up(split->rows - min_u64(split->rows, last_member), split->group_step));
}

/* The machine code that is ready for a pass, and how many of the groups it takes. */
struct compiled_share {
    const machine_code *code;
    uint64_t groups;
};

static compiled_share compiled_share_of(backend *self, const table_pass *pass, const claim_pass *claim) {
    column_access access = access_of(pass, claim);
    const stored_program *program = access < ACCESS_COUNT ? cuda_find_program(self, &claim->code) : NULL;
    if (!program || program->versions[access].state != CODE_READY)
        return {};
    return {&program->versions[access],
            access == ACCESS_STORED ? pass->look.groups : groups_without_padding(&pass->look)};
}

static void add_interpreted(backend *self, interpreter_launch *launch, const table_pass *pass,
                            const claim_pass *claim) {
    const bytecode *code = &claim->code;
    uint64_t first_group = claim->outputs.first + compiled_share_of(self, pass, claim).groups;
    thread_plan threads = plan_threads(pass, claim, first_group, end_group_of(pass, claim), code->piece_count,
                                       INTERPRETER_THREADS);
    const stored_program *program = threads.blocks ? cuda_find_program(self, code) : NULL;
    if (!program)
        return;
    interpreter_job job = {job_of(pass, claim, threads),
                           program->instructions,
                           (const stored_piece *)(program->instructions + code->length),
                           pass->fold,
                           {},
                           claim->leaves,
                           claim->outputs};
    prepare_weights(job.fold_weights, pass->weights, pass->fold.bits);
    size_t value_bytes = launch->kind == BASE_INTERPRETER ? sizeof(fp) : sizeof(ext);
    launch->shared_bytes =
        max_u64(launch->shared_bytes, min_u64(code->slots, SHARED_SLOTS) * value_bytes * INTERPRETER_THREADS);
    batch_add(self, &launch->jobs, job, (uint64_t)threads.blocks * code->piece_count);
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
    bool has_base_values = is_unfolded(pass);
    if (code->slots > SHARED_SLOTS)
        return kind == SPILLING_INTERPRETER;
    return kind == BASE_INTERPRETER
               ? has_base_values
               : kind == WIDE_INTERPRETER && (!has_base_values || code->level == BASE_NEVER);
}

static interpreter_launch plan_interpreter(backend *self, const table_pass *passes, size_t count,
                                           interpreter_kind kind) {
    interpreter_launch launch = {kind, {}, 0, NULL, INT32_MAX};
    for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
        if (!has_work_for(kind, pass, &claim->code))
            return;
        add_interpreted(self, &launch, pass, claim);
        if (kind == SPILLING_INTERPRETER) {
            launch.scratch = (ext *)pass->scratch;
            launch.most_blocks =
                min_u64(launch.most_blocks, pass->scratch_bytes / spilled_block_bytes(&claim->code));
        }
    });
    return launch;
}

static launch_width width_of(const table_pass *pass) {
    return pass->look.groups * max_u64(pass->samples / 4, 1) >= WIDE_GROUPS ? WIDE_LAUNCH : NARROW_LAUNCH;
}

static void launch_compiled(backend *self, const table_pass *pass, const claim_pass *claim) {
    compiled_share share = compiled_share_of(self, pass, claim);
    if (!share.code)
        return;
    program_job job = job_of(
        pass, claim, plan_threads(pass, claim, 0, share.groups, share.code->parts, COMPILED_BLOCK_THREADS));
    for (size_t i = 0; job.threads.blocks > 0 && i < share.code->module_count; i++) {
        const loaded_module *each = &share.code->modules[i];
        launch_on(self, cuda_next_stream(self, width_of(pass)), (void (*)(program_job, bool))each->kernel,
                  (uint64_t)job.threads.blocks * each->parts, COMPILED_BLOCK_THREADS, 0, job, i == 0);
    }
}

void PER_FIELD(cuda_run_programs)(backend *self, const table_pass *passes, size_t count) {
    cuda_trim_programs(self);
    for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
        column_access access = access_of(pass, claim);
        if (access < ACCESS_COUNT &&
            (thread_count(pass, claim) >= FEWEST_SEEKING_THREADS || pass->always_runs_compiled))
            cuda_want_machine_code(self, FIELD_ID, &claim->code, access, thread_count(pass, claim));
    });
    preamble first = PER_FIELD(cuda_plan_preamble)(self, passes, count);
    interpreter_launch interpreted[INTERPRETER_KINDS];
    size_t launches = 0;
    for (int kind = 0; kind < INTERPRETER_KINDS; kind++) {
        interpreted[kind] = plan_interpreter(self, passes, count, (interpreter_kind)kind);
        launches += interpreted[kind].jobs.count > 0;
    }
    cuda_board_post(self);
    PER_FIELD(cuda_run_preamble)(self, &first);

    for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
        const machine_code *code = compiled_share_of(self, pass, claim).code;
        launches += code ? code->module_count : 0;
    });
    cuda_fork(self, launches);
    for (const interpreter_launch &launch : interpreted)
        if (launch.jobs.count > 0)
            PER_FIELD(cuda_interpret)(self, cuda_next_stream(self, WIDE_LAUNCH), &launch);
    for (launch_width width : {WIDE_LAUNCH, NARROW_LAUNCH})
        for_each_program(passes, count, [&](const table_pass *pass, const claim_pass *claim) {
            if (width_of(pass) == width)
                launch_compiled(self, pass, claim);
        });
    cuda_join(self);
}
