evowatt_module(telemetry
  PUBLIC evowatt_base evowatt_table
  PRIVATE evowatt_expr PkgConfig::GSL PkgConfig::JANSSON
)
include(sensors/sensors.cmake OPTIONAL)
