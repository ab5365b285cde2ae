# Plain programs, since Criterion aborts under ThreadSanitizer.

function(add_stress_test name variant)
  mc_add_test(stress.${name}.${variant} COMMAND stress_${name} ENVIRONMENT ${ARGN}
    PROPERTIES LABELS tsan)
endfunction()

# add_stress(NAME DEVICE...) builds NAME.c, and runs it on each of the test devices that is built.
function(add_stress name)
  add_executable(stress_${name} ${name}.c)
  target_link_libraries(stress_${name} PRIVATE mc_bench test_support)
  mc_calm_forks(stress_${name})
  foreach(device IN LISTS ARGN)
    # ThreadSanitizer cannot see how an OpenCL runtime orders its threads.
    if(device IN_LIST MC_TEST_DEVICES AND NOT (device STREQUAL opencl AND MC_SANITIZE MATCHES thread))
      mc_needs_devices(stress_${name} ${device})
      add_stress_test(${name} ${device} ${MC_ON_${device}})
    endif()
  endforeach()
endfunction()

add_stress(pool_model native_cpu opencl cuda_simulated)
add_stress(pool_races native_cpu cuda_simulated)
add_stress(pool_lifetimes native_cpu)

add_library(stress_errands STATIC errands.c)
target_link_libraries(stress_errands PUBLIC mc_bench)

add_stress(crowd native_cpu)
target_link_libraries(stress_crowd PRIVATE stress_errands)
string(COMPARE EQUAL "${MC_SANITIZE}" thread under_tsan)
target_compile_definitions(stress_crowd PRIVATE UNDER_THREAD_SANITIZER=${under_tsan})

if(TARGET mc_adapter_native_cpu)
  set(layers MC_LAYERS=validate,leaks,trace MC_TRACE_FILE=/dev/null)
  add_stress_test(crowd layers ${MC_ON_native_cpu} ${layers})

  add_executable(stress_unload unload.c)
  mc_calm_forks(stress_unload)
  target_include_directories(stress_unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(stress_unload PRIVATE LOADER="$<TARGET_FILE:mc_loader>")
  target_link_libraries(stress_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(stress_unload mc_loader mc_adapter_native_cpu)
  add_stress_test(unload native_cpu ${MC_ON_native_cpu})
  add_stress_test(unload layers ${MC_ON_native_cpu} ${layers})
endif()

# Sanitizers keep freed memory back, so every process grows, and they do not see between processes.
if(NOT MC_SANITIZE)
  add_stress(ranks native_cpu opencl cuda_simulated)
  add_stress(soak native_cpu)
  target_link_libraries(stress_soak PRIVATE stress_errands)
endif()

# No runtime at hand has a GPU's coarse-grained memory, so the simulated GPU is said to have it.
if(cuda_simulated IN_LIST MC_TEST_DEVICES)
  add_library(coarse_adapter MODULE coarse_adapter.c $<TARGET_OBJECTS:mc_adapter_cuda>)
  target_link_libraries(coarse_adapter PRIVATE mc_kit ${CMAKE_DL_LIBS})
  target_link_options(coarse_adapter PRIVATE LINKER:-z,nodelete LINKER:--wrap=kit_pools_add_device)
  set_target_properties(coarse_adapter PROPERTIES
    OUTPUT_NAME mc_adapter_cuda SUFFIX .so.0 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_stress(pool_anchors)
  foreach(name pool_anchors pool_model pool_races)
    add_dependencies(stress_${name} coarse_adapter mc_doubles)
    add_stress_test(${name} coarse_simulated
      ${MC_ON_cuda_simulated} MC_ADAPTER_PATH=${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endif()
