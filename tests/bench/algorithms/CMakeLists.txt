option(MC_BENCH_PEERS "Build the benchmarks of the algorithms, whose C++ peers compile slowly" OFF)
if(NOT MC_BENCH_PEERS)
  message(STATUS "Benchmarks of the algorithms: off, by MC_BENCH_PEERS")
  return()
endif()
enable_language(CXX)

# Linking this builds a peer at its best. Each peer that is found defines BENCH_HAS_<NAME>.
add_library(mc_bench_peers INTERFACE)
target_link_libraries(mc_bench_peers INTERFACE mc_bench)
target_compile_options(mc_bench_peers INTERFACE -O3 -march=native $<$<COMPILE_LANGUAGE:CXX>:-std=gnu++17>)

function(add_peer name found)
  if(found)
    target_compile_definitions(mc_bench_peers INTERFACE BENCH_HAS_${name})
    target_link_libraries(mc_bench_peers INTERFACE ${ARGN})
  else()
    message(STATUS "Benchmarks leave ${name} out: it was not found (see docs/performance.md)")
  endif()
endfunction()

find_package(TBB CONFIG QUIET)
add_peer(TBB "${TBB_FOUND}" TBB::tbb)
find_package(OpenMP QUIET COMPONENTS CXX)
add_peer(OPENMP "${OpenMP_CXX_FOUND}" OpenMP::OpenMP_CXX)

find_path(MC_THRUST_INCLUDE_DIR thrust/version.h HINTS ${MC_CUDA_INCLUDE_DIR} PATH_SUFFIXES cccl)
add_peer(THRUST "${MC_THRUST_INCLUDE_DIR}")
if(MC_THRUST_INCLUDE_DIR)
  target_include_directories(mc_bench_peers SYSTEM INTERFACE ${MC_THRUST_INCLUDE_DIR})
  target_compile_definitions(mc_bench_peers INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  find_path(MC_BOOST_COMPUTE_INCLUDE_DIR boost/compute.hpp)
endif()
add_peer(BOOST_COMPUTE "${MC_BOOST_COMPUTE_INCLUDE_DIR}" OpenCL::OpenCL)
if(MC_BOOST_COMPUTE_INCLUDE_DIR)
  target_include_directories(mc_bench_peers SYSTEM INTERFACE ${MC_BOOST_COMPUTE_INCLUDE_DIR})
  target_compile_definitions(mc_bench_peers INTERFACE CL_TARGET_OPENCL_VERSION=120)
endif()

mc_add_bench(algorithms algorithms.cpp ours.cpp segments.cpp
  peer_boost.cpp peer_openmp.cpp peer_standard.cpp peer_thrust.cpp)
target_link_libraries(bench_algorithms PRIVATE mc_bench_peers)

mc_add_bench(survey survey/survey.cpp survey/folds.cpp survey/moves.cpp survey/orders.cpp)
target_link_libraries(bench_survey PRIVATE mc_bench_peers)
target_compile_options(bench_survey PRIVATE -g0)

include(sort.cmake OPTIONAL)
