# The Python package: as built here, and as pip installs it. All need PyPI, for their environments.
if(NOT TARGET mc_python OR MC_SANITIZE)
  message(STATUS "Python tests are off: they need the module, and no sanitizer")
  return()
endif()
set(source ${CMAKE_CURRENT_SOURCE_DIR})
set(binary ${CMAKE_CURRENT_BINARY_DIR})

function(add_environment name requirements labels)
  add_test(NAME python.environment.${name}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/python-environment.sh ${MC_PYTHON} ${binary}/${name}
            -r ${source}/${requirements})
  set_tests_properties(python.environment.${name} PROPERTIES
    FIXTURES_SETUP python_${name} LABELS "${labels}" TIMEOUT 1800)
  set(labels_of_${name} "${labels}" PARENT_SCOPE)
endfunction()
add_environment(numpy requirements.txt network)
add_environment(frameworks requirements-frameworks.txt "network;release") # 5 GB

# add_python_test(NAME [SLOW] [IN environment] [WITH NAME=VALUE...] RUN argument...)
function(add_python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test SLOW IN "WITH;RUN")
  if(NOT test_IN)
    set(test_IN numpy)
  endif()
  set(labels ${labels_of_${test_IN}})
  if(test_SLOW)
    list(APPEND labels release)
  endif()
  set(variables ${MC_ON_native_cpu} ${test_WITH}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${source} PYTHONPYCACHEPREFIX=${binary}/bytecode
    HYPOTHESIS_STORAGE_DIRECTORY=${binary}/hypothesis)
  mc_add_test(python.${name} COMMAND ${binary}/${test_IN}/bin/python ${test_RUN}
    ENVIRONMENT ${variables})
  set_tests_properties(python.${name} PROPERTIES WORKING_DIRECTORY ${source}
    FIXTURES_REQUIRED python_${test_IN} LABELS "${labels}" TIMEOUT 1800)
endfunction()

set(pytest -m pytest --quiet -p no:cacheprovider)
add_python_test(module
  RUN ${pytest} test_algorithms.py test_arrays.py test_devices.py test_numpy_handler.py)
add_python_test(every_type SLOW RUN ${pytest} test_every_type.py)
add_python_test(bench RUN bench.py --quick)

# Parts of NumPy's own suite, with its arrays from the pool.
set(numpy_suite ${pytest} -p under_handler -m "not slow" --pyargs)
add_python_test(numpy_suite RUN ${numpy_suite} numpy._core.tests.test_indexing
  numpy._core.tests.test_item_selection numpy._core.tests.test_numeric
  numpy._core.tests.test_regression numpy._core.tests.test_shape_base)
add_python_test(numpy_suite_long SLOW RUN ${numpy_suite} numpy._core.tests.test_multiarray
  numpy._core.tests.test_multithreading numpy._core.tests.test_nditer
  numpy._core.tests.test_stringdtype numpy._core.tests.test_ufunc numpy.lib.tests.test_io
  numpy.lib.tests.test_loadtxt numpy.linalg)

add_python_test(torch_cpu IN frameworks WITH MC_TEST_ARRAYS=torch:cpu RUN ${pytest} test_algorithms.py)
if(TARGET mc_adapter_opencl)
  add_python_test(opencl SLOW WITH MC_ADAPTERS=opencl,native_cpu MC_TEST_ARRAYS=opencl
    RUN ${pytest} test_algorithms.py)
endif()

if(TARGET mc_doubles)
  add_library(c10_stand_in SHARED c10_stand_in.cpp)
  add_library(cudart_stand_in SHARED cudart_stand_in.c)
  target_link_libraries(cudart_stand_in PRIVATE mc_doubles_cuda)
  set_target_properties(c10_stand_in cudart_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${binary})
  set_target_properties(c10_stand_in PROPERTIES OUTPUT_NAME c10_cuda)

  # A program from a cache is not recorded, so a shared one would keep some from the real NVRTC.
  set(simulated ${MC_DOUBLES_ENVIRONMENT} MC_ADAPTERS=cuda,native_cpu
    MC_DOUBLES_RECORD=${binary}/recorded-kernels MC_CACHE_DIR=${binary}/kernel-cache)
  add_python_test(cuda_simulated WITH ${simulated} MC_TEST_C10=$<TARGET_FILE:c10_stand_in>
    RUN ${pytest} test_cuda_arrays.py test_cupy_allocator.py test_torch_hooks.py)
  add_python_test(cuda_algorithms SLOW WITH ${simulated} MC_TEST_ARRAYS=cuda
    RUN ${pytest} test_algorithms.py)
  add_python_test(torch_cuda IN frameworks
    WITH ${simulated} LD_PRELOAD=$<TARGET_FILE:cudart_stand_in> MC_TEST_ARRAYS=torch:cuda
    RUN ${pytest} test_algorithms.py)
  add_python_test(cupy IN frameworks
    WITH ${simulated} MC_TEST_CUDART=$<TARGET_FILE:cudart_stand_in> MC_TEST_ARRAYS=cupy
    RUN ${pytest} -p cupy_on_simulated test_cupy.py test_algorithms.py)
  add_python_test(frameworks IN frameworks
    WITH ${simulated} MC_TEST_CUDART=$<TARGET_FILE:cudart_stand_in>
    RUN ${pytest} test_cupy_allocator.py test_torch.py)
endif()

add_library(neighbour SHARED neighbour.c)
target_link_libraries(neighbour PRIVATE mc::loader)
set_target_properties(neighbour PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${binary} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  mc_add_test(python.install COMMAND ${source}/install.sh ${MC_PYTHON} $<TARGET_FILE:neighbour>
    $<TARGET_SONAME_FILE:mc_loader> $<TARGET_FILE:mc_adapter_native_cpu>
    PROPERTIES TIMEOUT 900 COST 60)
  set_tests_properties(python.install PROPERTIES LABELS "release;network")
endif()
