pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC evowatt_base PkgConfig::CMOCKA)

# tests/FOLDER/test_NAME.c tests src/FOLDER.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${sources})
  string(REGEX MATCH "^(.+)/test_(.+)\\.c$" _ ${source})
  set(name ${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support evowatt_${CMAKE_MATCH_1})
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

set_tests_properties(search_checkpoint table_damage PROPERTIES ENVIRONMENT
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/damaged_hdf5.supp)

add_subdirectory(fuzz)
