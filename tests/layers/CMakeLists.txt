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
mc_calm_forks(layers_scenes)

set(all_layers MC_LAYERS=validate,leaks,trace MC_TRACE_FILE=/dev/null)
mc_add_test(layers.threads COMMAND layers_scenes threads
  ENVIRONMENT ${MC_ON_native_cpu} ${all_layers}
  PROPERTIES LABELS tsan FAIL_REGULAR_EXPRESSION "mc-runtime:")

if(NOT MC_SANITIZE)
  set(checkers) # as ../faults has found them
  if(MC_HAS_ADDRESS_SANITIZER)
    list(APPEND checkers asan)
  endif()
  if(MC_VALGRIND)
    list(APPEND checkers valgrind)
  endif()
  mc_add_test(layers.manual ENVIRONMENT ${MC_ON_native_cpu}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh
      ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER} $<TARGET_FILE_DIR:mc_loader> ${checkers})
endif()

if(NOT TARGET Criterion::Criterion)
  return()
endif()

mc_add_criterion_program(layers_tests handles.c memory.c mistakes.c processes.c reach.c)
target_compile_definitions(layers_tests PRIVATE SCENES="$<TARGET_FILE:layers_scenes>")
target_link_libraries(layers_tests PRIVATE test_fixture ${CMAKE_DL_LIBS})
add_dependencies(layers_tests layers_scenes)
mc_add_criterion_test(layers.native_cpu layers_tests ${MC_ON_native_cpu})

# add_layered_run(NAME TARGET FILTER [NAME=VALUE...]) runs some of a Criterion program's tests.
function(add_layered_run name target filter)
  mc_add_test(layers.${name} COMMAND ${target} --filter ${filter} ENVIRONMENT ${ARGN}
    PROPERTIES TIMEOUT 900)
endfunction()

# These count reserved bytes or driver calls, expect an address again, or free one in a guard,
# and so see the guards or the quarantine.
string(JOIN "|" sees_guards
  memory/double_interior_and_foreign_frees_are_refused
  pool_growth/a_loop_over_one_host_block_stays_small_on_a_busy_machine
  pool_growth/a_sequence_that_repeats_needs_no_driver_call
  pool_growth/a_thousand_threads_that_free_each_others_blocks_leave_nothing
  pool_growth/a_small_user_pays_little
  pool_growth/growing_sizes_leave_no_trail
  pool_growth/reserving_ahead_saves_the_driver_calls
  pool_growth/the_figures_are_exact
  pool_order/a_host_that_runs_ahead_of_its_queues_does_not_grow_the_pool_without_end
  pool_order/finished_memory_serves_another_queue_without_growth
  pool_order/the_freeing_queue_reuses_a_block_at_once
  pool_order/a_queue_that_takes_over_unfinished_memory_follows_its_work
  pool_process/the_environment_asks_for_chunks)

# The conformance suite is a correct program: it must pass under the layers. Its clean-up ignores
# what frees return, so the output is searched for damaged guards.
function(add_adapter_runs device)
  add_layered_run(conformance.${device} conformance
    "@(@(between|heap_calls|pool_blocks|pool_options)/*|pool_sources/so_are*|memory/!(double_interior*))"
    ${MC_ON_${device}} ${all_layers})
  set(runs layers.conformance.${device})
  if(NOT MC_SANITIZE)
    add_layered_run(whole_conformance.${device} conformance "!(${sees_guards})"
      ${MC_ON_${device}} ${all_layers})
    set_tests_properties(layers.whole_conformance.${device} PROPERTIES LABELS release)
    list(APPEND runs layers.whole_conformance.${device})
  endif()
  set_tests_properties(${runs} PROPERTIES FAIL_REGULAR_EXPRESSION "wrote past")
endfunction()

add_adapter_runs(native_cpu)
if(TARGET mc_adapter_opencl AND NOT MC_SANITIZE)
  add_dependencies(layers_tests mc_adapter_opencl)
  add_layered_run(opencl layers_tests "@(handles|memory|reach*)/*" MC_ADAPTERS=opencl,native_cpu)
endif()
if(cuda_simulated IN_LIST MC_TEST_DEVICES AND NOT MC_SANITIZE)
  mc_needs_devices(layers_tests cuda_simulated)
  add_layered_run(cuda_simulated layers_tests "@(handles|memory|reach*)/*" ${MC_ON_cuda_simulated}
    MC_ADAPTERS=cuda,native_cpu)
  add_adapter_runs(cuda_simulated)
  add_layered_run(cuda_capture cuda_driver_tests "@(capture*/!(a_graph_reuses*)|contexts/*)"
    ${MC_ON_cuda_simulated} ${all_layers})
endif()
