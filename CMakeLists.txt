cmake_minimum_required(VERSION 3.25)

file(STRINGS include/cubesum/status.h version_line REGEX "define CUBESUM_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cubesum VERSION ${version} LANGUAGES C)

set(CUBESUM_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
option(CUBESUM_PROGRAM "Build the program and cubesum_mpi, which need MPI, hwloc and Jansson" ON)
option(CUBESUM_TESTS "Build the tests, which need the program and cmocka" OFF)
option(CUBESUM_WERROR "Make warnings errors" OFF)
option(CUBESUM_SANITIZE "Build with ASan and UBSan" OFF)
set(CUBESUM_TEST_DATA "$ENV{CUBESUM_TEST_DATA}" CACHE PATH "A folder whose plonky3/ holds known answers")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(comm)

set(core_objects cubesum_kernels cubesum_engine cubesum_comm ${cubesum_field_objects})
add_library(cubesum SHARED)
add_library(cubesum::cubesum ALIAS cubesum)
target_link_libraries(cubesum PRIVATE ${core_objects})
target_include_directories(cubesum PUBLIC include)

if(CUBESUM_PROGRAM)
  add_library(cubesum_mpi SHARED)
  add_library(cubesum::mpi ALIAS cubesum_mpi)
  target_link_libraries(cubesum_mpi PRIVATE cubesum_ranks PUBLIC cubesum MPI::MPI_C)
  add_subdirectory(launch)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()

if(CUBESUM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
