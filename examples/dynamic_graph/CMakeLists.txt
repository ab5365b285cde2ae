add_executable(dynamic_graph generator.c graph.c main.c numbering.c reader.c)
mc_embed(dynamic_graph kernel_source kernels.h FLATTEN)
target_link_libraries(dynamic_graph PRIVATE mc::loader m)
