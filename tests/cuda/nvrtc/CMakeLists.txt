# The adapter's NVRTC code with the real NVRTC, which needs no driver and no GPU.
find_library(MC_CUDA_NVRTC nvrtc HINTS ${toolkit_folder} PATH_SUFFIXES lib64 lib)
if(NOT MC_CUDA_NVRTC)
  message(STATUS "Tests with the real NVRTC are off: libnvrtc was not found")
  return()
endif()

set(sources driver.c nvrtc_compile.c nvrtc_library.c status.c)
list(TRANSFORM sources PREPEND ${adapter_folder}/)
add_library(cuda_nvrtc_part STATIC ${sources} kit_stand_in.c)
target_include_directories(cuda_nvrtc_part PUBLIC
  ${adapter_folder} ${adapter_folder}/../common ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cuda_nvrtc_part PUBLIC mc_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})

if(TARGET Criterion::Criterion)
  mc_add_criterion_program(cuda_nvrtc_tests library.c)
  target_link_libraries(cuda_nvrtc_tests PRIVATE cuda_nvrtc_part)
  target_compile_definitions(cuda_nvrtc_tests PRIVATE
    REAL_NVRTC="${MC_CUDA_NVRTC}" SOME_LIBRARY="$<TARGET_FILE:mc::loader>")
  add_dependencies(cuda_nvrtc_tests mc_loader)
  mc_add_criterion_test(cuda.nvrtc_library cuda_nvrtc_tests)
endif()

# A sanitizer build would compile the same sources again.
if(NOT TARGET mc_doubles OR MC_SANITIZE)
  return()
endif()
add_executable(cuda_compile_recorded compile_recorded.c)
target_link_libraries(cuda_compile_recorded PRIVATE cuda_nvrtc_part)

function(list_tests folder result)
  get_directory_property(tests DIRECTORY ${folder} TESTS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_tests(${child} more)
    list(APPEND tests ${more})
  endforeach()
  set(${result} ${tests} PARENT_SCOPE)
endfunction()

# These follow all other tests, any of which may build a program on the doubles.
function(add_real_nvrtc_tests)
  list_tests(${PROJECT_SOURCE_DIR} others)
  foreach(architecture IN LISTS MC_CUDA_ARCHITECTURES)
    set(name cuda.real_nvrtc.sm_${architecture})
    add_test(NAME ${name}
             COMMAND cuda_compile_recorded ${architecture} ${PROJECT_BINARY_DIR}/recorded-kernels)
    set_tests_properties(${name} PROPERTIES
      DEPENDS "${others}" ENVIRONMENT MC_NVRTC=${MC_CUDA_NVRTC} TIMEOUT 900)
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL add_real_nvrtc_tests)
