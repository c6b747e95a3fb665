#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    fuzz_table("table.csv", bytes, count);
    return 0;
}
