/* The file names neither its version nor its field. Another version shows in its keys, so unknown ones are
 * refused. Another field shows in its numbers. */
#include "openvm_key.h"

#include <inttypes.h>

enum { DIGEST_WORDS = 8 };

#define ANOTHER_FIELD "so the key is of another field than BabyBear"

typedef struct key_reader {
    uint64_t modulus, radix_inverse;
    bool has_own_one, has_koalabear_one; /* among its constants */
} key_reader;

static uint64_t montgomery_one(cubesum_field field) {
    return ((uint64_t)1 << 32) % cubesum_field_describe(field)->modulus;
}

static key_reader start_reading(void) {
    key_reader self = {cubesum_field_describe(CUBESUM_BABYBEAR)->modulus, .radix_inverse = 1};
    for (int i = 0; i < 32; i++)
        self.radix_inverse = (self.radix_inverse + self.radix_inverse % 2 * self.modulus) / 2;
    return self;
}

static cubesum_status expect_keys(const json_node *node, const char *const *known, cubesum_error *error) {
    if (json_expect_keys(node, known, error) == CUBESUM_OK)
        return CUBESUM_OK;
    cubesum_error cause = *error;
    return BAD_INPUT(error, "%.900s; so this is no verifying key of OpenVM's stark-backend 2.0",
                     cause.message);
}

static cubesum_status read_word(uint32_t *number, const json_node *node, cubesum_error *error) {
    return json_read_up_to(number, node, UINT32_MAX, error);
}

static cubesum_status read_size(size_t *size, const json_node *node, cubesum_error *error) {
    uint32_t number;
    CUBESUM_TRY(read_word(&number, node, error));
    *size = number;
    return CUBESUM_OK;
}

static cubesum_status read_words(const uint32_t **words, size_t *count, const json_node *list,
                                 cubesum_error *error) {
    CUBESUM_TRY(json_expect(list, JSON_ARRAY, error));
    uint32_t *read = MEMORY_ARRAY(uint32_t, *count = json_length(list));
    *words = read;
    for (size_t i = 0; i < *count; i++)
        CUBESUM_TRY(read_word(&read[i], ITEM(list, i), error));
    return CUBESUM_OK;
}

static cubesum_status read_element(const key_reader *self, uint64_t *stored, const json_node *node,
                                   cubesum_error *error) {
    if (json_is_array(node->value) || json_is_object(node->value))
        return BAD_AT(&node->at, error, "is not one number, " ANOTHER_FIELD);
    CUBESUM_TRY(json_read_count(stored, node, error));
    return *stored < self->modulus
               ? CUBESUM_OK
               : BAD_AT(&node->at, error, "%" PRIu64 " is not below p, " ANOTHER_FIELD, *stored);
}

static cubesum_status check_digest(const key_reader *self, const json_node *digest, cubesum_error *error) {
    if (digest->value && json_length(digest) != DIGEST_WORDS)
        return BAD_AT(&digest->at, error,
                      "is not a digest of %d BabyBear elements, so the key is of another field or hash",
                      DIGEST_WORDS);
    uint64_t word;
    for (size_t i = 0; i < json_length(digest); i++)
        CUBESUM_TRY(read_element(self, &word, ITEM(digest, i), error));
    return CUBESUM_OK;
}

static cubesum_status read_constant(key_reader *self, cubesum_openvm_node *node, const json_node *given,
                                    cubesum_error *error) {
    uint64_t stored;
    CUBESUM_TRY(read_element(self, &stored, given, error));
    self->has_own_one |= stored == montgomery_one(CUBESUM_BABYBEAR);
    self->has_koalabear_one |= stored == montgomery_one(CUBESUM_KOALABEAR);
    *node = (cubesum_openvm_node){CUBESUM_OPENVM_CONSTANT,
                                  .a = (uint32_t)(stored * self->radix_inverse % self->modulus)};
    return CUBESUM_OK;
}

