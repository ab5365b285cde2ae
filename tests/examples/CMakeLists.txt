if(NOT TARGET Criterion::Criterion OR NOT TARGET dynamic_graph)
  return()
endif()

set(example ${PROJECT_SOURCE_DIR}/examples/dynamic_graph)
mc_add_criterion_program(dynamic_graph_tests graphs.c inputs.c job.c ${example}/generator.c)
target_include_directories(dynamic_graph_tests PRIVATE ${example})
target_compile_definitions(dynamic_graph_tests PRIVATE DYNAMIC_GRAPH="$<TARGET_FILE:dynamic_graph>")
add_dependencies(dynamic_graph_tests dynamic_graph)

mc_needs_devices(dynamic_graph_tests ${MC_TEST_DEVICES})
foreach(device IN LISTS MC_TEST_DEVICES)
  mc_add_criterion_test(dynamic_graph.${device} dynamic_graph_tests ${MC_ON_${device}})
endforeach()
