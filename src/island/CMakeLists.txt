evowatt_module(island PUBLIC evowatt_fit threads)
