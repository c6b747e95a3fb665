#include "chunks.h"

/* In high order a chunk takes the same range of subcubes from each vertex's rows. Where ranks take turns,
 * that is whole runs or a part of one, so that one row map still leads from its subcubes to the table's. */
chunk chunk_at(shard part, unsigned bits, uint64_t first_subcube, uint64_t most_subcubes) {
    chunk piece = {first_subcube, most_subcubes, part, {first_subcube << bits, 1, 1}};
    shard folded = shard_folded(part, bits);
    piece.rows.rows = 0;
    if (first_subcube >= folded.rows)
        return piece;
    if (part.order == CUBESUM_HIGH) {
        uint64_t run = part.map.run, vertex_rows = shard_padded_rows(folded);
        piece.subcubes = most_subcubes < run
                             ? min_u64(most_subcubes, run - first_subcube % run)
                             : min_u64(most_subcubes - most_subcubes % run, vertex_rows - first_subcube);
        piece.window = (row_map){first_subcube, piece.subcubes, vertex_rows};
        piece.rows.map.run = piece.subcubes;
        piece.rows.local_rounds = bits;
    }
    piece.rows.rows = min_u64(row_map_below(piece.window, part.rows), piece.subcubes << bits);
    return piece;
}

row_map chunk_subcube_map(const chunk *piece, row_map of_rank) {
    uint64_t first = row_map_at(of_rank, piece->first_subcube);
    return piece->subcubes <= of_rank.run ? (row_map){first, 1, 1}
                                          : (row_map){first, of_rank.run, of_rank.stride};
}

/* How many of its rows come before one of the rank's. */
static uint64_t rows_below(const chunk *piece, uint64_t row) {
    return min_u64(row_map_below(piece->window, row), piece->rows.rows);
}

void chunk_narrow_selectors(const chunk *piece, selector_set *selectors) {
    chunk in_first_copy = *piece;
    in_first_copy.window.first &= ~selectors->copy_bits;
    selectors->window = piece->window;
    for (unsigned i = 0; i < SELECTOR_COUNT; i++) {
        selectors->rows_before[i] = rows_below(&in_first_copy, selectors->rows_before[i]);
        selectors->rows_through[i] = rows_below(&in_first_copy, selectors->rows_through[i]);
    }
}

void chunk_narrow_pass(const chunk *piece, shard folded, table_pass *pass) {
    chunk summed = chunk_at(folded, pass->look.bits, piece->first_subcube, piece->subcubes);
    pass->look = shard_subcubes(summed.rows, pass->look.bits);
    pass->rest.first = row_map_at(pass->rest, piece->first_subcube);
    chunk_narrow_selectors(&summed, &pass->selectors);
}
