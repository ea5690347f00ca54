evowatt_module(grammar PUBLIC evowatt_expr)

# Embeds grammars/*.bnf, so that the installed program needs no files.
file(GLOB grammars CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grammars/*.bnf)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${grammars})
set(entries "")
foreach(path ${grammars})
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND entries "{\"${name}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in.inc CONTENT "${entries}")
target_include_directories(evowatt_grammar PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
