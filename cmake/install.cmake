# What `cmake --install` gives, and CPack packs. Its parts find each other by relative paths, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cubesum)

# The link path is that of an MPI or NCCL outside the system's folders.
function(cubesum_install_library name)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name} EXPORT ${name}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE cubesum:: DESTINATION ${package_folder})
endfunction()

cubesum_install_library(cubesum)
cubesum_install_library(cubesum_verify)
if(TARGET cubesum_mpi)
  cubesum_install_library(cubesum_mpi)
endif()
install(DIRECTORY include/cubesum TYPE INCLUDE)

configure_package_config_file(cmake/cubesum-config.cmake.in package/cubesum-config.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
# Every release keeps the programs of earlier ones working.
write_basic_package_version_file(package/cubesum-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

foreach(library cubesum cubesum_verify)
  string(REPLACE _ - package ${library})
  configure_file(cmake/cubesum.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.svg PATTERN __pycache__ EXCLUDE)

if(TARGET cubesum_program)
  set_target_properties(cubesum_program PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cubesum_program)
  configure_file(launch/cubesum.1.in cubesum.1 @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/cubesum.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES launch/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME cubesum)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The cubesum project" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A program and a C library that prove sums, constraints and lookups over tables,\non GPUs or CPUs.")
  include(CPack)
endif()
