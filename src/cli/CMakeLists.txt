file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(evowatt ${sources})
set_target_properties(evowatt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(evowatt PRIVATE
  evowatt_base
  evowatt_table
)
install(TARGETS evowatt)
