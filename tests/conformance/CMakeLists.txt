if(NOT TARGET Criterion::Criterion)
  return()
endif()

# Other folders' tests start from the fixture too.
add_library(test_fixture STATIC fixture.c)
target_include_directories(test_fixture PUBLIC .)
target_link_libraries(test_fixture PUBLIC mc::loader Criterion::Criterion)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources fixture.c)
mc_add_criterion_program(conformance ${sources})
target_link_libraries(conformance PRIVATE test_fixture m)
mc_embed(conformance block_kernels block_kernels.cu)

# On a real GPU, scripts/gpu-check.sh runs the same program with MC_ADAPTERS=cuda.
mc_needs_devices(conformance ${MC_TEST_DEVICES})
if(TARGET mc_adapter_cuda)
  add_dependencies(conformance mc_adapter_cuda)
endif()

# tests/<device>.env gets the run's variables, one a line, for running programs by hand.
foreach(device IN LISTS MC_TEST_DEVICES)
  mc_add_criterion_test(conformance.${device} conformance ${MC_ON_${device}})
  string(JOIN "\n" lines ${MC_TEST_ENVIRONMENT} ${MC_ON_${device}})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/${device}.env CONTENT "${lines}\n")
endforeach()

list(JOIN MC_TEST_ADAPTERS , selection)
mc_add_criterion_test(conformance.across_adapters conformance
  MC_ADAPTERS=${selection} CRITERION_TEST_PATTERN=between/* ${MC_DOUBLES_ENVIRONMENT})
