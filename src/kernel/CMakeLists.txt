file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(evowatt_kernel STATIC ${sources})
target_link_libraries(evowatt_kernel PUBLIC evowatt_expr PRIVATE PkgConfig::SLEEF)

# vector/ is compiled once for each instruction set.
file(GLOB vector_sources CONFIGURE_DEPENDS vector/*.c)
function(kernel_variant name)
  add_library(kernel_${name} OBJECT ${vector_sources})
  target_compile_definitions(kernel_${name} PRIVATE KERNEL_VARIANT=${name})
  # Where indirect jumps are not predicted, as in many virtual machines, a jump table makes the
  # accumulator machine 2.5 times slower.
  target_compile_options(kernel_${name} PRIVATE -fno-jump-tables ${ARGN})
  target_link_libraries(kernel_${name} PRIVATE evowatt_expr PkgConfig::SLEEF)
  target_sources(evowatt_kernel PRIVATE $<TARGET_OBJECTS:kernel_${name}>)
endfunction()

kernel_variant(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  kernel_variant(avx2 -mavx2 -mfma)
  kernel_variant(avx512 -mavx512f -mavx2 -mfma)
endif()
