evowatt_module(model PUBLIC evowatt_expr PkgConfig::JANSSON)
