#!/bin/bash
# Strong and weak scaling on 1, 2, 4 ... and all of the allocation's nodes, for fixed generations.
# The strong study has an island for each CPU of all nodes; the weak one, for each CPU in use.
#
#   sbatch -A ACCOUNT -p PARTITION slurm/scaling.sbatch [JOB.yaml|TABLE [OPTION...]]
#
# The tables go to the job's log, and to OUT/strong.csv and OUT/weak.csv. STUDIES=strong or
# STUDIES=weak runs one of them, and EVOWATT names the program.
#SBATCH --job-name=evowatt-scaling
#SBATCH --nodes=2-8
#SBATCH --exclusive
#SBATCH --time=1:00:00
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
out=${OUT:-run/scaling-$SLURM_JOB_ID}
(($#)) || set -- jobs/simulated_node.yaml

ranks_per_node=2 # As an #SBATCH option, it would cap the range of nodes.
threads=$((SLURM_CPUS_ON_NODE / ranks_per_node))
export OMP_NUM_THREADS=$threads OMP_PLACES=threads OMP_PROC_BIND=close
export SLURM_PMIX_FENCE=ring # With the default, MPI_Init crashes now and then under Slurm 22.05.

sizes=()
for ((nodes = 1; nodes < SLURM_JOB_NUM_NODES; nodes *= 2)); do
    sizes+=("$nodes")
done
sizes+=("$SLURM_JOB_NUM_NODES")

for study in ${STUDIES:-strong weak}; do
    for nodes in "${sizes[@]}"; do
        filled=$SLURM_JOB_NUM_NODES
        [[ $study == strong ]] || filled=$nodes
        # The long --time overrides a job file's, so that the generations end each run.
        srun --mpi=pmix --kill-on-bad-exit=1 --nodes="$nodes" --ntasks=$((nodes * ranks_per_node)) \
            --cpus-per-task="$threads" --cpu-bind=threads "$evowatt" fit --generations 20000 --time 1000h \
            --islands $((filled * ranks_per_node * threads)) --out "$out/$study-$nodes" "$@" >/dev/null
    done
    "$evowatt" scale "$out/$study"-*
    "$evowatt" scale "$out/$study"-* --csv >"$out/$study.csv"
done
