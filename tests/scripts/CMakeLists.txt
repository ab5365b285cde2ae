add_test(NAME scripts.packages
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh ${PROJECT_SOURCE_DIR}/scripts/common.sh)
