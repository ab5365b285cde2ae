# Benchmarks for a GPU; scripts/gpu-check.sh runs them. The tests here check results, never times.

add_executable(bench_gpu_heap heap.c heap_rig.c)
mc_embed(bench_gpu_heap heap_kernels heap_kernels.cu)
target_link_libraries(bench_gpu_heap PRIVATE mc_bench mc_cuda_headers)
add_dependencies(bench_gpu_heap mc_adapter_cuda)
if(TARGET mc_doubles)
  add_dependencies(bench_gpu_heap mc_doubles)
  mc_add_test(cuda.heap_bench_simulated COMMAND bench_gpu_heap --quick
    ENVIRONMENT ${MC_ON_cuda_simulated})
endif()

# Without CUB, which does not run on the doubles.
set(algorithms algorithms.c algorithms_data.c algorithms_ours.c)
add_executable(bench_gpu_algorithms_alone ${algorithms})
target_link_libraries(bench_gpu_algorithms_alone PRIVATE mc_bench)
add_dependencies(bench_gpu_algorithms_alone mc_adapter_cuda)
if(TARGET mc_doubles)
  add_dependencies(bench_gpu_algorithms_alone mc_doubles)
  mc_add_test(cuda.algorithms_bench_simulated
    COMMAND bench_gpu_algorithms_alone --quick --only histogram sweep
    ENVIRONMENT ${MC_ON_cuda_simulated})
endif()

if(NOT TARGET mc_cuda_runtime)
  return()
endif()
find_path(MC_CUB_INCLUDE_DIR cub/util_allocator.cuh
          HINTS ${MC_CUDA_INCLUDE_DIR} ${MC_CUDA_INCLUDE_DIR}/cccl)
if(NOT MC_CUB_INCLUDE_DIR)
  message(STATUS "The GPU benchmarks beside CUB are off: the CUDA toolkit has no CUB")
  return()
endif()
mc_add_cuda_program(bench_gpu_pool pool.cu)
target_link_libraries(bench_gpu_pool PRIVATE mc_bench)
add_dependencies(bench_gpu_pool mc_adapter_cuda)
add_gpu_test(pool_bench bench_gpu_pool --quick)

# nvcc takes half a minute over CUB's algorithms, so this is built only by name.
mc_add_cuda_program(bench_gpu_algorithms
  ${algorithms} algorithms_cub.cu algorithms_cub_select.cu algorithms_cub_sort.cu)
set_target_properties(bench_gpu_algorithms PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(bench_gpu_algorithms PRIVATE mc_bench)
add_dependencies(bench_gpu_algorithms mc_adapter_cuda)

# It lands beside the loader, where the benchmark's run path leads.
set(MC_TORCH_DIR "" CACHE PATH "The folder of the Python package torch, for bench_gpu_pool")
if(CMAKE_CXX_COMPILER AND EXISTS ${MC_TORCH_DIR}/lib/libc10_cuda.so)
  add_library(bench_torch_pool MODULE torch_pool.cpp)
  set_target_properties(bench_torch_pool PROPERTIES CXX_STANDARD 20)
  target_include_directories(bench_torch_pool SYSTEM PRIVATE ${MC_TORCH_DIR}/include)
  target_include_directories(bench_torch_pool PRIVATE
    $<TARGET_PROPERTY:mc_bench,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(bench_torch_pool PRIVATE
    mc_cuda_headers ${MC_TORCH_DIR}/lib/libc10_cuda.so ${MC_TORCH_DIR}/lib/libc10.so)
endif()
