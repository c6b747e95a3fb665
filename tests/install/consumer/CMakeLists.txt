# A project of someone else's. It takes cubesum from a git URL if it is given one, and else from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(URL)
  include(FetchContent)
  FetchContent_Declare(cubesum GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(cubesum)
else()
  find_package(cubesum 1.0 REQUIRED COMPONENTS mpi)
endif()

add_executable(inner_product inner_product.c)
target_link_libraries(inner_product PRIVATE cubesum::cubesum)

add_executable(ranks ranks.c)
target_link_libraries(ranks PRIVATE cubesum::mpi)
