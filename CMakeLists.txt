cmake_minimum_required(VERSION 3.25)

file(STRINGS include/cubesum/status.h version_line REGEX "define CUBESUM_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cubesum VERSION ${version} DESCRIPTION "Multi-GPU sumcheck engine over small fields" LANGUAGES C)

set(CUBESUM_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
set(CUBESUM_MPI AUTO CACHE STRING "Build the library cubesum_mpi: AUTO (if MPI and hwloc are found), ON or OFF")
set(CUBESUM_PROGRAM ${PROJECT_IS_TOP_LEVEL} CACHE STRING
  "Build the program, which needs Jansson, xxHash and cubesum_mpi: AUTO (if that library is built), ON or OFF")
option(CUBESUM_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(CUBESUM_TESTS "Build the tests, which need the program and cmocka" OFF)
option(CUBESUM_WERROR "Make warnings errors" OFF)
option(CUBESUM_SANITIZE "Build with ASan and UBSan" OFF)
set(CUBESUM_TEST_DATA "$ENV{CUBESUM_TEST_DATA}" CACHE PATH "A folder of known answers; see docs/testing.md")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(comm)

configure_file(cmake/symbols.map.in symbols.map @ONLY)

function(cubesum_add_library name export_name)
  add_library(${name} SHARED)
  add_library(cubesum::${export_name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${export_name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${PROJECT_BINARY_DIR}/symbols.map)
  target_link_options(${name} PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/symbols.map)
  if(NOT CUBESUM_SANITIZE) # clang leaves the sanitizers' own symbols to the program
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

set(core_objects cubesum_kernels cubesum_engine cubesum_comm ${cubesum_field_objects})
cubesum_add_library(cubesum cubesum)
target_link_libraries(cubesum PRIVATE ${core_objects})
target_include_directories(cubesum PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
include(cmake/static.cmake)

# The same objects, as far as checking a proof needs them.
set(verifier_paths "\\.dir/(\\./)?(base|math|air|statement|verifier|field|hash)/")
list(TRANSFORM core_objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
cubesum_add_library(cubesum_verify verify)
target_sources(cubesum_verify PRIVATE "$<FILTER:${objects},INCLUDE,${verifier_paths}>")
target_link_libraries(cubesum_verify PRIVATE cubesum_flags OpenSSL::Crypto m)
target_include_directories(cubesum_verify PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(cubesum_verify PROPERTIES LINKER_LANGUAGE C)

if(cubesum_has_mpi)
  cubesum_add_library(cubesum_mpi mpi)
  target_link_libraries(cubesum_mpi PRIVATE cubesum_ranks PUBLIC cubesum MPI::MPI_C)
endif()

if(CUBESUM_PROGRAM)
  add_subdirectory(launch)
endif()

if(CUBESUM_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()

if(CUBESUM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
