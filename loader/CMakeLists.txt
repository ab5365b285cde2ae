file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} layers/*.c)
add_library(mc_loader SHARED
  adapter.c device.c discovery.c dispatch.c error.c library.c log.c rank.c search.c selection.c
  status.c table.c words.c ${layers})
add_library(mc::loader ALIAS mc_loader)

target_include_directories(mc_loader
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(mc_loader PRIVATE LOADER_VERSION="${PROJECT_VERSION}")
target_link_libraries(mc_loader PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The loader is to stay small, and only these two have to be fast.
target_compile_options(mc_loader PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os>)
set_property(SOURCE dispatch.c layers/tree.c APPEND PROPERTY COMPILE_OPTIONS -O2)

# nodelete: adapters, fork handlers and thread destructors point into the loader after dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(mc_loader PRIVATE LINKER:-z,nodelete "LINKER:--version-script=${exports}")
set_target_properties(mc_loader PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME loader LINK_DEPENDS ${exports})
