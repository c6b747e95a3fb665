# Puts the shared libraries and their declarations into the Python package, and the program among its scripts.
# pyproject.toml, at the root, runs this.
cmake_minimum_required(VERSION 3.25)
project(cubesum_python LANGUAGES C)

set(CUBESUM_PROGRAM AUTO)
add_subdirectory(../.. cubesum)

foreach(library cubesum cubesum_mpi)
  if(TARGET ${library})
    # A wheel holds no links, so the file itself takes the soname.
    get_target_property(soversion ${library} SOVERSION)
    set_target_properties(${library} PROPERTIES
      VERSION ${soversion} INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${library} LIBRARY DESTINATION cubesum NAMELINK_SKIP)
  endif()
endforeach()

# The program's readers, for Statement.load. From an archive the linker takes only the objects that are used.
add_library(reader_archive STATIC $<TARGET_OBJECTS:cubesum_readers>)
target_link_libraries(reader_archive INTERFACE cubesum_readers)
add_library(cubesum_read SHARED read/file.c)
target_link_libraries(cubesum_read PRIVATE reader_archive cubesum)
target_link_options(cubesum_read PRIVATE LINKER:--no-undefined)
set_target_properties(cubesum_read PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cubesum_read LIBRARY DESTINATION cubesum)

if(TARGET cubesum_program)
  set_target_properties(cubesum_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cubesum_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_custom_target(declarations ALL BYPRODUCTS _declarations.py VERBATIM
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/generate.py _declarations.py ${CMAKE_C_COMPILER})
install(FILES ${PROJECT_BINARY_DIR}/_declarations.py DESTINATION cubesum)
