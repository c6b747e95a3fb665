# Tests that need a GPU have the label gpu. Those, and those that need CUBESUM_TEST_DATA, skip without it.
# The label any_build marks tests of the program that check the same in every build, so that CI runs them in one.

find_program(CUBESUM_PYTHON python3 DOC "A Python with pytest and NumPy" REQUIRED)

foreach(field BABYBEAR KOALABEAR GOLDILOCKS)
  string(TOLOWER probe_${field} target)
  add_library(${target} OBJECT support/field_probe.c $<$<BOOL:${cubesum_has_cuda}>:support/field_probe.cu>)
  target_compile_definitions(${target} PRIVATE FIELD_${field})
  target_link_libraries(${target} PRIVATE cubesum_flags)
  list(APPEND probes ${target})
endforeach()

# The library's own objects, so that tests can reach what it hides.
add_library(test_support STATIC
  support/constraints.c support/counters.c support/device.c support/example.c support/formula.c support/grove.c
  support/known_answers.c support/ledger.c support/matrix.c support/naive.c support/naive_gkr.c
  support/naive_openvm.c support/naive_prover.c support/openvm_sample.c support/pair.c support/parcels.c
  support/player.c support/probes.c support/ragged.c support/scenario.c support/sink.c support/support.c support/team.c)
target_link_libraries(test_support
  PUBLIC ${core_objects} cubesum_ranks cubesum_trials ${probes} imported::cmocka imported::jansson)
if(cubesum_has_cuda)
  target_sources(test_support PRIVATE support/warp_probe.cu)
  target_compile_definitions(test_support PUBLIC CUBESUM_HAS_CUDA)
endif()

function(add_test_program folder name)
  add_executable(test_${name} ${folder}/${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support)
endfunction()

function(register name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    CUBESUM_TEST_DATA=${CUBESUM_TEST_DATA} CUBESUM_PROGRAM=$<TARGET_FILE:cubesum_program>
    CUBESUM_MPIRUN=${MPIEXEC_EXECUTABLE} OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE=1
    CUBESUM_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/compiled_code)
endfunction()

set(pytest ${CUBESUM_PYTHON} -m pytest -p no:cacheprovider -q)

# A file outside program/, which uses the helpers there.
function(register_pytest name folder)
  register(${name} cpu ${pytest} ${PROJECT_SOURCE_DIR}/tests/${folder}/test_${name}.py)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/program CUBESUM_MPICC=${MPI_C_COMPILER} ${ARGN})
endfunction()

# The CUDA runtime is shared here, or its allocations would be wrapped too. It survives no failed one.
function(wrap_own_allocators target)
  foreach(call ${ARGN})
    target_link_options(${target} PRIVATE LINKER:--wrap=${call})
  endforeach()
  if(cubesum_has_cuda)
    target_link_libraries(${target} PRIVATE CUDA::cudart)
  endif()
endfunction()

foreach(name expression field fill folded intrinsics multilinear ntt plonky3_ntt plonky3_primitives
    plonky3_sumcheck reduce rejection same_bytes session session_contract skip)
  add_test_program(library ${name})
  register(${name} cpu test_${name})
  register(gpu_${name} gpu test_${name} cuda)
endforeach()

foreach(name affine compiler instance instruction_sets other_version shard transcript)
  add_test_program(library ${name})
  register(${name} cpu test_${name})
endforeach()

foreach(name batching commitment committed count_bounds derived diagnosis faults gkr gkr_contract grind lookups
    multiplicities openvm plan products region streaming transfer warm_run zerocheck zerocheck_contract)
  add_test_program(library ${name})
  register(${name} cpu test_${name})
  register(gpu_${name} gpu test_${name} cuda)
endforeach()
foreach(allocator malloc calloc aligned_alloc posix_memalign)
  target_link_options(test_warm_run PRIVATE LINKER:--wrap=${allocator})
endforeach()
wrap_own_allocators(test_faults malloc calloc realloc posix_memalign)
add_test_program(library schedule)
register(schedule cpu test_schedule)

add_test_program(library lone_verifier)
target_compile_definitions(test_lone_verifier PRIVATE PROVES)
add_executable(lone_verifier library/lone_verifier.c)
target_link_libraries(lone_verifier PRIVATE cubesum_flags cubesum_verify)
register(lone_verifier cpu sh -c "\"$0\" | \"$1\"" $<TARGET_FILE:test_lone_verifier> $<TARGET_FILE:lone_verifier>)

