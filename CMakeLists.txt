cmake_minimum_required(VERSION 3.22)
project(mc-runtime VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Device memory management for CUDA, OpenCL and the native CPU")

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)
include(CTest)
find_package(Threads REQUIRED)

foreach(part loader adapters/common adapters/native_cpu adapters/opencl adapters/cuda tools examples tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
