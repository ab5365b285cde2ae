# The evidence that the heap is right under concurrency.

add_library(heap_rig STATIC rig.c ledger.c)
mc_embed(heap_rig traffic_kernels traffic_kernels.h FLATTEN)
target_link_libraries(heap_rig PUBLIC mc_bench)

# On the CPU

if(TARGET mc_adapter_native_cpu)
  foreach(name held stalls threads)
    add_executable(heap_${name} ${name}.c)
    target_link_libraries(heap_${name} PRIVATE heap_rig)
    add_dependencies(heap_${name} mc_adapter_native_cpu)
    mc_add_test(heap.${name} COMMAND heap_${name} ENVIRONMENT ${MC_ON_native_cpu} MC_CPU_THREADS=4)
  endforeach()
  mc_embed(heap_held held_kernels held_kernels.h)
  set_tests_properties(heap.threads PROPERTIES LABELS tsan)

  # ThreadSanitizer ends a forked child that starts a thread.
  mc_calm_forks(heap_threads)
  if(MC_SANITIZE MATCHES thread)
    target_compile_definitions(heap_threads PRIVATE FORKS=0)
    mc_add_test(heap.threads.planted_race COMMAND heap_threads relaxed
      ENVIRONMENT ${MC_ON_native_cpu} MC_CPU_THREADS=4
      PROPERTIES LABELS tsan PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
  else()
    target_compile_definitions(heap_threads PRIVATE FORKS=4)
  endif()
endif()

# On the simulated GPU

if(cuda_simulated IN_LIST MC_TEST_DEVICES)
  set(on_doubles ${MC_ON_cuda_simulated})

  function(add_simulated_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE heap_rig mc_doubles_cuda)
    mc_needs_devices(${target} cuda_simulated)
  endfunction()

  function(add_simulated_test name)
    mc_add_test(heap.${name} COMMAND ${ARGN} ENVIRONMENT ${on_doubles})
  endfunction()

  add_simulated_program(bench_heap_counts counts.c)
  mc_embed(bench_heap_counts heap_kernels ../cuda/bench/heap_kernels.cu)
  add_simulated_test(counts bench_heap_counts --quick --only "256 B")

  add_simulated_program(heap_early early.c)
  add_simulated_test(early_failure heap_early --quick)

  add_simulated_program(heap_schedules schedules.c)
  mc_embed(heap_schedules kernel_header ${PROJECT_SOURCE_DIR}/include/mc/kernel.h FLATTEN)
  add_simulated_test(schedules heap_schedules)

  # The real NVRTC need not see these programs, and sanitizers do not see into them.
  if(NOT MC_SANITIZE)
    list(APPEND on_doubles MC_DOUBLES_RECORD= MC_DOUBLES_TIMEOUT=5)
    foreach(plant retire mark)
      add_simulated_test(schedules.planted_${plant} heap_schedules ${plant} 2000)
      set_tests_properties(heap.schedules.planted_${plant} PROPERTIES
        PASS_REGULAR_EXPRESSION "Caught by the episode")
    endforeach()
  endif()
endif()

# The models. A sanitizer build would only search them again.

find_program(MC_SPIN spin)
if(NOT MC_SPIN)
  message(STATUS "The heap's models are off: spin was not found")
elseif(NOT MC_SANITIZE)
  function(add_model_test name expected model)
    set(folder ${CMAKE_CURRENT_SOURCE_DIR}/models)
    add_test(NAME heap.model.${name}
             COMMAND ${folder}/verify.sh ${expected} ${folder}/${model}.pml ${ARGN})
    set_tests_properties(heap.model.${name} PROPERTIES
      ENVIRONMENT "SPIN=${MC_SPIN};CC=${CMAKE_C_COMPILER}" TIMEOUT 300)
  endfunction()

  # Every FAULT_ that a model names must be found.
  foreach(model slabs hints)
    add_model_test(${model} sound ${model})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS models/${model}.pml)
    file(READ models/${model}.pml text)
    string(REGEX MATCHALL "FAULT_[A-Z_]+" faults "${text}")
    list(REMOVE_DUPLICATES faults)
    foreach(fault IN LISTS faults)
      string(TOLOWER ${fault} name)
      add_model_test(${model}.${name} faulty ${model} -D${fault})
    endforeach()
  endforeach()
endif()
