file(GLOB examples CONFIGURE_DEPENDS */CMakeLists.txt)
# These are projects of their own, which the tests build against an installation.
list(FILTER examples EXCLUDE REGEX "/(adapter|ahead_of_time)/CMakeLists.txt$")
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