/* serde writes a variant of an enum as its name, or as an object whose one key is that. */
static cubesum_status read_variant(unsigned *index, const json_node *given, const char *const *names,
                                   cubesum_error *error) {
    const char *name = json_object_size(given->value) == 1
                           ? json_object_iter_key(json_object_iter(given->value))
                           : json_string_value(given->value);
    if (!name)
        return BAD_AT(&given->at, error, "must be a name, or an object with one key");
    return at_place(&given->at, choices_parse(index, name, names, error), error);
}

static cubesum_status read_variable(cubesum_openvm_node *node, const json_node *given, cubesum_error *error) {
    const char *const *entries = CHOICES("Public", "Preprocessed", "Main");
    const json_node *entry = MEMBER(given, "entry");
    unsigned kind;
    CUBESUM_TRY(expect_keys(given, CHOICES("entry", "index", "_phantom"), error));
    CUBESUM_TRY(read_variant(&kind, entry, entries, error));
    CUBESUM_TRY(read_word(&node->a, MEMBER(given, "index"), error));
    node->op = (cubesum_openvm_op)(CUBESUM_OPENVM_PUBLIC + kind);
    if (node->op == CUBESUM_OPENVM_PUBLIC)
        return CUBESUM_OK;
    const json_node *part = MEMBER(entry, entries[kind]);
    CUBESUM_TRY(expect_keys(part, CHOICES("offset", "part_index"), error));
    CUBESUM_TRY(read_word(&node->offset, MEMBER(part, "offset"), error));
    return node->op == CUBESUM_OPENVM_MAIN ? read_word(&node->b, MEMBER(part, "part_index"), error)
                                           : CUBESUM_OK;
}

static cubesum_status read_operands(cubesum_openvm_node *node, const json_node *given, cubesum_error *error) {
    CUBESUM_TRY(expect_keys(given, CHOICES("left_idx", "right_idx", "idx", "degree_multiple"), error));
    if (node->op == CUBESUM_OPENVM_NEG)
        return read_word(&node->a, MEMBER(given, "idx"), error);
    CUBESUM_TRY(read_word(&node->a, MEMBER(given, "left_idx"), error));
    return read_word(&node->b, MEMBER(given, "right_idx"), error);
}

static cubesum_status read_node(key_reader *self, cubesum_openvm_node *node, const json_node *given,
                                cubesum_error *error) {
    enum { CONSTANT, VARIABLE, FIRST_SELECTOR };

    const char *const *names = CHOICES("Constant", "Variable", "IsFirstRow", "IsLastRow", "IsTransition",
                                       "Add", "Sub", "Mul", "Neg");
    unsigned kind;
    CUBESUM_TRY(read_variant(&kind, given, names, error));
    const json_node *content = MEMBER(given, names[kind]);
    if (kind == CONSTANT)
        return read_constant(self, node, content, error);
    if (kind == VARIABLE)
        return read_variable(node, content, error);
    node->op = (cubesum_openvm_op)(CUBESUM_OPENVM_IS_FIRST_ROW + kind - FIRST_SELECTOR);
    return node->op < CUBESUM_OPENVM_ADD ? CUBESUM_OK : read_operands(node, content, error);
}

static cubesum_status read_interaction(cubesum_openvm_interaction *read, const json_node *given,
                                       cubesum_error *error) {
    uint32_t bus;
    read->size = sizeof *read;
    CUBESUM_TRY(expect_keys(given, CHOICES("message", "count", "bus_index", "count_weight"), error));
    CUBESUM_TRY(read_words(&read->message, &read->message_length, MEMBER(given, "message"), error));
    CUBESUM_TRY(json_read_up_to(&bus, MEMBER(given, "bus_index"), UINT16_MAX, error));
    read->bus_index = (uint16_t)bus;
    return read_word(&read->count, MEMBER(given, "count"), error);
}

