/* A program as CUDA source. The text is made of fixed words and numbers alone. */
#pragma once

#include "cubesum/field.h"
#include "job.h"

CUBESUM_BEGIN_DECLARATIONS

/* Beyond these a thread would need too much local memory, and NVRTC's time would grow faster than the
 * program. */
enum { MAX_COMPILED_SLOTS = 256, MAX_COMPILED_PIECE = 8192 };

static inline bool can_compile(const bytecode *code) {
    return code->slots <= MAX_COMPILED_SLOTS && code->longest_piece <= MAX_COMPILED_PIECE;
}

/* In instructions of distinct shapes, which take NVRTC some seconds. Modules compile at once. */
enum { MODULE_LENGTH = 800 };

/* One text for NVRTC. Its kernel gives each part, of one or more pieces, to blocks of its own. */
typedef struct module_text {
    char *text;
    unsigned parts;
} module_text;

typedef struct program_text {
    module_text *modules;
    size_t count;
} program_text;

/* False without memory. The text is freed either way. */
bool write_program(program_text *text, cubesum_field field, const bytecode *code, column_access access);
void program_text_free(program_text *text);

CUBESUM_END_DECLARATIONS
