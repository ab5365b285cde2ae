if(NOT TARGET mc_adapter_opencl)
  return()
endif()
find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)

# Criterion ends its processes in its own way, so what happens during exit needs a plain program.
add_executable(opencl_exit exit.c)
target_link_libraries(opencl_exit PRIVATE mc::loader OpenCL::OpenCL)
add_dependencies(opencl_exit mc_adapter_opencl)
mc_add_test(opencl.exit COMMAND opencl_exit ENVIRONMENT ${MC_ON_opencl})

if(NOT TARGET Criterion::Criterion)
  return()
endif()

# The program exports the functions of interposer.c, so the adapter binds to those.
mc_add_criterion_program(opencl_tests
  devices.c interop.c interposer.c launches.c programs.c rectangles.c specification.c)
target_link_libraries(opencl_tests PRIVATE test_fixture OpenCL::OpenCL m ${CMAKE_DL_LIBS})
set_target_properties(opencl_tests PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(opencl_tests mc_adapter_opencl)
mc_add_criterion_test(opencl.adapter opencl_tests ${MC_ON_opencl})

find_program(MC_OPENCL_CLANG NAMES clang clang-14 DOC "Compiles kernels for GPUs that are not here")
if(NOT MC_OPENCL_CLANG OR MC_SANITIZE)
  message(STATUS "Tests of OpenCL programs for GPUs are off: they need clang, and no sanitizer")
  return()
endif()
mc_add_criterion_program(opencl_gpu_programs gpu_programs.c interposer.c)
target_link_libraries(opencl_gpu_programs PRIVATE test_fixture OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(opencl_gpu_programs PRIVATE CLANG="${MC_OPENCL_CLANG}")
set_target_properties(opencl_gpu_programs PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(opencl_gpu_programs mc_adapter_opencl)
mc_add_criterion_test(opencl.gpu_programs opencl_gpu_programs ${MC_ON_opencl})
