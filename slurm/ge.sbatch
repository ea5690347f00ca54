#!/bin/bash
# Grammatical evolution on whole nodes, with two ranks on each and an OpenMP thread on every CPU.
#
#   sbatch -A ACCOUNT -p PARTITION slurm/ge.sbatch [JOB.yaml|TABLE [OPTION...]]
#
# Submit it again to go on. OUT names the result's folder, and EVOWATT the program.
#SBATCH --job-name=evowatt-ge
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
out=${OUT:-run/ge}
(($#)) || set -- jobs/simulated_node.yaml

threads=$((SLURM_CPUS_ON_NODE * SLURM_JOB_NUM_NODES / SLURM_NTASKS))
export OMP_NUM_THREADS=$threads OMP_PLACES=threads OMP_PROC_BIND=close
export SLURM_PMIX_FENCE=ring # With the default, MPI_Init crashes now and then under Slurm 22.05.

# An island for each thread. A search that goes on keeps the islands that it has.
options=(--time 50m --out "$out")
compgen -G "$out/checkpoint*.h5" >/dev/null || options+=(--islands $((threads * SLURM_NTASKS)))

srun --mpi=pmix --kill-on-bad-exit=1 --cpus-per-task="$threads" --cpu-bind=threads \
    "$evowatt" fit "${options[@]}" "$@"
