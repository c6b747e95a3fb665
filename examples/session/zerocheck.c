/* A prover that has its own transcript, weights, stream and device buffers drives a zerocheck of a Fibonacci
 * trace, and then checks the messages as its verifier would. Without a GPU the trace stays on the host. */
#include "hash_chain.h"

#include <cubesum/cubesum.h>

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#define FIELD CUBESUM_BABYBEAR
#define MODULUS 2013265921u

enum { VARIABLES = 16, ROWS = 1 << VARIABLES, COLUMNS = 2, CONSTRAINTS = 5 };

enum { COEFFICIENTS = 4 }; /* constraints of degree 2, times eq */

static const char *const constraints[CONSTRAINTS] = {
    "is_first * a", "is_first * (b - 1)", "is_transition * (a' - b)", "is_transition * (b' - a - b)",
    "is_last * (b - result)"};

typedef struct messages {
    cubesum_value result, rounds[VARIABLES][COEFFICIENTS], evaluations[COLUMNS], next_evaluations[COLUMNS];
} messages;

/* Column-major, in Montgomery form. */
static uint32_t trace[COLUMNS][ROWS];

static const cubesum_value zero, one = {{1}};

/* Every operand here is in range, so these cannot fail. */
static cubesum_value add(cubesum_value a, cubesum_value b) {
    cubesum_value_add(FIELD, &a, &a, &b, NULL);
    return a;
}

static cubesum_value sub(cubesum_value a, cubesum_value b) {
    cubesum_value_sub(FIELD, &a, &a, &b, NULL);
    return a;
}

static cubesum_value mul(cubesum_value a, cubesum_value b) {
    cubesum_value_mul(FIELD, &a, &a, &b, NULL);
    return a;
}

static bool equal(cubesum_value a, cubesum_value b) { return memcmp(&a, &b, sizeof a) == 0; }

static cubesum_value from_montgomery(uint32_t word) {
    const uint64_t inverse_of_radix = 943718400;
    return (cubesum_value){{word * inverse_of_radix % MODULUS}};
}

/* Gives the public result. */
static cubesum_value fill_trace(void) {
    trace[1][0] = (UINT64_C(1) << 32) % MODULUS;
    for (size_t row = 1; row < ROWS; row++) {
        trace[0][row] = trace[1][row - 1];
        trace[1][row] = (trace[0][row - 1] + trace[1][row - 1]) % MODULUS;
    }
    return from_montgomery(trace[1][ROWS - 1]);
}

/* What both sides derive before the first round. */
typedef struct opening {
    transcript transcript;
    cubesum_value weights[CONSTRAINTS], eq[VARIABLES];
} opening;

static opening open_transcript(cubesum_value result) {
    opening self = {0};
    observe(&self.transcript, trace, sizeof trace); /* in place of a commitment */
    observe(&self.transcript, &result, sizeof result);
    cubesum_value alpha = sample(&self.transcript, FIELD), power = one;
    for (int i = CONSTRAINTS - 1; i >= 0;
         i--, power = mul(power, alpha)) /* descending, as in Plonky3 and SP1 */
        self.weights[i] = power;
    for (int i = 0; i < VARIABLES; i++)
        self.eq[i] = sample(&self.transcript, FIELD);
    return self;
}

static void must(cubesum_status status, const cubesum_error *error) {
    if (status == CUBESUM_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit((int)status);
}

static void must_cuda(cudaError_t result) {
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "%s\n", cudaGetErrorString(result));
    exit(CUBESUM_FAILED);
}

static cubesum_program *compile(void) {
    cubesum_error error;
    cubesum_builder *builder;
    cubesum_program *program;
    cubesum_expr outputs[CONSTRAINTS];
    must(cubesum_builder_create(&builder, FIELD, &error), &error);
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_expr_column(builder, "b", CUBESUM_BASE);
    cubesum_expr_public(builder, "result");
    for (int i = 0; i < CONSTRAINTS; i++)
        outputs[i] = cubesum_expr_parse(builder, constraints[i]);
    must(cubesum_program_compile(builder, &program, outputs, CONSTRAINTS, &error), &error);
    cubesum_builder_destroy(builder);
    return program;
}

static void prove(cubesum_context *context, messages *sent, const cubesum_source *columns) {
    cubesum_error error;
    cubesum_program *program = compile();
    if (cubesum_program_prepare(context, program, &error) != CUBESUM_OK)
        fprintf(stderr, "the constraints will be interpreted: %s\n", error.message);

    opening own = open_transcript(sent->result);
    cubesum_claim claim = {.size = sizeof claim,
                           .program = program,
                           .publics = &sent->result,
                           .weights = own.weights,
                           .eq = own.eq,
                           .is_zero = true};
    cubesum_table table = {.size = sizeof table,
                           .name = "fibonacci",
                           .height = ROWS,
                           .sources = columns,
                           .source_count = 1,
                           .claims = &claim,
                           .claim_count = 1};
    cubesum_session_config config = {
        .size = sizeof config, .field = FIELD, .tables = &table, .table_count = 1};
    cubesum_session *session;
    size_t count, next_columns[COLUMNS];
    must(cubesum_session_create(context, &session, &config, &error), &error);
    for (int round = 0; round < VARIABLES; round++) {
        cubesum_value polynomial[CUBESUM_MAX_ROUND_COEFFICIENTS];
        must(cubesum_session_polynomial(session, polynomial, &count, 0, &error), &error);
        memcpy(sent->rounds[round], polynomial, sizeof *sent->rounds);
        observe(&own.transcript, sent->rounds[round], sizeof *sent->rounds);
        cubesum_value challenge = sample(&own.transcript, FIELD);
        must(cubesum_session_bind(session, &challenge, &error), &error);
    }
    must(cubesum_session_evaluations(session, sent->evaluations, 0, &error), &error);
    must(cubesum_session_next_evaluations(session, sent->next_evaluations, next_columns, &count, 0, &error),
         &error);
    cubesum_session_destroy(session);
    cubesum_program_destroy(program);
}

