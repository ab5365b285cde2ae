# How the project's targets are compiled, and where they land. The build tree is laid out as an
# installation is, so that the loader finds the adapters beside it in both.

option(MC_WERROR "Treat compiler warnings as errors" OFF)
set(MC_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;$<$<BOOL:${MC_WERROR}>:-Werror>>")
if(MC_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${MC_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  add_link_options(-fsanitize=${MC_SANITIZE})
endif()

# mc_add_adapter(NAME SOURCES...) builds the target mc_adapter_NAME over the kit.
function(mc_add_adapter name)
  set(target mc_adapter_${name})
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE mc_kit)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  if(NOT MC_SANITIZE) # clang leaves the sanitizers' symbols to the program
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES
    SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mc-runtime)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/mc-runtime NAMELINK_SKIP)
endfunction()

# mc_install_tool(TARGET) installs a program that finds the loader wherever the prefix is moved.
function(mc_install_tool target)
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${libdir}")
  install(TARGETS ${target})
endfunction()
