add_library(cubesum_comm OBJECT comm.c exchange_by_sums.c transport/callbacks.c)
target_link_libraries(cubesum_comm PUBLIC cubesum_flags)

if(cubesum_has_mpi)
  add_library(cubesum_ranks OBJECT topology/launcher.c topology/placement.c topology/topology.c
    transport/heartbeat.c transport/mpi_comm.c transport/mpi_exchange.c transport/mpi_join.c
    transport/mpi_place.c transport/wait.c)
  target_link_libraries(cubesum_ranks
    PUBLIC cubesum_flags MPI::MPI_C imported::hwloc OpenMP::OpenMP_C Threads::Threads)
  if(cubesum_has_cuda)
    target_compile_definitions(cubesum_ranks PRIVATE CUBESUM_HAS_CUDA)
    target_link_libraries(cubesum_ranks PUBLIC CUDA::cudart_static)
  endif()
  if(TARGET imported::nccl)
    target_sources(cubesum_ranks PRIVATE transport/nccl_borrowed.c transport/nccl_link.c transport/nccl_own.c)
    target_link_libraries(cubesum_ranks PUBLIC imported::nccl)
  else()
    target_sources(cubesum_ranks PRIVATE transport/nccl_absent.c)
  endif()
endif()
