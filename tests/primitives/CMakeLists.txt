# The warp and block primitives under other tools: Oclgrind, nvcc and the real NVRTC. Sanitizers
# reach into none of them.
if(MC_SANITIZE)
  return()
endif()
set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)
set(header ${PROJECT_SOURCE_DIR}/include/mc/kernel.h)

find_program(MC_OCLGRIND oclgrind)
find_package(OpenCL QUIET)
if(MC_OCLGRIND AND OpenCL_FOUND)
  add_executable(primitives_races races.c ${conformance}/block_model.c)
  mc_embed(primitives_races kernel_header ${header} FLATTEN)
  mc_embed(primitives_races block_kernels ${conformance}/block_kernels.cu)
  target_include_directories(primitives_races PRIVATE ${conformance})
  target_compile_definitions(primitives_races PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(primitives_races PRIVATE OpenCL::OpenCL)

  # Oclgrind's reports all name the kernel. It exits with 0 whatever it finds.
  function(add_race_test name verdict pattern)
    add_test(NAME primitives.races.${name} COMMAND
      ${MC_OCLGRIND} --data-races --uniform-writes --max-errors 5 $<TARGET_FILE:primitives_races> ${ARGN})
    set_tests_properties(primitives.races.${name} PROPERTIES
      ${verdict}_REGULAR_EXPRESSION ${pattern} TIMEOUT 300)
  endfunction()
  add_race_test(block FAIL "Kernel:|OCLGRIND" 40 2 40)
  add_race_test(warps FAIL "Kernel:|OCLGRIND" 4 3 12)
  add_race_test(planted PASS "data race at local memory" 4 1 4 7)
else()
  message(STATUS "The primitives' race tests are off: Oclgrind or OpenCL was not found (oclgrind)")
endif()

if(TARGET mc_cuda_runtime)
  add_test(NAME primitives.nvcc COMMAND
    ${MC_NVCC} -cubin -Werror=all-warnings -I${PROJECT_SOURCE_DIR}/include
    -DWIDTH=80 -DITEMS=2 -DGROUP=80 ${conformance}/block_kernels.cu -o block_kernels.cubin)
endif()

if(TARGET mc_adapter_cuda AND MC_CUDA_NVRTC AND MC_CUB_INCLUDE_DIR)
  add_executable(bench_compile_time compile_time.c)
  mc_embed(bench_compile_time kernel_header ${header} FLATTEN)
  target_compile_definitions(bench_compile_time PRIVATE
    CUB_FOLDER="${MC_CUB_INCLUDE_DIR}" CUDA_FOLDER="${MC_CUDA_INCLUDE_DIR}")
  target_link_libraries(bench_compile_time PRIVATE mc_bench mc_cuda_headers ${MC_CUDA_NVRTC})
  add_test(NAME bench.compile_time COMMAND bench_compile_time --quick --only scan)
else()
  message(STATUS "The compile-time benchmark is off: NVRTC or CUB was not found")
endif()
