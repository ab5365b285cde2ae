# The package mc_runtime. pip installs it; any other build leaves it in <build>/python.
if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
else()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_FOUND)
  message(STATUS "The Python module is off: it needs Python 3.10 or later, with its headers")
  return()
endif()
set(package ${PROJECT_BINARY_DIR}/python/mc_runtime)
set(MC_PYTHON ${Python_EXECUTABLE} PARENT_SCOPE)

# A loader with a name and a symbol version of its own. So neither it nor the system's can stand in
# for the other, whichever is loaded first, and each finds the adapters beside itself.
get_target_property(sources mc_loader SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/loader/)
add_library(mc_loader_python SHARED ${sources})
target_include_directories(mc_loader_python
  PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE $<TARGET_PROPERTY:mc_loader,INCLUDE_DIRECTORIES>)
target_compile_definitions(mc_loader_python
  PRIVATE LOADER_PRIVATE $<TARGET_PROPERTY:mc_loader,COMPILE_DEFINITIONS>)
target_link_libraries(mc_loader_python PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(mc_loader_python PRIVATE
  LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loader.map")
set_target_properties(mc_loader_python PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(mc_python MODULE ${sources})
target_compile_definitions(mc_python PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(mc_python PRIVATE -fexceptions -fno-plt) # PyTorch's errors pass through
target_link_libraries(mc_python PRIVATE
  mc_loader_python Python::Module Threads::Threads ${CMAKE_DL_LIBS})
# DT_RPATH, unlike DT_RUNPATH, comes before LD_LIBRARY_PATH.
target_link_options(mc_python PRIVATE LINKER:-z,nodelete LINKER:--disable-new-dtags)
set_target_properties(mc_python PROPERTIES
  OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)

if(MC_SANITIZE) # such a module loads only into an interpreter that preloads the sanitizer
  set_target_properties(mc_python mc_loader_python PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

foreach(adapter mc_adapter_native_cpu mc_adapter_opencl mc_adapter_cuda)
  if(TARGET ${adapter})
    list(APPEND adapters ${adapter})
  endif()
endforeach()
add_dependencies(mc_python ${adapters})

if(SKBUILD)
  install(TARGETS mc_python mc_loader_python DESTINATION mc_runtime COMPONENT python)
  install(TARGETS ${adapters}
    LIBRARY DESTINATION mc_runtime/mc-runtime COMPONENT python NAMELINK_SKIP)
  return()
endif()

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mc-runtime ${package}/mc-runtime SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS mc_runtime/*)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
