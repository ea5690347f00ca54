evowatt_module(search PUBLIC evowatt_ge evowatt_table)
