if(TARGET mc_cuda_runtime)
  mc_add_cuda_program(heap_cuda main.cu make_rows.cu free_rows.cu)
endif()
