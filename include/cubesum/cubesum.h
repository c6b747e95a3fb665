/* The whole core library. Ranks over MPI or NCCL need <cubesum/mpi.h> or <cubesum/nccl.h> as well.
 *
 * Rules that hold for every header:
 * - Arguments run: the object that the call works on, outputs, inputs, and last an error, which may be NULL.
 *   A function's comment lists the rest under In and Out. No argument may be NULL, and none is kept after
 *   the call, unless a comment says so.
 * - Besides the statuses that its comment names, a call may return CUBESUM_INVALID for any other bad
 *   argument, and CUBESUM_FAILED if memory, the GPU or a peer fails. It has then made no object to destroy.
 * - A struct that the caller fills begins with `size`. Set that to the struct's sizeof and leave what you do
 *   not need at zero. Such structs only grow, and an array of them is walked by its first element's size.
 * - A struct to which the library gives a pointer may gain members too, so do not copy or make one.
 * - The library's objects share no state, and it never prints or exits. One thread at a time may use an
 *   object; any number may share one that they pass as const. */
#ifndef CUBESUM_CUBESUM_H
#define CUBESUM_CUBESUM_H

#include "callbacks.h"
#include "commitment.h"
#include "context.h"
#include "expression.h"
#include "field.h"
#include "gkr.h"
#include "key.h"
#include "multilinear.h"
#include "multiplicities.h"
#include "ntt.h"
#include "openvm.h"
#include "proof.h"
#include "reduce.h"
#include "session.h"
#include "source.h"
#include "statement.h"
#include "status.h"
#include "transcript.h"

#endif
