# Installs three components: framelane_library, framelane_command and framelane_development. Every path from one file to
# another is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS framelane EXPORT framelane
  LIBRARY COMPONENT framelane_library NAMELINK_COMPONENT framelane_development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/framelane RENAME copyright COMPONENT framelane_library)

if(FRAMELANE_COMMAND)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET framelane_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS framelane_cli COMPONENT framelane_command)
endif()

# The headers include no other library's, so the exported target is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/framelane)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT framelane_development)
install(EXPORT framelane NAMESPACE framelane:: FILE framelaneConfig.cmake
  DESTINATION ${package_folder} COMPONENT framelane_development)
write_basic_package_version_file(framelaneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/framelaneConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT framelane_development)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT framelane.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@lib_to_include@

Name: framelane
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lframelane
]])
install(FILES ${PROJECT_BINARY_DIR}/framelane.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT framelane_development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The framelane authors")
  set(CPACK_PACKAGE_DESCRIPTION "The command, the C++20 library and its headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION video)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
