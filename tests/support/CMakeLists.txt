add_library(test_support STATIC command.c files.c scratch.c)
target_include_directories(test_support PUBLIC .)

if(TARGET Criterion::Criterion)
  add_library(test_main OBJECT main.c)
  target_compile_definitions(test_main PRIVATE TEST_TIMEOUT=${MC_TEST_TIMEOUT})
  target_link_libraries(test_main PUBLIC Criterion::Criterion Threads::Threads)
  target_link_options(test_main INTERFACE LINKER:--export-dynamic-symbol=main)
endif()
