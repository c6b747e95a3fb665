/* Moving a value between rows, as it is stored. */
#pragma once

#include "column.h"
#include "kernels/backend.h"

INLINE void copy_cell(const row_copy *job, uint32_t index, uint64_t row) {
    uint64_t from = job->from.first + row * job->from.step, to = job->to.first + row * job->to.step;
    ext value = job->from.columns
                    ? column_load_as(&job->from.columns[index], from, job->from.columns[index].is_ext, false)
                    : job->from.matrix[from * job->count + index];
    /* Only the engine's own copies are written, which are dense and aligned. */
    if (!job->to.columns)
        job->to.matrix[to * job->count + index] = value;
    else if (job->to.columns[index].is_ext)
        ((ext *)job->to.columns[index].data)[to] = value;
    else
        ((fp *)job->to.columns[index].data)[to] = ext_get(value, 0);
}
