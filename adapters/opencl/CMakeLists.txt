include(../optional.cmake)
mc_adapter_option(OpenCL)
if(NOT MC_ADAPTER_OPENCL)
  return()
endif()

# CMake 3.22 cannot tell 3.0 headers from older ones.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h knows_3_0 REGEX CL_VERSION_3_0 LIMIT_COUNT 1)
endif()
if(NOT knows_3_0)
  mc_adapter_is_missing(OpenCL
    "the OpenCL 3.0 headers or the ICD Loader are missing (Debian: ocl-icd-opencl-dev)")
  return()
endif()

mc_add_adapter(opencl
  adapter.c compile.c context.c discover.c error.c launch.c marker.c memory.c options.c
  outcome.c process.c reach.c rectangle.c stream.c transfer.c)
target_compile_definitions(mc_adapter_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(mc_adapter_opencl PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
