# Each folder uses only those before it: base, read, bench, plan, doctor, job, batch, commands.
file(GLOB readers CONFIGURE_DEPENDS base/*.c read/*.c)
add_library(cubesum_readers OBJECT ${readers})
target_link_libraries(cubesum_readers PUBLIC cubesum_flags imported::jansson imported::xxhash OpenMP::OpenMP_C)

if(NOT cubesum_has_mpi) # the Python package takes the readers even so
  return()
endif()

file(GLOB trials CONFIGURE_DEPENDS bench/*.c plan/*.c)
add_library(cubesum_trials OBJECT ${trials})
target_link_libraries(cubesum_trials PUBLIC cubesum_flags)

file(GLOB sources CONFIGURE_DEPENDS doctor/*.c job/*.c batch/*.c commands/*.c)
add_executable(cubesum_program main.c ${sources})
target_link_libraries(cubesum_program PRIVATE cubesum_readers cubesum_trials
  ${core_objects} cubesum_ranks ${CMAKE_DL_LIBS})
target_compile_definitions(cubesum_program PRIVATE
  $<$<BOOL:${cubesum_has_cuda}>:CUBESUM_HAS_CUDA> $<$<TARGET_EXISTS:imported::nccl>:CUBESUM_HAS_NCCL>)
set_target_properties(cubesum_program PROPERTIES ENABLE_EXPORTS ON # for exit_guard.c
  OUTPUT_NAME cubesum RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
