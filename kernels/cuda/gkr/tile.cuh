/* A pass over a layer of fractions works in tiles, with a thread for each child. This is how they are laid
 * out and weighed. */
#pragma once

#include "kernels/common/fractions.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "kernels/cuda/runtime/lanes.cuh"

constexpr unsigned TILE_PARENT_BITS = 7, TILE_CHILDREN = 2 << TILE_PARENT_BITS;

/* Tiles begin at multiples of their size in the whole tree, so that eq is a tile's factor times a subcube's.
 */
struct tiled_job {
    layer_job job;
    uint64_t column_tiles;
    unsigned subcube_bits; /* of a tile */
    unsigned block_tiles;
    unsigned lead; /* subcubes of a column's first tile that come before this rank's */

    struct {
        uint64_t subcubes, parents, numerator_bytes, denominator_bytes;
    } step; /* from a tile to the next */
};

static inline tiled_job tile_job(const layer_job *job, unsigned parent_bits) {
    unsigned bits = parent_bits - job->look.bits, lead = job->rest.first % (1u << bits);
    uint64_t parents = job->look.subcube_step << bits,
             rows = parents * job->fold.subcube_step * job->children.subcube_step;
    return {*job,
            job->look.bits ? divide_up(lead + job->look.subcubes, 1u << bits) : 0,
            bits,
            0,
            lead,
            {1u << bits, parents, rows * job->from.numerators.first.stride,
             rows * job->from.denominators.first.stride}};
}

/* The job that sees the same folded parents once this one has kept its fold. */
static inline layer_job job_after_fold(layer_job job) {
    if (job.fold.bits > 0) {
        job.from = stored_fractions(job.to, job.from.count);
        job.children = {job.to.rows, job.look.rows, 2, 1, 1};
        job.fold = {job.look.rows, job.look.rows, 1, 1, 0};
    }
    return job;
}

struct layer_kernel {
    void (*entry)(layer_sweep, job_list<tiled_job>);
    unsigned threads, resident_blocks, most_block_tiles;
    bool is_after_fold = false; /* and so early */
    size_t shared_bytes = 0;
    unsigned parent_bits = TILE_PARENT_BITS; /* of a tile */
};

static inline uint64_t tiles_of(const layer_pass *pass, unsigned parent_bits) {
    uint64_t tiles = 0;
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        tiles += tile_job(job, parent_bits).column_tiles * job->from.count;
    return tiles;
}

/* In whole waves of blocks, as few as there can be. So a block beyond the first wave has half its most tiles,
 * unless it is a job's last. */
static inline void launch_tiles(backend *self, layer_kernel kernel, const layer_sweep *s,
                                const layer_pass *pass) {
    uint64_t tiles = tiles_of(pass, kernel.parent_bits),
             wave = (uint64_t)self->multiprocessors * kernel.resident_blocks;
    if (tiles == 0)
        return;
    unsigned block_tiles = divide_up(tiles, wave * divide_up(tiles, wave * kernel.most_block_tiles));
    batch<tiled_job> all = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++) {
        layer_job seen = kernel.is_after_fold ? job_after_fold(*job) : *job;
        tiled_job tiled = tile_job(&seen, kernel.parent_bits);
        tiled.block_tiles = block_tiles;
        batch_add(self, &all, tiled, divide_up(tiled.column_tiles * job->from.count, block_tiles));
    }
    launch_maybe_early(self, cuda_enter(self), kernel.is_after_fold, kernel.entry, all.blocks, kernel.threads,
                       kernel.shared_bytes, *s, post_list(self, all));
}

struct tile_place {
    uint32_t index; /* of the column */
    uint64_t tile;
};

struct alignas(16) tile_weights {
    ext_factor of_numerator, of_denominator;
};

/* A block's tiles. It lives in shared memory. */
struct tile_run {
    tiled_job tiled;
    child_columns views[2];
    uint64_t first;
    unsigned count;

