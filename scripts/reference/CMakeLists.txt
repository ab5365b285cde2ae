find_program(MC_DOXYGEN doxygen)
if(MC_DOXYGEN)
  add_custom_target(reference VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/reference.sh ${PROJECT_BINARY_DIR}/reference)
else()
  message(STATUS "The API reference is off: doxygen was not found")
endif()
