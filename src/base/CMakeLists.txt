evowatt_module(base PUBLIC PkgConfig::GLIB m PRIVATE PkgConfig::YAML)
target_include_directories(evowatt_base SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
