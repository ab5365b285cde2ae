# gcc warns that ThreadSanitizer ignores mc_fence.
if(MC_SANITIZE MATCHES thread AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-tsan)
endif()

add_executable(heap_pthreads pthreads.c)
target_link_libraries(heap_pthreads PRIVATE mc::loader Threads::Threads)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(heap_openmp openmp.c)
  target_link_libraries(heap_openmp PRIVATE mc::loader OpenMP::OpenMP_C)
else()
  message(STATUS "The example heap_openmp is off: OpenMP was not found")
endif()
