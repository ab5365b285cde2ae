# Kernels built ahead of time.
if(TARGET Criterion::Criterion)
  mc_add_criterion_program(aot_tests images.c)
  target_link_libraries(aot_tests PRIVATE test_fixture mc::kit)
  mc_add_kernels(aot_tests prebuilt SOURCE kernels.h ALGORITHMS algorithms.c
    DEFINITIONS OFFSET=100 TARGETS native_cpu:portable)
  mc_add_kernels(aot_tests source_only SOURCE kernels.h DEFINITIONS OFFSET=100 TARGETS source)
  mc_add_criterion_test(aot.images aot_tests ${MC_ON_native_cpu})
endif()

# A user's program cannot load sanitized libraries.
if(MC_SANITIZE)
  return()
endif()

add_executable(aot_read_only read_only.c)
add_executable(aot_perform perform.c every_algorithm.c)
add_library(aot_every_algorithm MODULE every_algorithm.c)
set(example ${PROJECT_SOURCE_DIR}/examples/ahead_of_time)
add_library(aot_example_algorithms MODULE ${example}/algorithms.c)

# Built here too, so that the compiler's warnings and clang-tidy reach it.
add_executable(aot_example ${example}/main.c)
mc_add_kernels(aot_example row_kernels SOURCE ${example}/kernels.h TARGETS source)
foreach(target aot_perform aot_every_algorithm aot_example_algorithms aot_example)
  target_link_libraries(${target} PRIVATE mc::loader)
endforeach()

set(environment
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
  CC=${CMAKE_C_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR}
  READ_ONLY=$<TARGET_FILE:aot_read_only> PERFORM=$<TARGET_FILE:aot_perform>
  HAS_OPENCL=$<$<TARGET_EXISTS:mc_adapter_opencl>:1> DOUBLES=)
if(TARGET mc_doubles)
  list(APPEND environment DOUBLES=$<TARGET_FILE_DIR:mc_doubles_cuda>)
endif()

# add_script(NAME LABEL SCRIPT [ARGUMENT...])
function(add_script name label script)
  mc_add_test(aot.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
    ENVIRONMENT ${environment})
  set_tests_properties(aot.${name} PROPERTIES LABELS "${label}" TIMEOUT 900)
endfunction()

add_script(tool "" tool.sh)
add_script(every_algorithm release every_algorithm.sh $<TARGET_FILE:aot_every_algorithm>)
add_script(subproject release subproject.sh)
if(MC_INSTALL_DEVELOPMENT AND NOT IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  add_script(bare_node "" bare_node.sh)
endif()

if(TARGET mc_adapter_cuda)
  find_library(MC_CUDA_NVRTC nvrtc HINTS ${MC_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
endif()
if(TARGET mc_adapter_cuda AND MC_CUDA_NVRTC)
  add_script(real_nvrtc "" real_nvrtc.sh ${MC_CUDA_NVRTC} $<TARGET_FILE:aot_example_algorithms>
    sm_90 compute_75)
  add_script(real_nvrtc.every_algorithm release real_nvrtc.sh ${MC_CUDA_NVRTC}
    $<TARGET_FILE:aot_every_algorithm> sm_80)
endif()
