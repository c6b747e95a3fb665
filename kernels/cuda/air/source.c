#include "source.h"

#include "branches.h"

#include <stdlib.h>

enum {
    /* A module takes about this long to compile, unless one shape takes longer. Each also costs 50 ms in
     * which no other is parsed, and a launch in every pass. */
    MODULE_MS = 1250,
    MACHINE_INSTRUCTIONS_A_MS = 5 /* by measurement on an H200's host */
};

typedef struct piece_range {
    const shaped_piece *first, *end;
} piece_range;

static shape shape_at(piece_range pieces, const shaped_piece *first) {
    shape alike = {first, 1, (uint32_t)(first - pieces.first)};
    while (first + alike.piece_count < pieces.end && first[alike.piece_count].shape == first->shape)
        alike.piece_count++;
    return alike;
}

/* Roughly, in a 31-bit field. */
static unsigned machine_instructions(instruction step, column_access access) {
    unsigned width = step.level == BASE_NEVER && access != ACCESS_FOLDED ? 4 : 1;
    if (step.op == OP_MUL)
        return access == ACCESS_FOLDED && step.b_level != BASE_ALWAYS ? 24 : 5 * width;
    if (is_arithmetic(step.op))
        return 2 * width;
    return step.op == OP_LITERAL ? 0 : access == ACCESS_SAMPLES && step.op != OP_OUTPUT ? 5 : 12;
}

static uint64_t compiling_ms(const shaped_piece *piece, cubesum_field field, column_access access) {
    uint64_t count = 0;
    for (uint32_t at = 0; at < piece->length; at++)
        count += machine_instructions(piece->steps[at], access);
    return count * (field == CUBESUM_GOLDILOCKS ? 3 : 1) / MACHINE_INSTRUCTIONS_A_MS;
}

/* Takes shapes until the module is full, and ends `pieces` there. */
static void fill_module(module_text *module, piece_range *pieces, cubesum_field field, column_access access) {
    const shaped_piece *next = pieces->first;
    while (next < pieces->end) {
        shape alike = shape_at(*pieces, next);
        uint64_t ms = compiling_ms(next, field, access);
        if (next > pieces->first && module->expected_ms + ms > MODULE_MS)
            break;
        module->expected_ms += ms;
        module->layout.length += alike.piece_count * next->length;
        next += alike.piece_count;
    }
    pieces->end = next;
}

/* The last word keeps the arguments from being empty. */
static void write_shapes(FILE *out, piece_range pieces, column_access access) {
    fputs("static __device__ const fp arguments[] = {\n", out);
    for (const shaped_piece *each = pieces.first; each < pieces.end; each++)
        if (is_first_of_shape(each))
            branches_write_arguments(out, shape_at(pieces, each));
    fputs("0};\n#define SHAPES \\\n", out);
    uint64_t offset = 0;
    for (const shaped_piece *each = pieces.first; each < pieces.end; each++)
        if (is_first_of_shape(each))
            offset = branches_write(out, shape_at(pieces, each), offset,
                                    access == ACCESS_FOLDED ? BASE_ALWAYS : BASE_UNTIL_FOLDED);
    fputs("\n", out);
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
    fputs("};\n", out);
    return parts;
}

/* Four blocks leave a thread 128 registers. Six leave it 80, which do for so many values of one 32-bit word,
 * and then take a tenth less time. Long programs on folded columns gain from five, and lose with six. */
enum { FEW_SLOTS = 32 };

static unsigned blocks_at_once(cubesum_field field, const bytecode *code, column_access access) {
    if (field == CUBESUM_GOLDILOCKS || code->slots > FEW_SLOTS)
        return 4;
    if (access == ACCESS_FOLDED)
        return 5;
    return access == ACCESS_SAMPLES && code->level != BASE_NEVER ? 6 : 4;
}

static bool write_module(module_text *module, piece_range *pieces, cubesum_field field, const bytecode *code,
                         column_access access) {
    static const char *const fields[] = {[CUBESUM_BABYBEAR] = "BABYBEAR",
                                         [CUBESUM_KOALABEAR] = "KOALABEAR",
                                         [CUBESUM_GOLDILOCKS] = "GOLDILOCKS"};
    static const char *const accesses[] = {[ACCESS_FOLDED] = "FOLDED",
                                           [ACCESS_STORED] = "STORED",
                                           [ACCESS_QUADS] = "QUADS",
                                           [ACCESS_APART] = "APART",
                                           [ACCESS_SAMPLES] = "SAMPLES"};
    size_t bytes;
    FILE *out = open_memstream(&module->text, &bytes);
    if (!out)
        return false;
    fprintf(out,
            "#define FIELD_%s\n#define DEGREE %u\n#define READS_%s\n#define BLOCKS_AT_ONCE %u\n"
            "#include \"kernels/cuda/air/compiled_%s.cuh\"\n",
            fields[field], code->degree, accesses[access], blocks_at_once(field, code, access),
            access == ACCESS_FOLDED    ? "folded"
            : access == ACCESS_SAMPLES ? "samples"
                                       : "unfolded");
    fill_module(module, pieces, field, access);
    module->layout.parts = write_parts(out, *pieces);
    write_shapes(out, *pieces, access);
    fputs("#include \"kernels/cuda/air/compiled.cuh\"\n", out);
    bool is_whole = !ferror(out);
    return fclose(out) == 0 && module->text && is_whole;
}

bool source_write(program_text *text, cubesum_field field, const bytecode *code, column_access access) {
    *text = (program_text){calloc(code->piece_count, sizeof *text->modules), 0};
    shaped_piece *pieces = shapes_order_pieces(code);
    bool is_whole = pieces && text->modules;
    for (const shaped_piece *first = pieces; is_whole && first < pieces + code->piece_count;) {
        piece_range taken = {first, pieces + code->piece_count};
        module_text *module = &text->modules[text->count++];
        is_whole = write_module(module, &taken, field, code, access);
        module->layout.first_piece = (uint32_t)(first - pieces);
        module->layout.end_piece = (uint32_t)(taken.end - pieces);
        first = taken.end;
    }
    free(pieces);
    return is_whole;
}

void source_free(program_text *text) {
    for (size_t i = 0; i < text->count; i++)
        free(text->modules[i].text);
    free(text->modules);
    *text = (program_text){0};
}
