function(register_on_three_ranks name label program)
  register(${name} ${label} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:${program}> ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_btl_vader_single_copy_mechanism=none # containers forbid the others
    ASAN_OPTIONS=detect_leaks=0) # Open MPI leaks
endfunction()

add_library(test_ranks OBJECT ranks.c)
target_link_libraries(test_ranks PUBLIC test_support)

foreach(name corruption embedded_mpi heartbeat joining_without_memory)
  add_test_program(. ${name})
  target_link_libraries(test_${name} PRIVATE test_ranks)
  register_on_three_ranks(${name} cpu test_${name})
endforeach()
target_link_options(test_embedded_mpi PRIVATE LINKER:--wrap=cubesum_version)
foreach(call malloc calloc free pthread_create)
  target_link_options(test_joining_without_memory PRIVATE LINKER:--wrap=${call})
endforeach()

add_test_program(. exchange)
register(exchange cpu test_exchange)
register(gpu_exchange gpu test_exchange cuda)

add_test_program(. callbacks)
register(callbacks cpu test_callbacks)
register(gpu_callbacks gpu test_callbacks cuda)
target_link_options(test_callbacks PRIVATE LINKER:--wrap=cuda_backend_create)

if(TARGET imported::nccl)
  foreach(name borrowed_nccl own_nccl)
    add_test_program(. ${name})
    target_link_libraries(test_${name} PRIVATE test_ranks)
    target_link_options(test_${name} PRIVATE LINKER:--wrap=ncclAllReduce LINKER:--wrap=ncclAllGather
      LINKER:--wrap=ncclGroupEnd)
  endforeach()
  register_on_three_ranks(gpu_own_nccl gpu test_own_nccl cuda)
  set_property(TEST gpu_own_nccl PROPERTY RUN_SERIAL ON) # it takes half of the GPU's memory
  register(gpu_borrowed_nccl gpu test_borrowed_nccl cuda)
endif()

# The program's tests preload this, also into processes without the sanitizers.
add_library(saboteur MODULE saboteur.c)
target_include_directories(saboteur PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(saboteur PRIVATE _GNU_SOURCE)
target_link_libraries(saboteur PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
