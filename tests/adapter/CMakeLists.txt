# The example adapter, built outside the tree. A user's adapter cannot link a sanitized kit.
if(MC_SANITIZE OR NOT TARGET Criterion::Criterion OR NOT MC_INSTALL_DEVELOPMENT
   OR IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  return()
endif()

mc_add_test(adapter.example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh
  ENVIRONMENT SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR}
    CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR})

# Built here too, so that the compiler's warnings and clang-tidy reach it.
add_library(adapter_example OBJECT ${PROJECT_SOURCE_DIR}/examples/adapter/adapter.c)
target_link_libraries(adapter_example PRIVATE mc::kit)
