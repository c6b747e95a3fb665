add_library(cubesum_kernels OBJECT sha256.c cpu/backend.c)
target_link_libraries(cubesum_kernels PUBLIC cubesum_flags OpenMP::OpenMP_C OpenSSL::Crypto)

set(per_field field/ops.c poseidon2/poseidon2.c cpu/columns.c cpu/pass.c)
if(cubesum_has_cuda)
  target_sources(cubesum_kernels PRIVATE cuda/backend.cu cuda/merkle.cu cuda/transfer.cu)
  target_link_libraries(cubesum_kernels PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
  list(APPEND per_field cuda/columns.cu cuda/interpret.cu cuda/pass.cu cuda/product.cu cuda/tensor_fold.cu
    cuda/tensor_product.cu)
else()
  target_sources(cubesum_kernels PRIVATE cuda/absent.c)
endif()

# The field's loops over coefficients must unroll, which -O2 does not do; and gcc's SSE2 versions of them are
# slower than the scalar ones.
if(NOT CUBESUM_SANITIZE)
  set_source_files_properties(field/ops.c poseidon2/poseidon2.c cpu/pass.c PROPERTIES
    COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3;-fno-tree-vectorize>")
endif()

foreach(field BABYBEAR KOALABEAR GOLDILOCKS)
  string(TOLOWER cubesum_${field} target)
  add_library(${target} OBJECT ${per_field})
  target_compile_definitions(${target} PRIVATE FIELD_${field})
  target_link_libraries(${target} PRIVATE cubesum_flags OpenMP::OpenMP_C OpenSSL::Crypto)
  list(APPEND cubesum_field_objects ${target})
endforeach()
set(cubesum_field_objects ${cubesum_field_objects} PARENT_SCOPE)
