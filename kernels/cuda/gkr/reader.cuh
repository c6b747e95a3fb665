/* A thread's way through its block's tiles: one child of one corner of one subcube in each. */
#pragma once

#include "tile.cuh"

/* A pass that folds takes 2 bits or more. Words need no check: building the tree has seen them all. */
template <bool FOLDS, node_layout LAYOUT> struct child_reader {
    static constexpr unsigned FOLD_BATCH = 4;
    const tiled_job &tiled;
    const child_columns &view;
    const unsigned subcube_in_tile, corner;
    uint32_t index;
    uint64_t tiles_left; /* in the column */
    uint64_t subcube, parent;
    column p, q; /* from the child's first stored row */

    METHOD child_reader(const tile_run &run, unsigned own_subcube, unsigned own_corner)
        : tiled(run.tiled), view(run.views[threadIdx.x % 2]), subcube_in_tile(own_subcube),
          corner(own_corner), p(view.nodes.numerators.first), q(view.nodes.denominators.first) {
        if (LAYOUT != ANY_NODES) {
            p.is_ext = LAYOUT == OWN_NODES;
            q.is_ext = p.is_aligned = q.is_aligned = true;
            p.is_canonical = q.is_canonical = false;
        }
        move_to(run.place_of(0));
    }

    METHOD void move_to(tile_place at) {
        index = at.index;
        tiles_left = tiled.column_tiles - at.tile;
        subcube = (at.tile << tiled.subcube_bits) + subcube_in_tile - tiled.lead;
        parent = vertex_row(&tiled.job.look, subcube, corner);
        uint64_t row = vertex_row(&view.fold, parent, 0);
        p.data = column_of_run(&view.nodes.numerators, index).data + row * view.nodes.numerators.first.stride;
        q.data =
            column_of_run(&view.nodes.denominators, index).data + row * view.nodes.denominators.first.stride;
    }

    /* By additions, as the multiplier is the bound. */
    METHOD void advance() {
        subcube += tiled.step.subcubes;
        parent += tiled.step.parents;
        p.data += tiled.step.numerator_bytes;
        q.data += tiled.step.denominator_bytes;
        if (--tiles_left == 0)
            move_to({index + 1, 0});
    }

    template <unsigned COUNT>
    METHOD void load(ext *numerators, ext *denominators, unsigned first, unsigned real) {
        uint64_t p_apart = view.fold.vertex_step * view.nodes.numerators.first.stride;
        uint64_t q_apart = view.fold.vertex_step * view.nodes.denominators.first.stride;
        column from_p = p, from_q = q;
        from_p.data += first * p_apart;
        from_q.data += first * q_apart;
        load_vertices<COUNT>(numerators, from_p, p_apart, real, 0);
        load_vertices<COUNT>(denominators, from_q, q_apart, real, q.is_canonical ? 1 : FP_ONE);
    }

    METHOD void add_numerator(ext_sum *sum, ext numerator, const ext_factor *weight) const {
        if (LAYOUT == OWN_BASE_NUMERATORS)
            ext_sum_add_terms(sum, numerator, 1, weight);
        else
            ext_sum_add_terms(sum, numerator, EXT_DEGREE, weight);
    }

    METHOD fraction fold(const layer_sweep *s, bool is_real) {
        ext_sum of_p = ext_sum_zero(), of_q = ext_sum_zero();
#pragma unroll 1
        for (unsigned first = 0; first < 1u << view.fold.bits; first += FOLD_BATCH) {
            ext numerators[FOLD_BATCH], denominators[FOLD_BATCH];
            unsigned real = is_real ? FOLD_BATCH : 0;
            while (real > 0 && vertex_row(&view.fold, parent, first + real - 1) >= view.fold.rows)
                real--;
            load<FOLD_BATCH>(numerators, denominators, first, real);
            UNROLL
            for (unsigned i = 0; i < FOLD_BATCH; i++) {
                add_numerator(&of_p, numerators[i], &s->weights[first + i]);
                ext_sum_add_terms(&of_q, denominators[i], EXT_DEGREE, &s->weights[first + i]);
            }
        }
        return {ext_sum_reduce(&of_p), ext_sum_reduce(&of_q)};
    }

    METHOD fraction converted(fraction stored) const {
        return {column_convert(&p, stored.numerator, true), column_convert(&q, stored.denominator, true)};
    }

    /* A fold is kept. Without one this only starts the loads, and `weigh` waits for them. */
    METHOD fraction read(const layer_sweep *s) {
        const layer_job &job = tiled.job;
        bool is_real = subcube < job.look.subcubes && parent < (FOLDS ? job.look.rows : view.fold.rows);
        fraction node;
        if (FOLDS)
            node = converted(fold(s, is_real));
        else
            load<1>(&node.numerator, &node.denominator, 0, is_real);
        if (FOLDS && is_real) {
            ext *out = stored_numerators(job.to, index) + 2 * parent + threadIdx.x % 2;
            out[0] = node.numerator;
            out[job.to.rows] = node.denominator;
        }
        advance();
        return node;
    }

    /* Gives u of layer_job, times the tile's eq, in the numerator's place. */
    METHOD fraction weigh(fraction node, const tile_weights &weights) const {
        ext_sum sum = ext_sum_zero();
        if (FOLDS) {
            ext_sum_add_terms(&sum, node.numerator, EXT_DEGREE, &weights.of_numerator);
        } else {
            node = converted(node);
            add_numerator(&sum, node.numerator, &weights.of_numerator);
        }
        ext_sum_add_terms(&sum, node.denominator, EXT_DEGREE, &weights.of_denominator);
        return {ext_sum_reduce(&sum), node.denominator};
    }
};