if(cubesum_has_cuda)
  foreach(name code_cache generated_code operations)
    add_test_program(library ${name})
    register(${name} cpu test_${name})
  endforeach()
  add_test_program(library background_code)
  target_link_options(test_background_code PRIVATE LINKER:--wrap=compile_pool_create)
  register(gpu_background_code gpu test_background_code cuda)
endif()

foreach(tool memcheck racecheck initcheck synccheck)
  set(sanitize ${CMAKE_CURRENT_SOURCE_DIR}/sanitize_gpu.sh ${tool})
  register(gpu_${tool}_session gpu ${sanitize} $<TARGET_FILE:test_session> cuda * 8)
  register(gpu_${tool}_products gpu ${sanitize} $<TARGET_FILE:test_products> cuda dense_*)
  register(gpu_${tool}_proofs gpu ${sanitize} $<TARGET_FILE:test_same_bytes> cuda wide_tables)
  register(gpu_${tool}_scratch gpu ${sanitize} $<TARGET_FILE:test_expression> cuda many_live_values)
  register(gpu_${tool}_zerocheck gpu ${sanitize} $<TARGET_FILE:test_zerocheck> cuda brief_sample)
  register(gpu_${tool}_diagnosis gpu ${sanitize} $<TARGET_FILE:test_zerocheck_contract> cuda a_diagnosis_*)
  register(gpu_${tool}_gkr gpu ${sanitize} $<TARGET_FILE:test_gkr> cuda brief_sample)
  register(gpu_${tool}_lookups gpu ${sanitize} $<TARGET_FILE:test_lookups> cuda brief_sample)
  register(gpu_${tool}_streaming gpu ${sanitize} $<TARGET_FILE:test_streaming> cuda brief_sample)
  register(gpu_${tool}_counts gpu ${sanitize} $<TARGET_FILE:test_multiplicities> cuda the_first_*)
  foreach(name batching committed count_bounds derived multilinear ntt openvm reduce skip)
    register(gpu_${tool}_${name} gpu ${sanitize} $<TARGET_FILE:test_${name}> cuda brief_sample)
  endforeach()
endforeach()

# Only the wheel links this. Here it gets the warnings and the linter.
add_library(python_reader OBJECT ${PROJECT_SOURCE_DIR}/bindings/python/read/file.c)
target_link_libraries(python_reader PRIVATE cubesum_readers)

add_subdirectory(allocations)
add_subdirectory(fuzz)
add_subdirectory(manual)
add_subdirectory(placement)
add_subdirectory(ranks)

register_pytest(releases compatibility)
if(NOT CUBESUM_SANITIZE) # other projects and languages would need the sanitizers too
  if(CUBESUM_INSTALL)
    register_pytest(install install)
  endif()
  foreach(language python rust)
    register(${language} cpu ${PROJECT_SOURCE_DIR}/bindings/${language}/tests/run ${PROJECT_BINARY_DIR}/${language})
  endforeach()
endif()

if(TARGET inner_product_session)
  register(session_example cpu inner_product_session)
  set_tests_properties(session_example PROPERTIES PASS_REGULAR_EXPRESSION "the inner product is 333333000,")
endif()

if(TARGET zerocheck_session)
  register(zerocheck_example cpu ${CMAKE_COMMAND} -E env CUDA_VISIBLE_DEVICES= $<TARGET_FILE:zerocheck_session>)
  # The example would fall back to the host, so a test program that runs no test looks for the GPU first.
  register(gpu_zerocheck_example gpu sh -c "\"$0\" cuda none && \"$1\" | grep 'accepted .* device memory'"
    $<TARGET_FILE:test_zerocheck> $<TARGET_FILE:zerocheck_session>)
endif()

# An entry a file keeps all cores busy. pytest ends with 5 where a file has only GPU tests.
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(file ${program_tests})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "program_\\1" name ${file})
  register(${name} cpu ${pytest} ${file} -m "not gpu")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5)
  file(STRINGS ${file} signs_of_the_build REGEX "IS_SANITIZED|CUDA_VISIBLE_DEVICES")
  if(NOT signs_of_the_build)
    set_property(TEST ${name} APPEND PROPERTY LABELS any_build)
  endif()
  file(STRINGS ${file} gpu_marks REGEX "mark\\.gpu")
  if(gpu_marks)
    register(gpu_${name} gpu ${pytest} ${file} -m gpu)
    set_tests_properties(gpu_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
  endif()
endforeach()

# A fresh build folder has no times to go by, and these would otherwise start late and leave a core idle.
foreach(name install python rust program_limits program_ranks)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 60)
  endif()
endforeach()
