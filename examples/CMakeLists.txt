# Builds inside evowatt's own tree, or alone against an installed libevowatt.
cmake_minimum_required(VERSION 3.20)
project(evowatt_examples LANGUAGES C)

if(NOT TARGET evowatt::evowatt)
  find_package(evowatt 0.1 REQUIRED)
endif()

add_executable(pick_clock pick_clock.c)
target_link_libraries(pick_clock PRIVATE evowatt::evowatt)
