/* Drives a session as a prover would: an inner product of two columns, with its own transcript. */
#include <cubesum/cubesum.h>

#include <inttypes.h>

enum { ROWS = 1000 };

static cubesum_status compile(cubesum_program **program, cubesum_error *error) {
    cubesum_builder *builder;
    CUBESUM_TRY(cubesum_builder_create(&builder, CUBESUM_KOALABEAR, error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_expr_column(builder, "b", CUBESUM_BASE);
    cubesum_expr product = cubesum_expr_parse(builder, "a * b");
    cubesum_status status = cubesum_program_compile(builder, program, &product, 1, error);
    cubesum_builder_destroy(builder);
    return status;
}

static cubesum_status play(cubesum_session *session, cubesum_transcript *transcript, cubesum_error *error) {
    cubesum_value sum, evaluations[2];
    CUBESUM_TRY(cubesum_session_sum(session, &sum, 0, error));
    /* A real prover has observed its commitment to the columns by now. */
    CUBESUM_TRY(cubesum_transcript_observe_values(transcript, &sum, 1, error));
    for (unsigned round = 0; round < cubesum_session_rounds(session); round++) {
        cubesum_value polynomial[CUBESUM_MAX_ROUND_COEFFICIENTS];
        size_t count;
        CUBESUM_TRY(cubesum_session_polynomial(session, polynomial, &count, 0, error));
        CUBESUM_TRY(cubesum_transcript_observe_values(transcript, polynomial, count, error));
        cubesum_value challenge = cubesum_transcript_sample_value(transcript);
        CUBESUM_TRY(cubesum_session_bind(session, &challenge, error));
    }
    CUBESUM_TRY(cubesum_session_evaluations(session, evaluations, 0, error));
    printf("the inner product is %" PRIu64 ", if a and b open to (%" PRIu64 ", ...) and (%" PRIu64 ", ...)\n",
           sum.coefficients[0], evaluations[0].coefficients[0], evaluations[1].coefficients[0]);
    return CUBESUM_OK;
}

int main(void) {
    static uint32_t columns[2][ROWS];
    for (uint32_t row = 0; row < ROWS; row++) {
        columns[0][row] = row;
        columns[1][row] = row + 1;
    }
    cubesum_source source = {.size = sizeof source, .origin = CUBESUM_HOST, .columns = 2, .data = columns};
    cubesum_claim claim = {.size = sizeof claim};
    cubesum_table table = {.size = sizeof table,
                           .height = ROWS,
                           .sources = &source,
                           .source_count = 1,
                           .claims = &claim,
                           .claim_count = 1};
    cubesum_session_config config = {
        .size = sizeof config, .field = CUBESUM_KOALABEAR, .tables = &table, .table_count = 1};

    cubesum_program *program = NULL;
    cubesum_context *context = NULL;
    cubesum_transcript *transcript = NULL;
    cubesum_session *session = NULL;
    cubesum_error error;
    cubesum_status status = compile(&program, &error);
    claim.program = program;
    if (status == CUBESUM_OK)
        status = cubesum_context_create(&context, NULL, &error);
    if (status == CUBESUM_OK)
        status = cubesum_transcript_create(&transcript, CUBESUM_KOALABEAR, CUBESUM_SPONGE_DEFAULT, &error);
    if (status == CUBESUM_OK)
        status = cubesum_session_create(context, &session, &config, &error);
    if (status == CUBESUM_OK)
        status = play(session, transcript, &error);
    if (status != CUBESUM_OK)
        fprintf(stderr, "%s\n", error.message);
    cubesum_session_destroy(session);
    cubesum_transcript_destroy(transcript);
    cubesum_context_destroy(context);
    cubesum_program_destroy(program);
    return (int)status;
}
