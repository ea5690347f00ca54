evowatt_module(table PUBLIC evowatt_base PRIVATE HDF5::HDF5)
# Its vectors pass only between inlined functions.
set_source_files_properties(decimals.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
