include(${PROJECT_SOURCE_DIR}/scripts/cmake/testing.cmake)

add_subdirectory(doubles)
mc_add_test_device(native_cpu TARGETS mc_adapter_native_cpu ENVIRONMENT MC_ADAPTERS=native_cpu)
mc_add_test_device(opencl TARGETS mc_adapter_opencl ENVIRONMENT MC_ADAPTERS=opencl)
mc_add_test_device(cuda_simulated TARGETS mc_adapter_cuda mc_doubles
  ENVIRONMENT MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})

# Their adapters, for tests that select several. Those need MC_DOUBLES_ENVIRONMENT too.
string(REPLACE _simulated "" MC_TEST_ADAPTERS "${MC_TEST_DEVICES}")

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
list(REMOVE_ITEM folders doubles)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
