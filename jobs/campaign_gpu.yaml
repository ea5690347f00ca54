# Nine workloads that each load one part of an NVIDIA GPU. The kernels compile for sm_90, and have
# not yet been run on a GPU.
#     nvcc -O2 -arch=native inputs/gpu_workloads.cu -o build/gpu_workloads
#     evowatt record jobs/campaign_gpu.yaml --out run/gpu
period: 500ms
sensors: [nvml, gpm]
idle: 5s
workloads:
  fp32: ../build/gpu_workloads fp32 20
  fp64: ../build/gpu_workloads fp64 20
  integer: ../build/gpu_workloads integer 20
  tensor: ../build/gpu_workloads tensor 20
  stream: ../build/gpu_workloads stream 20
  gather: ../build/gpu_workloads gather 20
  stencil: ../build/gpu_workloads stencil 20
  mixed: ../build/gpu_workloads mixed 20
  bursts: ../build/gpu_workloads bursts 20
