add_library(cubesum_readers OBJECT choices.c errors.c printable.c)
add_executable(cubesum_program give_up.c job.c job_context.c main.c option_values.c options.c output.c progress.c
  staged_file.c)
add_subdirectory(commands)
add_subdirectory(doctor)
add_subdirectory(read)
target_link_libraries(cubesum_program PRIVATE cubesum_readers cubesum_mpi)
set_target_properties(cubesum_program PROPERTIES
  OUTPUT_NAME cubesum RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
