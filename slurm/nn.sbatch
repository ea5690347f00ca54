#!/bin/bash
# Neural networks, with a rank for each of the 20 species. With --ntasks=40, each has two islands.
#
#   sbatch -A ACCOUNT -p PARTITION slurm/nn.sbatch [JOB.yaml|TABLE [OPTION...]]
#
# Submit it again to go on. OUT names the result's folder, and EVOWATT the program.
#SBATCH --job-name=evowatt-nn
#SBATCH --ntasks=20
#SBATCH --cpus-per-task=1
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
(($#)) || set -- jobs/simulated_node.yaml

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=threads OMP_PROC_BIND=close
export SLURM_PMIX_FENCE=ring # With the default, MPI_Init crashes now and then under Slurm 22.05.

srun --mpi=pmix --kill-on-bad-exit=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=threads \
    "$evowatt" fit --method nn --time 50m --out "${OUT:-run/nn}" "$@"
