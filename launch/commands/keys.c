#include "keys.h"

#include "claims.h"
#include "commands.h"
#include "launch/read/compare.h"

cubesum_status keys_derive(job *self, cubesum_error *error) {
    const statement_file *input = &self->input;
    CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(compare_sources(self->comm, input, self->info->threads, error));
    cubesum_status status =
        cubesum_key_create(self->context, &self->derived_key, input->statement, &input->data, error);
    return claims_after_work(self->comm, input, status, error);
}

static void print_height_bound(const cubesum_key *key, size_t index) {
    const cubesum_height_bound *bound = &key->height_bounds[index];
    size_t terms = 0;
    printf("height bound %zu: ", index);
    for (size_t i = 0; i < bound->weight_count; i++)
        if (bound->weights[i] > 0)
            printf("%s%" PRIu64 " * %s", terms++ ? " + " : "", bound->weights[i],
                   printable_from(key->table_names[i]).text);
    printf("%s < %" PRIu64 "\n", terms ? "" : "0", bound->below);
}

void keys_print(const cubesum_key *key) {
    for (size_t i = 0; i < key->table_count; i++) {
        uint64_t least = key->min_rows[i], most = key->max_rows[i];
        printf("%s: %" PRIu64, printable_from(key->table_names[i]).text, least);
        if (most > least && most == (uint64_t)1 << CUBESUM_MAX_VARIABLES)
            printf(" to 2^%d", CUBESUM_MAX_VARIABLES);
        else if (most > least)
            printf(" to %" PRIu64, most);
        puts(most == 1 ? " row" : " rows");
    }
    for (size_t i = 0; i < key->height_bound_count; i++)
        print_height_bound(key, i);
    printf("key digest: %s\n", output_digest(key->digest).text);
}

/* As in a statement, a number of 2^63 or more is a string. */
static json_t *count_as_json(uint64_t count) {
    return count > INT64_MAX ? json_sprintf("%" PRIu64, count) : json_integer((json_int_t)count);
}

static json_t *height_bounds_as_json(const cubesum_key *key) {
    json_t *bounds = json_array();
    for (size_t i = 0; i < key->height_bound_count; i++) {
        const cubesum_height_bound *bound = &key->height_bounds[i];
        json_t *weights = json_array();
        for (size_t table = 0; table < bound->weight_count; table++)
            json_array_append_new(weights, count_as_json(bound->weights[table]));
        json_array_append_new(bounds,
                              json_pack("{soso}", "weights", weights, "below", count_as_json(bound->below)));
    }
    return bounds;
}

json_t *keys_as_json(const cubesum_key *key) {
    json_t *publics = json_array(), *tables = json_array();
    for (size_t i = 0; i < key->public_count; i++)
        json_array_append_new(publics, output_name(key->public_names[i]));
    for (size_t i = 0; i < key->table_count; i++)
        json_array_append_new(tables, json_pack("{sosIsIsI}", "name", output_name(key->table_names[i]),
                                                "min_rows", (json_int_t)key->min_rows[i], "max_rows",
                                                (json_int_t)key->max_rows[i], "sums",
                                                (json_int_t)key->sum_counts[i]));
    return json_pack("{sisIsssssssssisosososI}", "version", (int)key->version, "bytes",
                     (json_int_t)key->byte_count, "key_digest", output_digest(key->digest).text, "field",
                     cubesum_field_describe(key->field)->name, "order", output_order(key->order), "hash",
                     keys_hash_name(key), "slabs", (int)key->slabs, "publics", publics, "tables", tables,
                     "height_bounds", height_bounds_as_json(key), "max_proof_bytes",
                     (json_int_t)key->max_proof_bytes);
}
