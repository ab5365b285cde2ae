# Stand-ins for the CUDA driver and NVRTC. README.md says what they model.

find_program(MC_DOUBLES_COMPILER g++ DOC "The compiler of simulated CUDA kernels, g++ 11 or later")
if(TARGET mc_cuda_headers)
  file(STRINGS ${MC_CUDA_INCLUDE_DIR}/cuda.h cuda_13 REGEX "^#define CUDA_VERSION 13")
endif()
if(NOT cuda_13 OR NOT CMAKE_CXX_COMPILER OR NOT MC_DOUBLES_COMPILER)
  message(STATUS "The CUDA test doubles are off: they need g++ and the headers of CUDA 13")
  return()
endif()

# Away from the adapters, so that nothing loads the doubles unless it is told to.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/lib)

function(add_part target)
  target_sources(${target} PRIVATE common/system.cpp)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE mc_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${folder} RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

# No sanitizer here: it switches stacks, defines ThreadSanitizer's hooks and expects crashes.
file(GLOB sources CONFIGURE_DEPENDS executor/*.cpp)
add_executable(mc_doubles_executor ${sources} common/protocol.cpp)
add_part(mc_doubles_executor)
target_compile_options(mc_doubles_executor PRIVATE
  -O2 -fno-sanitize=all -fno-omit-frame-pointer -fno-optimize-sibling-calls)
target_link_options(mc_doubles_executor PRIVATE -fno-sanitize=all)
set_target_properties(mc_doubles_executor PROPERTIES ENABLE_EXPORTS ON)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(mc_doubles_cuda SHARED ${sources} common/protocol.cpp)
add_part(mc_doubles_cuda)
add_dependencies(mc_doubles_cuda mc_doubles_executor)
target_compile_definitions(mc_doubles_cuda PRIVATE EXECUTOR="$<TARGET_FILE:mc_doubles_executor>")
target_include_directories(mc_doubles_cuda INTERFACE ..)
target_link_libraries(mc_doubles_cuda INTERFACE mc_cuda_headers)
target_link_options(mc_doubles_cuda PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(mc_doubles_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(mc_doubles_nvrtc SHARED compiler/host_compiler.cpp compiler/nvrtc.cpp)
add_part(mc_doubles_nvrtc)
target_compile_definitions(mc_doubles_nvrtc PRIVATE KERNEL_COMPILER="${MC_DOUBLES_COMPILER}"
  PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/compiler/prelude/prelude.h")
set_target_properties(mc_doubles_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13)

add_custom_target(mc_doubles DEPENDS mc_doubles_cuda mc_doubles_nvrtc)
set(MC_DOUBLES_ENVIRONMENT
  LD_LIBRARY_PATH=${folder}
  MC_NVRTC=${folder}/libnvrtc.so.13
  MC_DOUBLES_RECORD=${PROJECT_BINARY_DIR}/recorded-kernels
  PARENT_SCOPE)

if(TARGET Criterion::Criterion)
  file(GLOB sources CONFIGURE_DEPENDS tests/*.c)
  mc_add_criterion_program(doubles_tests ${sources})
  target_link_libraries(doubles_tests PRIVATE mc_doubles_cuda mc_doubles_nvrtc)
  mc_add_criterion_test(doubles doubles_tests LD_LIBRARY_PATH=${folder})
endif()
