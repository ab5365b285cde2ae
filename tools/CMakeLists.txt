find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)

add_executable(mc-info mc-info/main.c mc-info/facts.c mc-info/text.c mc-info/unicode.c)
target_link_libraries(mc-info PRIVATE mc::loader)
target_link_options(mc-info PRIVATE LINKER:--enable-new-dtags) # so that LD_LIBRARY_PATH counts

if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY)
  add_library(mc_json INTERFACE)
  target_compile_definitions(mc_json INTERFACE HAVE_JSON)
  target_include_directories(mc_json SYSTEM INTERFACE ${CJSON_INCLUDE_DIR})
  target_link_libraries(mc_json INTERFACE ${CJSON_LIBRARY})
  target_sources(mc-info PRIVATE mc-info/json.c)
  target_link_libraries(mc-info PRIVATE mc_json)
else()
  message(STATUS "mc-info --json is off: cJSON was not found (libcjson-dev)")
endif()

mc_install_tool(mc-info)
