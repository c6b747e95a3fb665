/* Lets one parallel region serve all jobs of a call. Every thread walks the same jobs in the same order, and
 * takes whichever of their tasks no other has taken. Unlike OpenMP's dynamic loops, this never allocates. */
#pragma once

#include "kernels/base/intrinsics.h"

/* One thread's view. Tasks are numbered through all jobs. */
typedef struct task_queue {
    uint64_t *taken; /* shared by the threads, and 0 at first */
    uint64_t passed; /* tasks of the jobs before this one */
    uint64_t held;   /* a task that is this thread's to do, plus one; or 0 */
} task_queue;

/* Gives one of the current job's `count` tasks, or returns false and moves on to the next job. */
static inline bool task_queue_take(task_queue *self, uint64_t count, uint64_t *task) {
    if (self->held == 0)
        self->held = __atomic_add_fetch(self->taken, 1, __ATOMIC_RELAXED);
    *task = self->held - 1 - self->passed;
    if (*task >= count) {
        self->passed += count;
        return false;
    }
    self->held = 0;
    return true;
}
