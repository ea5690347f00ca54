evowatt_module(expr PUBLIC evowatt_base)
# For the evaluator, as in the kernel.
target_compile_options(evowatt_expr PRIVATE -fno-jump-tables)
