/* Runs each operation of the field headers on pairs of values, on the host or the GPU. */
#pragma once

#include "kernels/field/ops.h"

CUBESUM_BEGIN_DECLARATIONS

enum {
    PROBE_ADD,
    PROBE_SUB,
    PROBE_MUL,
    PROBE_SCALE,            /* a * b0, where b0 is b's lowest coefficient */
    PROBE_INVERSE,          /* of a */
    PROBE_FROBENIUS,        /* of a */
    PROBE_LINE,             /* from a to b, at a */
    PROBE_DELAYED_PRODUCTS, /* PROBE_REPEATS times a * b + a * b0, reduced once */
    PROBE_COUNT,
    PROBE_REPEATS = 100
};

/* All canonical. */
typedef struct probe {
    element a, b, results[PROBE_COUNT];
} probe;

typedef struct field_probe {
    void (*run)(probe *probes, size_t count);
} field_probe;

extern const field_probe host_probe_babybear, host_probe_koalabear, host_probe_goldilocks;
/* These take GPU memory. */
extern const field_probe device_probe_babybear, device_probe_koalabear, device_probe_goldilocks;

/* probes.c: on the test's back end. */
void run_probes(cubesum_field field, probe *probes, size_t count);
probe probe_of(cubesum_field field, cubesum_value a, cubesum_value b);
cubesum_value probe_result(cubesum_field field, const probe *done, unsigned operation);

CUBESUM_END_DECLARATIONS
