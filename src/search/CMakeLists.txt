evowatt_module(search PUBLIC evowatt_ge evowatt_nn evowatt_table)
