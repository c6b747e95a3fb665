target_sources(cubesum_readers PRIVATE
  checksum.c compare.c confirm.c csv.c csv_cells.c csv_layout.c csv_scan.c declarations.c file.c integers.c json.c
  json_load.c json_text.c lines.c lookups.c matrix.c npy.c number.c proof_file.c raw.c read_ahead.c row_index.c
  source.c statement_file.c statement_size.c table.c transpose.c)
target_link_libraries(cubesum_readers PUBLIC cubesum_flags imported::jansson OpenMP::OpenMP_C)
