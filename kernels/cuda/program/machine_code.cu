/* When a program gets machine code. The cache is searched as soon as a job is known. What it lacks is compiled
 * once the job has ended, as the compiler's threads would slow the job's own. */
#include "store.cuh"

#include <stdlib.h>

/* Work is counted in instructions times points, of which an H200 interprets about 2^31 in a millisecond. */
static const double LAUNCH_WORK = 0x1p22, WAITING_WORK = 0x1p28, COMPILING_WORK = 0x1p42;

enum { FEWEST_ORDERING_POINTS = 2048, FEWEST_COMPILED_POINTS = 512 };

static double work_of(const bytecode *code, uint64_t points) { return (double)points * code->length; }

/* The longer a program is to compile, the more each of its instructions has to be run. So the short, wide tables
 * of a segment, which have most of its code and little of its work, are left to the interpreter. */
static bool is_worth_ordering(const stored_program *program, const bytecode *code, uint64_t points) {
    double distinct = program->distinct_length;
    return can_compile(code) && points >= FEWEST_ORDERING_POINTS && work_of(code, points) >= 2 * distinct * distinct;
}

/* The interpreter's launch is shared, while each module has its own. */
bool machine_code_pays(const machine_code *version, const bytecode *code, uint64_t points) {
    return code->longest_piece >= SLOW_PIECE || (points >= FEWEST_COMPILED_POINTS &&
           work_of(code, points) >= LAUNCH_WORK * ((double)version->module_count - 1));
}

struct loaded_code {
    cudaLibrary_t library;
    cudaKernel_t kernel;
};

static void unload(void *loaded) {
    if (((loaded_code *)loaded)->library)
        cudaLibraryUnload(((loaded_code *)loaded)->library);
    free(loaded);
}

/* A failure is no fault, as the interpreter can stand in. */
static cubesum_status load(void *cuda, void **loaded, cubin code, cubesum_error *error) {
    loaded_code *made = (loaded_code *)calloc(1, sizeof *made);
    if (!made)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of host memory");
    cudaError_t result = cudaSetDevice(((const cuda_backend *)cuda)->device);
    if (result == cudaSuccess)
        result = cudaLibraryLoadData(&made->library, code.bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (result == cudaSuccess)
        result = cudaLibraryGetKernel(&made->kernel, made->library, "sum_parts");
    cudaFuncAttributes attributes;
    if (result == cudaSuccess) /* or else the driver would put off loading until the first launch */
        result = cudaFuncGetAttributes(&attributes, (const void *)made->kernel);
    if (result == cudaSuccess) {
        *loaded = made;
        return CUBESUM_OK;
    }
    unload(made);
    cudaGetLastError();
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "the GPU cannot load compiled code: %s",
                        cudaGetErrorString(result));
}

static workshop *compiler_of(backend *self) {
    cuda_backend *cuda = cuda_of(self);
    if (!cuda->programs.compiler)
        cuda->programs.compiler = workshop_create(cuda->architecture, self->threads, {load, unload, cuda});
    return cuda->programs.compiler;
}

/* Without memory the version stays unordered. */
static void order(backend *self, machine_code *version, const code_request *request, column_access access) {
    program_text text;
    bool is_whole = write_program(&text, request->field, request->code, access) && compiler_of(self);
    machine_code made = {is_whole ? (code_module *)calloc(text.count, sizeof(code_module)) : NULL, text.count, 0};
    is_whole = made.modules != NULL;
    for (size_t i = 0; is_whole && i < text.count; i++) {
        module_text *written = &text.modules[i];
        double work = (double)request->points[access] * written->layout.length * (access == ACCESS_FOLDED ? 4 : 1);
        build *job = workshop_order(compiler_of(self), {written->text, work, written->expected_ms});
        written->text = NULL;
        made.modules[i] = {written->layout, job, NULL};
        made.parts += written->layout.parts;
        is_whole = job != NULL;
    }
    program_text_free(&text);
    cuda_of(self)->programs.has_unseen_orders = true;
    if (is_whole)
        *version = made;
    else
        free(made.modules);
}

static void expect(backend *self, const code_request *request, bool compiles) {
    stored_program *program = cuda_find_program(self, request->code);
    for (int access = 0; program && access < ACCESS_COUNT; access++) {
        machine_code *version = &program->versions[access];
        uint64_t points = request->points[access];
        if (!is_worth_ordering(program, request->code, points))
            continue;
        bool is_new = !version->modules;
        if (is_new)
            order(self, version, request, (column_access)access);
        /* A job this long gains from the code itself. */
        if (compiles || (is_new && work_of(request->code, points) >= COMPILING_WORK))
            for (size_t i = 0; i < version->module_count; i++)
                workshop_compile(compiler_of(self), version->modules[i].job);
    }
}

static void await_cache(backend *self) {
    if (cuda_of(self)->programs.compiler)
        workshop_await_search(compiler_of(self), NULL);
}

static cubesum_status await_code(backend *self, const code_request *request, cubesum_error *error) {
    const stored_program *program = cuda_find_program(self, request->code);
    CUBESUM_TRY(backend_status(self, error));
    for (int access = 0; access < ACCESS_COUNT; access++) {
        const machine_code *version = &program->versions[access];
        if (!is_worth_ordering(program, request->code, request->points[access]))
            continue;
        if (!version->modules)
            return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of host memory");
        for (size_t i = 0; i < version->module_count; i++)
            CUBESUM_TRY(workshop_finish(compiler_of(self), version->modules[i].job, error));
        self->cache_failure = workshop_cache_failure(compiler_of(self));
    }
    return CUBESUM_OK;
}

/* Code that cannot be kept is only of use to a context that has more than one job. */
static void end_job(backend *self) {
    program_store *store = &cuda_of(self)->programs;
    if (store->has_unseen_orders && store->compiler && (store->has_ended_job || workshop_keeps_code(store->compiler))) {
        workshop_compile(store->compiler, NULL);
        store->has_unseen_orders = false;
    }
    store->has_ended_job = true;
    cuda_trim_programs(self);
}

const code_ops cuda_code_ops = {expect, await_cache, await_code, end_job};

void machine_code_update(backend *self, machine_code *version, const bytecode *code, uint64_t points) {
    for (code_module *each = version->modules; each < version->modules + version->module_count; each++) {
        if (each->kernel)
            continue;
        if (work_of(code, points) >= WAITING_WORK)
            workshop_await_search(compiler_of(self), each->job);
        if (const loaded_code *loaded = (const loaded_code *)build_loaded(each->job))
            each->kernel = loaded->kernel;
    }
}
