#include "openvm_sample.h"

#include <stdlib.h>

enum { P = 2013265921 };

typedef struct air_maker {
    cubesum_openvm_air *air;
    sample_air *own;
    size_t free_columns; /* the first, which are random */
    bool has_selectors;
} air_maker;

size_t openvm_column_of(const cubesum_openvm_air *air, cubesum_openvm_node variable) {
    size_t index = variable.a + (variable.op == CUBESUM_OPENVM_MAIN ? air->preprocessed_width : 0);
    for (size_t part = 0; variable.op == CUBESUM_OPENVM_MAIN && part < variable.b; part++)
        index += air->cached_widths[part];
    return index;
}

static uint32_t add_node(const air_maker *self, cubesum_openvm_op op, uint32_t a, uint32_t b) {
    assert_true(self->air->node_count < MOST_AIR_NODES);
    self->own->nodes[self->air->node_count] = (cubesum_openvm_node){op, a, .b = b};
    return (uint32_t)self->air->node_count++;
}

static uint32_t add_column(const air_maker *self, size_t index) {
    const cubesum_openvm_air *air = self->air;
    if (index < air->preprocessed_width)
        return add_node(self, CUBESUM_OPENVM_PREPROCESSED, (uint32_t)index, 0);
    uint32_t part = 0;
    for (index -= air->preprocessed_width; part < air->cached_count && index >= air->cached_widths[part];
         part++)
        index -= air->cached_widths[part];
    return add_node(self, CUBESUM_OPENVM_MAIN, (uint32_t)index, part);
}

static uint32_t add_input(const air_maker *self) {
    if (self->has_selectors && random_below(4) == 0)
        return add_node(self, (cubesum_openvm_op)(CUBESUM_OPENVM_IS_FIRST_ROW + random_below(3)), 0, 0);
    uint32_t made = add_column(self, random_below(self->free_columns));
    self->own->nodes[made].offset = self->air->need_rot && random_below(3) == 0;
    return made;
}

static uint32_t add_scalar(const air_maker *self) {
    return self->air->public_count && random_below(2)
               ? add_node(self, CUBESUM_OPENVM_PUBLIC, (uint32_t)random_below(self->air->public_count), 0)
               : add_node(self, CUBESUM_OPENVM_CONSTANT, (uint32_t)random_base(CUBESUM_BABYBEAR), 0);
}

/* A product of sums. */
static uint32_t add_expression(const air_maker *self, uint64_t degree) {
    uint32_t made =
        degree == 0 || random_below(2) ? add_scalar(self) : add_node(self, CUBESUM_OPENVM_CONSTANT, 1, 0);
    while (degree-- > 0) {
        uint32_t factor = add_input(self);
        if (random_below(2))
            factor = add_node(self, random_below(2) ? CUBESUM_OPENVM_ADD : CUBESUM_OPENVM_SUB, factor,
                              random_below(2) ? add_input(self) : add_scalar(self));
        made = add_node(self, CUBESUM_OPENVM_MUL, made, factor);
    }
    return made;
}

static uint64_t value_of(const air_maker *self, const uint64_t *values, cubesum_openvm_node node,
                         uint64_t row) {
    uint64_t height = self->own->height;
    switch (node.op) {
    case CUBESUM_OPENVM_CONSTANT:
        return node.a;
    case CUBESUM_OPENVM_PUBLIC:
        return self->own->publics[node.a];
    case CUBESUM_OPENVM_IS_FIRST_ROW:
        return row == 0;
    case CUBESUM_OPENVM_IS_LAST_ROW:
    case CUBESUM_OPENVM_IS_TRANSITION:
        return (row == height - 1) == (node.op == CUBESUM_OPENVM_IS_LAST_ROW);
    case CUBESUM_OPENVM_ADD:
        return (values[node.a] + values[node.b]) % P;
    case CUBESUM_OPENVM_SUB:
        return (values[node.a] + P - values[node.b]) % P;
    case CUBESUM_OPENVM_MUL:
        return values[node.a] * values[node.b] % P;
    default:
        return self->own->cells[openvm_column_of(self->air, node) * height + (row + node.offset) % height];
    }
}

/* While the nodes are only the constraints', and their columns still 0. */
static void fill_cells(const air_maker *self) {
    sample_air *own = self->own;
    own->cells = zeroed(own->width * own->height, sizeof *own->cells);
    for (size_t i = 0; i < self->free_columns * own->height; i++)
        own->cells[i] = (uint32_t)random_base(CUBESUM_BABYBEAR);
    uint64_t values[MOST_AIR_NODES];
    for (uint64_t row = 0; row < own->height; row++) {
        for (size_t i = 0; i < self->air->node_count; i++)
            values[i] = value_of(self, values, own->nodes[i], row);
        for (size_t i = 0; i < self->air->constraint_count; i++)
            own->cells[(self->free_columns + i) * own->height + row] = (uint32_t)values[own->constraints[i]];
    }
}

/* Two or three with one message, whose counts cancel. */
static void add_interactions(const air_maker *self, unsigned degree) {
    uint32_t *message = self->own->messages[self->air->interaction_count], total = 0;
    cubesum_openvm_interaction each = {sizeof each, message, 1 + random_below(MOST_MESSAGE),
                                       .bus_index = random_below(4) ? (uint16_t)random_below(3) : UINT16_MAX};
    for (size_t i = 0; i < each.message_length; i++)
        message[i] = add_expression(self, random_below(3) ? 1 : random_below(degree + 1));
    for (uint64_t i = 0, others = 1 + random_below(2); i <= others; i++) {
        each.count =
            i < others ? add_expression(self, random_below(2)) : add_node(self, CUBESUM_OPENVM_NEG, total, 0);
        total = i > 0 ? add_node(self, CUBESUM_OPENVM_ADD, total, each.count) : each.count;
        self->own->interactions[self->air->interaction_count++] = each;
    }
}

