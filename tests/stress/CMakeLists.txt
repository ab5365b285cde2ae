# Plain programs, since Criterion aborts under ThreadSanitizer.

# add_stress(NAME ADAPTER...) runs NAME.c on each of the adapters that is built.
function(add_stress name)
  add_executable(stress_${name} ${name}.c)
  target_link_libraries(stress_${name} PRIVATE mc_bench)
  foreach(adapter IN LISTS ARGN)
    set(test stress.${name}.${adapter})
    set(environment MC_ADAPTERS=${adapter})
    if(adapter STREQUAL cuda)
      set(test ${test}_simulated)
      list(APPEND environment ${MC_DOUBLES_ENVIRONMENT})
    endif()
    # PoCL is not built for ThreadSanitizer, which cannot see how it orders its threads.
    if(NOT TARGET mc_adapter_${adapter} OR (adapter STREQUAL cuda AND NOT TARGET mc_doubles)
       OR (adapter STREQUAL opencl AND MC_SANITIZE MATCHES thread))
      continue()
    endif()
    add_dependencies(stress_${name} mc_adapter_${adapter})
    if(adapter STREQUAL cuda)
      add_dependencies(stress_${name} mc_doubles)
    endif()
    add_test(NAME ${test} COMMAND stress_${name})
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "${MC_TEST_ENVIRONMENT};${environment}" LABELS tsan TIMEOUT 300)
  endforeach()
endfunction()

add_stress(pool_model native_cpu opencl cuda)
add_stress(pool_races native_cpu cuda)
add_stress(pool_lifetimes native_cpu)

# It replaces malloc, as the sanitizers do.
if(NOT MC_SANITIZE)
  add_stress(pool_starved native_cpu opencl cuda)
  set_target_properties(stress_pool_starved PROPERTIES ENABLE_EXPORTS ON)
endif()
