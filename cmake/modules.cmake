# evowatt_module(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the static library evowatt_NAME from the C files in and under the current folder.
function(evowatt_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(evowatt_${name} STATIC ${sources})
  target_include_directories(evowatt_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(evowatt_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY EVOWATT_MODULES evowatt_${name})
endfunction()
