# Other people's libraries. Those without a CMake package are found by header and library, so that
# CMAKE_PREFIX_PATH can point at an unpacked copy.

function(cubesum_import name header)
  find_path(${name}_INCLUDE_DIR ${header} ${ARGN})
  find_library(${name}_LIBRARY ${name} ${ARGN})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(imported::${name} UNKNOWN IMPORTED)
    set_target_properties(imported::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endif()
endfunction()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

if(cubesum_has_cuda)
  find_package(CUDAToolkit REQUIRED)
endif()

set(cubesum_has_mpi OFF)
set(insists_on_program OFF)
if(NOT CUBESUM_PROGRAM STREQUAL AUTO)
  set(insists_on_program ${CUBESUM_PROGRAM})
endif()
if(CUBESUM_MPI OR insists_on_program)
  set(need REQUIRED)
  if(CUBESUM_MPI STREQUAL AUTO AND NOT insists_on_program)
    set(need "")
  endif()
  find_package(MPI ${need} COMPONENTS C)
  cubesum_import(hwloc hwloc.h ${need})
  if(TARGET MPI::MPI_C AND TARGET imported::hwloc)
    set(cubesum_has_mpi ON)
  endif()
endif()
message(STATUS "cubesum: ranks over MPI ${cubesum_has_mpi}")

if(cubesum_has_mpi AND cubesum_has_cuda)
  cubesum_import(nccl nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_DIR})
  if(NOT TARGET imported::nccl)
    message(WARNING "NCCL was not found, so GPU ranks will join their sums over MPI")
  endif()
endif()

if(CUBESUM_PROGRAM)
  cubesum_import(jansson jansson.h REQUIRED)
  cubesum_import(xxhash xxhash.h REQUIRED)
endif()

if(CUBESUM_TESTS)
  cubesum_import(cmocka cmocka.h REQUIRED)
endif()
