# The evidence that the heap is right under concurrency.

add_library(heap_rig STATIC rig.c)
target_link_libraries(heap_rig PUBLIC mc_bench)

# On the simulated GPU

if(TARGET mc_doubles AND TARGET mc_adapter_cuda)
  set(on_doubles ${MC_TEST_ENVIRONMENT} MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})

  function(add_simulated_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE heap_rig mc_doubles_cuda)
    add_dependencies(${target} mc_adapter_cuda mc_doubles)
  endfunction()

  function(add_simulated_test name)
    add_test(NAME heap.${name} COMMAND ${ARGN})
    set_tests_properties(heap.${name} PROPERTIES ENVIRONMENT "${on_doubles}" TIMEOUT 300)
  endfunction()

  add_simulated_program(bench_heap_counts counts.c)
  mc_embed(bench_heap_counts heap_kernels ../cuda/bench/heap_kernels.cu)
  add_simulated_test(counts bench_heap_counts --quick --only "256 B")
endif()
