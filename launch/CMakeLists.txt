add_executable(cubesum_program
  errors.c job.c main.c option_values.c options.c output.c staged_file.c
  commands/bench.c commands/compile.c commands/help.c commands/inspect.c commands/prove.c
  commands/rounds.c commands/verify.c commands/workloads.c
  read/csv.c read/csv_header.c read/file.c read/integers.c read/json.c read/lookups.c read/matrix.c read/npy.c
  read/number.c read/proof_file.c read/source.c read/statement_file.c read/table.c read/transpose.c)
target_link_libraries(cubesum_program PRIVATE cubesum_flags cubesum_mpi imported::jansson)
set_target_properties(cubesum_program PROPERTIES
  OUTPUT_NAME cubesum RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
