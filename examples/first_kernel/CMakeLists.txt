add_executable(first_kernel main.c)
target_link_libraries(first_kernel PRIVATE mc::loader)
