# Languages and flags. Every target of the project links cubesum_flags.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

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

# Machine code for each generation from sm_80 on, which its later cards run too. The PTX is for sm_75, and for
# generations that this nvcc does not know.
function(cubesum_list_architectures result nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "([89]|[0-9][0-9])0\n" generations "${known}")
  list(TRANSFORM generations STRIP)
  list(SORT generations COMPARE NATURAL)
  list(POP_BACK generations newest)
  list(TRANSFORM generations APPEND -real)
  set(${result} 75-virtual ${generations} ${newest} PARENT_SCOPE)
endfunction()

set(cubesum_has_cuda OFF)
if(CUBESUM_CUDA)
  cubesum_find_nvcc(cubesum_nvcc)
  if(cubesum_nvcc)
    set(CMAKE_CUDA_COMPILER ${cubesum_nvcc} CACHE FILEPATH "CUDA compiler")
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      cubesum_list_architectures(architectures ${cubesum_nvcc})
      set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The GPUs to compile for")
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
  $<$<CONFIG:>:-O2> # in a project that has no build type
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wmissing-prototypes>"
  $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed> # a loop marked simd may stay scalar
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Xcompiler=-Wall,-Wextra,-fvisibility=hidden>")
if(CUBESUM_WERROR)
  target_compile_options(cubesum_flags INTERFACE
    $<$<COMPILE_LANGUAGE:C>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(CUBESUM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # A report needs only the line tables, and tracking optimized variables would take a third of the compiler's time.
  target_compile_options(cubesum_flags INTERFACE "$<$<COMPILE_LANGUAGE:C>:${sanitizers};$<IF:$<CONFIG:Debug>,-g,-g1>>")
  # The tests start thousands of processes, and each would relocate 8 MB of the sanitizers' own data.
  target_link_options(cubesum_flags INTERFACE ${sanitizers} $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
