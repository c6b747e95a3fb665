/* When a program gets machine code. A pass never waits for NVRTC: only `prepare` does. */
#include "store.cuh"

#include <stdlib.h>

/* Loading a module takes about as long as interpreting it for 2^16 threads. That matters where a program may
 * have many. */
static bool is_worth_loading(const bytecode *code, uint64_t threads) {
    return code->length <= 4 * MODULE_LENGTH || threads >= 1 << 16;
}

/* Ending a context may have to wait for a module that is being compiled. So compiling starts only once
 * interpreting has taken about as long: NVRTC takes 5 ms an instruction, in which the GPU interprets it for
 * 2^30 threads or more, and has the fixed cost of some 200. */
static bool is_worth_compiling(const bytecode *code, uint64_t threads_interpreted) {
    uint64_t longest_module = max_u64(min_u64(code->length, MODULE_LENGTH), code->longest_piece);
    return threads_interpreted >= ((longest_module + 200) << 30) / code->length;
}

static workshop *compiler_of(backend *self) {
    cuda_backend *cuda = cuda_of(self);
    if (!cuda->programs.compiler)
        cuda->programs.compiler = workshop_create(cuda->architecture, self->threads);
    return cuda->programs.compiler;
}

/* Builds that are under way belong to the workshop. */
void machine_code_unload(machine_code *version) {
    for (size_t i = 0; i < version->module_count; i++)
        if (version->modules[i].library)
            cudaLibraryUnload(version->modules[i].library);
    free(version->modules);
    *version = {};
}

/* Takes the bytes. A failure is no fault, as the interpreter can stand in. */
static cubesum_status load(backend *self, loaded_module *each, cubin code, cubesum_error *error) {
    cuda_enter(self);
    cudaError_t result = cudaLibraryLoadData(&each->library, code.bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (result == cudaSuccess)
        result = cudaLibraryGetKernel(&each->kernel, each->library, "sum_parts");
    cudaFuncAttributes attributes;
    if (result == cudaSuccess) /* or else the driver would put off loading, and fail in a launch */
        result = cudaFuncGetAttributes(&attributes, (const void *)each->kernel);
    free(code.bytes);
    if (result == cudaSuccess)
        return CUBESUM_OK;
    if (each->library)
        cudaLibraryUnload(each->library);
    each->library = NULL;
    each->kernel = NULL;
    cudaGetLastError();
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "the GPU cannot load compiled code: %s",
                        cudaGetErrorString(result));
}

static bool seek_module(backend *self, loaded_module *each, const module_text *text, bool may_compile) {
    cubin found;
    each->parts = text->parts;
    if (each->kernel)
        return true;
    if (may_compile)
        return (each->job = workshop_start(compiler_of(self), text->text)) != NULL;
    return workshop_find(compiler_of(self), &found, text->text) &&
           load(self, each, found, NULL) == CUBESUM_OK;
}

/* Loads the modules from the disk cache as far as they are there, or starts to compile those that are
 * missing. */
static void seek(backend *self, machine_code *version, cubesum_field field, const bytecode *code,
                 column_access access, bool may_compile) {
    program_text text;
    bool is_whole = write_program(&text, field, code, access) && compiler_of(self);
    if (is_whole && !version->modules &&
        (version->modules = (loaded_module *)calloc(text.count, sizeof(loaded_module))))
        version->module_count = text.count;
    is_whole &= version->modules != NULL;
    version->parts = 0;
    for (size_t i = 0; is_whole && i < text.count; i++) {
        is_whole = seek_module(self, &version->modules[i], &text.modules[i], may_compile);
        version->parts += text.modules[i].parts;
    }
    program_text_free(&text);
    version->state = may_compile ? (is_whole ? CODE_BUILDING : CODE_GIVEN_UP)
                     : is_whole  ? CODE_READY
                                 : CODE_MISSING;
}

