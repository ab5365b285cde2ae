# libFuzzer targets. clang builds them with its own sanitizers, whatever builds the project.

if(MC_SANITIZE)
  return()
endif()

find_program(MC_FUZZ_COMPILER clang)
if(MC_FUZZ_COMPILER)
  execute_process(COMMAND ${MC_FUZZ_COMPILER} --print-runtime-dir
    OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(GLOB libfuzzer "${runtimes}/libclang_rt.fuzzer*.a")
endif()
if(NOT libfuzzer)
  message(STATUS "Fuzzing is off: clang with libFuzzer was not found (clang, libclang-rt-dev)")
  return()
endif()

set(fuzz_flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -O1 -g1)

# mc_add_fuzzer(NAME RUNS count [SOURCES file...] [INCLUDES folder...] [LINK argument...]
#               [DEPENDS target...])
# builds bin/fuzz_NAME from NAME.c, and runs it on seeds/NAME, with NAME.dict if there is one.
# SOURCES, the code under test, and INCLUDES are relative to the project's root.
function(mc_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" RUNS "SOURCES;INCLUDES;LINK;DEPENDS")
  list(APPEND fuzzer_INCLUDES include)
  list(TRANSFORM fuzzer_INCLUDES PREPEND ${PROJECT_SOURCE_DIR}/)
  set(definitions LOADER_VERSION="${PROJECT_VERSION}")

  # Never built: it only gives the linter a command.
  add_library(fuzz_${name}_lint OBJECT EXCLUDE_FROM_ALL ${name}.c)
  target_include_directories(fuzz_${name}_lint PRIVATE ${fuzzer_INCLUDES})
  list(TRANSFORM fuzzer_INCLUDES PREPEND -I)

  set(objects)
  foreach(source IN LISTS fuzzer_SOURCES ITEMS tests/fuzz/${name}.c)
    string(MAKE_C_IDENTIFIER ${name}/${source} object)
    add_custom_command(OUTPUT ${object}.o DEPENDS ${PROJECT_SOURCE_DIR}/${source}
      DEPFILE ${object}.d VERBATIM
      COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${MC_FUZZ_COMPILER} ${fuzz_flags} -std=gnu11
              -D_GNU_SOURCE -D${definitions} ${fuzzer_INCLUDES} -MD -MF ${object}.d
              -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}.o)
    list(APPEND objects ${object}.o)
  endforeach()

  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz_${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} ${fuzzer_DEPENDS}
    COMMAND ${MC_FUZZ_COMPILER} ${fuzz_flags} ${objects} ${fuzzer_LINK} -o ${program}
    VERBATIM COMMAND_EXPAND_LISTS)
  add_custom_target(fuzz_${name} ALL DEPENDS ${program})

  mc_add_test(fuzz.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${program} -seed=1 -runs=${fuzzer_RUNS})
endfunction()

# mc_add_kit_fuzzer(NAME ...) takes from the kit, and from a stand-in for the loader, what the
# SOURCES leave out.
function(mc_add_kit_fuzzer name)
  mc_add_fuzzer(${name} ${ARGN} SOURCES tests/unit/services.c INCLUDES adapters/common
    LINK $<TARGET_FILE:mc_kit> DEPENDS mc_kit)
endfunction()

set(messages loader/error.c loader/log.c loader/words.c)
mc_add_fuzzer(adapters RUNS 15000 SOURCES loader/selection.c ${messages} INCLUDES loader)
mc_add_fuzzer(layers RUNS 20000 SOURCES loader/layers/parse.c ${messages} INCLUDES loader)

mc_add_fuzzer(edges RUNS 8000 SOURCES examples/dynamic_graph/reader.c
  INCLUDES examples/dynamic_graph LINK -Wl,--wrap=errx,--wrap=warnx)

set(programs adapters/common/program)
file(GLOB scanner CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/${programs}/scanner/*.c)
mc_add_kit_fuzzer(cache RUNS 3000 SOURCES ${programs}/cache.c)
mc_add_kit_fuzzer(image RUNS 20000 SOURCES ${programs}/image.c)
mc_add_kit_fuzzer(options RUNS 20000 SOURCES ${programs}/options.c)
mc_add_kit_fuzzer(scanner RUNS 5000 SOURCES ${scanner} ${programs}/buffer.c)

if(TARGET mc_adapter_native_cpu)
  get_target_property(objects mc_adapter_native_cpu LINK_LIBRARIES)
  list(FILTER objects INCLUDE REGEX ^mc_native_cpu_)
  list(TRANSFORM objects REPLACE .+ "$<TARGET_OBJECTS:\\0>")
  mc_add_fuzzer(ipc RUNS 20000
    SOURCES adapters/common/pool/ipc.c adapters/native_cpu/sharing.c
    INCLUDES adapters/common adapters/native_cpu
    LINK "$<FILTER:$<TARGET_OBJECTS:mc_adapter_native_cpu>,EXCLUDE,/sharing[.]c>"
         ${objects} $<TARGET_FILE:mc_kit>
    DEPENDS mc_adapter_native_cpu mc_kit)
endif()

if(TARGET mc_trace)
  get_target_property(reader mc_trace SOURCES)
  list(TRANSFORM reader PREPEND tools/)
  mc_add_fuzzer(trace RUNS 10000 SOURCES ${reader} INCLUDES tools LINK ${CSV_LIBRARY})
endif()
