# One formula for the whole simulated node, from its counters.
table: ../inputs/simulated_node.h5
target: node_w
exclude: [cpu_w, gpu_w]
time: 5s
