cmake_minimum_required(VERSION 3.22)
project(ahead_of_time C)
find_package(mc-runtime REQUIRED)

add_executable(rows main.c)
target_link_libraries(rows PRIVATE mc::loader)
mc_add_kernels(rows row_kernels SOURCE kernels.h ALGORITHMS algorithms.c)
