/* The kernel of generated code. That code first defines its field, its DEGREE, how it READS and the
 * BLOCKS_AT_ONCE of a multiprocessor, and includes the machine for that. It then defines part_starts,
 * arguments, and SHAPES: a list of the steps below and of the machine's. A step's suffix tells its operands:
 * B for a base value, W for a wide one of the extension, and L for a literal that the assembler knows. */
#pragma once

/* clang-format off */
/* The pieces from `first` to `end`, each with a row of `words` arguments. */
#define SHAPE(first, end, offset, words) \
    "{ setp.ge.u32 holds,piece," #end "; @holds bra.uni other;" \
    "sub.u32 t,piece," #first "; mad.lo.u32 t,t," #words "," #offset ";" \
    ADDRESS("all_arguments", "t", WORD_BYTES) "mov.u64 own_arguments,address;\n"
#define END_SHAPE "bra.uni done; other: }\n"

#define LITERAL(d, word) NEW_WORD(#d) WORD_MOVE(#d, #word)
#define LITERAL_ARGUMENT(d, k) NEW_WORD(#d) "ld.global.nc" WORD #d ",[own_arguments+" #k "*" WORD_BYTES "];"
#define MUL_BL(d, a, literal) NEW_WORD(#d) WORD_MUL_KNOWN(#d, #a, #literal)
#define INDEX(d, number) ".reg .u32 " #d "; mov.u32 " #d "," #number ";"
#define INDEX_ARGUMENT(d, k) ".reg .u32 " #d "; ld.global.nc.u32 " #d ",[own_arguments+" #k "*" WORD_BYTES "];"
/* Turns a column's index into that of its next-row column. */
#define NEXT(index) ADDRESS("next_places", #index, "4") "ld.global.nc.u32 " #index ",[address];"

/* clang-format on */

extern "C" __global__ void __launch_bounds__(COMPILED_BLOCK_THREADS, BLOCKS_AT_ONCE)
    sum_parts(const __grid_constant__ program_job job, bool is_first_module) {
    declare_words(job.constants);
    asm volatile(".reg .u32 piece; .reg .u64 all_arguments,own_arguments,next_places;");
    BIND_64("all_arguments", arguments);
    BIND_64("next_places", job.next_places);
    unsigned part = blockIdx.x / job.threads.blocks, block = blockIdx.x % job.threads.blocks;
    point at;
    machine m(&job, block * COMPILED_BLOCK_THREADS + threadIdx.x, &at);
    while (m.start_turn()) {
        clear_totals();
#pragma unroll 1
        for (unsigned piece = __ldg(part_starts + part), end = __ldg(part_starts + part + 1); piece < end;
             piece++) {
            BIND_32("piece", piece);
            asm volatile("{" SHAPES "done: }" ::: "memory");
        }
        m.end_turn(take_totals(), is_first_module && part == 0);
    }
    m.finish();
}
