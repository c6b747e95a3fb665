# A short run of each, from a fixed seed. To go on, run a fuzzer with a folder for what it finds, and its seeds.
set(stored ${PROJECT_SOURCE_DIR}/tests/compatibility/1.0.0)

# Only the readers tell of their coverage, since that slows the other tests too.
target_compile_options(cubesum_readers PRIVATE -fsanitize=fuzzer-no-link)
file(GLOB readers ${PROJECT_SOURCE_DIR}/engine/expression/*.c ${PROJECT_SOURCE_DIR}/engine/proof/*.c)
list(FILTER readers INCLUDE REGEX "/(builder|names|parse|walk|compile|statement|buses|finish|decode|verify)\\.c")
set_property(SOURCE ${readers} TARGET_DIRECTORY cubesum_engine APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_library(fuzz_harness OBJECT harness.c)
target_link_libraries(fuzz_harness PUBLIC cubesum_flags imported::jansson)

function(add_fuzzer name runs seeds)
  add_executable(fuzz_${name} ${name}.c)
  target_compile_definitions(fuzz_${name} PRIVATE STORED_FOLDER="${stored}")
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness cubesum_readers ${core_objects} -fsanitize=fuzzer)
  file(GLOB seeds ${seeds})
  list(JOIN seeds , seeds)
  register(fuzz_${name} cpu fuzz_${name} -seed=1 -runs=${runs} -max_len=8192 -verbosity=0 -seed_inputs=${seeds}
    -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict)
endfunction()

add_fuzzer(csv 10000 seeds/csv/*)
add_fuzzer(expression 3000 seeds/expression/*)
add_fuzzer(npy 10000 seeds/npy/*)
add_fuzzer(proof 3000 ${stored}/*.proof)
add_fuzzer(statement 10000 ${stored}/*.json)
