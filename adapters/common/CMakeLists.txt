file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(mc_kit STATIC ${sources})
add_library(mc::kit ALIAS mc_kit)
set_target_properties(mc_kit PROPERTIES EXPORT_NAME kit)
target_include_directories(mc_kit PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>")
target_compile_definitions(mc_kit INTERFACE _GNU_SOURCE)
target_link_libraries(mc_kit PUBLIC $<BUILD_INTERFACE:Threads::Threads> $<INSTALL_INTERFACE:pthread>)

mc_embed(mc_kit kit_kernel_header ${PROJECT_SOURCE_DIR}/include/mc/kernel.h FLATTEN)
mc_embed(mc_kit kit_scanner_checks program/scanner/checks.h FLATTEN)

file(GLOB_RECURSE kernel_texts CONFIGURE_DEPENDS algorithms/*.kernel.h)
foreach(text IN LISTS kernel_texts)
  get_filename_component(name ${text} NAME_WE)
  mc_embed(mc_kit kit_${name}_kernels ${text} FLATTEN)
endforeach()