static cubesum_status read_claims(key_reader *self, cubesum_openvm_air *air, const json_node *given,
                                  cubesum_error *error) {
    const json_node *graph = MEMBER(given, "constraints"), *nodes = MEMBER(graph, "nodes"),
                    *interactions = MEMBER(given, "interactions");
    CUBESUM_TRY(expect_keys(given, CHOICES("constraints", "interactions"), error));
    CUBESUM_TRY(expect_keys(graph, CHOICES("nodes", "constraint_idx"), error));
    CUBESUM_TRY(json_expect(nodes, JSON_ARRAY, error));
    CUBESUM_TRY(json_expect(interactions, JSON_ARRAY, error));
    air->nodes = MEMORY_ARRAY(cubesum_openvm_node, air->node_count = json_length(nodes));
    air->interactions =
        MEMORY_ARRAY(cubesum_openvm_interaction, air->interaction_count = json_length(interactions));
    for (size_t i = 0; i < air->node_count; i++)
        CUBESUM_TRY(read_node(self, (cubesum_openvm_node *)&air->nodes[i], ITEM(nodes, i), error));
    for (size_t i = 0; i < air->interaction_count; i++)
        CUBESUM_TRY(read_interaction((cubesum_openvm_interaction *)&air->interactions[i],
                                     ITEM(interactions, i), error));
    return read_words(&air->constraints, &air->constraint_count, MEMBER(graph, "constraint_idx"), error);
}

static bool is_given(const json_node *optional) { return optional->value && !json_is_null(optional->value); }

static cubesum_status read_widths(cubesum_openvm_air *air, const json_node *given, cubesum_error *error) {
    const json_node *preprocessed = MEMBER(given, "preprocessed"), *cached = MEMBER(given, "cached_mains");
    CUBESUM_TRY(expect_keys(given, CHOICES("preprocessed", "cached_mains", "common_main"), error));
    CUBESUM_TRY(json_expect(cached, JSON_ARRAY, error));
    air->cached_widths = MEMORY_ARRAY(size_t, air->cached_count = json_length(cached));
    for (size_t i = 0; i < air->cached_count; i++)
        CUBESUM_TRY(read_size((size_t *)&air->cached_widths[i], ITEM(cached, i), error));
    if (is_given(preprocessed))
        CUBESUM_TRY(read_size(&air->preprocessed_width, preprocessed, error));
    return read_size(&air->common_width, MEMBER(given, "common_main"), error);
}

static cubesum_status read_shape(cubesum_openvm_air *air, const json_node *given, cubesum_error *error) {
    const json_node *need_rot = MEMBER(given, "need_rot");
    CUBESUM_TRY(expect_keys(given, CHOICES("width", "num_public_values", "need_rot"), error));
    CUBESUM_TRY(json_expect_flag(need_rot, error));
    air->need_rot = json_is_true(need_rot->value);
    CUBESUM_TRY(read_size(&air->public_count, MEMBER(given, "num_public_values"), error));
    return read_widths(air, MEMBER(given, "width"), error);
}

static cubesum_status check_preprocessed(const key_reader *self, const cubesum_openvm_air *air,
                                         const json_node *data, cubesum_error *error) {
    if (!is_given(data))
        return air->preprocessed_width ? BAD_AT(&data->at, error, "is missing for the preprocessed columns")
                                       : CUBESUM_OK;
    CUBESUM_TRY(expect_keys(data, CHOICES("commit", "hypercube_dim", "stacking_width"), error));
    CUBESUM_TRY(json_expect(MEMBER(data, "hypercube_dim"), JSON_INTEGER, error));
    return check_digest(self, MEMBER(data, "commit"), error);
}

static cubesum_status read_air(key_reader *self, cubesum_openvm_air *air, const json_node *given,
                               cubesum_error *error) {
    air->size = sizeof *air;
    CUBESUM_TRY(expect_keys(given,
                            CHOICES("preprocessed_data", "params", "symbolic_constraints",
                                    "max_constraint_degree", "is_required", "unused_variables"),
                            error));
    CUBESUM_TRY(json_allow_flag(MEMBER(given, "is_required"), error));
    CUBESUM_TRY(read_shape(air, MEMBER(given, "params"), error));
    CUBESUM_TRY(check_preprocessed(self, air, MEMBER(given, "preprocessed_data"), error));
    return read_claims(self, air, MEMBER(given, "symbolic_constraints"), error);
}

