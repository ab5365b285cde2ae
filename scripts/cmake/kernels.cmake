# mc_add_kernels(TARGET NAME [SOURCE file] [ALGORITHMS file...] [TARGETS target...]
#                [DEFINITIONS name[=value]...] [INCLUDE_DIRECTORIES folder...]
#                [OPTIONS adapter=option...])
# builds an image with mc-compile and puts it into TARGET, whose sources get from "NAME.image.h"
#     extern const unsigned char NAME[];
#     extern const size_t NAME_size;
# ALGORITHMS are the C or C++ files that define mc_rehearse. Without TARGETS, the variable
# MC_KERNEL_TARGETS has them, and without that mc-compile chooses.
cmake_policy(VERSION 3.22)

function(mc_add_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg ""
    SOURCE "ALGORITHMS;TARGETS;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "mc_add_kernels does not understand: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCE AND NOT DEFINED arg_ALGORITHMS)
    message(FATAL_ERROR "mc_add_kernels needs a SOURCE, ALGORITHMS or both")
  endif()
  if(NOT DEFINED arg_TARGETS)
    set(arg_TARGETS ${MC_KERNEL_TARGETS})
  endif()

  set(image ${target}_${name})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${image}.image)
  set(inputs $<TARGET_FILE:mc::compile>)
  list(TRANSFORM arg_TARGETS PREPEND --target= OUTPUT_VARIABLE targets)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  list(TRANSFORM arg_OPTIONS PREPEND --option= OUTPUT_VARIABLE options)
  set(arguments ${targets} ${definitions} ${options})
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include NORMALIZE)
    list(APPEND arguments -I${include})
  endforeach()
  if(DEFINED arg_SOURCE)
    cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE)
    list(APPEND arguments ${arg_SOURCE})
    list(APPEND inputs ${arg_SOURCE})
  endif()

  # Compiled as TARGET's own files are, so that both spell each operator alike. But mc-compile
  # loads it, and has no sanitizer's run-time library.
  if(DEFINED arg_ALGORITHMS)
    add_library(${image}_rehearsal MODULE EXCLUDE_FROM_ALL ${arg_ALGORITHMS})
    target_link_libraries(${image}_rehearsal PRIVATE mc::loader)
    target_include_directories(${image}_rehearsal PRIVATE
      ${arg_INCLUDE_DIRECTORIES} $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${image}_rehearsal PRIVATE
      $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_compile_options(${image}_rehearsal PRIVATE -fno-sanitize=all)
    target_link_options(${image}_rehearsal PRIVATE -fno-sanitize=all)
    set_property(TARGET ${image}_rehearsal PROPERTY LIBRARY_OUTPUT_DIRECTORY ${folder})
    list(APPEND arguments --algorithms=$<TARGET_FILE:${image}_rehearsal>)
    list(APPEND inputs ${image}_rehearsal)
  endif()

  foreach(adapter mc_adapter_native_cpu mc_adapter_cuda)
    if(TARGET ${adapter})
      list(APPEND inputs ${adapter})
    endif()
  endforeach()
  set(environment)
  if(CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$")
    set(environment CC=${CMAKE_C_COMPILER})
  endif()
  set(output ${folder}/${name}.c)
  if(NOT CMAKE_C_COMPILE_OBJECT)
    set(output ${folder}/${name}.cpp)
  endif()

  # Makefile generators do not notice a changed command, but they notice this file.
  file(GENERATE OUTPUT ${folder}/arguments CONTENT "${targets} ${definitions} ${options}
${arg_INCLUDE_DIRECTORIES} ${arg_SOURCE}\n")
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E env ${environment} $<TARGET_FILE:mc::compile>
            --symbol=${name} --output=${output} --depfile=${output}.d ${arguments}
    DEPENDS ${inputs} ${folder}/arguments
    DEPFILE ${output}.d
    COMMENT "Building the kernels of ${name}"
    VERBATIM)
  file(CONFIGURE OUTPUT ${folder}/${name}.image.h @ONLY CONTENT [[
/* Made by mc_add_kernels. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
extern const unsigned char @name@[];
extern const size_t @name@_size;
#ifdef __cplusplus
}
#endif
]])

  # A target of its own, since a command's output serves only the folder that it is written in.
  add_library(${image} OBJECT EXCLUDE_FROM_ALL ${output})
  set_target_properties(${image} PROPERTIES
    POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${image}>)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
