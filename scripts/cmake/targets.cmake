# How the project's targets are compiled, and where they land. The build tree is laid out as an
# installation is, so that the loader finds the adapters beside it in both.

option(MC_WERROR "Treat compiler warnings as errors" OFF)
set(MC_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  # These hold in this folder only. They undo what a parent may set and the libraries cannot bear.
  set(CMAKE_C_EXTENSIONS ON)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  add_compile_options(-fno-fast-math)
  if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O") # a parent with no build type still gets fast libraries
    add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
  endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${MC_WERROR}>:-Werror>>")
if(MC_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${MC_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  add_link_options(-fsanitize=${MC_SANITIZE})
endif()

# mc_install_tool(TARGET [ARGUMENT...]) installs a program that finds the loader wherever the prefix
# is moved. The arguments go to install(TARGETS).
function(mc_install_tool target)
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${libdir}")
  install(TARGETS ${target} ${ARGN})
endfunction()
