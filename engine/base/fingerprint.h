/* A quick hash by which ranks notice that they were given different jobs. It guards against mistakes only. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t fingerprint_number(uint64_t so_far, uint64_t number) {
    uint64_t mixed = (so_far ^ number) * 0x9e3779b97f4a7c15u + 1;
    return mixed ^ mixed >> 32;
}

static inline uint64_t fingerprint_bytes(uint64_t so_far, const void *bytes, size_t count) {
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= count; done += sizeof word) {
        memcpy(&word, (const char *)bytes + done, sizeof word);
        so_far = fingerprint_number(so_far, word);
    }
    for (; done < count; done++)
        so_far = fingerprint_number(so_far, ((const uint8_t *)bytes)[done]);
    return so_far;
}
