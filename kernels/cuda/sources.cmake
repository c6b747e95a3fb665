# Adds the CUDA back end to cubesum_kernels and to per_field. Paths start at kernels/.

set(once backend.cu air/branches.c air/machine_code.cu air/operations.c air/program_store.cu air/shapes.c air/source.c
  merkle/levels.cu ntt/reverse.cu runtime/descriptor_buffer.cu runtime/memory.cu runtime/streams.cu runtime/transfer.cu)
set(nvrtc background_thread.c code_cache.c compile_pool.c compiler.c eviction.c exit_hook.c handlers.c library.c
  task_pool.c)
set(each_field kernels.c air/interpret.cu air/preamble.cu air/programs.cu gkr/counting.cu gkr/layer_fold.cu
  gkr/layer_pass.cu gkr/leaves.cu gkr/merge.cu gkr/small_pass.cu gkr/tensor_pass.cu gkr/tuples.cu gkr/two_rounds.cu
  merkle/grind.cu merkle/leaves.cu merkle/rows.cu ntt/extend.cu ntt/transform.cu sumcheck/batching.cu sumcheck/pass.cu
  sumcheck/product.cu sumcheck/tensor_fold.cu sumcheck/tensor_product.cu vector/arithmetic.cu vector/cells.cu
  vector/columns.cu)
list(TRANSFORM once PREPEND cuda/)
list(TRANSFORM nvrtc PREPEND cuda/runtime/nvrtc/)
list(TRANSFORM each_field PREPEND cuda/)
list(APPEND per_field ${each_field})

# What generated code may include.
set(embedded_headers base/intrinsics.h base/portable.h bytecode.h pass.h rows.h samples.h selectors.h common/column.h
  common/eq.h common/selector.h field/element.h field/extension.h field/field.h field/goldilocks.h field/montgomery31.h
  cuda/air/calls.cuh cuda/air/compiled.cuh cuda/air/compiled_base.cuh cuda/air/compiled_folded.cuh
  cuda/air/compiled_samples.cuh cuda/air/compiled_unfolded.cuh cuda/air/job.h cuda/air/point.cuh cuda/air/words.cuh
  cuda/runtime/lanes.cuh)
list(TRANSFORM embedded_headers PREPEND kernels/ OUTPUT_VARIABLE names)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(OUTPUT embedded_headers.c DEPENDS ${embed} ${embedded_headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${names}" -DOUTPUT=embedded_headers.c -P ${embed})

target_sources(cubesum_kernels PRIVATE ${once} ${nvrtc} ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.c)
set_property(SOURCE cuda/runtime/nvrtc/compiler.c cuda/runtime/nvrtc/library.c PROPERTY COMPILE_DEFINITIONS
  TOOLKIT_VERSION="${CUDAToolkit_VERSION}" TOOLKIT_MAJOR="${CUDAToolkit_VERSION_MAJOR}"
  TOOLKIT_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(cubesum_kernels PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS} Threads::Threads)
