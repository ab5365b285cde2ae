# What the folders under tests/ share: C++, Criterion, and the environment that tests run in.

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
else()
  message(STATUS "Tests in C++ are off: there is no C++ compiler")
endif()

# CMAKE_PREFIX_PATH, or the two cache variables, can point at a copy outside the system.
find_path(CRITERION_INCLUDE_DIR criterion/criterion.h)
find_library(CRITERION_LIBRARY NAMES libcriterion.so libcriterion.so.3 NAMES_PER_DIR)
if(MC_SANITIZE MATCHES thread)
  message(STATUS "Criterion tests are off: Criterion aborts under ThreadSanitizer")
elseif(NOT CRITERION_INCLUDE_DIR OR NOT CRITERION_LIBRARY)
  message(STATUS "Criterion tests are off: Criterion was not found (libcriterion-dev)")
else()
  add_library(Criterion::Criterion SHARED IMPORTED)
  set_target_properties(Criterion::Criterion PROPERTIES
    IMPORTED_LOCATION ${CRITERION_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CRITERION_INCLUDE_DIR})
  # A copied Criterion has its own dependencies beside it, and only DT_RPATH is inherited by them.
  target_link_options(Criterion::Criterion INTERFACE LINKER:--disable-new-dtags)
endif()

set(MC_TEST_TIMEOUT 120 CACHE STRING "Seconds after which one Criterion test fails")
set(MC_TEST_POCL_CACHE ${PROJECT_BINARY_DIR}/cache/pocl CACHE PATH
  "Where PoCL keeps the tests' kernels; presets may share one")

# Caches stay in the build tree, and the caller's own settings stay out. Without abort_on_error,
# Criterion passes a test that leaks. When it intercepts __tls_get_addr, LeakSanitizer can misjudge
# the thread-local storage of a loaded program and crash at exit. Pools go without marks, so that
# sanitizers see their caches at work and their figures stay the same; tests/faults turns marks on.
set(MC_TEST_ENVIRONMENT
  MC_ADAPTERS= MC_ADAPTER_PATH= MC_LAYERS= MC_POOL_MARKS=off
  MC_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/kernels
  POCL_CACHE_DIR=${MC_TEST_POCL_CACHE}
  ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1:intercept_tls_get_addr=0
  UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
  TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1:die_after_fork=0
  "LSAN_OPTIONS=print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/tests/leaks.supp'")

# mc_add_test(NAME COMMAND argument... [ENVIRONMENT NAME=VALUE...] [PROPERTIES name value...]) adds a
# test that runs in that environment.
function(mc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT;PROPERTIES")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment ${MC_TEST_ENVIRONMENT} ${test_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300 ${test_PROPERTIES})
endfunction()

# mc_add_criterion_test(NAME TARGET [NAME=VALUE...]) runs a whole Criterion program.
function(mc_add_criterion_test name target)
  mc_add_test(${name} COMMAND ${target} ENVIRONMENT ${ARGN} PROPERTIES TIMEOUT 900)
endfunction()

# mc_add_test_device(NAME TARGETS target... ENVIRONMENT NAME=VALUE...) sets MC_ON_<NAME> to the
# variables that choose the device, and adds it to MC_TEST_DEVICES if its targets are built.
function(mc_add_test_device name)
  cmake_parse_arguments(PARSE_ARGV 1 device "" "" "TARGETS;ENVIRONMENT")
  set(MC_ON_${name} ${device_ENVIRONMENT} PARENT_SCOPE)
  foreach(target IN LISTS device_TARGETS)
    if(NOT TARGET ${target})
      return()
    endif()
  endforeach()
  add_custom_target(device_${name})
  add_dependencies(device_${name} ${device_TARGETS})
  set(MC_TEST_DEVICES ${MC_TEST_DEVICES} ${name} PARENT_SCOPE)
endfunction()

# mc_needs_devices(TARGET DEVICE...) makes building TARGET by name build the devices too.
function(mc_needs_devices target)
  foreach(device IN LISTS ARGN)
    add_dependencies(${target} device_${device})
  endforeach()
endfunction()

# mc_calm_forks(TARGET) is for every program that forks while it has other threads.
function(mc_calm_forks target)
  if(MC_SANITIZE)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/calm_fork.c)
  endif()
endfunction()

# mc_add_criterion_program(TARGET SOURCES...) builds one, with the main and helpers of tests/support.
function(mc_add_criterion_program target)
  add_executable(${target} ${ARGN})
  mc_calm_forks(${target})
  target_link_libraries(${target} PRIVATE test_main test_support)
endfunction()
