add_library(cubesum_kernels OBJECT base/instruction_set.c base/version.c hash/sha256.c cpu/backend.c
  cpu/merkle/levels.c cpu/ntt/reverse.c cpu/runtime/block_pool.c cpu/runtime/cgroup_limits.c cpu/sumcheck/tiling.c)
target_link_libraries(cubesum_kernels PUBLIC cubesum_flags OpenMP::OpenMP_C OpenSSL::Crypto)

set(per_field field/ops.c hash/poseidon2/poseidon2.c cpu/kernels.c cpu/gkr/counting.c cpu/gkr/trees.c
  cpu/gkr/tuples.c cpu/merkle/grind.c cpu/merkle/leaves.c cpu/merkle/rows.c cpu/ntt/transform.c
  cpu/sumcheck/batching.c cpu/sumcheck/pass.c cpu/vector/arithmetic.c cpu/vector/cells.c cpu/vector/columns.c)

if(cubesum_has_cuda)
  include(cuda/sources.cmake)
else()
  target_sources(cubesum_kernels PRIVATE cuda/absent.c)
endif()

# The field's loops over coefficients must unroll, which -O2 does not do; and gcc's SSE2 versions of them are
# slower than the scalar ones.
if(NOT CUBESUM_SANITIZE)
  set_source_files_properties(field/ops.c hash/poseidon2/permute.c cpu/gkr/trees.c cpu/gkr/tuples.c cpu/simd.c
    cpu/sumcheck/pass.c cpu/sumcheck/batching.c cpu/vector/arithmetic.c cpu/vector/cells.c
    PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3;-fno-tree-vectorize>")
else() # instrumented, these compile too slowly at -O2, and run too slowly at -Og
  set_source_files_properties(hash/poseidon2/permute.c cpu/simd.c PROPERTIES COMPILE_OPTIONS
    $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()

# Only these objects get an instruction set's flags, and only a processor that has the set runs them.
set(instruction_sets PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND instruction_sets AVX2 AVX512)
  set(flags_AVX2 -mavx2)
  set(flags_AVX512 -mavx512f)
endif()

foreach(field BABYBEAR KOALABEAR GOLDILOCKS)
  string(TOLOWER cubesum_${field} target)
  add_library(${target} OBJECT ${per_field})
  target_compile_definitions(${target} PRIVATE FIELD_${field})
  target_link_libraries(${target} PRIVATE cubesum_flags OpenMP::OpenMP_C OpenSSL::Crypto)
  list(APPEND cubesum_field_objects ${target})
  foreach(set ${instruction_sets})
    string(TOLOWER ${target}_${set} simd_target)
    add_library(${simd_target} OBJECT cpu/simd.c hash/poseidon2/permute.c)
    target_compile_definitions(${simd_target} PRIVATE FIELD_${field} INSTRUCTIONS_${set})
    target_compile_options(${simd_target} PRIVATE ${flags_${set}})
    target_link_libraries(${simd_target} PRIVATE cubesum_flags)
    list(APPEND cubesum_field_objects ${simd_target})
  endforeach()
endforeach()

# The other builds cover every line of these, which spares clang-tidy about a minute.
foreach(target ${cubesum_field_objects})
  if(target MATCHES "babybear$|(babybear|goldilocks)_portable|(babybear|koalabear)_avx2|(koalabear|goldilocks)_avx512")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
set(cubesum_field_objects ${cubesum_field_objects} PARENT_SCOPE)
