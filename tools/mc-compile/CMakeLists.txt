# Users' builds run this tool, so it exists whatever MC_BUILD_TOOLS says.
add_executable(mc-compile host.c includes.c main.c output.c rehearsal.c request.c targets.c)
add_executable(mc::compile ALIAS mc-compile)
target_link_libraries(mc-compile PRIVATE mc::loader mc::kit ${CMAKE_DL_LIBS})
set_property(TARGET mc-compile PROPERTY EXPORT_NAME compile)

if(MC_INSTALL_DEVELOPMENT)
  mc_install_tool(mc-compile EXPORT mc-runtime)
  install(FILES mc-compile.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
elseif(NOT BUILD_TESTING)
  set_property(TARGET mc-compile PROPERTY EXCLUDE_FROM_ALL ON)
endif()
