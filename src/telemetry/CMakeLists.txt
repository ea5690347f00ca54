evowatt_module(telemetry
  PUBLIC evowatt_base evowatt_table
  PRIVATE evowatt_model PkgConfig::GSL threads
)
include(sensors/sensors.cmake)