static cubesum_value polynomial_at(const cubesum_value *coefficients, cubesum_value x) {
    cubesum_value value = zero;
    for (int i = COEFFICIENTS - 1; i >= 0; i--)
        value = add(mul(value, x), coefficients[i]);
    return value;
}

/* The height is a power of two, so there is no padding to subtract. */
static cubesum_value summand_at(const messages *sent, const opening *own, const cubesum_value *point) {
    cubesum_value eq = one, is_first = one, is_last = one, total = zero;
    for (int i = 0; i < VARIABLES; i++) {
        eq = mul(eq, add(mul(own->eq[i], point[i]), mul(sub(one, own->eq[i]), sub(one, point[i]))));
        is_first = mul(is_first, sub(one, point[i]));
        is_last = mul(is_last, point[i]);
    }
    cubesum_value a = sent->evaluations[0], b = sent->evaluations[1], is_transition = sub(one, is_last);
    cubesum_value values[CONSTRAINTS] = {
        mul(is_first, a), mul(is_first, sub(b, one)), mul(is_transition, sub(sent->next_evaluations[0], b)),
        mul(is_transition, sub(sent->next_evaluations[1], add(a, b))), mul(is_last, sub(b, sent->result))};
    for (int i = 0; i < CONSTRAINTS; i++)
        total = add(total, mul(own->weights[i], values[i]));
    return mul(eq, total);
}

/* In place of opening a commitment: the multilinear extension of 2^variables rows, wrapping around. */
static cubesum_value column_at(const uint32_t *column, size_t first_row, const cubesum_value *point,
                               int variables) {
    if (variables-- == 0)
        return from_montgomery(column[first_row % ROWS]);
    cubesum_value low = column_at(column, first_row, point, variables);
    cubesum_value high = column_at(column, first_row + ((size_t)1 << variables), point, variables);
    return add(low, mul(point[variables], sub(high, low)));
}

/* Gives what is wrong, or NULL. */
static const char *verify(const messages *sent) {
    opening own = open_transcript(sent->result);
    cubesum_value sum = zero, point[VARIABLES];
    for (int round = 0; round < VARIABLES; round++) {
        const cubesum_value *polynomial = sent->rounds[round];
        if (!equal(add(polynomial[0], polynomial_at(polynomial, one)), sum))
            return "a round does not add up";
        observe(&own.transcript, polynomial, sizeof *sent->rounds);
        point[round] = sample(&own.transcript, FIELD);
        sum = polynomial_at(polynomial, point[round]);
    }
    if (!equal(summand_at(sent, &own, point), sum))
        return "the evaluations do not give the last round's value";
    for (int i = 0; i < COLUMNS; i++)
        if (!equal(column_at(trace[i], 0, point, VARIABLES), sent->evaluations[i]) ||
            !equal(column_at(trace[i], 1, point, VARIABLES), sent->next_evaluations[i]))
            return "an evaluation is not the trace's";
    return NULL;
}

int main(void) {
    messages sent = {.result = fill_trace()};
    cubesum_source columns = {
        .size = sizeof columns, .form = CUBESUM_MONTGOMERY, .columns = COLUMNS, .data = trace};
    cudaStream_t stream = NULL;
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
        stream = NULL;
    cubesum_context_options options = {.size = sizeof options,
                                       .backend = stream ? CUBESUM_BACKEND_AUTO : CUBESUM_BACKEND_CPU,
                                       .stream = stream};
    cubesum_context *context;
    cubesum_error error;
    must(cubesum_context_create(&context, &options, &error), &error);

    void *device_trace = NULL;
    if (cubesum_context_describe(context)->backend == CUBESUM_BACKEND_CUDA) {
        /* The session's work follows the copy in the stream, so nothing waits for it here. */
        must_cuda(cudaMalloc(&device_trace, sizeof trace));
        must_cuda(cudaMemcpyAsync(device_trace, trace, sizeof trace, cudaMemcpyHostToDevice, stream));
        columns.origin = CUBESUM_DEVICE;
        columns.data = device_trace;
    }
    prove(context, &sent, &columns);
    cubesum_context_destroy(context);
    if (device_trace)
        must_cuda(cudaFree(device_trace));
    if (stream)
        must_cuda(cudaStreamDestroy(stream));

    const char *fault = verify(&sent);
    if (fault) {
        fprintf(stderr, "rejected: %s\n", fault);
        return CUBESUM_REJECTED;
    }
    printf("accepted %d rows from %s memory\n", ROWS, columns.origin == CUBESUM_DEVICE ? "device" : "host");
    return 0;
}
