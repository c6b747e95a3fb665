#include "shapes.h"

#include <stdlib.h>

static instruction without_argument(instruction step) {
    if (step.op < OP_SELECTOR || reads_pattern(step))
        step.a = SELECTOR_COUNT;
    if (!is_arithmetic(step.op))
        step.b = 0;
    return step;
}

static int compare_shapes(const shaped_piece *x, const shaped_piece *y) {
    int order = (x->length > y->length) - (x->length < y->length);
    for (uint32_t at = 0; order == 0 && at < x->length; at++) {
        instruction a = without_argument(x->steps[at]), b = without_argument(y->steps[at]);
        order = memcmp(&a, &b, sizeof a);
    }
    return order;
}

static int compare_places(const instruction *a, const instruction *b) { return (a > b) - (a < b); }

static int by_content(const void *a, const void *b) {
    const shaped_piece *x = a, *y = b;
    int order = compare_shapes(x, y);
    return order ? order : compare_places(x->steps, y->steps);
}

static int by_first_like_it(const void *a, const void *b) {
    const shaped_piece *x = a, *y = b;
    return x->shape == y->shape ? compare_places(x->steps, y->steps) : compare_places(x->shape, y->shape);
}

shaped_piece *shapes_order_pieces(const bytecode *code) {
    shaped_piece *pieces = calloc(code->piece_count, sizeof *pieces);
    if (!pieces)
        return NULL;
    for (uint32_t i = 0; i < code->piece_count; i++) {
        code_piece part = code->pieces[i];
        pieces[i] = (shaped_piece){code->instructions + part.first, part.end - part.first, NULL};
    }
    qsort(pieces, code->piece_count, sizeof *pieces, by_content);
    for (uint32_t i = 0; i < code->piece_count; i++)
        pieces[i].shape =
            i > 0 && compare_shapes(&pieces[i - 1], &pieces[i]) == 0 ? pieces[i - 1].shape : pieces[i].steps;
    qsort(pieces, code->piece_count, sizeof *pieces, by_first_like_it);
    return pieces;
}
