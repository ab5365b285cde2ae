find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)

add_executable(mc-info mc-info/main.c mc-info/facts.c mc-info/text.c mc-info/unicode.c)
target_link_libraries(mc-info PRIVATE mc::loader)

if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY)
  target_sources(mc-info PRIVATE mc-info/json.c)
  target_compile_definitions(mc-info PRIVATE HAVE_JSON)
  target_include_directories(mc-info SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
  target_link_libraries(mc-info PRIVATE ${CJSON_LIBRARY})
else()
  message(STATUS "mc-info --json is off: cJSON was not found (libcjson-dev)")
endif()

mc_install_tool(mc-info)
