# The target cubesum_static, which the Rust crate links: static/libcubesum.a, and in static/links.txt what that needs.

# The library's inner names have no prefix. Joined into one object they can be local, and so clash with nothing.
function(cubesum_add_archive folder)
  list(TRANSFORM core_objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT ${folder}/libcubesum.a DEPENDS ${core_objects} ${objects} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${folder}/cubesum.o ${objects}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${folder}/cubesum.o
    COMMAND ${CMAKE_AR} rcs ${folder}/libcubesum.a ${folder}/cubesum.o
    COMMAND ${CMAKE_COMMAND} -E rm ${folder}/cubesum.o)
  add_custom_target(cubesum_static DEPENDS ${folder}/libcubesum.a)
endfunction()

# One line each, in link order: "search FOLDER", "static NAME" or "dylib NAME".
function(cubesum_write_links folder)
  set(libraries ${OpenMP_C_LIBRARIES} ${OPENSSL_CRYPTO_LIBRARY} m)
  if(cubesum_has_cuda)
    get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
    list(PREPEND libraries ${runtime})
    list(APPEND libraries ${CMAKE_DL_LIBS} rt stdc++)
  endif()
  set(lines "")
  foreach(library ${libraries})
    cmake_path(GET library PARENT_PATH parent)
    cmake_path(GET library STEM name)
    string(REGEX REPLACE "^lib" "" name ${name})
    set(kind dylib)
    if(library MATCHES "\\.a$" AND NOT name STREQUAL pthread) # which is the C library's, and an empty archive there
      set(kind static)
    endif()
    if(kind STREQUAL static OR (parent AND NOT parent IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES))
      string(APPEND lines "search ${parent}\n")
    endif()
    string(APPEND lines "${kind} ${name}\n")
  endforeach()
  file(WRITE ${folder}/links.txt "${lines}")
endfunction()

cubesum_add_archive(${PROJECT_BINARY_DIR}/static)
cubesum_write_links(${PROJECT_BINARY_DIR}/static)
