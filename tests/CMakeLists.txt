include(${PROJECT_SOURCE_DIR}/scripts/cmake/testing.cmake)

# The doubles come first: other folders use their target and MC_DOUBLES_ENVIRONMENT.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
if(doubles IN_LIST folders)
  list(PREPEND folders doubles)
  list(REMOVE_DUPLICATES folders)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
