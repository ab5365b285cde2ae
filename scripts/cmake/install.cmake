# What is installed besides the adapters and tools. Every installed file finds the others by a
# relative path, so an installation can be moved.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/mc-runtime)

if(NOT MC_INSTALL_DEVELOPMENT)
  install(TARGETS mc_loader LIBRARY NAMELINK_SKIP)
  return()
endif()

set(kit_headers ${CMAKE_INSTALL_INCLUDEDIR}/mc/kit)
install(TARGETS mc_loader EXPORT mc-runtime INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS mc_kit EXPORT mc-runtime
  INCLUDES DESTINATION ${kit_headers} ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/mc TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/adapters/common/ DESTINATION ${kit_headers}
  FILES_MATCHING PATTERN *.h)

include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/package)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mc-runtime)
configure_file(${CMAKE_CURRENT_LIST_DIR}/mc-runtime-config.cmake.in
  ${generated}/mc-runtime-config.cmake @ONLY)
write_basic_package_version_file(${generated}/mc-runtime-config-version.cmake
  COMPATIBILITY SameMajorVersion)
list(TRANSFORM public_modules PREPEND ${CMAKE_CURRENT_LIST_DIR}/ OUTPUT_VARIABLE modules)
install(FILES ${generated}/mc-runtime-config.cmake ${generated}/mc-runtime-config-version.cmake
  ${modules} DESTINATION ${package_dir})
install(EXPORT mc-runtime NAMESPACE mc:: FILE mc-runtime-targets.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/mc-runtime.pc.in ${generated}/mc-runtime.pc @ONLY)
install(FILES ${generated}/mc-runtime.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
