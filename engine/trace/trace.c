#include "trace.h"

#include "fill.h"

/* Loading reports its progress after so much. */
enum { SLAB_BYTES = 256 << 20 };

static cubesum_origin origin_in_place(const cubesum_context *context) {
    return source_origin_in_place(context->main != context->host);
}

/* Copies of `rows` of each source, or of each that is not `in_place` already. This gives the bytes of their
 * block, and describes them in `copies`, unless that is NULL. */
static size_t lay_out_copies(const trace *self, cubesum_source *copies, const char *block, uint64_t rows,
                             cubesum_origin in_place, bool copies_all) {
    size_t used = 0;
    FOR_EACH_SOURCE(source, self) {
        cubesum_source copy = *source;
        if (copies_all || copy.origin != in_place) {
            copy.origin = in_place;
            copy.row_stride = source_value_bytes(self->field, source);
            /* Each column starts where a 16-byte load can. */
            copy.column_stride = round_up(rows * copy.row_stride, sizeof(element));
            size_t offset = workspace_reserve(&used, copy.columns, copy.column_stride);
            copy.data = block ? block + offset : NULL;
        }
        if (copies)
            *copies++ = copy;
    }
    return used;
}

static size_t copy_bytes(const trace *self, cubesum_origin in_place) {
    return lay_out_copies(self, NULL, NULL, self->shard.rows, in_place, false);
}

cubesum_status trace_describe(trace *self, const planner *for_rank, const cubesum_source *sources,
                              size_t first, size_t count, cubesum_error *error) {
    bool is_gpu = for_rank->machine.is_gpu;
    cubesum_source *checked;
    ARENA_TRY(checked, for_rank->memory, count, error);
    self->sources = checked;
    self->source_count = count;
    for (size_t i = 0; i < count; i++) {
        CUBESUM_TRY(READ_SIZED(cubesum_source, &checked[i], sources, first + i, error));
        TRY_AT(source_check(&checked[i], self->field, self->shard, self->column_count, is_gpu, error), error,
               "source %zu", first + i);
        self->column_count += (uint32_t)checked[i].columns;
        self->row_bytes += checked[i].columns * source_value_bytes(self->field, &checked[i]);
    }
    self->copy_bytes = copy_bytes(self, source_origin_in_place(is_gpu));
    return CUBESUM_OK;
}

trace trace_on_machine(trace self, const machine *rank) {
    self.shard = shard_on_rank(self.shard, rank->rank, rank->ranks);
    self.copy_bytes = copy_bytes(&self, source_origin_in_place(rank->is_gpu));
    return self;
}

static cubesum_status copy_rows(cubesum_context *context, const trace *self, const cubesum_source *copy,
                                uint64_t first_copied, const cubesum_source *source, row_map window,
                                uint64_t rows, cubesum_error *error) {
    backend *main = context->main;
    char *out = (char *)copy->data + first_copied * copy->row_stride;
    uint32_t count = (uint32_t)source->columns;
    if (source->origin == CUBESUM_RANDOM) {
        random_columns job = {.out = out,
                              .pitch = copy->column_stride,
                              .rows = rows,
                              .count = count,
                              .is_ext = source->type == CUBESUM_EXT,
                              .seed = source->seed,
                              .height = self->shard.height,
                              .window = window,
                              .map = self->shard.map};
        backend_kernels(main, self->field)->generate(main, &job);
    } else if (source->origin == CUBESUM_DEVICE) {
        row_range to = {NULL, source_run(self->field, copy), {first_copied, 1, 1}};
        row_copy job = {to, {NULL, source_run(self->field, source), window}, rows, count, false};
        backend_kernels(main, self->field)->copy_rows(main, &job, 1);
    } else {
        fill_job job = {source, copy->row_stride, self->shard.map, rows, out, copy->column_stride, window};
        return fill_columns(context, &job, error);
    }
    return CUBESUM_OK;
}

static cubesum_status load_source(cubesum_context *context, const trace *self, const cubesum_source *copy,
                                  const cubesum_source *source, cubesum_error *error) {
    uint64_t row_bytes = source->columns * copy->row_stride, slab_rows = divide_up(SLAB_BYTES, row_bytes);
    for (uint64_t first = 0; first < self->shard.rows; first += slab_rows) {
        uint64_t rows = min_u64(slab_rows, self->shard.rows - first);
        CUBESUM_TRY(copy_rows(context, self, copy, first, source, (row_map){first, 1, 1}, rows, error));
        CUBESUM_TRY(context_advance(context, (double)(rows * row_bytes), error));
    }
    return CUBESUM_OK;
}

