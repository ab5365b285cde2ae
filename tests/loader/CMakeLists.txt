add_library(fake_adapter MODULE fake_adapter.c)
add_library(no_adapter MODULE no_adapter.c)
target_link_libraries(fake_adapter PRIVATE mc::loader ${CMAKE_DL_LIBS})
set_target_properties(fake_adapter PROPERTIES OUTPUT_NAME mc_adapter_fake)
set_target_properties(fake_adapter no_adapter PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(fake_adapter $<TARGET_FILE:fake_adapter>)

add_executable(loader_first_call first_call.c)
target_compile_definitions(loader_first_call PRIVATE FAKE_ADAPTER="${fake_adapter}")
target_link_libraries(loader_first_call PRIVATE mc::loader Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(loader_first_call fake_adapter)
mc_add_test(loader.first_call COMMAND loader_first_call
  ENVIRONMENT MC_ADAPTERS=${fake_adapter} "FAKE_fake=devices=ggc slow" PROPERTIES LABELS tsan)

add_executable(bench_startup startup.c)
target_compile_definitions(bench_startup PRIVATE
  ADAPTER="$<TARGET_SONAME_FILE:mc_adapter_native_cpu>")
target_link_libraries(bench_startup PRIVATE mc::loader Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(bench_startup mc_adapter_native_cpu)

# Sanitizers add to the libraries' needs, exports and size, and nothing to the headers.
if(NOT MC_SANITIZE)
  set(include ${PROJECT_SOURCE_DIR}/include)
  set(adapters "")
  foreach(adapter mc_adapter_native_cpu mc_adapter_opencl mc_adapter_cuda)
    if(TARGET ${adapter})
      list(APPEND adapters $<TARGET_FILE:${adapter}>)
    endif()
  endforeach()
  add_test(NAME loader.binaries
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/binaries.sh $<TARGET_FILE:mc_loader> ${include} ${adapters})

  set(check_headers ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${include})
  add_test(NAME headers.c99 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -xc -std=c99)
  add_test(NAME headers.c11 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -xc -std=c11)
  if(CMAKE_CXX_COMPILER)
    add_test(NAME headers.c++17 COMMAND ${check_headers} ${CMAKE_CXX_COMPILER} -xc++ -std=c++17)
  endif()
endif()

if(NOT TARGET Criterion::Criterion)
  return()
endif()

# The real adapters lie beside the real loader, so the tests run on a copy of it.
set(lone_dir ${CMAKE_CURRENT_BINARY_DIR}/lone)
set(lone_loader ${lone_dir}/libmc_loader.so.0)
add_custom_command(OUTPUT ${lone_loader} DEPENDS mc_loader VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:mc_loader> ${lone_loader})

mc_add_criterion_program(loader_tests
  discovery.c dispatch.c mc_info.c messages.c ranks.c sandbox.c selection.c ${lone_loader})
if(NOT MC_SANITIZE)
  target_sources(loader_tests PRIVATE no_memory.c)
endif()
target_compile_definitions(loader_tests PRIVATE
  FAKE_ADAPTER="${fake_adapter}"
  NO_ADAPTER="$<TARGET_FILE:no_adapter>"
  TEXT_FILE="${PROJECT_SOURCE_DIR}/LICENSE"
  MC_INFO="$<TARGET_FILE:mc-info>"
  LONE_LOADER_DIR="${lone_dir}"
  SANDBOX_PARENT="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(loader_tests PRIVATE
  mc::loader ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:mc_json>)
set_target_properties(loader_tests PROPERTIES BUILD_RPATH ${lone_dir})
add_dependencies(loader_tests fake_adapter no_adapter mc-info)
mc_add_criterion_test(loader loader_tests)
