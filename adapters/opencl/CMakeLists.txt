set(MC_ADAPTER_OPENCL AUTO CACHE STRING "Build the OpenCL adapter: AUTO, ON or OFF")
set_property(CACHE MC_ADAPTER_OPENCL PROPERTY STRINGS AUTO ON OFF)
if(NOT MC_ADAPTER_OPENCL)
  message(STATUS "OpenCL adapter: off (MC_ADAPTER_OPENCL=${MC_ADAPTER_OPENCL})")
  return()
endif()

# CMake 3.22 cannot tell 3.0 headers from older ones.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h knows_3_0 REGEX CL_VERSION_3_0 LIMIT_COUNT 1)
endif()
if(NOT knows_3_0)
  set(cause "the OpenCL 3.0 headers or the ICD Loader are missing (Debian: ocl-icd-opencl-dev)")
  string(TOUPPER "${MC_ADAPTER_OPENCL}" choice)
  if(NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "MC_ADAPTER_OPENCL is ${MC_ADAPTER_OPENCL}, but ${cause}")
  endif()
  message(STATUS "OpenCL adapter: off, ${cause}")
  return()
endif()

mc_add_adapter(opencl
  adapter.c compile.c context.c discover.c error.c launch.c marker.c memory.c options.c
  outcome.c process.c rectangle.c stream.c transfer.c)
target_compile_definitions(mc_adapter_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(mc_adapter_opencl PRIVATE OpenCL::OpenCL)
