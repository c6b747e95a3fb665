#include "field_probe.h"
#include "naive.h"

void run_probes(cubesum_field field, probe *probes, size_t count) {
#ifdef CUBESUM_HAS_CUDA
    static const field_probe *const on_device[] = BY_FIELD(device_probe);
    if (test_backend == CUBESUM_BACKEND_CUDA) {
        probe *copy = device_copy(probes, count * sizeof *probes);
        on_device[field]->run(copy, count);
        device_read(probes, copy, count * sizeof *probes);
        device_free(copy);
        return;
    }
#endif
    static const field_probe *const on_host[] = BY_FIELD(host_probe);
    on_host[field]->run(probes, count);
}

probe probe_of(cubesum_field field, cubesum_value a, cubesum_value b) {
    probe made = {0};
    store_value(field, (char *)&made.a, a, CUBESUM_EXT, CUBESUM_CANONICAL);
    store_value(field, (char *)&made.b, b, CUBESUM_EXT, CUBESUM_CANONICAL);
    return made;
}

cubesum_value probe_result(cubesum_field field, const probe *done, unsigned operation) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    cubesum_value value = {{0}};
    for (size_t k = 0; k < info->degree; k++)
        memcpy(&value.coefficients[k], (const char *)&done->results[operation] + k * info->word_bytes,
               info->word_bytes);
    return value;
}
