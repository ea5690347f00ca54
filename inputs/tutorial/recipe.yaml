# Aligns the tutorial's two simulated logs, which simulate_logs.py wrote.
logs: [simulated_nvidia_smi.csv, simulated_meter.csv]
zone: UTC
period: 1s
columns:
  gpu_util: utilization.gpu
  mem_util: utilization.memory
  sm_mhz: clocks.current.sm
  mem_used: memory.used
  node_w: power
workloads:
  - {name: idle, from: 2026-03-02 09:00:00, to: 2026-03-02 09:01:00}
  - {name: gemm, from: 2026-03-02 09:01:00, to: 2026-03-02 09:02:00}
  - {name: stream, from: 2026-03-02 09:02:00, to: 2026-03-02 09:03:00}
  - {name: fft, from: 2026-03-02 09:03:00, to: 2026-03-02 09:04:00}
  - {name: sort, from: 2026-03-02 09:04:00, to: 2026-03-02 09:05:00}
  - {name: stencil, from: 2026-03-02 09:05:00, to: 2026-03-02 09:06:00}
  - {name: spmv, from: 2026-03-02 09:06:00, to: 2026-03-02 09:07:00}
  - {name: nbody, from: 2026-03-02 09:07:00, to: 2026-03-02 09:08:00}
