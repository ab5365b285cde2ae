add_executable(particles census.c main.c migration.c ranks.c)
mc_embed(particles kernel_source kernels.h FLATTEN)
target_link_libraries(particles PRIVATE mc::loader)

if(NOT MC_SANITIZE) # Open MPI leaks
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  target_compile_definitions(particles PRIVATE WITH_MPI)
  target_link_libraries(particles PRIVATE MPI::MPI_C)
  set_target_properties(particles PROPERTIES MPI_LAUNCHER ${MPIEXEC_EXECUTABLE})
else()
  message(STATUS "The particles example runs on one rank: MPI is off or was not found (libopenmpi-dev)")
endif()
