#include "stamp.h"

#include "cubesum/key.h"

#include <math.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

/* A file's times move in ticks, of the kernel or of whole seconds. A second write within the tick of the
 * first would not show, so the rows are read only once that is over. */
static void await_next_tick(const input_file *file) {
    struct timespec now, changed = file->identity.st_ctim;
    clock_gettime(CLOCK_REALTIME, &now);
    double tick = changed.tv_nsec == 0 ? 2 : 20e-3;
    double age = (double)(now.tv_sec - changed.tv_sec) + 1e-9 * (double)(now.tv_nsec - changed.tv_nsec);
    if (fabs(age) < tick && !file->bytes)
        usleep((useconds_t)(1e6 * (tick - age)));
}

static int add_text(const char *text, size_t bytes, void *stamp) {
    *(uint64_t *)stamp = XXH3_64bits_withSeed(text, bytes, *(uint64_t *)stamp);
    return 0;
}

uint64_t stamp_of(const statement_file *input, uint64_t min_bits) {
    uint64_t stamp = min_bits;
    add_text(CUBESUM_VERSION, sizeof CUBESUM_VERSION, &stamp);
    if (input->data.key)
        add_text((const char *)input->data.key->digest, sizeof input->data.key->digest, &stamp);
    json_dump_callback(input->root, add_text, &stamp, JSON_COMPACT);
    for (const data_source *source = input->readers; source < input->readers + input->reader_count;
         source++) {
        uint64_t identity = input_identity(&source->file);
        add_text((const char *)&identity, sizeof identity, &stamp);
        await_next_tick(&source->file);
    }
    return stamp | 1;
}
