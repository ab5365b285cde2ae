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

# add_mpi_test(NAME DEVICE SCRIPT TARGET [ARGUMENT...])
function(add_mpi_test name device script target)
  mc_add_test(mpi.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:${target}> ${ARGN}
    ENVIRONMENT ${open_mpi} ${MC_ON_${device}} PROPERTIES TIMEOUT 600)
endfunction()

add_mpi_test(particles.native_cpu native_cpu particles.sh particles)
if(TARGET mc-replay)
  add_mpi_test(traces native_cpu traces.sh particles $<TARGET_FILE:mc-replay>)
endif()
# So small a heap has no slab to spare for a second worker, which may hide one.
add_mpi_test(particles.narrow_strips native_cpu particles.sh particles --heap 3 --steps 60)
set_property(TEST mpi.particles.narrow_strips APPEND PROPERTY ENVIRONMENT RANKS=3 MC_CPU_THREADS=1)
if(opencl IN_LIST MC_TEST_DEVICES)
  add_mpi_test(particles.opencl opencl particles.sh particles)
  set_tests_properties(mpi.particles.opencl PROPERTIES LABELS release)
endif()

if(cuda_simulated IN_LIST MC_TEST_DEVICES)
  add_executable(mpi_rank_device rank_device.c)
  target_link_libraries(mpi_rank_device PRIVATE mc::loader)
  add_mpi_test(devices cuda_simulated devices.sh mpi_rank_device)
  add_mpi_test(particles.cuda_simulated cuda_simulated particles.sh particles --steps 3 --heap 16)
  set_tests_properties(mpi.particles.cuda_simulated PROPERTIES LABELS release)
endif()
