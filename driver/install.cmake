# What `cmake --install` and CPack put in place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS kcc kcc_shared kcc_static kcc_nvrtc EXPORT kcc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES driver/library/include/kcc.h TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/kcc-nvrtc TYPE LIB)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kcc)
install(EXPORT kcc FILE kcc-config.cmake NAMESPACE kcc:: DESTINATION ${package_folder})
write_basic_package_version_file(kcc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kcc-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH includedir_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(driver/library/kcc.pc.in kcc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kcc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
  OUTPUT kcc.1 kcc.bash
  COMMAND kcc --help-as=man -o kcc.1
  COMMAND kcc --help-as=bash -o kcc.bash
  DEPENDS kcc
  VERBATIM)
add_custom_target(manual ALL DEPENDS kcc.1 kcc.bash)
install(FILES ${PROJECT_BINARY_DIR}/kcc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/kcc.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kcc)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The kcc project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libc6")
set(CPACK_STRIP_FILES ON)
include(CPack)
