evowatt_module(report PUBLIC evowatt_search evowatt_telemetry)
evowatt_embed(evowatt_report page.css page.js)
