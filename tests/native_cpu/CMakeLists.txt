if(NOT TARGET mc_adapter_native_cpu)
  return()
endif()

function(add_plain_test name)
  add_executable(native_cpu_${name} ${name}.c)
  target_link_libraries(native_cpu_${name} PRIVATE mc_bench ${ARGN})
  add_dependencies(native_cpu_${name} mc_adapter_native_cpu)
  mc_add_test(native_cpu.${name} COMMAND native_cpu_${name} ENVIRONMENT ${MC_ON_native_cpu})
endfunction()

add_plain_test(stress)
add_plain_test(algorithms_stress)
set_tests_properties(native_cpu.stress native_cpu.algorithms_stress PROPERTIES LABELS tsan)

# A user's program and kernel under ThreadSanitizer, over libraries that were built without it.
if(NOT MC_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libtsan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE "${runtime}")
    add_plain_test(sanitized_kernel -fsanitize=thread)
    set_tests_properties(native_cpu.sanitized_kernel PROPERTIES TIMEOUT 120)
  endif()
endif()

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_plain_test(openmp OpenMP::OpenMP_C)
else()
  message(STATUS "The test of OMP_PROC_BIND is off: OpenMP was not found")
endif()

if(TARGET Criterion::Criterion)
  set(adapter ${PROJECT_SOURCE_DIR}/adapters/native_cpu)
  mc_add_criterion_program(native_cpu_tests
    barriers.c compiler.c helpers.c limits.c memory.c sharing.c stacks.c transfer.c workers.c
    ${adapter}/machine.c)
  target_sources(native_cpu_tests PRIVATE
    algorithms.c algorithms_copy.c algorithms_fold.c algorithms_histogram.c
    algorithms_segments.c algorithms_select.c)
  target_sources(native_cpu_tests PRIVATE sort.c sort_cases.c)
  if(TARGET mc_native_cpu_avx2)
    target_sources(native_cpu_tests PRIVATE sort_pivots.c ${adapter}/algorithms/sort/kernels.c)
    target_include_directories(native_cpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/adapters/common)
    foreach(path portable avx2 avx512)
      target_link_libraries(native_cpu_tests PRIVATE
        "$<FILTER:$<TARGET_OBJECTS:mc_native_cpu_${path}>,INCLUDE,/words(32|64)_path>")
    endforeach()
  endif()
  target_include_directories(native_cpu_tests PRIVATE ${adapter})
  target_compile_definitions(native_cpu_tests PRIVATE
    CPU_MACHINE_ROOT="." C_COMPILER="${CMAKE_C_COMPILER}")
  if(MC_SANITIZE)
    target_compile_definitions(native_cpu_tests PRIVATE SANITIZED)
  endif()
  target_link_libraries(native_cpu_tests PRIVATE test_fixture m)
  add_dependencies(native_cpu_tests mc_adapter_native_cpu)
  mc_add_criterion_test(native_cpu native_cpu_tests ${MC_ON_native_cpu})
endif()
