# The harness and the pool workloads, which the GPU benchmarks use too.
add_library(mc_bench STATIC bench.c pool_churn.c pool_ours.c pool_peers.c pool_tables.c)
target_include_directories(mc_bench PUBLIC .)
target_link_libraries(mc_bench PUBLIC mc::loader Threads::Threads m ${CMAKE_DL_LIBS})

if(TARGET mc_trace)
  target_sources(mc_bench PRIVATE trace_tables.c)
  target_link_libraries(mc_bench PRIVATE mc_trace)
else()
  target_sources(mc_bench PRIVATE trace_absent.c)
endif()

find_package(umf CONFIG QUIET)
if(umf_FOUND)
  target_sources(mc_bench PRIVATE pool_umf.c)
  target_compile_definitions(mc_bench PRIVATE BENCH_HAS_UMF)
  target_link_libraries(mc_bench PRIVATE umf::umf)
else()
  message(STATUS "Benchmarks leave UMF out: it was not found (see docs/performance.md)")
endif()

# mc_add_bench_test(NAME BENCHMARK [OPERAND...]) checks a benchmark's results, never its times.
function(mc_add_bench_test name benchmark)
  if(TARGET mc_adapter_native_cpu)
    mc_add_test(bench.${name} COMMAND bench_${benchmark} --quick ${ARGN}
      ENVIRONMENT ${MC_ON_native_cpu})
  endif()
endfunction()

function(mc_add_bench name)
  add_executable(bench_${name} ${ARGN})
  target_link_libraries(bench_${name} PRIVATE mc_bench)
  mc_add_bench_test(${name} ${name})
endfunction()

mc_add_bench(pool pool.c)
mc_add_bench(calls calls.c calls_ours.c)
mc_add_bench(scaling scaling.c)

mc_add_bench(queue queue.c)
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(bench_queue PRIVATE OpenMP::OpenMP_C)
endif()
mc_add_bench(builds builds.c)
if(TARGET mc_adapter_opencl)
  find_package(OpenCL REQUIRED)
  add_library(bench_opencl STATIC queue_opencl.c)
  target_link_libraries(bench_opencl PRIVATE OpenCL::OpenCL)
else()
  add_library(bench_opencl STATIC queue_no_opencl.c)
endif()
target_link_libraries(bench_opencl PRIVATE mc_bench)
target_link_libraries(bench_queue PRIVATE bench_opencl)
target_link_libraries(bench_builds PRIVATE bench_opencl)

if(CMAKE_CXX_COMPILER AND NOT MC_SANITIZE)
  mc_add_bench(containers containers.cpp)
  target_compile_options(bench_containers PRIVATE -std=gnu++17) # clang-tidy's default is older
endif()

mc_add_bench(heap heap.c heap_device.c heap_host.c heap_inspect.c)
mc_embed(bench_heap heap_kernels heap_kernels.h FLATTEN)

add_subdirectory(algorithms)

# The peaks show that a block freed but never allocated counts, and that frees come first.
set(traces ${CMAKE_CURRENT_SOURCE_DIR}/traces)
if(TARGET mc_trace)
  mc_add_bench_test(traces pool ${traces}/events.csv ${traces}/lifetimes.csv)
endif()
if(TEST bench.traces)
  set_tests_properties(bench.traces PROPERTIES
    PASS_REGULAR_EXPRESSION
      "4 blocks, peak live 3051000 bytes.*4 blocks, peak live 4000100 bytes.*under a limit of 1.05x"
    FAIL_REGULAR_EXPRESSION "DOES NOT COMPLETE;bench_pool: ;Sanitizer")
endif()
