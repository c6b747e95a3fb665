# Puts the shared libraries into the Python package. pyproject.toml, at the root, runs this.
cmake_minimum_required(VERSION 3.25)
project(cubesum_python LANGUAGES C)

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
