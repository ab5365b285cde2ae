# The adapter needs the toolkit's headers only: it opens the driver and NVRTC at run time.
include(../optional.cmake)
mc_adapter_option(CUDA)
if(NOT MC_ADAPTER_CUDA)
  return()
endif()

find_program(MC_NVCC nvcc
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin DOC "nvcc, for CUDA tests and examples")
cmake_path(GET MC_NVCC PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH nvcc_prefix)
find_path(MC_CUDA_INCLUDE_DIR cudaTypedefs.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH ${nvcc_prefix}
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include
  DOC "The folder with cuda.h, cudaTypedefs.h and nvrtc.h")

if(EXISTS ${MC_CUDA_INCLUDE_DIR}/cuda.h AND EXISTS ${MC_CUDA_INCLUDE_DIR}/nvrtc.h)
  file(STRINGS ${MC_CUDA_INCLUDE_DIR}/cuda.h version_line REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" cuda_version "${version_line}")
endif()
if(NOT cuda_version GREATER_EQUAL 12000)
  mc_adapter_is_missing(CUDA "cuda.h and nvrtc.h of CUDA 12 or later were not found; set CUDA_HOME")
  return()
endif()

add_library(mc_cuda_headers INTERFACE)
target_include_directories(mc_cuda_headers SYSTEM INTERFACE ${MC_CUDA_INCLUDE_DIR})

mc_add_adapter(cuda
  adapter.c allocation.c capture.c context.c copy.c discovery.c driver.c guest.c mapping.c marker.c
  module.c nvrtc_compile.c nvrtc_library.c reach.c status.c stream.c targets.c)
target_link_libraries(mc_adapter_cuda PRIVATE mc_cuda_headers ${CMAKE_DL_LIBS})

include(nvcc.cmake)
