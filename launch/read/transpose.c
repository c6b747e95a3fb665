#include "transpose.h"

#include <stdint.h>
#include <string.h>

/* Every 64-bit processor has vectors of this size. */
enum { LANES = 4 };

typedef uint32_t quad __attribute__((vector_size(LANES * sizeof(uint32_t))));

static inline void move_items(char *out, size_t pitch, const char *items, size_t rows, size_t columns,
                              size_t item_bytes) {
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            memcpy(out + column * pitch + row * item_bytes, items + (row * columns + column) * item_bytes,
                   item_bytes);
}

/* Twice over, this transposes a square. */
static inline void interleave(quad square[LANES]) {
    quad a = square[0], b = square[1], c = square[2], d = square[3];
    square[0] = __builtin_shufflevector(a, c, 0, 4, 1, 5);
    square[1] = __builtin_shufflevector(a, c, 2, 6, 3, 7);
    square[2] = __builtin_shufflevector(b, d, 0, 4, 1, 5);
    square[3] = __builtin_shufflevector(b, d, 2, 6, 3, 7);
}

/* Up to four columns of words, in squares. A square that is too wide takes in the start of the next rows. */
static inline void move_strip(char *out, size_t pitch, const char *words, size_t row_bytes, size_t rows,
                              size_t columns) {
    for (size_t row = 0; row < rows; row += LANES) {
        quad square[LANES];
        for (size_t i = 0; i < LANES; i++)
            memcpy(&square[i], words + (row + i) * row_bytes, sizeof(quad));
        interleave(square);
        interleave(square);
        for (size_t i = 0; i < LANES; i++)
            if (i < columns)
                memcpy(out + i * pitch + row * sizeof(uint32_t), &square[i], sizeof(quad));
    }
}

static void move_words(char *out, size_t pitch, const char *words, size_t rows, size_t columns) {
    size_t row_bytes = columns * sizeof(uint32_t), square_rows = rows - rows % LANES;
    for (size_t column = 0; column < columns; column += LANES)
        move_strip(out + column * pitch, pitch, words + column * sizeof(uint32_t), row_bytes, square_rows,
                   columns - column);
    if (square_rows < rows)
        move_items(out + square_rows * sizeof(uint32_t), pitch, words + square_rows * row_bytes, rows % LANES,
                   columns, sizeof(uint32_t));
}

void transpose(char *out, size_t pitch, const char *items, size_t rows, size_t columns, size_t item_bytes) {
    if (item_bytes == sizeof(uint32_t))
        move_words(out, pitch, items, rows, columns);
    else if (item_bytes == sizeof(uint64_t))
        move_items(out, pitch, items, rows, columns, sizeof(uint64_t));
    else
        move_items(out, pitch, items, rows, columns, sizeof(quad));
}
