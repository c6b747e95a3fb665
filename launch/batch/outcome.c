/* The ranks run one version of the program, so the struct itself is sent. The proof and the JSON follow it.
 */
#include "outcome.h"

#include "launch/base/memory.h"

#include <string.h>

uint64_t *outcome_pack(size_t *count, const outcome *self) {
    json_auto_t *objects = json_pack("[O?O?]", self->summary, self->costs);
    size_t text_bytes = json_dumpb(objects, NULL, 0, JSON_COMPACT);
    *count = (sizeof *self + self->proof_bytes + text_bytes) / sizeof(uint64_t) + 1; /* with a closing zero */
    uint64_t *words = MEMORY_ARRAY(uint64_t, *count);
    char *proof = mempcpy(words, self, sizeof *self);
    if (self->proof)
        memcpy(proof, self->proof, self->proof_bytes);
    json_dumpb(objects, proof + self->proof_bytes, text_bytes, JSON_COMPACT);
    return words;
}

outcome outcome_unpack(const uint64_t *words) {
    outcome self;
    memcpy(&self, words, sizeof self);
    self.proof = (const char *)words + sizeof self;
    json_auto_t *objects = json_loads((const char *)self.proof + self.proof_bytes, 0, NULL);
    self.summary = json_incref(json_array_get(objects, 0));
    self.costs = json_incref(json_array_get(objects, 1));
    return self;
}
