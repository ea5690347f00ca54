cmake_minimum_required(VERSION 3.20)
project(evowatt VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Power and energy models from monitoring logs, by evolution")

option(EVOWATT_OPENMP "Evaluate fitness on OpenMP threads" ON)
option(EVOWATT_WERROR "Treat warnings as errors" OFF)
option(EVOWATT_TESTS "Build the tests (needs cmocka)" ON)
set(EVOWATT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Once installed, it still finds libraries from modules, Spack or conda.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A result must not depend on where the compiler chooses to fuse a multiply and an add.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes)
add_compile_definitions(_GNU_SOURCE EVOWATT_VERSION="${PROJECT_VERSION}")
if(EVOWATT_WERROR)
  add_compile_options(-Werror)
endif()
if(EVOWATT_SANITIZE)
  add_compile_options(-fsanitize=${EVOWATT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EVOWATT_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

# In dependency order: a folder includes only those before it.
foreach(folder base expr model comm table telemetry grammar kernel fit island ge nn search report
               cli)
  add_subdirectory(src/${folder})
endforeach()

add_subdirectory(examples)
include(cmake/install.cmake)

if(EVOWATT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_executable(bench_library tests/bench/library.c)
  target_link_libraries(bench_library PRIVATE evowatt::evowatt)
endif()
