#!/bin/bash
# Records the Rodinia campaign on a node of its own, and aligns it into OUT.h5.
#
#   RODINIA=/path/to/rodinia_3.1 sbatch -A ACCOUNT -p PARTITION slurm/record_rodinia.sbatch [OPTION...]
#
# The options go to `evowatt record`, such as --pdu HOST. Submit it again to record the runs that
# are missing. OUT names the recordings' folder, CAMPAIGN another job file, and EVOWATT the program.
#SBATCH --job-name=evowatt-record
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --gres=gpu:1
#SBATCH --time=3:00:00
set -eu
evowatt=${EVOWATT:-$(command -v evowatt || echo build/evowatt)}
out=${OUT:-run/rodinia}
export RODINIA=${RODINIA:?the full path of a built Rodinia 3.1}
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$SLURM_CPUS_ON_NODE}

srun --ntasks-per-node=1 --cpus-per-task="$SLURM_CPUS_ON_NODE" \
    "$evowatt" record "${CAMPAIGN:-jobs/campaign_rodinia.yaml}" --out "$out" "$@"
"$evowatt" align "$out"/*.h5 --out "${out%/}.h5"
