#include "source.h"

#include "functions.h"

#include <stdlib.h>

/* A part has instructions enough to pay for its thread's start and end. */
enum { PART_LENGTH = 400, MANY_SLOTS = 24 };

typedef struct piece_range {
    const shaped_piece *first, *end;
} piece_range;

static shape first_shape(piece_range pieces, unsigned number) {
    shape alike = {pieces.first, 1, number};
    while (pieces.first + alike.piece_count < pieces.end &&
           pieces.first[alike.piece_count].shape == pieces.first->shape)
        alike.piece_count++;
    return alike;
}

/* Writes shapes until the module is full, and ends `pieces` there. */
static void write_shapes(FILE *out, piece_range *pieces, column_access access) {
    piece_range left = *pieces;
    for (unsigned number = 0, length = 0; left.first < left.end && length < MODULE_LENGTH; number++) {
        shape alike = first_shape(left, number);
        write_shape(out, alike, access == ACCESS_FOLDED ? BASE_ALWAYS : BASE_UNTIL_FOLDED);
        length += alike.pieces->length;
        left.first += alike.piece_count;
    }
    pieces->end = left.first;
}

static void write_dispatch(FILE *out, piece_range pieces) {
    fputs("DEVICE void run_piece(machine &m, unsigned piece) {\n", out);
    for (uint32_t number = 0, first = 0; pieces.first < pieces.end; number++) {
        uint32_t count = first_shape(pieces, number).piece_count;
        fprintf(out, "if (piece < %u) return shape%u(m, piece - %u);\n", first + count, number, first);
        first += count;
        pieces.first += count;
    }
    fputs("}\n", out);
}

/* Gives the number of parts. */
static unsigned write_parts(FILE *out, piece_range pieces) {
    unsigned parts = 0, length = 0;
    fputs("static __device__ const unsigned part_starts[] = {0", out);
    for (const shaped_piece *each = pieces.first; each < pieces.end; each++) {
        if ((length += each->length) < PART_LENGTH && each + 1 < pieces.end)
            continue;
        fprintf(out, ", %td", each + 1 - pieces.first);
        length = 0;
        parts++;
    }
    fputs("};\nDEVICE unsigned first_piece_of(unsigned part) { return __ldg(part_starts + part); }\n", out);
    return parts;
}

static bool write_module(module_text *module, piece_range *pieces, cubesum_field field, const bytecode *code,
                         column_access access) {
    static const char *const fields[] = {[CUBESUM_BABYBEAR] = "BABYBEAR",
                                         [CUBESUM_KOALABEAR] = "KOALABEAR",
                                         [CUBESUM_GOLDILOCKS] = "GOLDILOCKS"};
    size_t bytes;
    FILE *out = open_memstream(&module->text, &bytes);
    if (!out)
        return false;
    /* Three blocks a multiprocessor leave a thread 168 registers, and four 128. */
    int blocks = access == ACCESS_FOLDED && code->slots > MANY_SLOTS ? 3 : 4;
    fprintf(out,
            "#define FIELD_%s\n#define DEGREE %u\n#define ACCESS %d\n#define BLOCKS %d\n"
            "#include \"kernels/cuda/program/compiled.cuh\"\n",
            fields[field], code->degree, (int)access, blocks);
    write_shapes(out, pieces, access);
    write_dispatch(out, *pieces);
    module->parts = write_parts(out, *pieces);
    bool is_whole = !ferror(out);
    return fclose(out) == 0 && module->text && is_whole;
}

bool write_program(program_text *text, cubesum_field field, const bytecode *code, column_access access) {
    *text = (program_text){calloc(code->piece_count, sizeof *text->modules), 0};
    shaped_piece *pieces = pieces_by_shape(code);
    bool is_whole = pieces && text->modules;
    for (const shaped_piece *first = pieces; is_whole && first < pieces + code->piece_count;) {
        piece_range taken = {first, pieces + code->piece_count};
        is_whole = write_module(&text->modules[text->count++], &taken, field, code, access);
        first = taken.end;
    }
    free(pieces);
    return is_whole;
}

void program_text_free(program_text *text) {
    for (size_t i = 0; i < text->count; i++)
        free(text->modules[i].text);
    free(text->modules);
    *text = (program_text){0};
}
