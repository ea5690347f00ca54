# The ten Rodinia runs of the grammatical-evolution paper's Table 1: CUDA, OpenMP, and both at once.
# RODINIA is the full path of a built Rodinia 3.1, with its data. slurm/record_rodinia.sbatch runs it:
#     RODINIA=$HOME/rodinia_3.1 OMP_NUM_THREADS=24 evowatt record jobs/campaign_rodinia.yaml --out run/rodinia
# The table gives the CUDA arguments (100 to 246 s each on a K80). The OpenMP runs take the same
# sizes. Rodinia has no OpenMP gaussian, so lud is its partner on the CPU.
period: 1s
repeats: 1
idle: 30s
time: 5m # Some of these sizes take hours on a CPU.
workloads:
  gaussian_cuda: &gaussian_cuda
    cd "${RODINIA:?}/cuda/gaussian" && ./gaussian -q -t -s 8000
  hotspot_cuda: &hotspot_cuda
    cd "${RODINIA:?}/cuda/hotspot" && ./hotspot 512 2 2500000 ../../data/hotspot/temp_512 ../../data/hotspot/power_512 output.out
  hotspot3D_cuda: &hotspot3D_cuda
    cd "${RODINIA:?}/cuda/hotspot3D" && ./3D 512 8 3000 ../../data/hotspot3D/power_512x8 ../../data/hotspot3D/temp_512x8 output.out
  lud_cuda: &lud_cuda
    cd "${RODINIA:?}/cuda/lud" && ./cuda/lud_cuda -s 32768
  myocyte_cuda: &myocyte_cuda
    cd "${RODINIA:?}/cuda/myocyte" && ./myocyte.out 200 200 0
  particlefilter_cuda: &particlefilter_cuda
    cd "${RODINIA:?}/cuda/particlefilter" && ./particlefilter_float -x 128 -y 128 -z 10 -np 1500000
  pathfinder_cuda: &pathfinder_cuda
    cd "${RODINIA:?}/cuda/pathfinder" && ./pathfinder 6500000 100 20 >/dev/null
  srad_v1_cuda: &srad_v1_cuda
    cd "${RODINIA:?}/cuda/srad/srad_v1" && ./srad 2000 2 10000 10000
  srad_v2_cuda: &srad_v2_cuda
    cd "${RODINIA:?}/cuda/srad/srad_v2" && ./srad 16384 8192 0 127 0 127 0.5 150
  streamcluster_cuda: &streamcluster_cuda
    cd "${RODINIA:?}/cuda/streamcluster" && ./sc_gpu 10 20 256 2091008 2091008 1000 none output.txt 1

  hotspot_openmp: &hotspot_openmp
    cd "${RODINIA:?}/openmp/hotspot" && ./hotspot 512 512 2500000 "${OMP_NUM_THREADS:?}" ../../data/hotspot/temp_512 ../../data/hotspot/power_512 output.out
  hotspot3D_openmp: &hotspot3D_openmp
    cd "${RODINIA:?}/openmp/hotspot3D" && ./3D 512 8 3000 ../../data/hotspot3D/power_512x8 ../../data/hotspot3D/temp_512x8 output.out
  lud_openmp: &lud_openmp
    cd "${RODINIA:?}/openmp/lud" && ./omp/lud_omp -n "${OMP_NUM_THREADS:?}" -s 32768
  myocyte_openmp: &myocyte_openmp
    cd "${RODINIA:?}/openmp/myocyte" && ./myocyte.out 200 200 0 "${OMP_NUM_THREADS:?}"
  particlefilter_openmp: &particlefilter_openmp
    cd "${RODINIA:?}/openmp/particlefilter" && ./particle_filter -x 128 -y 128 -z 10 -np 1500000
  pathfinder_openmp: &pathfinder_openmp
    cd "${RODINIA:?}/openmp/pathfinder" && ./pathfinder 6500000 100 >/dev/null
  srad_v1_openmp: &srad_v1_openmp
    cd "${RODINIA:?}/openmp/srad/srad_v1" && ./srad 2000 2 10000 10000 "${OMP_NUM_THREADS:?}"
  srad_v2_openmp: &srad_v2_openmp
    cd "${RODINIA:?}/openmp/srad/srad_v2" && ./srad 16384 8192 0 127 0 127 "${OMP_NUM_THREADS:?}" 0.5 150
  streamcluster_openmp: &streamcluster_openmp
    cd "${RODINIA:?}/openmp/streamcluster" && ./sc_omp 10 20 256 2091008 2091008 1000 none output.txt "${OMP_NUM_THREADS:?}"

  gaussian_both: [*gaussian_cuda, *lud_openmp]
  hotspot_both: [*hotspot_cuda, *hotspot_openmp]
  hotspot3D_both: [*hotspot3D_cuda, *hotspot3D_openmp]
  lud_both: [*lud_cuda, *lud_openmp]
  myocyte_both: [*myocyte_cuda, *myocyte_openmp]
  particlefilter_both: [*particlefilter_cuda, *particlefilter_openmp]
  pathfinder_both: [*pathfinder_cuda, *pathfinder_openmp]
  srad_v1_both: [*srad_v1_cuda, *srad_v1_openmp]
  srad_v2_both: [*srad_v2_cuda, *srad_v2_openmp]
  streamcluster_both: [*streamcluster_cuda, *streamcluster_openmp]
