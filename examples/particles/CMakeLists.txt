add_executable(particles census.c main.c)
mc_embed(particles kernel_source kernels.h FLATTEN)
target_link_libraries(particles PRIVATE mc::loader)
