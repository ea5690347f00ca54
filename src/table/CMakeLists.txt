evowatt_module(table PUBLIC evowatt_base PRIVATE HDF5::HDF5)
