evowatt_module(ge PUBLIC evowatt_island evowatt_grammar PRIVATE PkgConfig::GSL)
