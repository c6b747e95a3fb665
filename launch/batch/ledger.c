#include "ledger.h"

#include "launch/base/output.h"
#include "launch/job/job.h"
#include "launch/job/progress.h"

static void show_progress(const ledger *self) {
    size_t done = self->proved + self->kept + self->failed, count = self->folder.count;
    char text[64];
    snprintf(text, sizeof text, "%zu of %zu statements done,", done, count);
    progress_show(NULL, text, (double)done / (double)count);
}

cubesum_status ledger_open(ledger *self, const options *chosen, int ranks, cubesum_error *error) {
    *self = (ledger){chosen, ranks, .earlier = MEMORY_ARRAY(proof_record, chosen->operand_count),
                     .entries = json_array(), .summed_ms = json_object()};
    CUBESUM_TRY(proof_folder_open(&self->folder, chosen, error));
    for (size_t i = 0; i < chosen->operand_count; i++) {
        self->earlier[i] = proof_folder_find(&self->folder, i);
        json_array_append_new(self->entries, json_null());
    }
    show_progress(self);
    return CUBESUM_OK;
}

void ledger_close(ledger *self) {
    json_decref(self->summed_ms);
    json_decref(self->entries);
    free(self->earlier);
    proof_folder_close(&self->folder);
}

static void add_to_sums(ledger *self, json_t *timings) {
    FOR_EACH_KEY(step, JSON_ROOT(timings, "")) {
        double sum = json_real_value(json_object_get(self->summed_ms, step)) +
                     json_real_value(json_object_get(timings, step));
        json_object_set_new(self->summed_ms, step, json_real(sum));
    }
}

static cubesum_status store(ledger *self, size_t statement, const outcome *found, cubesum_error *error) {
    double began = milliseconds_now();
    CUBESUM_TRY(proof_folder_store(&self->folder, statement, found->proof, found->proof_bytes,
                                   (proof_record){found->stamp, found->summary}, error));
    json_t *timings = json_object_get(found->costs, "timings_ms");
    json_object_set_new(timings, "write", json_real(milliseconds_now() - began));
    add_to_sums(self, timings);
    return CUBESUM_OK;
}

static void enter_failure(ledger *self, json_t *entry, const char *statement, cubesum_error *error) {
    if (!error_names_file(error, statement))
        error_put_place(AT_FILE(statement), error);
    error_print(error);
    json_object_set_new(entry, "outcome", json_string("failed"));
    output_with_failure(entry, error);
    self->worst = error->status > self->worst ? error->status : self->worst;
    self->failed++;
}

static void enter_proof(ledger *self, json_t *entry, size_t statement, const outcome *found) {
    const char *path = self->folder.paths[statement];
    bool is_kept = found->verdict == KEPT;
    json_object_update_new(entry, json_pack("{sssiso}", "outcome", is_kept ? "kept" : "proved", "status",
                                            CUBESUM_OK, "proof", output_name(path)));
    json_object_update(entry, is_kept ? self->earlier[statement].summary : found->summary);
    if (!is_kept)
        json_object_update(entry, found->costs);
    *(is_kept ? &self->kept : &self->proved) += 1;
    if (self->chosen->json)
        return;
    printf("%s %s: %" JSON_INTEGER_FORMAT " bytes\n", is_kept ? "kept" : "wrote", printable_from(path).text,
           json_integer_value(json_object_get(entry, "bytes")));
    fflush(stdout);
}

void ledger_enter(ledger *self, size_t statement, int rank, const outcome *found) {
    const char *path = self->chosen->operands[statement];
    json_t *entry = json_pack("{soso}", "statement", output_name(path), "rank",
                              rank == ALL_RANKS ? json_null() : json_integer(rank));
    cubesum_error error = found->error;
    /* A claim is false on any rank, while a file or a machine may fail on just this one. */
    if (found->verdict == NOT_PROVED && error.status != CUBESUM_REJECTED && rank != ALL_RANKS &&
        self->ranks > 1)
        cubesum_error_set(&error, error.status, "%.1000s (on rank %d)", found->error.message, rank);
    bool has_failed = found->verdict == NOT_PROVED ||
                      (found->verdict == PROVED && store(self, statement, found, &error) != CUBESUM_OK);
    progress_clear();
    if (has_failed)
        enter_failure(self, entry, path, &error);
    else
        enter_proof(self, entry, statement, found);
    json_array_set_new(self->entries, statement, entry);
    show_progress(self);
}

cubesum_status ledger_status(const ledger *self, cubesum_error *error) {
    if (self->failed == 0)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, self->worst, "%zu of %zu statement%s failed", self->failed, self->folder.count,
                        self->folder.count == 1 ? "" : "s");
}

json_t *ledger_as_json(const ledger *self) {
    return json_pack("{sOsIsIsIsO}", "proofs", self->entries, "proved", (json_int_t)self->proved, "kept",
                     (json_int_t)self->kept, "failed", (json_int_t)self->failed, "summed_ms",
                     self->summed_ms);
}
