#include "source.h"

#include "functions.h"

#include <stdlib.h>

/* In instructions. A module's shapes take NVRTC a few seconds. A part is long enough to pay for its thread's
 * start and end, and its shapes still fit the instruction cache. */
static unsigned knob(const char *n, unsigned d) { return getenv(n) ? (unsigned)atoi(getenv(n)) : d; }

#define PART_LENGTH knob("K_PART", 400)
#define MODULE_LENGTH knob("K_MOD", 800)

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
static bool write_shapes(FILE *out, piece_range *pieces, column_access access) {
    piece_range left = *pieces;
    for (uint64_t number = 0, length = 0; left.first < left.end && length < MODULE_LENGTH; number++) {
        shape alike = first_shape(left, (unsigned)number);
        if (!write_shape(out, alike, access == ACCESS_FOLDED ? BASE_ALWAYS : BASE_UNTIL_FOLDED))
            return false;
        length += alike.pieces->length;
        left.first += alike.piece_count;
    }
    pieces->end = left.first;
    return true;
}

/* Gives the number of parts. */
static unsigned write_parts(FILE *out, piece_range pieces, uint32_t slots) {
    fprintf(out,
            "DEVICE ext run_part(const program_job *job, point at, unsigned part) {\n"
            "ext slots[%u], total = element_zero();\nswitch (part) {\ncase 0:\n",
            slots);
    unsigned parts = 1;
    for (uint32_t number = 0, length = 0; pieces.first < pieces.end; number++) {
        shape alike = first_shape(pieces, number);
        for (uint32_t done = 0, count; done < alike.piece_count; done += count) {
            if (length >= PART_LENGTH) {
                fprintf(out, "break;\ncase %u:\n", parts++);
                length = 0;
            }
            count = min_u32(alike.piece_count - done,
                            (uint32_t)divide_up(PART_LENGTH - length, alike.pieces->length));
            fprintf(out, "EACH_PIECE(%u, %u) total = add(total, shape%u(job, at, slots, piece));\n", done,
                    done + count, number);
            length += count * alike.pieces->length;
        }
        pieces.first += alike.piece_count;
    }
    fputs("}\nreturn total;\n}\n", out);
    return parts;
}

static bool write_module(module_text *module, piece_range *pieces, cubesum_field field, uint32_t slots,
                         column_access access) {
    static const char *const fields[] = {[CUBESUM_BABYBEAR] = "BABYBEAR",
                                         [CUBESUM_KOALABEAR] = "KOALABEAR",
                                         [CUBESUM_GOLDILOCKS] = "GOLDILOCKS"};
    size_t bytes;
    FILE *out = open_memstream(&module->text, &bytes);
    if (!out)
        return false;
    if (getenv("K_DEF"))
        fprintf(out, "%s\n", getenv("K_DEF"));
    fprintf(out, "#define FIELD_%s\n#define ACCESS %d\n#include \"kernels/cuda/program/compiled.cuh\"\n",
            fields[field], (int)access);
    bool is_whole = write_shapes(out, pieces, access);
    if (is_whole)
        module->parts = write_parts(out, *pieces, slots);
    is_whole &= !ferror(out);
    return fclose(out) == 0 && module->text && is_whole;
}

bool write_program(program_text *text, cubesum_field field, const bytecode *code, column_access access) {
    *text = (program_text){calloc(code->piece_count, sizeof *text->modules), 0};
    shaped_piece *pieces = pieces_by_shape(code);
    bool is_whole = pieces && text->modules;
    for (const shaped_piece *first = pieces; is_whole && first < pieces + code->piece_count;) {
        piece_range taken = {first, pieces + code->piece_count};
        is_whole = write_module(&text->modules[text->count++], &taken, field, code->slots, access);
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
