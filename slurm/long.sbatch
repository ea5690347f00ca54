#!/bin/bash
# 150 hours of search in allocations of up to 24, on as many of four nodes as are free each time.
# The job requeues itself when its time runs out, when it is warned and when it loses a rank.
#
#   sbatch -A ACCOUNT -p PARTITION slurm/long.sbatch [JOB.yaml|TABLE [OPTION...]]
#
# OUT names the result's folder, and EVOWATT the program. scancel ends it for good.
#SBATCH --job-name=evowatt-long
#SBATCH --nodes=1-4
#SBATCH --exclusive
#SBATCH --time=24:00:00
#SBATCH --time-min=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
out=${OUT:-run/long}
most_nodes=4
most_failures=3
(($#)) || set -- jobs/simulated_node.yaml

ranks_per_node=2 # As an #SBATCH option, it would cap the range of nodes.
threads=$((SLURM_CPUS_ON_NODE / ranks_per_node))
export OMP_NUM_THREADS=$threads OMP_PLACES=threads OMP_PROC_BIND=close
export SLURM_PMIX_FENCE=ring # With the default, MPI_Init crashes now and then under Slurm 22.05.

# An island for each thread of the largest allocation. A search that goes on keeps its islands.
options=(--time 150h --out "$out")
most_nodes=$((SLURM_JOB_NUM_NODES > most_nodes ? SLURM_JOB_NUM_NODES : most_nodes))
compgen -G "$out/checkpoint*.h5" >/dev/null || options+=(--islands $((SLURM_CPUS_ON_NODE * most_nodes)))

status=0
srun --mpi=pmix --kill-on-bad-exit=1 --ntasks=$((ranks_per_node * SLURM_JOB_NUM_NODES)) \
    --cpus-per-task="$threads" --cpu-bind=threads "$evowatt" fit "${options[@]}" "$@" || status=$?

# 0: finished. 2: bad input. 75: stopped and saved. Anything else is tried a few times in a row.
failures=$out/failures-$SLURM_JOB_ID
case $status in
0 | 2 | 75) rm -f "$failures" ;;
*) echo "$(date -u +%FT%TZ) exit $status" >>"$failures" ;;
esac
if ((status == 75)) || [[ -e $failures && $(wc -l <"$failures") -le $most_failures ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
