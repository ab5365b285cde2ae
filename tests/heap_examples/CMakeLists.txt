# The examples check their own results, so most of these tests only run one.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(headers ${PROJECT_SOURCE_DIR}/include)
set(MC_ON_gpu MC_ADAPTERS=cuda)

# add_example_test(NAME DEVICE COMMAND...), where DEVICE is a test device or gpu.
function(add_example_test name device)
  mc_add_test(${name} COMMAND ${ARGN} ENVIRONMENT ${MC_ON_${device}})
  if(device STREQUAL gpu)
    set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77
      SKIP_REGULAR_EXPRESSION "there is no device for MC_ADAPTERS=cuda")
  endif()
endfunction()

add_example_test(heap_pthreads native_cpu heap_pthreads)
set_tests_properties(heap_pthreads PROPERTIES LABELS tsan)
if(TARGET heap_openmp)
  add_example_test(heap_openmp native_cpu ${CMAKE_COMMAND} -E env OMP_NUM_THREADS=4
    $<TARGET_FILE:heap_openmp>)
endif()

function(add_device_tests device)
  add_example_test(first_kernel.${device} ${device} first_kernel)
  add_example_test(particles.${device} ${device} ${here}/particles.sh $<TARGET_FILE:particles> ${ARGN})
endfunction()

add_device_tests(native_cpu --heap 6 --steps 2000)
add_example_test(particles.refusals native_cpu ${here}/refusals.sh $<TARGET_FILE:particles>)

if(TARGET mc_adapter_opencl)
  add_device_tests(opencl --heap 6 --steps 2000)
  add_example_test(heap_opencl.moved_headers opencl
    ${here}/moved_headers.sh $<TARGET_FILE:heap_opencl> ${headers})
  add_example_test(heap_opencl.c_1_2 opencl
    ${here}/moved_headers.sh $<TARGET_FILE:heap_opencl> ${headers} -cl-std=CL1.2)
endif()

if(TARGET mc_adapter_cuda)
  add_device_tests(gpu --heap 32 --steps 1000)
endif()
if(TARGET heap_cuda)
  add_example_test(heap_cuda.gpu gpu heap_cuda)
endif()

if(TARGET mc_doubles)
  add_device_tests(cuda_simulated --heap 16 --steps 10)

  set(example ${PROJECT_SOURCE_DIR}/examples/heap_cuda)
  add_executable(heap_cuda_simulated cuda_simulated.c)
  target_include_directories(heap_cuda_simulated PRIVATE ${example})
  target_compile_definitions(heap_cuda_simulated PRIVATE EXAMPLE="${example}" HEADERS="${headers}")
  target_link_libraries(heap_cuda_simulated PRIVATE mc::loader mc_doubles_cuda mc_doubles_nvrtc)
  add_dependencies(heap_cuda_simulated mc_adapter_cuda)
  # Not recorded for the real NVRTC: these files are for nvcc, which builds them with the example.
  add_example_test(heap_cuda.cuda_simulated cuda_simulated
    ${CMAKE_COMMAND} -E env MC_DOUBLES_RECORD= $<TARGET_FILE:heap_cuda_simulated>)
endif()

if(MC_SANITIZE) # a user's program cannot load sanitized libraries
  return()
endif()

# mc/kernel.h in a user's strict build. The object library brings the files before clang-tidy.
add_library(kernel_header_units OBJECT allocating_unit.c freeing_unit.c)
target_link_libraries(kernel_header_units PRIVATE mc::loader)

function(add_compiler_test name compiler)
  if(compiler)
    add_example_test(kernel_header.${name} native_cpu
      ${here}/two_units.sh ${headers} $<TARGET_FILE:mc::loader> ${compiler} ${ARGN})
  else()
    message(STATUS "The test kernel_header.${name} is off: its compiler was not found")
  endif()
endfunction()

find_program(MC_CLANG clang)
find_program(MC_CLANGXX clang++)
add_compiler_test(c "${CMAKE_C_COMPILER}" -x c -std=c11 -O2)
add_compiler_test(cxx "${CMAKE_CXX_COMPILER}" -x c++ -std=c++17)
add_compiler_test(clang "${MC_CLANG}" -x c -std=c11)
add_compiler_test(clang_cxx "${MC_CLANGXX}" -x c++ -std=c++17 -O2)
