evowatt_module(fit PUBLIC evowatt_kernel evowatt_model evowatt_comm PRIVATE PkgConfig::GSL)
