if(NOT TARGET Criterion::Criterion)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
mc_add_criterion_program(conformance ${sources})
target_link_libraries(conformance PRIVATE mc::loader m)

foreach(adapter native_cpu opencl)
  if(TARGET mc_adapter_${adapter})
    add_dependencies(conformance mc_adapter_${adapter})
    mc_add_criterion_test(conformance.${adapter} conformance MC_ADAPTERS=${adapter})
  endif()
endforeach()

# On a real GPU, scripts/gpu-check.sh runs the same program with MC_ADAPTERS=cuda.
if(TARGET mc_adapter_cuda)
  add_dependencies(conformance mc_adapter_cuda)
  if(TARGET mc_doubles)
    add_dependencies(conformance mc_doubles)
    mc_add_criterion_test(conformance.cuda_simulated conformance
      MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})
  endif()
endif()
