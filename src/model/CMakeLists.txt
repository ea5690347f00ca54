evowatt_module(model PUBLIC evowatt_expr PkgConfig::JANSSON)
target_include_directories(evowatt_model PUBLIC ${PROJECT_SOURCE_DIR}/include)

# libevowatt takes from the static modules only what library.c reaches.
add_library(libevowatt SHARED library.c)
add_library(evowatt::evowatt ALIAS libevowatt)
target_link_libraries(libevowatt PRIVATE evowatt_model)
target_link_options(libevowatt PRIVATE LINKER:--as-needed)
target_include_directories(libevowatt INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(libevowatt PROPERTIES
  OUTPUT_NAME evowatt
  EXPORT_NAME evowatt
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
