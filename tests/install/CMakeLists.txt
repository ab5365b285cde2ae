# A user's program cannot load sanitized libraries, and absolute folders would leave the test's prefix.
if(MC_SANITIZE OR IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR} OR IS_ABSOLUTE ${CMAKE_INSTALL_BINDIR}
   OR IS_ABSOLUTE ${CMAKE_INSTALL_INCLUDEDIR})
  return()
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
  ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_BINDIR})
set_tests_properties(install PROPERTIES TIMEOUT 120 ENVIRONMENT
  "${MC_TEST_ENVIRONMENT};CC=${CMAKE_C_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")

# Built here too, so that the compiler's warnings and clang-tidy reach it.
add_library(install_consumer OBJECT consumer/main.c)
target_link_libraries(install_consumer PRIVATE mc::loader)
