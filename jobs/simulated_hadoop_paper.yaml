# The network paper's method on the simulated Hadoop jobs, with the values of its Table 2 written
# out. `mpirun -np 20` gives each species a rank.
table: ../inputs/simulated_hadoop.csv
target: energy_kwh
method: nn
preset: paper
holdout: 0.3
population: 100
generations: 100
stop-fitness: 0.99
intra-crossover: 0.9
inter-crossover: 0.01
weight-mutation: 0.015
weight-range: 0.5
weight-cap: 1
connection-mutation: 0.01
replacement: 0.05
speciation: on
