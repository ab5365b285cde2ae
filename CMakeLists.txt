cmake_minimum_required(VERSION 3.22)
project(mc-runtime VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Device memory management for CUDA, OpenCL and the native CPU")

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)
option(BUILD_TESTING "Build the tests and benchmarks" ON)
enable_testing()
find_package(Threads REQUIRED)

foreach(part loader adapters/common adapters/native_cpu adapters/opencl adapters/cuda tools examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(BUILD_TESTING)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  else()
    message(STATUS "Tests in C++ are off: there is no C++ compiler")
  endif()
  add_subdirectory(tests)
endif()

include(scripts/cmake/install.cmake)
