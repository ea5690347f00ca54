# A row per Hadoop job, with the 12 inputs and the target of the neural-network paper's Table 1.
# The logs are simulated: point the three entries at your own.
#   evowatt align jobs/align_hadoop.yaml --out hadoop.h5
logs:
  - logs/simulated_job_*.jhist # The job history server's files, in JSON.
  - logs/simulated_ganglia.xml # gmond's XML, appended at each poll.
  - logs/simulated_pdu.txt # `date +%s` and an snmpwalk of the Raritan PDU, in a loop.

# A Ganglia metric is the sum over hosts for bytes, and otherwise the mean.
columns:
  # The paper's "number of map and reduce instructions". Stock Ganglia counts no instructions, so
  # this counts tasks. With a gmetric of instructions a second, write: instructions * duration
  map_reduce_count: TOTAL_LAUNCHED_MAPS + TOTAL_LAUNCHED_REDUCES
  cpu_utilization: {formula: 100 - cpu_idle, unit: "%"}
  system_load: load_one
  memory_use: {formula: 100 * (1 - mem_free / mem_total), unit: "%"}
  map_read: {formula: "`map.FILE_BYTES_READ` / 1e9", unit: GB}
  reduce_read: {formula: "`reduce.FILE_BYTES_READ` / 1e9", unit: GB}
  map_write: {formula: "`map.FILE_BYTES_WRITTEN` / 1e9", unit: GB}
  reduce_write: {formula: "`reduce.FILE_BYTES_WRITTEN` / 1e9", unit: GB}
  reduce_shuffle: {formula: REDUCE_SHUFFLE_BYTES / 1e9, unit: GB}
  network: {formula: 8 * (bytes_in + bytes_out) / 1e9, unit: Gbit/s}
  file_size: {formula: HDFS_BYTES_READ / 1e9, unit: GB}
  job_duration: {formula: duration / 3600, unit: h}
  energy: activePower.kWh # The inlets' watts, integrated over the job.
