# Each fuzz_NAME.c is a harness. It links to libFuzzer in the build that `run` makes, and in any
# other to replay.c, as a test over its seeds and regressions.
get_property(modules GLOBAL PROPERTY EVOWATT_MODULES)
add_library(fuzz_support OBJECT fuzz.c)
target_link_libraries(fuzz_support PUBLIC test_support ${modules} HDF5::HDF5)

# Tracing the arithmetic would only slow the fuzzer down.
if(EVOWATT_SANITIZE MATCHES fuzzer)
  set_property(TARGET kernel_baseline evowatt_fit APPEND PROPERTY COMPILE_OPTIONS
               -fno-sanitize=fuzzer-no-link)
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "^fuzz_(.+)\\.c$" "\\1" name ${source})
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  if(EVOWATT_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    file(GLOB regressions CONFIGURE_DEPENDS regressions/${name})
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} seeds/${name} ${regressions}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endforeach()

# For the build that `races` makes.
add_library(glib_locks OBJECT EXCLUDE_FROM_ALL glib_locks.c)
target_link_libraries(glib_locks PRIVATE PkgConfig::GLIB)
foreach(function mutex_lock mutex_unlock cond_wait cond_wait_until atomic_rc_box_release_full)
  target_link_options(glib_locks INTERFACE -Wl,--wrap=g_${function})
endforeach()
if(EVOWATT_SANITIZE STREQUAL thread)
  target_link_libraries(evowatt PRIVATE glib_locks)
  target_link_libraries(test_telemetry_sensors PRIVATE glib_locks)
endif()
