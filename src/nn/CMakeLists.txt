evowatt_module(nn PUBLIC evowatt_island PRIVATE PkgConfig::GSL)

# tests/bench/network_passes.py builds and loads this.
add_library(network_passes MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/network_passes.c)
target_compile_definitions(network_passes PRIVATE KERNEL_VARIANT=native)
target_compile_options(network_passes PRIVATE -march=native)
target_link_libraries(network_passes PRIVATE evowatt_kernel PkgConfig::SLEEF)
