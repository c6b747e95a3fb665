# A project of someone else's. The test adds prover.c, and one of the manual's ways to get cubesum.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

add_executable(prover prover.c)
include(snippet.cmake)

add_executable(ranks ranks.c)
target_link_libraries(ranks PRIVATE cubesum::mpi)
