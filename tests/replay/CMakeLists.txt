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

# Only the suite "devices" depends on the adapter.
foreach(device IN LISTS MC_TEST_DEVICES)
  set(environment ${MC_ON_${device}} MC_DATA_DIR=${MC_DATA_DIR})
  if(NOT device STREQUAL native_cpu)
    list(APPEND environment CRITERION_TEST_PATTERN=devices/*)
  endif()
  mc_add_criterion_test(replay.${device} replay_tests ${environment})
endforeach()
