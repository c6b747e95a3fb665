# Languages and flags. Every target of the project links cubesum_flags.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(cubesum_has_cuda OFF)
if(CUBESUM_CUDA)
  find_program(CUBESUM_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CUBESUM_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUBESUM_NVCC})
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX} OR NOT CUBESUM_CUDA STREQUAL AUTO)
    if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # newer cards compile the PTX of sm_90
    endif()
    enable_language(CUDA)
    set(cubesum_has_cuda ON)
  endif()
endif()
if(cubesum_has_cuda AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  if(NOT CUBESUM_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "cubesum needs CUDA 12 or newer, and found ${CMAKE_CUDA_COMPILER_VERSION}")
  endif()
  set(cubesum_has_cuda OFF)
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
  target_link_options(cubesum_flags INTERFACE "$<HOST_LINK:${sanitizers}>")
endif()
