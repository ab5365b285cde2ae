cmake_minimum_required(VERSION 3.22)
project(mc-runtime VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Device memory management for CUDA, OpenCL and the native CPU")

option(BUILD_TESTING "Build the tests and benchmarks" ON)

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)
find_package(Threads REQUIRED)

add_subdirectory(loader)
add_subdirectory(adapters/common)
add_subdirectory(adapters/native_cpu)
add_subdirectory(adapters/opencl)
add_subdirectory(adapters/cuda)
add_subdirectory(tools)
add_subdirectory(examples)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(scripts/cmake/install.cmake)
