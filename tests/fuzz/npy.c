#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    fuzz_table("table.npy", bytes, count);
    return 0;
}
