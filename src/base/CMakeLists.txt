evowatt_module(base PUBLIC PkgConfig::GLIB m)
target_include_directories(evowatt_base SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
