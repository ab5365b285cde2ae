if(NOT TARGET Criterion::Criterion OR NOT TARGET dynamic_graph)
  return()
endif()

set(example ${PROJECT_SOURCE_DIR}/examples/dynamic_graph)
mc_add_criterion_program(dynamic_graph_tests graphs.c inputs.c job.c ${example}/generator.c)
target_include_directories(dynamic_graph_tests PRIVATE ${example})
target_compile_definitions(dynamic_graph_tests PRIVATE DYNAMIC_GRAPH="$<TARGET_FILE:dynamic_graph>")
add_dependencies(dynamic_graph_tests dynamic_graph)

foreach(adapter native_cpu opencl)
  if(TARGET mc_adapter_${adapter})
    add_dependencies(dynamic_graph_tests mc_adapter_${adapter})
    mc_add_criterion_test(dynamic_graph.${adapter} dynamic_graph_tests MC_ADAPTERS=${adapter})
  endif()
endforeach()

if(TARGET mc_adapter_cuda AND TARGET mc_doubles)
  add_dependencies(dynamic_graph_tests mc_adapter_cuda mc_doubles)
  mc_add_criterion_test(dynamic_graph.cuda_simulated dynamic_graph_tests
    MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})
endif()
