/* The network that a replay and a plan assume. */
#pragma once

#include "comm/comm.h"

typedef struct network {
    double latency_us, gigabytes_per_second;
} network;

/* About those of NCCL among the GPUs of one node. */
#define DEFAULT_NETWORK ((network){20, 100})

static inline double network_ms(network self, traffic sent) {
    return (double)sent.collectives * self.latency_us / 1e3 +
           (double)sent.bytes / self.gigabytes_per_second / 1e6;
}
