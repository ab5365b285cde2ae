if(NOT TARGET mc-replay OR NOT TARGET mc_adapter_native_cpu)
  return()
endif()

add_executable(replay_workload workload.c)
target_link_libraries(replay_workload PRIVATE mc::loader)

if(NOT TARGET Criterion::Criterion OR NOT TARGET mc_json)
  return()
endif()

set(MC_DATA_DIR "" CACHE PATH "A folder whose traces/ has the public traces of docs/replay.md")

mc_add_criterion_program(replay_tests reader.c saved.c command.c devices.c picture.c support.c)
target_link_libraries(replay_tests PRIVATE mc_trace mc_json)
target_compile_definitions(replay_tests PRIVATE
  MC_REPLAY="$<TARGET_FILE:mc-replay>" WORKLOAD="$<TARGET_FILE:replay_workload>"
  TRACES="${CMAKE_CURRENT_SOURCE_DIR}/traces")
add_dependencies(replay_tests mc-replay replay_workload mc_adapter_native_cpu)

set(data MC_DATA_DIR=${MC_DATA_DIR})
mc_add_criterion_test(replay.native_cpu replay_tests MC_ADAPTERS=native_cpu ${data})

# Only the suite "devices" depends on the adapter.
list(APPEND data CRITERION_TEST_PATTERN=devices/*)
if(TARGET mc_adapter_opencl)
  mc_add_criterion_test(replay.opencl replay_tests MC_ADAPTERS=opencl ${data})
endif()
if(TARGET mc_adapter_cuda AND TARGET mc_doubles)
  mc_add_criterion_test(replay.cuda_simulated replay_tests
    MC_ADAPTERS=cuda ${MC_DOUBLES_ENVIRONMENT} ${data})
endif()
