# The paper's staged model on the simulated node: a CPU model, a GPU model, then the node from
# those two and the other metrics. `evowatt predict --parts` gives the power of each device.
table: ../inputs/simulated_node.h5
time: 9s
stages:
  - target: cpu_w
    inputs: [cpu_util, cpu_mhz, cpu_volt, cpu_temp, llc_misses, context_switches]
  - target: gpu_w
    inputs: [gpu_util, gpu_mhz, gpu_mem_util]
  - target: node_w
    inputs: [fan_rpm, net_bytes]
    require-stages: true
