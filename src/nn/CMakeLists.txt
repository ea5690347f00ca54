evowatt_module(nn PUBLIC evowatt_island PRIVATE PkgConfig::GSL)
