find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)

add_library(mc_tools_common STATIC common/text.c)
target_include_directories(mc_tools_common PUBLIC .)

if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY)
  add_library(mc_json INTERFACE)
  target_compile_definitions(mc_json INTERFACE HAVE_JSON)
  target_include_directories(mc_json SYSTEM INTERFACE ${CJSON_INCLUDE_DIR})
  target_link_libraries(mc_json INTERFACE ${CJSON_LIBRARY})
  target_sources(mc_tools_common PRIVATE common/json.c)
  target_link_libraries(mc_tools_common PUBLIC mc_json)
else()
  message(STATUS "The tools' --json is off: cJSON was not found (libcjson-dev)")
endif()

# add_tool(NAME SOURCES...) builds and installs the folder NAME, with its JSON and its manual page.
function(add_tool name)
  list(TRANSFORM ARGN PREPEND ${name}/ OUTPUT_VARIABLE sources)
  add_executable(${name} ${sources})
  if(TARGET mc_json)
    target_sources(${name} PRIVATE ${name}/json.c)
  endif()
  target_link_libraries(${name} PRIVATE mc::loader mc_tools_common)
  target_link_options(${name} PRIVATE LINKER:--enable-new-dtags) # so that LD_LIBRARY_PATH counts
  mc_install_tool(${name})
  install(FILES ${name}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

add_tool(mc-info main.c facts.c text.c)

if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY)
  message(STATUS "mc-replay and the benchmarks' traces are off: libcsv was not found (libcsv-dev)")
  return()
endif()

# The trace reader, which the benchmarks and the fuzzer use too.
add_library(mc_trace STATIC
  trace/cells.c trace/event_log.c trace/header.c trace/lifetimes.c trace/map.c trace/reader.c
  trace/rows.c trace/source.c trace/trace.c)
target_include_directories(mc_trace PUBLIC .)
target_include_directories(mc_trace SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(mc_trace PRIVATE ${CSV_LIBRARY})

add_tool(mc-replay main.c options.c progress.c replay.c report.c text.c
  picture/canvas.c picture/chart.c picture/map.c picture/picture.c picture/ranges.c
  picture/shading.c)
target_link_libraries(mc-replay PRIVATE mc_trace)
