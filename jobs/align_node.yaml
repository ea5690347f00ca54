# Three logs of one simulated CPU+GPU node, each on its own clock, as one table.
#   evowatt align jobs/align_node.yaml --out node.h5
period: 1s
zone: Europe/Madrid # nvidia-smi, and the times below, are local.

logs:
  # nvidia-smi --query-gpu=timestamp,utilization.gpu,power.draw --format=csv -lms 500
  - file: logs/simulated_nvidia_smi.csv

  # A wall meter's log: epoch seconds and tenths of a watt, without a header.
  - file: logs/simulated_meter.csv
    series:
      column2: {name: wall_w, unit: W, scale: 0.1, kind: mean}

  # perf stat -a -I 500 -x, -e instructions,power/energy-pkg/
  # Its times count from its own start, which correlation with the meter finds.
  - file: logs/simulated_perf.csv
    offset: auto
    match: [cpu_w, wall_w]
    series:
      power/energy-pkg/: cpu_w

derived:
  other_w: {formula: wall_w - cpu_w - `power.draw`, unit: W}

workloads:
  - {name: lud, from: 2024-03-14 11:00:05, to: 2024-03-14 11:00:30}
  - {name: hotspot, from: 2024-03-14 11:00:30, to: 2024-03-14 11:00:55}
