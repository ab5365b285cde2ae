mc_add_adapter(native_cpu
  adapter.c machine.c memory.c sharing.c stream.c threads.c transfer.c workers.c)
target_link_libraries(mc_adapter_native_cpu PRIVATE ${CMAKE_DL_LIBS})