static void make_air(cubesum_openvm_air *air, sample_air *own, unsigned degree, uint64_t most_groups) {
    *air = (cubesum_openvm_air){sizeof *air,
                                random_below(3),
                                own->cached_widths,
                                random_below(3),
                                1 + random_below(3),
                                random_below(MOST_AIR_PUBLICS + 1),
                                random_below(2),
                                own->nodes,
                                .constraints = own->constraints,
                                .interactions = own->interactions};
    air_maker self = {air, own, air->preprocessed_width + air->common_width,
                      .has_selectors = random_below(3)};
    for (size_t i = 0; i < air->cached_count; i++)
        self.free_columns += own->cached_widths[i] = 1 + random_below(2);
    for (size_t i = 0; i < air->public_count; i++)
        own->publics[i] = random_base(CUBESUM_BABYBEAR);
    uint64_t groups = random_below(most_groups + 1),
             constraints = groups ? random_below(4) : 1 + random_below(3);
    air->common_width += constraints;
    own->width = self.free_columns + constraints;
    for (size_t i = 0; i < constraints; i++) {
        uint32_t value = add_expression(&self, i ? random_below(degree + 1) : degree);
        own->constraints[air->constraint_count++] =
            add_node(&self, CUBESUM_OPENVM_SUB, value, add_column(&self, self.free_columns + i));
    }
    fill_cells(&self);
    while (groups-- > 0)
        add_interactions(&self, degree);
}

openvm_sample *openvm_sample_create(unsigned l_skip, unsigned degree, unsigned tallest) {
    openvm_sample *self = zeroed(1, sizeof *self);
    self->config =
        (cubesum_openvm_config){sizeof self->config,       l_skip,     degree,
                                (unsigned)random_below(4), self->airs, 1 + random_below(MOST_AIRS)};
    uint64_t most_groups = tallest > 8 || random_below(8) ? 4 : 0;
    for (size_t id = 0; id < self->config.air_count; id++) {
        self->own[id].height =
            id > 0 && random_below(8) == 0 ? 0 : (uint64_t)1 << (id ? random_below(tallest + 1) : tallest);
        make_air(&self->airs[id], &self->own[id], degree, most_groups);
    }
    self->sponge = (cubesum_sponge_state){.pending = (unsigned)random_below(2) * 5,
                                          .available = (unsigned)random_below(9)};
    for (size_t i = 0; i < CUBESUM_MAX_SPONGE_WORDS; i++)
        self->sponge.words[i] = random_below(P);
    EXPECT_OK(cubesum_openvm_key_create(&self->key, &self->config, &test_error));
    openvm_sample_store(self);
    return self;
}

static size_t cell_bytes(const sample_air *own) { return own->width * own->height * sizeof *own->cells; }

static void free_stored(sample_air *own) { (is_on_gpu() && own->stored ? device_free : free)(own->stored); }

void openvm_sample_store(openvm_sample *self) {
    for (sample_air *own = self->own; own < self->own + self->config.air_count; own++) {
        if (own->height == 0)
            continue;
        uint32_t *words = zeroed(cell_bytes(own), 1);
        for (size_t i = 0; i < own->width * own->height; i++)
            words[i] = (uint32_t)(((uint64_t)own->cells[i] << 32) % P);
        free_stored(own);
        own->stored = is_on_gpu() ? device_copy(words, cell_bytes(own)) : words;
        free(is_on_gpu() ? words : NULL);
    }
}

void openvm_sample_destroy(openvm_sample *self) {
    for (size_t rank = 0; rank < COUNT_OF(self->proofs); rank++)
        cubesum_openvm_proof_destroy(self->proofs[rank]);
    for (sample_air *own = self->own; own < self->own + MOST_AIRS; own++) {
        free(own->cells);
        free_stored(own);
    }
    cubesum_openvm_key_destroy(self->key);
    free(self);
}

/* A CPU beside a GPU gets the canonical cells. */
size_t openvm_sample_traces(const openvm_sample *self, const cubesum_context *context,
                            cubesum_openvm_trace *traces, cubesum_source *sources) {
    bool is_stored = cubesum_context_describe(context)->backend == test_backend;
    size_t count = 0;
    for (size_t id = self->config.air_count; id-- > 0;) {
        const sample_air *own = &self->own[id];
        cubesum_rows rows;
        if (own->height == 0 ||
            cubesum_context_rows(context, &rows, CUBESUM_LOW, own->height, NULL) != CUBESUM_OK)
            continue;
        sources[count] = (cubesum_source){sizeof *sources,
                                          is_stored && is_on_gpu() ? CUBESUM_DEVICE : CUBESUM_HOST,
                                          .form = is_stored ? CUBESUM_MONTGOMERY : CUBESUM_CANONICAL,
                                          .columns = own->width,
                                          .data = (is_stored ? own->stored : own->cells) + rows.first,
                                          .column_stride = own->height * sizeof *own->cells};
        traces[count] = (cubesum_openvm_trace){
            sizeof *traces, id, own->height, &sources[count], 1, own->publics, self->airs[id].public_count};
        count++;
    }
    return count;
}

cubesum_status openvm_sample_prove(cubesum_context *context, void *sample, cubesum_error *error) {
    openvm_sample *self = sample;
    cubesum_openvm_trace traces[MOST_AIRS];
    cubesum_source sources[MOST_AIRS];
    cubesum_openvm_proof **proof = &self->proofs[cubesum_context_describe(context)->rank];
    cubesum_openvm_proof_destroy(*proof);
    return cubesum_openvm_prove(context, proof, self->key, traces,
                                openvm_sample_traces(self, context, traces, sources), &self->sponge, error);
}
