# A user's program cannot load sanitized libraries, and the other tests build their own.
if(MC_SANITIZE)
  return()
endif()

function(add_install_test name script)
  cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
  mc_add_test(install.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
    ENVIRONMENT CC=${CMAKE_C_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR}
    PROPERTIES TIMEOUT 900 ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cmake_folder})
endfunction()

# Absolute folders would leave the test's prefix.
if(MC_INSTALL_DEVELOPMENT AND NOT CMAKE_SKIP_INSTALL_RPATH AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR}
   AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_BINDIR} AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_INCLUDEDIR})
  add_install_test(moved moved.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_BINDIR})
endif()

set(adapters native_cpu)
if(TARGET mc_adapter_opencl)
  string(APPEND adapters " opencl")
endif()
add_install_test(subdirectory inside.sh subdirectory ${adapters})
find_package(Git QUIET)
if(Git_FOUND)
  add_install_test(fetched inside.sh fetched ${adapters})
endif()

add_install_test(source source.sh)
set_tests_properties(install.source install.subdirectory PROPERTIES LABELS release)

# Built here too, so that the compiler's warnings and clang-tidy reach it.
add_library(install_app OBJECT app.c)
target_link_libraries(install_app PRIVATE mc::loader)
