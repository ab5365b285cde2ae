get_target_property(launcher particles MPI_LAUNCHER)
if(launcher)
  execute_process(COMMAND ${launcher} --version OUTPUT_VARIABLE version ERROR_QUIET)
endif()
if(NOT version MATCHES "Open ?(MPI|RTE)")
  message(STATUS "The MPI tests are off: they need Open MPI (openmpi-bin) and no sanitizer")
  return()
endif()

# Ranks talk through shared memory and the loopback interface only.
set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
  OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_hwloc_base_binding_policy=none HWLOC_COMPONENTS=-opencl)

function(add_mpi_test name script target)
  cmake_parse_arguments(PARSE_ARGV 3 test "" "" "ARGUMENTS;ENVIRONMENT")
  add_test(NAME mpi.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:${target}> ${test_ARGUMENTS})
  set_tests_properties(mpi.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "${MC_TEST_ENVIRONMENT};${open_mpi};${test_ENVIRONMENT}")
endfunction()

add_mpi_test(particles.native_cpu particles.sh particles ENVIRONMENT MC_ADAPTERS=native_cpu)
if(TARGET mc_adapter_opencl)
  add_mpi_test(particles.opencl particles.sh particles ENVIRONMENT MC_ADAPTERS=opencl)
  set_tests_properties(mpi.particles.opencl PROPERTIES LABELS release)
endif()

if(TARGET mc_doubles)
  set(on_doubles MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT})
  add_executable(mpi_rank_device rank_device.c)
  target_link_libraries(mpi_rank_device PRIVATE mc::loader)
  add_mpi_test(devices devices.sh mpi_rank_device ENVIRONMENT ${on_doubles})
  add_mpi_test(particles.cuda_simulated particles.sh particles
    ARGUMENTS --steps 3 --heap 16 ENVIRONMENT ${on_doubles})
  set_tests_properties(mpi.particles.cuda_simulated PROPERTIES LABELS release)
endif()
