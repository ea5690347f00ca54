# What `cmake --install` and `cpack` deliver beside the program.
include(CMakePackageConfigHelpers)

install(DIRECTORY docs examples grammars inputs jobs slurm
        DESTINATION ${CMAKE_INSTALL_DATADIR}/evowatt USE_SOURCE_PERMISSIONS)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evowatt)
install(TARGETS libevowatt EXPORT evowatt INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/evowatt.h TYPE INCLUDE)
install(EXPORT evowatt NAMESPACE evowatt:: FILE evowatt-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(evowatt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/evowatt-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds under any --prefix.
file(RELATIVE_PATH headers_from_libraries
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/evowatt.pc.in evowatt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/evowatt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes its own man page, which a cross build cannot have it do.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT evowatt.1 COMMAND evowatt manual > evowatt.1 DEPENDS evowatt)
  add_custom_target(man_page ALL DEPENDS evowatt.1)
  install(FILES ${PROJECT_BINARY_DIR}/evowatt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The evowatt project" CACHE STRING "The .deb's maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
    "Fits small, readable power models to telemetry, by grammatical evolution
and by evolving neural networks. Includes libevowatt, which predicts with them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # Also has dpkg run ldconfig.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
include(CPack)
