if(NOT TARGET mc_adapter_native_cpu)
  return()
endif()

mc_add_bench(layers bench.c)

add_library(layers_late SHARED late.c)
target_include_directories(layers_late PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(layers_late PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(layers_scenes scenes.c)
target_link_libraries(layers_scenes PRIVATE mc::loader layers_late Threads::Threads)
add_dependencies(layers_scenes mc_adapter_native_cpu)

set(all_layers MC_LAYERS=validate,leaks,trace MC_TRACE_FILE=/dev/null)
add_test(NAME layers.threads COMMAND layers_scenes threads)
set_tests_properties(layers.threads PROPERTIES LABELS tsan TIMEOUT 120
  FAIL_REGULAR_EXPRESSION "mc-runtime:"
  ENVIRONMENT "${MC_TEST_ENVIRONMENT};MC_ADAPTERS=native_cpu;${all_layers}")

if(NOT MC_SANITIZE)
  add_test(NAME layers.manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh
    ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER} $<TARGET_FILE_DIR:mc_loader>)
  set_tests_properties(layers.manual PROPERTIES TIMEOUT 120
    ENVIRONMENT "${MC_TEST_ENVIRONMENT};MC_ADAPTERS=native_cpu")
endif()

if(NOT TARGET Criterion::Criterion)
  return()
endif()

mc_add_criterion_program(layers_tests
  handles.c memory.c mistakes.c processes.c ../conformance/fixture.c ../conformance/scratch.c)
target_include_directories(layers_tests PRIVATE ../conformance)
target_compile_definitions(layers_tests PRIVATE SCENES="$<TARGET_FILE:layers_scenes>")
target_link_libraries(layers_tests PRIVATE mc::loader)
add_dependencies(layers_tests layers_scenes)
mc_add_criterion_test(layers.native_cpu layers_tests MC_ADAPTERS=native_cpu)
