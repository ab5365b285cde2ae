mc_add_adapter(native_cpu
  adapter.c fault.c machine.c memory.c sharing.c signals.c stream.c threads.c transfer.c workers.c
  program/compiler.c program/fibre.c program/glue.c program/group.c program/launch.c
  program/module.c program/targets.c program/workshop.c)
target_include_directories(mc_adapter_native_cpu PRIVATE .)
target_link_libraries(mc_adapter_native_cpu PRIVATE ${CMAKE_DL_LIBS})
mc_embed(mc_adapter_native_cpu cpu_prelude program/prelude.h FLATTEN)
add_subdirectory(algorithms)

# Sanitizers see into kernels too, which then need the compiler whose run-time library is loaded.
if(MC_SANITIZE)
  set_source_files_properties(program/compiler.c PROPERTIES COMPILE_DEFINITIONS
    "CPU_SANITIZE=\"${MC_SANITIZE}\";CPU_DEFAULT_COMPILER=\"${CMAKE_C_COMPILER}\"")
endif()

# Fibres do not switch shadow stacks, so the library must not claim to support them.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(program/fibre.c PROPERTIES COMPILE_OPTIONS -fcf-protection=none)
endif()