cubesum_status trace_load(cubesum_context *context, arena *memory, trace *self, cubesum_error *error) {
    FOR_EACH_SOURCE(source, self)
        if (self->shard.rows > 0)
            CUBESUM_TRY(source_check_address(context->main, source, error));
    cubesum_origin in_place = origin_in_place(context);
    size_t bytes = copy_bytes(self, in_place);
    if (bytes == 0)
        return CUBESUM_OK;
    cubesum_source *loaded;
    char *block;
    ARENA_TRY(loaded, memory, self->source_count, error);
    CUBESUM_TRY(workspace_take(context, memory, &block, bytes, error));
    lay_out_copies(self, loaded, block, self->shard.rows, in_place, false);
    context_begin_work(context, "loading", (double)bytes);
    for (size_t i = 0; i < self->source_count; i++)
        if (self->sources[i].origin != in_place)
            CUBESUM_TRY(load_source(context, self, &loaded[i], &self->sources[i], error));
    self->sources = loaded;
    self->copy_bytes = 0;
    return backend_status(context->main, error);
}

/* So short a table is not split, and so its copies have the same owner. */
cubesum_status trace_repeat(cubesum_context *context, arena *memory, trace *self, unsigned skip,
                            cubesum_error *error) {
    if (self->shard.height == 0 || self->shard.variables >= skip)
        return CUBESUM_OK;
    const trace once = *self;
    const cubesum_comm *comm = context->comm;
    self->shard = shard_of_rank(CUBESUM_LOW, power_of_two(skip), skip, comm->rank, comm->ranks);
    self->copy_bits = skip - once.shard.variables;
    self->copy_bytes = 0;
    uint64_t rows = self->shard.rows;
    char *block;
    CUBESUM_TRY(workspace_take(context, memory, &block, trace_buffer_bytes(self, rows), error));
    CUBESUM_TRY(trace_in_buffer(context, memory, self, block, rows, error));
    return trace_copy(context, self, 0, &once, (row_map){0, once.shard.height, 0}, rows, error);
}

size_t trace_buffer_bytes(const trace *self, uint64_t rows) {
    return lay_out_copies(self, NULL, NULL, rows, CUBESUM_HOST, true);
}

void trace_in_given_buffer(const cubesum_context *context, trace *held, cubesum_source *copies,
                           const trace *self, const char *buffer, uint64_t rows) {
    lay_out_copies(self, copies, buffer, rows, origin_in_place(context), true);
    *held = *self;
    held->sources = copies;
}

cubesum_status trace_in_buffer(const cubesum_context *context, arena *memory, trace *self, const char *buffer,
                               uint64_t rows, cubesum_error *error) {
    cubesum_source *copies;
    ARENA_TRY(copies, memory, self->source_count, error);
    trace_in_given_buffer(context, self, copies, self, buffer, rows);
    return CUBESUM_OK;
}

void trace_in_planned_buffer(trace *self, cubesum_source *copies, bool is_gpu, const char *buffer) {
    lay_out_copies(self, copies, buffer, self->shard.rows, source_origin_in_place(is_gpu), true);
    self->sources = copies;
    self->copy_bytes = 0;
}

cubesum_status trace_copy(cubesum_context *context, const trace *held, uint64_t first_held, const trace *self,
                          row_map window, uint64_t rows, cubesum_error *error) {
    for (size_t i = 0; rows > 0 && i < self->source_count; i++) {
        CUBESUM_TRY(source_check_address(context->main, &self->sources[i], error));
        CUBESUM_TRY(
            copy_rows(context, self, &held->sources[i], first_held, &self->sources[i], window, rows, error));
    }
    return backend_status(context->main, error);
}

cubesum_status trace_read(cubesum_context *context, const trace *held, uint64_t first_held, const trace *self,
                          row_map window, uint64_t rows, cubesum_error *error) {
    usage_stream(&context->usage, rows * self->row_bytes);
    return trace_copy(context, held, first_held, self, window, rows, error);
}

void trace_add_cost(planner *total, const trace *self, bool is_streamed) {
    FOR_EACH_SOURCE(source, self) {
        bool is_in_place =
            !self->copy_bytes || source->origin == source_origin_in_place(total->machine.is_gpu);
        uint64_t bytes = self->shard.rows * source->columns * source_value_bytes(self->field, source);
        work_kind kind = is_in_place                        ? WORK_SWEPT_BYTES
                         : source->origin == CUBESUM_RANDOM ? WORK_GENERATED_BYTES
                                                            : WORK_FETCHED_BYTES;
        total->cost.work[kind] += is_streamed || !is_in_place ? (double)bytes : 0;
        total->cost.streamed_bytes += is_streamed ? bytes : 0;
    }
}

bool trace_is_uniform(const trace *self, bool is_copied) {
    bool is_uniform = true;
    FOR_EACH_SOURCE(source, self) {
        uintptr_t offsets = (uintptr_t)source->data | (source->columns > 1 ? source->column_stride : 0);
        bool is_dense =
            source->row_stride == source_value_bytes(self->field, source) && offsets % sizeof(element) == 0;
        is_uniform &= source->type == CUBESUM_BASE && source->form == self->sources->form &&
                      (is_copied || source->origin != CUBESUM_DEVICE || is_dense);
    }
    return is_uniform;
}

column trace_column(const trace *self, uint32_t index) {
    const cubesum_source *source = self->sources;
    for (; index >= source->columns; source++)
        index -= (uint32_t)source->columns;
    return source_column(self->field, source, index);
}
