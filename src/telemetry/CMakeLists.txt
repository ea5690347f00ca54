evowatt_module(telemetry
  PUBLIC evowatt_base evowatt_table
  PRIVATE evowatt_model PkgConfig::GSL
)
include(sensors/sensors.cmake)
