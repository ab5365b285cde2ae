cmake_minimum_required(VERSION 3.22)
set(parent_version "${CMAKE_PROJECT_VERSION}")
project(mc-runtime VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Device memory management for CUDA, OpenCL and the native CPU")

# CMake lends our version to a parent that has none, and CPack would put it on their packages.
if(NOT PROJECT_IS_TOP_LEVEL AND parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

# BUILD_TESTING belongs to the top project, so inside another it is neither defined nor obeyed.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and benchmarks, and the examples and tools they run" ON)
else()
  set(BUILD_TESTING OFF)
endif()
option(MC_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(MC_BUILD_TOOLS "Build mc-info and mc-replay" ${PROJECT_IS_TOP_LEVEL})
option(MC_INSTALL_DEVELOPMENT "Install the headers, the kit and the CMake and pkg-config files"
       ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)
find_package(Threads REQUIRED)

# Functions that users get too, from find_package as from add_subdirectory.
set(public_modules adapter.cmake embed.cmake kernels.cmake)
foreach(module IN LISTS public_modules)
  include(scripts/cmake/${module})
endforeach()

add_subdirectory(loader)
add_subdirectory(adapters/common)
add_subdirectory(adapters/native_cpu)
add_subdirectory(adapters/opencl)
add_subdirectory(adapters/cuda)
add_subdirectory(tools/mc-compile)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bindings/python)
  add_subdirectory(scripts/reference)
endif()
if(MC_BUILD_TOOLS OR BUILD_TESTING)
  add_subdirectory(tools)
endif()
if(MC_BUILD_EXAMPLES OR BUILD_TESTING)
  add_subdirectory(examples)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(scripts/cmake/install.cmake)
