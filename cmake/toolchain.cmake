# Languages and flags. Every target of the project links cubesum_flags.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The nvcc that CMake would take, if it is of CUDA 12.8 or newer.
function(cubesum_find_nvcc result)
  find_program(nvcc NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc PATHS ENV CUDA_HOME /usr/local/cuda
    PATH_SUFFIXES bin NO_CACHE)
  if(nvcc)
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
    if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.8)
      set(${result} ${nvcc} PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(cubesum_has_cuda OFF)
if(CUBESUM_CUDA)
  cubesum_find_nvcc(cubesum_nvcc)
  if(cubesum_nvcc)
    set(CMAKE_CUDA_COMPILER ${cubesum_nvcc} CACHE FILEPATH "CUDA compiler")
    if(NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90" CACHE STRING "Other cards compile the PTX")
    endif()
    enable_language(CUDA)
    set(cubesum_has_cuda ON)
  elseif(NOT CUBESUM_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "CUBESUM_CUDA is on, and no nvcc of CUDA 12.8 or newer was found")
  endif()
endif()
message(STATUS "cubesum: CUDA back end ${cubesum_has_cuda}")

add_library(cubesum_flags INTERFACE)
target_include_directories(cubesum_flags INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cubesum_flags INTERFACE _GNU_SOURCE)
target_compile_options(cubesum_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xcompiler=-Wall,-Wextra,-fvisibility=hidden>")
if(CUBESUM_WERROR)
  target_compile_options(cubesum_flags INTERFACE
    $<$<COMPILE_LANGUAGE:C>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(CUBESUM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(cubesum_flags INTERFACE "$<$<COMPILE_LANGUAGE:C>:${sanitizers};-g>")
  target_link_options(cubesum_flags INTERFACE ${sanitizers})
endif()