    /* The whole block calls this. */
    METHOD void fetch(const job_list<tiled_job> &jobs) {
        admit_next_kernel();
        uint64_t block = jobs.fetch(&tiled);
        if (threadIdx.x < 2)
            views[threadIdx.x] = child_columns_of(&tiled.job, threadIdx.x);
        if (threadIdx.x == WARP_LANES) {
            first = block * tiled.block_tiles;
            count = min_u64(tiled.block_tiles, tiled.column_tiles * tiled.job.from.count - first);
        }
        __syncthreads();
    }

    METHOD tile_place place_of(unsigned own_tile) const {
        uint32_t index = tiled.job.from.count > 1 ? (first + own_tile) / tiled.column_tiles : 0;
        return {index, first + own_tile - index * tiled.column_tiles};
    }

    METHOD unsigned subcube_variables() const {
        return min_u32(tiled.subcube_bits, tiled.job.rest_variables);
    }

    /* a and b/2 of layer_job, times the tile's eq. */
    METHOD fraction weighed_eq(const layer_sweep *s, unsigned own_tile) const {
        const layer_job *job = &tiled.job;
        tile_place at = place_of(own_tile);
        fraction own = {weight_of_column(s, job, at.index, false), weight_of_column(s, job, at.index, true)};
        uint64_t subcube = index_of_subcube(job, at.index, (at.tile << tiled.subcube_bits) - tiled.lead);
        ext eq = eq_of_bits(job, s->point, subcube, subcube_variables(), s->variables);
        return {ext_mul(eq, own.numerator), ext_mul(eq, own.denominator)};
    }

    METHOD tile_weights weights_of(const layer_sweep *s, unsigned own_tile) const {
        fraction weights = weighed_eq(s, own_tile);
        return {ext_prepare(weights.numerator), ext_prepare(weights.denominator)};
    }

    METHOD ext eq_of_subcube(const layer_sweep *s, unsigned subcube) const {
        return eq_of_bits(&tiled.job, s->point, subcube, 0, subcube_variables());
    }
};

/* What a kernel may take for granted. The engine's own nodes are aligned and in the internal form. */
enum node_layout { ANY_NODES, OWN_NODES, OWN_BASE_NUMERATORS };

DEVICE node_layout layout_of(const fraction_columns &nodes) {
    const column &p = nodes.numerators.first, &q = nodes.denominators.first;
    if (p.is_canonical || q.is_canonical || !q.is_ext || !q.is_aligned || (p.is_ext && !p.is_aligned))
        return ANY_NODES;
    return p.is_ext ? OWN_NODES : OWN_BASE_NUMERATORS;
}

/* Starts the loads of `real` values that lie `apart` bytes from each other. The others are `padding`. */
template <unsigned COUNT>
DEVICE void load_vertices(ext *stored, column first, uint64_t apart, unsigned real, fp padding) {
    auto load = [&](bool is_ext, bool is_aligned) {
        UNROLL
        for (unsigned i = 0; i < COUNT; i++, first.data += apart)
            stored[i] = i < real ? column_load_as(&first, 0, is_ext, is_aligned) : ext_from_base(padding);
    };
    if (first.is_ext && first.is_aligned)
        load(true, true);
    else
        load(first.is_ext, false);
}

/* A sum of products of polynomials, which wraps around x^EXT_DEGREE only in the end. */
struct product_sum {
    fp_sum coefficients[PRODUCT_TERMS];

    METHOD void add(ext a, ext b) {
        UNROLL
        for (int k = 0; k < PRODUCT_TERMS; k++) {
            const int first = k < EXT_DEGREE ? 0 : k - EXT_DEGREE + 1, last = k - first;
            UNROLL
            for (int i = first; i <= last; i++) {
                coefficients[k] = fp_sum_add_product(coefficients[k], ext_get(a, i), ext_get(b, k - i));
                if ((i - first) % 2 == 1 || i == last)
                    coefficients[k] = fp_sum_trim(coefficients[k]);
            }
        }
    }

    METHOD ext reduce() const {
        ext sum;
        UNROLL
        for (int k = 0; k < EXT_DEGREE; k++) {
            fp wrapped = k + 1 < EXT_DEGREE ? fp_sum_reduce(coefficients[k + EXT_DEGREE]) : 0;
            ext_set(&sum, k, fp_add(fp_sum_reduce(coefficients[k]), fp_mul_nonresidue(wrapped)));
        }
        return sum;
    }
};
