# Criterion aborts under ThreadSanitizer, which also cannot share malloc with the sweep.
if(MC_SANITIZE MATCHES thread)
  return()
endif()
include(CheckCSourceCompiles)
include(CheckSymbolExists)

# add_fault_test(NAME [RELEASE] COMMAND ... ENVIRONMENT ...)
function(add_fault_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test RELEASE "" "COMMAND;ENVIRONMENT")
  mc_add_test(faults.${name} COMMAND ${test_COMMAND}
    ENVIRONMENT MC_CPU_THREADS=3 ${test_ENVIRONMENT} PROPERTIES TIMEOUT 900)
  if(test_RELEASE)
    set_tests_properties(faults.${name} PROPERTIES LABELS release)
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS scenario/*.c)
add_library(faults_scenario STATIC ${sources})
target_link_libraries(faults_scenario PUBLIC mc_bench ${CMAKE_DL_LIBS})
mc_needs_devices(faults_scenario ${MC_TEST_DEVICES})
mc_embed(faults_scenario counting_source scenario/counting.h)
set(image_targets source)
if(native_cpu IN_LIST MC_TEST_DEVICES)
  list(APPEND image_targets native_cpu:portable)
endif()
mc_add_kernels(faults_scenario counting_image SOURCE scenario/counting.h TARGETS ${image_targets})

# The sweep

set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h MC_HAS_DL_FIND_OBJECT)
if(MC_HAS_DL_FIND_OBJECT)
  # These run before a sanitizer has started.
  set(injectors inject.c inject_calls.c inject_host.c)
  set_source_files_properties(${injectors} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  add_executable(faults_sweep sweep.c ${injectors})
  target_link_libraries(faults_sweep PRIVATE faults_scenario)
  set_target_properties(faults_sweep PROPERTIES ENABLE_EXPORTS ON)
  if(cuda_simulated IN_LIST MC_TEST_DEVICES)
    target_compile_definitions(faults_sweep PRIVATE HAS_DOUBLES)
    target_link_libraries(faults_sweep PRIVATE mc_doubles_cuda)
  endif()
  # Each test ends the trace's name in its own way: finding the file taken changes the calls.
  set(layers MC_LAYERS=validate,leaks,trace MC_TRACE_FILE=${CMAKE_CURRENT_BINARY_DIR}/trace)
  foreach(device IN LISTS MC_TEST_DEVICES)
    # It counts leaks itself, and LeakSanitizer would take the dynamic linker's blocks for its own.
    set(environment ${MC_ON_${device}} LSAN_OPTIONS=detect_leaks=0)
    if(NOT (MC_SANITIZE AND device STREQUAL opencl))
      add_fault_test(sweep.${device} COMMAND faults_sweep --quick ENVIRONMENT ${environment})
    endif()
    add_fault_test(whole_sweep.${device} RELEASE COMMAND faults_sweep ENVIRONMENT ${environment})
    if(device STREQUAL native_cpu)
      add_fault_test(sweep.cold_start COMMAND faults_sweep --only cold_start
        ENVIRONMENT ${environment})
      add_fault_test(sweep.layers COMMAND faults_sweep --quick
        ENVIRONMENT ${environment} ${layers}-warm.csv)
      add_fault_test(sweep.layers.cold_start COMMAND faults_sweep --only cold_start
        ENVIRONMENT ${environment} ${layers}-cold.csv)
    endif()
  endforeach()
else()
  message(STATUS "The sweep of faults is off: it needs glibc 2.35")
endif()

# Memory checkers, over the libraries as they are built here

if(native_cpu IN_LIST MC_TEST_DEVICES)
  set(marked ${MC_ON_native_cpu} MC_POOL_MARKS=)
  if(MC_SANITIZE)
    set(slow_if_sanitized RELEASE)
  endif()
  set(CMAKE_REQUIRED_LINK_OPTIONS -fsanitize=address)
  check_c_source_compiles("int main(void) { return 0; }" MC_HAS_ADDRESS_SANITIZER)
  if(MC_HAS_ADDRESS_SANITIZER)
    add_executable(faults_marks_asan marks.c)
    target_link_libraries(faults_marks_asan PRIVATE faults_scenario)
    target_compile_options(faults_marks_asan PRIVATE -fsanitize=address)
    target_link_options(faults_marks_asan PRIVATE -fsanitize=address)
    add_fault_test(marks.asan ${slow_if_sanitized} COMMAND faults_marks_asan
      ENVIRONMENT ${marked} ASAN_OPTIONS=exitcode=99:symbolize=0)
  else()
    message(STATUS "The test of pools under AddressSanitizer is off: its library was not found")
  endif()

  find_program(MC_VALGRIND valgrind)
  if(NOT MC_VALGRIND)
    message(STATUS "The test of pools under Valgrind is off: valgrind was not found")
  elseif(NOT MC_SANITIZE)
    add_executable(faults_marks marks.c)
    target_link_libraries(faults_marks PRIVATE faults_scenario)
    set(memcheck ${MC_VALGRIND} -q --error-exitcode=99 --leak-check=no $<TARGET_FILE:faults_marks>)
    add_fault_test(marks.valgrind COMMAND ${memcheck} --quick ENVIRONMENT ${marked})
    add_fault_test(marks.valgrind_whole RELEASE COMMAND ${memcheck} ENVIRONMENT ${marked})
  endif()
endif()

# Lost devices

if(NOT TARGET Criterion::Criterion)
  return()
endif()
mc_add_criterion_program(faults_lost lost.c signals.c)
target_link_libraries(faults_lost PRIVATE test_fixture)
mc_needs_devices(faults_lost ${MC_TEST_DEVICES})
if(opencl IN_LIST MC_TEST_DEVICES)
  find_package(OpenCL REQUIRED)
  target_sources(faults_lost PRIVATE ../opencl/interposer.c)
  target_compile_definitions(faults_lost PRIVATE HAS_OPENCL CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(faults_lost PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  set_target_properties(faults_lost PROPERTIES ENABLE_EXPORTS ON)
endif()

foreach(victim IN LISTS MC_TEST_ADAPTERS)
  if(victim STREQUAL native_cpu AND MC_SANITIZE) # a sanitizer keeps the faults to itself
    continue()
  endif()
  set(selection ${victim} ${MC_TEST_ADAPTERS})
  list(REMOVE_DUPLICATES selection)
  list(JOIN selection , selection)
  if(victim STREQUAL native_cpu) # alone, since an OpenCL runtime may have handlers of its own
    add_fault_test(signals COMMAND faults_lost --filter signals_* ENVIRONMENT ${MC_ON_native_cpu})
  endif()
  add_fault_test(lost.${victim} COMMAND faults_lost --filter lost/*
    ENVIRONMENT MC_ADAPTERS=${selection} ${MC_DOUBLES_ENVIRONMENT})
endforeach()
