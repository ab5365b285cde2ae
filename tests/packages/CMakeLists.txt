if(MC_SANITIZE)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME packages.versions COMMAND ${here}/versions.sh ${PROJECT_VERSION})

find_program(MC_PYTHON3 python3)
if(MC_PYTHON3 AND TARGET mc_adapter_cuda AND TARGET mc_adapter_opencl)
  cmake_path(GET MC_CUDA_INCLUDE_DIR PARENT_PATH cuda_prefix)
  add_test(NAME packages.spack_recipe
    COMMAND ${MC_PYTHON3} ${here}/spack_recipe.py ${PROJECT_SOURCE_DIR} ${cuda_prefix})
  set_tests_properties(packages.spack_recipe PROPERTIES
    ENVIRONMENT_MODIFICATION "CMAKE_GENERATOR=set:Unix Makefiles")
endif()

find_program(MC_LINTIAN lintian)
find_program(MC_RPMLINT rpmlint)
if(NOT MC_LINTIAN OR NOT MC_RPMLINT OR NOT TARGET mc_adapter_opencl)
  message(STATUS "The tests of packages are off: they need lintian, rpmlint and the OpenCL adapter")
  return()
endif()

# With no run path, it takes whichever loader it is offered.
add_executable(packages_app ../install/app.c)
target_link_libraries(packages_app PRIVATE mc::loader)
set_target_properties(packages_app PROPERTIES SKIP_BUILD_RPATH ON)

# With its cost it starts early, and other tests use the core that its linters leave idle.
mc_add_test(packages.built COMMAND ${here}/built.sh $<TARGET_FILE:packages_app>
  "native_cpu opencl $<$<TARGET_EXISTS:mc_adapter_cuda>:cuda>"
  PROPERTIES TIMEOUT 900 COST 60)
set_tests_properties(packages.built PROPERTIES LABELS "release;network")

find_program(MC_MMDEBSTRAP mmdebstrap)
if(MC_MMDEBSTRAP)
  add_test(NAME packages.minimal COMMAND ${here}/minimal.sh $<TARGET_FILE:dynamic_graph>)
  add_test(NAME packages.offline COMMAND ${here}/offline.sh)
  set_tests_properties(packages.minimal packages.offline PROPERTIES
    LABELS "release;network" TIMEOUT 3600 PROCESSORS 2)
endif()
