if(NOT TARGET mc_adapter_cuda)
  return()
endif()
set(adapter_folder ${PROJECT_SOURCE_DIR}/adapters/cuda)
set(toolkit_folder ${MC_CUDA_INCLUDE_DIR}/..)

# Without a usable driver

add_executable(cuda_absent absent.c)
target_link_libraries(cuda_absent PRIVATE mc::loader)
add_dependencies(cuda_absent mc_adapter_cuda)

function(add_absent_test name reason)
  mc_add_test(cuda.${name} COMMAND cuda_absent ${reason} ENVIRONMENT MC_ADAPTERS=cuda ${ARGN})
endfunction()

# The file comes first on the library path, so the test holds on a machine with a driver too.
function(add_false_driver_test name file reason)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${file} ${folder}/libcuda.so.1 SYMBOLIC)
  add_absent_test(${name} ${reason} LD_LIBRARY_PATH=${folder})
endfunction()

add_false_driver_test(no_driver /dev/null "no NVIDIA driver")
add_false_driver_test(old_driver ${PROJECT_BINARY_DIR}/lib/libmc_loader.so "older than CUDA 12")
find_library(MC_CUDA_STUB cuda PATHS ${toolkit_folder} PATH_SUFFIXES lib64/stubs lib/stubs
             NO_DEFAULT_PATH)
if(MC_CUDA_STUB)
  add_false_driver_test(stub_driver ${MC_CUDA_STUB} "the toolkit's stub")
endif()
if(TARGET mc_doubles)
  add_absent_test(no_gpu CUDA_ERROR_NO_DEVICE ${MC_DOUBLES_ENVIRONMENT} MC_DOUBLES_INIT_RESULT=100)
endif()

# Beside the driver API

function(add_fixture_program target)
  mc_add_criterion_program(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ${adapter_folder} ${adapter_folder}/../common)
  target_link_libraries(${target} PRIVATE test_fixture mc_cuda_headers ${CMAKE_DL_LIBS})
  add_dependencies(${target} mc_adapter_cuda)
endfunction()

if(TARGET Criterion::Criterion)
  file(GLOB sources CONFIGURE_DEPENDS driver/*.c)
  add_fixture_program(cuda_driver_tests ${sources})
  if(TARGET mc_doubles)
    add_dependencies(cuda_driver_tests mc_doubles)
    mc_add_criterion_test(cuda.driver_simulated cuda_driver_tests ${MC_ON_cuda_simulated})

    add_fixture_program(cuda_injected_tests injected.c)
    add_dependencies(cuda_injected_tests mc_doubles)
    target_link_libraries(cuda_injected_tests PRIVATE mc_doubles_cuda)
    mc_add_criterion_test(cuda.injected cuda_injected_tests ${MC_ON_cuda_simulated})
  endif()
endif()

# Beside the runtime API, which does not run on the doubles

function(add_gpu_test name)
  mc_add_test(cuda.${name} COMMAND ${ARGN} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()

if(TARGET mc_cuda_runtime)
  mc_add_cuda_program(cuda_runtime_api runtime_api.cu)
  add_dependencies(cuda_runtime_api mc_adapter_cuda)
  add_gpu_test(runtime_api cuda_runtime_api)
endif()

add_subdirectory(bench)
add_subdirectory(nvrtc)
