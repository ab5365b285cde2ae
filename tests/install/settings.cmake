# What a project has set, and must find unchanged once it has added mc-runtime.
function(read_settings result)
  set(settings "")
  foreach(name BUILD_TESTING BUILD_SHARED_LIBS CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_C_FLAGS_RELEASE
      CMAKE_C_STANDARD CMAKE_C_EXTENSIONS CMAKE_C_VISIBILITY_PRESET CMAKE_EXE_LINKER_FLAGS
      CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_INSTALL_PREFIX CMAKE_INSTALL_RPATH CMAKE_MODULE_PATH
      CMAKE_LIBRARY_OUTPUT_DIRECTORY CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_UNITY_BUILD
      CMAKE_POSITION_INDEPENDENT_CODE CMAKE_PROJECT_VERSION CMAKE_CXX_COMPILER_LOADED)
    string(APPEND settings "${name}=${${name}}, in the cache $CACHE{${name}}\n")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

function(expect_settings_unchanged)
  read_settings(settings_after)
  if(NOT settings_after STREQUAL settings_before)
    message(FATAL_ERROR "Before:\n${settings_before}After:\n${settings_after}")
  endif()
endfunction()

read_settings(settings_before)
cmake_language(DEFER CALL expect_settings_unchanged)
