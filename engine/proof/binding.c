/* The digest that ties a proof to its data. A tree merges index bits in binding order, so each rank hashes
 * its own rows up to a few nodes, and the root is the same for any number of ranks. */
#include "engine/arguments.h"
#include "instance.h"

cubesum_status commitment_binding(digest *binding, const void *commitment, size_t bytes,
                                  cubesum_error *error) {
    REQUIRE(commitment, error);
    sha256 hasher = sha256_open();
    hash_text(&hasher, "cubesum commitment");
    sha256_add(&hasher, commitment, bytes);
    *binding = sha256_finish(&hasher);
    return close_hasher(&hasher, error);
}

/* One level of all of a table's trees. */
typedef struct level {
    digest *nodes;
    uint64_t pitch;
} level;

/* What the ranks add up: each writes its own nodes, and the rest stay zero. */
typedef struct gathered_nodes {
    uint64_t saw_bad_word;
    digest nodes[];
} gathered_nodes;

typedef struct merkle_trees {
    const table_data *table;
    uint64_t trees;
    share runs, top; /* this rank's leaves, and its nodes at the last level that it can make alone */
    size_t gathered_bytes;
    workspace memory;
    size_t columns_at, levels_at[2], gathered_at;
    arena host;
    column *columns;
    gathered_nodes *totals;
    digest *spare;
} merkle_trees;

static cubesum_status allocate_trees(cubesum_context *context, merkle_trees *self, cubesum_error *error) {
    self->trees = merkle_tree_count(self->table->column_count);
    self->runs = share_of_runs(self->table->share);
    self->top = share_folded(self->runs, self->runs.local_rounds);
    self->gathered_bytes = sizeof(gathered_nodes) + self->trees * self->top.height * sizeof(digest);
    self->columns_at = workspace_reserve(&self->memory, self->table->column_count, sizeof(column));
    for (unsigned depth = 0; depth < min_u32(2, self->runs.local_rounds); depth++)
        self->levels_at[depth] = workspace_reserve(
            &self->memory, self->trees * share_folded(self->runs, depth).rows, sizeof(digest));
    self->gathered_at = workspace_reserve(&self->memory, self->gathered_bytes, 1);
    self->columns = ARENA_ARRAY(&self->host, column, self->table->column_count);
    self->totals = arena_take(&self->host, self->gathered_bytes, 1);
    self->spare = ARENA_ARRAY(&self->host, digest, self->trees * self->top.height);
    return self->spare ? workspace_allocate(context, &self->memory, error) : OUT_OF_MEMORY(error);
}

static void merge(backend *hasher, level parents, level children, share child_rows, uint64_t trees) {
    merkle_level job = {
        parents.nodes, parents.pitch, children.nodes, children.pitch, share_grouping(child_rows, 1), trees};
    hasher->ops->hash_level(hasher, &job);
}

static level local_level(const merkle_trees *self, gathered_nodes *gathered, unsigned depth) {
    if (depth == self->runs.local_rounds)
        return (level){gathered->nodes + self->top.map.first, self->top.height};
    return (level){(digest *)(self->memory.bytes + self->levels_at[depth % 2]),
                   share_folded(self->runs, depth).rows};
}

static void hash_own_rows(backend *main, const merkle_trees *self, gathered_nodes *gathered) {
    const table_data *table = self->table;
    column *columns = (column *)(self->memory.bytes + self->columns_at);
    table_data_columns(table, self->columns);
    main->ops->upload(main, columns, 0, self->columns, 0, table->column_count * sizeof *columns, 1);
    level leaves = local_level(self, gathered, 0);
    merkle_leaves job = {leaves.nodes,
                         leaves.pitch,
                         {.list = columns, .count = table->column_count},
                         table->share.rows,
                         &gathered->saw_bad_word};
    main->ops->kernels[table->field->id]->hash_leaves(main, &job);
    for (unsigned depth = 0; depth < self->runs.local_rounds; depth++)
        merge(main, local_level(self, gathered, depth + 1), local_level(self, gathered, depth),
              share_folded(self->runs, depth), self->trees);
}

static const digest *finish_trees(backend *host, const merkle_trees *self) {
    digest *children = self->totals->nodes, *parents = self->spare;
    for (share rows = share_gathered(self->top); rows.variables > 0; rows = share_folded(rows, 1)) {
        merge(host, (level){parents, share_folded(rows, 1).rows}, (level){children, rows.rows}, rows,
              self->trees);
        digest *merged = parents;
        parents = children;
        children = merged;
    }
    return children;
}

static cubesum_status hash_roots(cubesum_context *context, sha256 *hasher, merkle_trees *self, size_t index,
                                 cubesum_error *error) {
    CUBESUM_TRY(comm_agree(context->comm, allocate_trees(context, self, error), 0, error));
    gathered_nodes *gathered = (gathered_nodes *)(self->memory.bytes + self->gathered_at);
    context->main->ops->clear(context->main, gathered, self->gathered_bytes);
    if (self->runs.rows > 0 && self->trees > 0)
        hash_own_rows(context->main, self, gathered);
    CUBESUM_TRY(context_collect(context, (uint64_t *)self->totals, (uint64_t *)gathered,
                                self->gathered_bytes / sizeof(uint64_t), error));
    if (self->totals->saw_bad_word)
        return bad_word_error("table", index, error);
    sha256_add(hasher, finish_trees(context->host, self), self->trees * sizeof(digest));
    return backend_status(context->host, error);
}

cubesum_status instance_binding(instance *job, digest *binding, cubesum_error *error) {
    if (job->data.commitment)
        return commitment_binding(binding, job->data.commitment, job->data.commitment_bytes, error);
    instance_begin_phase(job, "bind");
    sha256 hasher = sha256_open();
    hash_text(&hasher, "cubesum tables");
    cubesum_status status = CUBESUM_OK;
    for (size_t i = 0; status == CUBESUM_OK && i < job->statement->table_count; i++) {
        merkle_trees trees = {.table = &job->tables[i]};
        status = hash_roots(job->context, &hasher, &trees, i, error);
        workspace_release(job->context, &trees.memory);
        arena_free(&trees.host);
    }
    *binding = sha256_finish(&hasher);
    cubesum_status closed = close_hasher(&hasher, status == CUBESUM_OK ? error : NULL);
    return instance_end_phase(job, status == CUBESUM_OK ? closed : status);
}
