#!/bin/bash
# The same search from ten seeds, to see how far its model and its error depend on chance.
#
#   sbatch -A ACCOUNT -p PARTITION slurm/seeds.sbatch [JOB.yaml|TABLE [OPTION...]]
#
# Each result is in OUT/SEED; `evowatt report OUT/*` compares them. EVOWATT names the program.
#SBATCH --job-name=evowatt-seeds
#SBATCH --array=1-10
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
seed=$SLURM_ARRAY_TASK_ID
(($#)) || set -- jobs/simulated_node.yaml

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=threads OMP_PROC_BIND=close
srun --mpi=none --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=threads \
    "$evowatt" fit --time 50m --seed "$seed" --out "${OUT:-run/seeds}/$seed" "$@"
