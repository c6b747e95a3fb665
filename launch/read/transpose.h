#pragma once

#include <stddef.h>

/* This many bytes after the last item may be read, and are not used. */
enum { TRANSPOSE_OVERREAD_BYTES = 12 };

/* From `rows` adjacent rows of `columns` items each, writes column c at out + c * pitch. An item has 4, 8 or
 * 16 bytes. */
void transpose(char *out, size_t pitch, const char *items, size_t rows, size_t columns, size_t item_bytes);
