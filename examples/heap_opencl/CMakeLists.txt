if(NOT TARGET mc_adapter_opencl)
  return()
endif()
find_package(OpenCL QUIET)

add_executable(heap_opencl main.c)
mc_embed(heap_opencl kernel_source lists.cl)
target_compile_definitions(heap_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(heap_opencl PRIVATE mc::loader OpenCL::OpenCL)
