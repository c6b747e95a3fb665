#include "fill.h"

#include "arena.h"

#include <stdlib.h>

/* A thread's piece stays in its cache while a row-major source is turned around. */
enum { PIECE_BYTES = 256 << 10, STAGE_BYTES = 32 << 20 };

static uint64_t rows_in(const fill_job *job, size_t bytes) {
    return max_u64(1, bytes / (job->value_bytes * job->source->columns * RUN_ROWS)) * RUN_ROWS;
}

static void copy_host_rows(const fill_job *job, char *out, size_t pitch, uint64_t first, uint64_t end) {
    const cubesum_source *source = job->source;
    for (size_t index = 0; index < source->columns; index++) {
        const char *from = (const char *)source->data + index * source->column_stride;
        for (uint64_t row = first; row < end; row++)
            memcpy(out + index * pitch + (row - first) * job->value_bytes, from + row * source->row_stride,
                   job->value_bytes);
    }
}

/* The callback is asked for one range of the table's rows at a time. */
static cubesum_status call_back(const fill_job *job, char *out, size_t pitch, uint64_t first, uint64_t end,
                                cubesum_error *error) {
    row_map map = job->map;
    for (uint64_t row = first, rows; row < end; row += rows) {
        rows = map.run == map.stride ? end - row : min_u64(end - row, map.run - row % map.run);
        CUBESUM_TRY(job->source->fill(job->source->user, out + (row - first) * job->value_bytes, pitch,
                                      row_map_at(map, row), rows, error));
    }
    return CUBESUM_OK;
}

/* Fills host memory with this rank's rows from `first` to `end`. */
static cubesum_status fill_rows(const fill_job *job, int threads, char *out, size_t pitch, uint64_t first,
                                uint64_t end, cubesum_error *error) {
    uint64_t piece_rows = rows_in(job, PIECE_BYTES), failed_row = UINT64_MAX;
    cubesum_status status = CUBESUM_OK;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (end - first > piece_rows)
    for (uint64_t row = first; row < end; row += piece_rows) {
        char *piece = out + (row - first) * job->value_bytes;
        uint64_t piece_end = min_u64(end, row + piece_rows);
        if (row > __atomic_load_n(&failed_row, __ATOMIC_RELAXED))
            continue;
        if (job->source->origin == CUBESUM_HOST) {
            copy_host_rows(job, piece, pitch, row, piece_end);
            continue;
        }
        cubesum_error cause = {.message = "a source's callback failed"};
        cubesum_status filled = call_back(job, piece, pitch, row, piece_end, &cause);
        if (filled == CUBESUM_OK)
            continue;
#pragma omp critical(cubesum_fill_failure)
        if (row < failed_row) {
            __atomic_store_n(&failed_row, row, __ATOMIC_RELAXED);
            status = CUBESUM_FAIL(error, filled, "%s", cause.message);
        }
    }
    return status;
}

cubesum_status fill_columns(cubesum_context *context, const fill_job *job, cubesum_error *error) {
    backend *main = context->main;
    const cubesum_source *source = job->source;
    int threads = context->host->threads;
    if (main == context->host)
        return fill_rows(job, threads, job->out, job->pitch, 0, job->rows, error);
    if (source->origin == CUBESUM_HOST && source->row_stride == job->value_bytes) {
        main->ops->upload(main, job->out, job->pitch, source->data, source->column_stride,
                          job->rows * job->value_bytes, source->columns);
        return CUBESUM_OK;
    }
    uint64_t stage_rows = min_u64(rows_in(job, STAGE_BYTES), job->rows);
    size_t stage_pitch = stage_rows * job->value_bytes;
    char *stage = malloc(stage_pitch * source->columns);
    if (!stage)
        return OUT_OF_MEMORY(error);
    cubesum_status status = CUBESUM_OK;
    for (uint64_t first = 0; status == CUBESUM_OK && first < job->rows; first += stage_rows) {
        uint64_t rows = min_u64(stage_rows, job->rows - first);
        status = fill_rows(job, threads, stage, stage_pitch, first, first + rows, error);
        if (status == CUBESUM_OK)
            main->ops->upload(main, job->out + first * job->value_bytes, job->pitch, stage, stage_pitch,
                              rows * job->value_bytes, source->columns);
    }
    free(stage);
    return status;
}
