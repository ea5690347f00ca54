evowatt_module(expr PUBLIC evowatt_base)
