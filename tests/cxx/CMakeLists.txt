# mc/mc.hpp. Its examples are built here, so that the libraries and the other examples need no C++.
if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(examples ${PROJECT_SOURCE_DIR}/examples/cxx)

function(add_program target source)
  add_executable(${target} ${source})
  target_compile_options(${target} PRIVATE -pedantic)
  target_link_libraries(${target} PRIVATE mc::loader ${ARGN})
endfunction()

function(add_cxx_test name device)
  mc_add_test(cxx.${name} COMMAND ${ARGN} ENVIRONMENT ${MC_ON_${device}})
endfunction()

add_program(cxx_allocators allocators.cpp)
foreach(device IN LISTS MC_TEST_DEVICES)
  add_cxx_test(allocators.${device} ${device} cxx_allocators)
endforeach()
if(MC_SANITIZE)
  return()
endif()

# Compiling it is the test.
add_library(cxx_strict OBJECT strict.cpp)
target_link_libraries(cxx_strict PRIVATE mc::loader)
target_compile_features(cxx_strict PRIVATE cxx_std_20)
target_compile_options(cxx_strict PRIVATE -fno-rtti -pedantic -Wconversion -Wold-style-cast)

add_program(cxx_containers ${examples}/containers.cpp)
add_cxx_test(containers native_cpu cxx_containers)
set_tests_properties(cxx.containers PROPERTIES PASS_REGULAR_EXPRESSION "^sum: 5050\n$")
add_test(NAME cxx.arguments
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/arguments.sh ${CMAKE_CXX_COMPILER} -xc++ -std=c++11)
add_test(NAME cxx.arguments_in_c
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/arguments.sh ${CMAKE_C_COMPILER} -xc -std=c99)

if(NOT TARGET mc_doubles)
  return()
endif()
add_library(cccl_headers INTERFACE)
target_include_directories(cccl_headers SYSTEM INTERFACE
  ${MC_CUDA_INCLUDE_DIR}/cccl ${MC_CUDA_INCLUDE_DIR})

add_program(cxx_cuda_resource cuda_resource.cpp cccl_headers mc_doubles_cuda)
add_cxx_test(cuda_resource cuda_simulated cxx_cuda_resource)

# The CUDA runtime does not run on the simulated driver, so Thrust runs on its serial back end.
set_source_files_properties(${examples}/thrust.cu PROPERTIES LANGUAGE CXX)
add_program(cxx_thrust_serial ${examples}/thrust.cu cccl_headers)
target_compile_definitions(cxx_thrust_serial PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
add_cxx_test(thrust_serial native_cpu cxx_thrust_serial)
set_tests_properties(cxx.thrust_serial PROPERTIES PASS_REGULAR_EXPRESSION "^keys: 1 to 1001\n$")

if(TARGET mc_cuda_runtime)
  mc_add_cuda_program(cxx_thrust ${examples}/thrust.cu)
  set_target_properties(cxx_thrust PROPERTIES EXCLUDE_FROM_ALL ON)
  add_test(NAME cxx.thrust_builds
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target cxx_thrust)
  set_tests_properties(cxx.thrust_builds PROPERTIES LABELS release RUN_SERIAL ON)
endif()

add_cxx_test(rmm cuda_simulated ${CMAKE_CURRENT_SOURCE_DIR}/rmm.sh ${CMAKE_CXX_COMPILER}
  ${MC_CUDA_INCLUDE_DIR}/.. $<TARGET_FILE:mc_loader> $<TARGET_FILE:mc_doubles_cuda>)
set_tests_properties(cxx.rmm PROPERTIES LABELS "release;network")