static cubesum_status read_params(cubesum_openvm_config *config, const json_node *given,
                                  cubesum_error *error) {
    const json_node *logup = MEMBER(given, "logup");
    CUBESUM_TRY(expect_keys(
        given,
        CHOICES("l_skip", "n_stack", "w_stack", "log_blowup", "whir", "logup", "max_constraint_degree"),
        error));
    CUBESUM_TRY(
        expect_keys(logup, CHOICES("max_interaction_count", "log_max_message_length", "pow_bits"), error));
    CUBESUM_TRY(read_word(&config->l_skip, MEMBER(given, "l_skip"), error));
    CUBESUM_TRY(read_word(&config->max_constraint_degree, MEMBER(given, "max_constraint_degree"), error));
    return read_word(&config->logup_pow_bits, MEMBER(logup, "pow_bits"), error);
}

/* The threshold of a bus is its field's order. */
static cubesum_status check_field(const key_reader *self, const json_node *inner, cubesum_error *error) {
    const json_node *bounds = MEMBER(inner, "trace_height_constraints");
    for (size_t i = 0; i < json_length(bounds); i++) {
        const json_node *bound = ITEM(bounds, i), *threshold = MEMBER(bound, "threshold");
        if (json_integer_value(threshold->value) ==
            (json_int_t)cubesum_field_describe(CUBESUM_KOALABEAR)->modulus)
            return BAD_AT(&threshold->at, error, "is the order of KoalaBear, " ANOTHER_FIELD);
    }
    if (self->has_koalabear_one && !self->has_own_one)
        return BAD_AT(&inner->at, error, "its constants have KoalaBear's 1, " ANOTHER_FIELD);
    return CUBESUM_OK;
}

static cubesum_status read_key(openvm_key_file *self, const json_node *root, cubesum_error *error) {
    const json_node *inner = MEMBER(root, "inner"), *airs = MEMBER(inner, "per_air");
    key_reader reader = start_reading();
    CUBESUM_TRY(expect_keys(root, CHOICES("inner", "pre_hash"), error));
    CUBESUM_TRY(expect_keys(inner, CHOICES("params", "per_air", "trace_height_constraints"), error));
    CUBESUM_TRY(check_digest(&reader, MEMBER(root, "pre_hash"), error));
    CUBESUM_TRY(read_params(&self->config, MEMBER(inner, "params"), error));
    CUBESUM_TRY(json_expect(airs, JSON_ARRAY, error));
    self->config.airs = self->airs =
        MEMORY_ARRAY(cubesum_openvm_air, self->config.air_count = json_length(airs));
    for (size_t id = 0; id < self->config.air_count; id++)
        CUBESUM_TRY(read_air(&reader, &self->airs[id], ITEM(airs, id), error));
    CUBESUM_TRY(check_field(&reader, inner, error));
    return at_place(&root->at, cubesum_openvm_key_create(&self->key, &self->config, error), error);
}

cubesum_status openvm_key_read(openvm_key_file *self, const char *path, cubesum_error *error) {
    self->path = path;
    self->config.size = sizeof self->config;
    CUBESUM_TRY(input_open(&self->file, NULL, path, error));
    CUBESUM_TRY(json_text_parse(&self->root, &self->file, error));
    return read_key(self, JSON_ROOT(self->root, path), error);
}

void openvm_key_close(openvm_key_file *self) {
    for (size_t id = 0; id < self->config.air_count; id++) {
        const cubesum_openvm_air *air = &self->airs[id];
        for (size_t i = 0; i < air->interaction_count; i++)
            free((void *)air->interactions[i].message);
        free((void *)air->interactions);
        free((void *)air->constraints);
        free((void *)air->nodes);
        free((void *)air->cached_widths);
    }
    free(self->airs);
    cubesum_openvm_key_destroy(self->key);
    json_decref(self->root);
    input_close(&self->file);
}
