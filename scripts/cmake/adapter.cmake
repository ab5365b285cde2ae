# mc_add_adapter(NAME SOURCES...) makes the target mc_adapter_NAME over the kit, and installs it in
# <libdir>/mc-runtime. In the build tree it lands beside a loader that is built there too, and
# otherwise in lib/mc-runtime, a folder to name in MC_ADAPTER_PATH.
function(mc_add_adapter name)
  set(target mc_adapter_${name})
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE mc::kit)
  # No -z defs with clang, which leaves a sanitizer's symbols to the program.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete $<$<C_COMPILER_ID:GNU>:LINKER:-z,defs>)

  get_target_property(loader_is_installed mc::loader IMPORTED)
  if(loader_is_installed)
    set(libraries ${PROJECT_BINARY_DIR}/lib)
  else()
    set(libraries $<TARGET_FILE_DIR:mc_loader>)
    # Nothing links an adapter, so building just the user's program would leave it out.
    if(NOT mc-runtime_IS_TOP_LEVEL)
      add_dependencies(mc_loader ${target})
    endif()
  endif()
  set_target_properties(${target} PROPERTIES
    SOVERSION 0 C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${libraries}/mc-runtime)

  # The loader goes by the folder and the file's name, so no configuration may change either.
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${configuration} configuration)
    set_property(TARGET ${target} PROPERTY ${configuration}_POSTFIX)
    set_property(TARGET ${target} PROPERTY LIBRARY_OUTPUT_DIRECTORY_${configuration})
  endforeach()

  include(GNUInstallDirs)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/mc-runtime NAMELINK_SKIP)
endfunction()
