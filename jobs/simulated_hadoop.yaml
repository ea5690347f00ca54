# The default network search on the simulated Hadoop jobs.
table: ../inputs/simulated_hadoop.csv
target: energy_kwh
method: nn
time: 5s
