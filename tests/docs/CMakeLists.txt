# These read the source tree, so one preset is enough.
if(MC_SANITIZE)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

if(TARGET reference)
  add_test(NAME docs.contracts COMMAND ${here}/contracts.sh)
endif()
foreach(name excerpts lists names)
  add_test(NAME docs.${name} COMMAND ${here}/${name}.sh)
endforeach()

find_program(MC_PYTHON3 python3)
if(MC_PYTHON3)
  add_test(NAME docs.links COMMAND ${here}/links.sh ${MC_PYTHON3} ${CMAKE_CURRENT_BINARY_DIR}/lychee)
  set_tests_properties(docs.links PROPERTIES LABELS network)
endif()
