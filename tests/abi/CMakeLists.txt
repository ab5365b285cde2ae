# Programs built outside CMake cannot load sanitized libraries.
if(MC_SANITIZE)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(include ${PROJECT_SOURCE_DIR}/include)
set(loader $<TARGET_FILE:mc_loader>)

# The baseline has x86-64's va_list, as gcc describes it.
find_program(MC_ABIDIFF abidiff)
if(MC_ABIDIFF AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_test(NAME abi.baseline COMMAND ${here}/baseline.sh check ${loader})
  add_test(NAME abi.baseline.planted COMMAND ${here}/planted.sh ${loader} ${include})
  add_custom_target(record_abi COMMAND ${here}/baseline.sh record ${loader} VERBATIM)
else()
  message(STATUS "The ABI comparison is off: it needs abidiff (abigail-tools), gcc and x86-64")
endif()

set(short_headers ${CMAKE_CURRENT_BINARY_DIR}/short)
add_custom_command(OUTPUT ${short_headers}/mc/slots.h VERBATIM
  COMMAND ${here}/cut_table.sh ${include} ${short_headers} queue_destroy
  DEPENDS cut_table.sh ${include}/mc/slots.h ${include}/mc/adapter.h ${include}/mc/backend.h)
add_library(abi_short_adapter MODULE short_adapter.c ${short_headers}/mc/slots.h)
target_include_directories(abi_short_adapter PRIVATE ${short_headers})
set_target_properties(abi_short_adapter PROPERTIES
  OUTPUT_NAME mc_adapter_short LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(abi_short_table short_table.c)
target_link_libraries(abi_short_table PRIVATE mc::loader)
add_dependencies(abi_short_table abi_short_adapter)
mc_add_test(abi.short_table COMMAND abi_short_table
  ENVIRONMENT MC_ADAPTERS=$<TARGET_FILE:abi_short_adapter>)

set(old_heap ENVIRONMENT ${MC_ON_native_cpu} CC=${CMAKE_C_COMPILER} PROPERTIES SKIP_RETURN_CODE 77)
mc_add_test(abi.old_heap COMMAND ${here}/old_heap.sh baseline ${loader} ${old_heap})
mc_add_test(abi.old_heap.planted COMMAND ${here}/old_heap.sh planted ${loader} ${old_heap})

# Built here too, so that the compiler's warnings and clang-tidy reach it.
add_library(abi_old_heap OBJECT old_heap.c)
target_link_libraries(abi_old_heap PRIVATE mc::loader)
