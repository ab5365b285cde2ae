# Programs with .cu files. They call nvcc directly: CMake's CUDA language takes seconds to enable,
# and stops the configure step when nvcc does not accept the host compiler.
#
#   if(TARGET mc_cuda_runtime)
#     mc_add_cuda_program(TARGET SOURCES...)
#   endif()
#
# makes an ordinary executable that links mc::loader and the static CUDA runtime. Its .cu files get
# the target's include directories and definitions, and are built for MC_CUDA_ARCHITECTURES.
set(MC_CUDA_ARCHITECTURES 75 90 CACHE STRING "What .cu files are built for; the last also as PTX")

function(mc_add_cuda_program target)
  list(TRANSFORM MC_CUDA_ARCHITECTURES REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1"
       OUTPUT_VARIABLE flags)
  list(GET MC_CUDA_ARCHITECTURES -1 newest)
  list(APPEND flags -gencode=arch=compute_${newest},code=compute_${newest} -std=c++17 -O3 -lineinfo
       -Xcompiler=-fPIC,-Wall $<$<BOOL:${MC_WERROR}>:-Werror=all-warnings>)
  set(folders $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)

  add_executable(${target})
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.cu$")
      cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE input)
      cmake_path(GET source STEM stem)
      set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_${stem}.o)
      add_custom_command(OUTPUT ${source} DEPENDS ${input} DEPFILE ${source}.d
        COMMAND ${MC_NVCC} ${flags} "-I$<JOIN:${folders},;-I>" "-D$<JOIN:${definitions},;-D>"
                -MD -MF ${source}.d -c ${input} -o ${source}
        COMMENT "Building CUDA object ${target}_${stem}.o" COMMAND_EXPAND_LISTS VERBATIM)
    endif()
    target_sources(${target} PRIVATE ${source})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${target} PRIVATE mc::loader mc_cuda_runtime)
endfunction()

# Sanitizers do not reach into nvcc's objects, so those builds save the time.
if(MC_SANITIZE)
  return()
endif()

find_library(MC_CUDA_RUNTIME cudart_static HINTS ${MC_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
if(MC_NVCC AND MC_CUDA_RUNTIME AND NOT MC_NVCC_WORKS)
  execute_process(COMMAND ${MC_NVCC} -x cu -E /dev/null RESULT_VARIABLE failed
                  OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(MC_NVCC_WORKS TRUE CACHE INTERNAL "nvcc accepts its host compiler")
  endif()
endif()
if(NOT MC_NVCC_WORKS)
  message(STATUS "Programs with .cu files: off, since no working nvcc and CUDA runtime were found")
  return()
endif()

add_library(mc_cuda_runtime INTERFACE)
target_link_libraries(mc_cuda_runtime INTERFACE
  mc_cuda_headers ${MC_CUDA_RUNTIME} stdc++ m rt ${CMAKE_DL_LIBS} Threads::Threads)