static bool is_built(const machine_code *version) {
    for (size_t i = 0; i < version->module_count; i++)
        if (version->modules[i].job && !build_is_done(version->modules[i].job))
            return false;
    return true;
}

static cubesum_status finish_builds(backend *self, machine_code *version, cubesum_error *error) {
    version->state = CODE_GIVEN_UP;
    for (loaded_module *each = version->modules; each < version->modules + version->module_count; each++) {
        cubin made;
        build *job = each->job;
        each->job = NULL;
        if (!job)
            continue;
        CUBESUM_TRY(build_finish(compiler_of(self), job, &made, error));
        CUBESUM_TRY(load(self, each, made, error));
    }
    version->state = CODE_READY;
    return CUBESUM_OK;
}

void cuda_want_machine_code(backend *self, cubesum_field field, const bytecode *code, column_access access,
                            uint64_t threads) {
    stored_program *program = cuda_find_program(self, code);
    if (!program)
        return;
    machine_code *version = &program->versions[access];
    version->threads_asked += threads;
    if (version->state == CODE_UNSOUGHT && can_compile(code) &&
        is_worth_loading(code, version->threads_asked))
        seek(self, version, field, code, access, false);
    if (version->state == CODE_MISSING && is_worth_compiling(code, version->threads_asked))
        seek(self, version, field, code, access, true);
    if (version->state == CODE_BUILDING && is_built(version))
        (void)finish_builds(self, version, NULL);
}

static bool reads_ext_column(const bytecode *code) {
    bool found = false;
    for (const instruction *step = code->instructions; step < code->instructions + code->length; step++)
        found |= reads_column(step->op) && step->level == BASE_NEVER;
    return found;
}

/* A table's first pass has a thread for each point of four rows, and its second for each of eight. A skip has
 * one for each row of a quarter of the table. */
static bool is_wanted(code_request request, column_access access) {
    uint64_t groups = request.most_rows / (access == ACCESS_FOLDED ? 8 : 4);
    unsigned rounds = access == ACCESS_SAMPLES ? 0 : access == ACCESS_FOLDED ? 1 : 2;
    if (!can_compile(request.code) ||
        groups < FEWEST_SEEKING_THREADS / grid_points(request.code->degree, rounds))
        return false;
    if (access == ACCESS_FOLDED)
        return true;
    if (access == ACCESS_SAMPLES)
        return request.with_skip;
    if (access == ACCESS_STORED)
        return request.in_low_order || request.in_high_order;
    return (access == ACCESS_QUADS ? request.in_low_order : request.in_high_order) &&
           !reads_ext_column(request.code);
}

static cubesum_status prepare_version(backend *self, cubesum_field field, const bytecode *code,
                                      column_access access, bool waits, cubesum_error *error) {
    stored_program *program = cuda_find_program(self, code);
    CUBESUM_TRY(backend_status(self, error));
    machine_code *version = &program->versions[access];
    if (waits && version->state == CODE_GIVEN_UP)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of host memory");
    if (waits)
        return version->state == CODE_BUILDING ? finish_builds(self, version, error) : CUBESUM_OK;
    if (version->state == CODE_GIVEN_UP)
        machine_code_unload(version);
    if (version->state < CODE_BUILDING)
        seek(self, version, field, code, access, true);
    return CUBESUM_OK;
}

/* All builds start before the first is waited for. */
cubesum_status cuda_prepare(backend *self, cubesum_field field, const code_request *requests, size_t count,
                            cubesum_error *error) {
    for (int waits = 0; waits < 2; waits++)
        for (size_t i = 0; i < count; i++)
            for (int access = 0; access < ACCESS_COUNT; access++)
                if (is_wanted(requests[i], (column_access)access))
                    CUBESUM_TRY(
                        prepare_version(self, field, requests[i].code, (column_access)access, waits, error));
    if (const workshop *compiler = cuda_of(self)->programs.compiler)
        self->cache_failure = *workshop_cache_failure(compiler);
    return CUBESUM_OK;
}
