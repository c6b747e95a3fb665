set(stored ${PROJECT_SOURCE_DIR}/tests/compatibility/1.0.0)

# Other builds only compile the fuzzers, which keeps them in step and shows them to clang-tidy.
add_library(fuzz_harness OBJECT harness.c keyed.c)
target_link_libraries(fuzz_harness PUBLIC cubesum_flags imported::jansson)
target_compile_definitions(fuzz_harness PUBLIC STORED_FOLDER="${stored}"
  SEED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
if(NOT CUBESUM_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  target_sources(fuzz_harness PRIVATE committed_proof.c csv.c expression.c key.c npy.c openvm_key.c proof.c statement.c)
  return()
endif()

# Only the readers tell of their coverage, so that the arithmetic does not draw the search.
target_compile_options(cubesum_readers PRIVATE -fsanitize=fuzzer-no-link)
foreach(folder air openvm statement verifier)
  file(GLOB readers ${PROJECT_SOURCE_DIR}/engine/${folder}/*.c)
  if(NOT readers)
    message(FATAL_ERROR "engine/${folder} has no source, so the fuzzers would search it blindly")
  endif()
  set_property(SOURCE ${readers} TARGET_DIRECTORY cubesum_engine APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize=fuzzer-no-link)
endforeach()

add_custom_target(fuzzers)

# Further arguments go to libFuzzer, which takes the last value of an option.
function(add_fuzzer name runs seeds)
  add_executable(fuzz_${name} ${name}.c)
  add_dependencies(fuzzers fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness cubesum_readers ${core_objects} -fsanitize=fuzzer)
  file(GLOB seeds ${seeds})
  list(JOIN seeds , seeds)
  # libFuzzer's own status for a crash is 77, which would count as skipped.
  register(fuzz_${name} cpu fuzz_${name} -seed=1 -runs=${runs} -max_len=8192 -verbosity=0 -seed_inputs=${seeds}
    -error_exitcode=1 -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict ${ARGN})
endfunction()

add_fuzzer(committed_proof 1000 seeds/keyed/*.proof -max_len=65536)
add_fuzzer(csv 10000 seeds/csv/*)
add_fuzzer(expression 3000 seeds/expression/*)
add_fuzzer(key 3000 seeds/keyed/*.key)
add_fuzzer(npy 10000 seeds/npy/*)
add_fuzzer(openvm_key 5000 seeds/openvm/vk.json)
add_fuzzer(proof 3000 "${stored}/*.proof;seeds/proof/*")
add_fuzzer(statement 10000 "${stored}/*.json;seeds/keyed/derived.json")
