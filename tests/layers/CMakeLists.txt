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

# add_layered_run(NAME TARGET FILTER [NAME=VALUE...]) runs some of a Criterion program's tests.
function(add_layered_run name target filter)
  add_test(NAME layers.${name} COMMAND ${target} --filter ${filter})
  set_tests_properties(layers.${name} PROPERTIES
    ENVIRONMENT "${MC_TEST_ENVIRONMENT};${ARGN}" TIMEOUT 900)
endfunction()

# These count reserved bytes or driver calls, or free an address in a guard, and so see the guards.
string(JOIN "|" sees_guards
  memory/double_interior_and_foreign_frees_are_refused
  pool_growth/growing_sizes_leave_no_trail
  pool_growth/reserving_ahead_saves_the_driver_calls
  pool_growth/the_figures_are_exact
  pool_order/a_queue_that_takes_over_unfinished_memory_follows_its_work
  pool_process/the_environment_asks_for_chunks)

# The conformance suite is a correct program: it must pass under the layers. Its clean-up ignores
# what frees return, so the output is searched for damaged guards.
function(add_adapter_runs adapter)
  add_layered_run(conformance.${adapter} conformance
    "@(@(between|heap_calls|pool_blocks|pool_options)/*|memory/!(double_interior*))" ${ARGN} ${all_layers})
  set(runs layers.conformance.${adapter})
  if(NOT MC_SANITIZE)
    add_layered_run(whole_conformance.${adapter} conformance "!(${sees_guards})"
      ${ARGN} ${all_layers})
    set_tests_properties(layers.whole_conformance.${adapter} PROPERTIES LABELS release)
    list(APPEND runs layers.whole_conformance.${adapter})
  endif()
  set_tests_properties(${runs} PROPERTIES FAIL_REGULAR_EXPRESSION "wrote past")
endfunction()

add_adapter_runs(native_cpu MC_ADAPTERS=native_cpu)
if(TARGET mc_adapter_opencl AND NOT MC_SANITIZE)
  add_dependencies(layers_tests mc_adapter_opencl)
  add_layered_run(opencl layers_tests "@(handles|memory)/*" MC_ADAPTERS=opencl,native_cpu)
endif()
if(TARGET mc_adapter_cuda AND TARGET mc_doubles AND NOT MC_SANITIZE)
  set(on_doubles MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})
  add_dependencies(layers_tests mc_adapter_cuda mc_doubles)
  add_layered_run(cuda_simulated layers_tests "@(handles|memory)/*" ${on_doubles})
  add_adapter_runs(cuda_simulated ${on_doubles})
  add_layered_run(cuda_capture cuda_driver_tests "@(capture/!(a_graph_reuses*)|contexts/*)"
    ${on_doubles} ${all_layers})
endif()
