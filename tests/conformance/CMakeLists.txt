if(NOT TARGET Criterion::Criterion)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
mc_add_criterion_program(conformance ${sources})
target_link_libraries(conformance PRIVATE mc::loader m)
mc_embed(conformance block_kernels block_kernels.cu)

# Also writes the run's variables, one a line, to tests/<name>.env, for running programs by hand.
function(add_run name)
  mc_add_criterion_test(conformance.${name} conformance ${ARGN})
  set(environment ${MC_TEST_ENVIRONMENT} ${ARGN})
  list(JOIN environment "\n" lines)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/${name}.env CONTENT "${lines}\n")
endfunction()

foreach(adapter native_cpu opencl)
  if(TARGET mc_adapter_${adapter})
    add_dependencies(conformance mc_adapter_${adapter})
    add_run(${adapter} MC_ADAPTERS=${adapter})
  endif()
endforeach()

# On a real GPU, scripts/gpu-check.sh runs the same program with MC_ADAPTERS=cuda.
if(TARGET mc_adapter_cuda)
  add_dependencies(conformance mc_adapter_cuda)
  if(TARGET mc_doubles)
    add_dependencies(conformance mc_doubles)
    add_run(cuda_simulated MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})
  endif()
endif()
