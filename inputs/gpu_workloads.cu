/* Workloads that each load one part of an NVIDIA GPU, in steps from a quarter of it to all of it.
 *
 *     nvcc -O2 -arch=native gpu_workloads.cu -o gpu_workloads
 *     ./gpu_workloads fp32 20
 */
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_fp16.h>
#include <mma.h>
#include <thread>

constexpr int THREADS = 1024, ROUNDS = 1 << 15, CHAINS = 8, STEPS = 4;
constexpr size_t VALUES = size_t{1} << 28; /* 1 GiB, far more than any cache holds. */

__device__ unsigned scramble(unsigned x)
{
    x = (x ^ x >> 16) * 0x45d9f3bU;
    return x ^ x >> 15;
}

__device__ size_t thread_number()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

/* Power depends on how many bits flip, so the data is random and the arithmetic chaotic. */
__global__ void fill(float *data)
{
    for (size_t i = thread_number(); i < VALUES; i += size_t{gridDim.x} * blockDim.x)
        data[i] = scramble(scramble(i)) * 0x1p-32f;
}

template <typename Number> __device__ Number seed(float x)
{
    return x;
}

template <> __device__ unsigned seed(float x)
{
    return __float_as_uint(x);
}

template <typename Number> __device__ Number advance(Number x)
{
    return x * x - Number(1.9f);
}

template <> __device__ unsigned advance(unsigned x)
{
    return scramble(x) + 1;
}

template <typename Number> __global__ void arithmetic(float *data)
{
    Number chains[CHAINS], sum = 0;
    for (int c = 0; c < CHAINS; c++)
        chains[c] = seed<Number>(data[thread_number() * CHAINS + c]);
    for (int round = 0; round < ROUNDS; round++)
        for (int c = 0; c < CHAINS; c++)
            chains[c] = advance(chains[c]);
    for (int c = 0; c < CHAINS; c++)
        sum += chains[c];
    data[VALUES - 1 - thread_number()] = float(sum);
}

__global__ __launch_bounds__(THREADS) void tensor(float *data)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> product;
    for (int i = 0; i < a.num_elements; i++) {
        a.x[i] = data[thread_number() * 32 + i] - 0.5f;
        b.x[i] = data[thread_number() * 32 + 16 + i] - 0.5f;
    }
    fill_fragment(product, 0);
    for (int round = 0; round < ROUNDS; round++)
        mma_sync(product, a, b, product);
    float sum = 0;
    for (int i = 0; i < product.num_elements; i++)
        sum += product.x[i];
    data[VALUES - 1 - thread_number()] = sum;
}

__global__ void stream(float *data)
{
    float4 *wide = reinterpret_cast<float4 *>(data);
    for (size_t i = thread_number(); i < VALUES / 8; i += size_t{gridDim.x} * blockDim.x)
        wide[VALUES / 8 + i] = wide[i];
}

__global__ void gather(float *data)
{
    float sum = 0;
    for (unsigned round = 0; round < 512; round++)
        sum += data[scramble(thread_number() * 512 + round) % (VALUES / 2)];
    data[VALUES - 1 - thread_number()] = sum;
}

__global__ void stencil(float *data)
{
    constexpr size_t WIDTH = 8192;
    for (size_t i = WIDTH + thread_number(); i < VALUES / 2 - WIDTH;
         i += size_t{gridDim.x} * blockDim.x) {
        float heat = (data[i - 1] + data[i + 1] + data[i - WIDTH] + data[i + WIDTH]) / 4;
        for (int round = 0; round < 32; round++)
            heat = advance(heat);
        data[VALUES / 2 + i] = heat;
    }
}

static const struct {
    const char *name;
    void (*kernels[2])(float *);
    int pause_ms;
} workloads[] = {{"fp32", {arithmetic<float>}, 0},
                 {"fp64", {arithmetic<double>}, 0},
                 {"integer", {arithmetic<unsigned>}, 0},
                 {"tensor", {tensor}, 0},
                 {"stream", {stream}, 0},
                 {"gather", {gather}, 0},
                 {"stencil", {stencil}, 0},
                 {"mixed", {tensor, arithmetic<double>}, 0},
                 {"bursts", {arithmetic<float>, stream}, 3}};

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "gpu_workloads: %s\n", cudaGetErrorString(status));
    exit(1);
}

int main(int argc, char **argv)
{
    using clock = std::chrono::steady_clock;
    for (const auto &workload : workloads) {
        if (argc != 3 || strcmp(argv[1], workload.name) != 0)
            continue;
        int processors;
        float *data;
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
        check(cudaMalloc(&data, VALUES * sizeof *data));
        fill<<<processors, THREADS>>>(data);
        for (int step = 1; step <= STEPS; step++) {
            auto end = clock::now() + std::chrono::duration<double>(atof(argv[2]) / STEPS);
            while (clock::now() < end) {
                for (auto kernel : workload.kernels)
                    if (kernel)
                        kernel<<<processors * step / STEPS, THREADS>>>(data);
                check(cudaGetLastError());
                check(cudaDeviceSynchronize());
                std::this_thread::sleep_for(std::chrono::milliseconds(workload.pause_ms));
            }
        }
        return 0;
    }
    fputs("Usage: gpu_workloads NAME SECONDS, where NAME is one of:", stderr);
    for (const auto &workload : workloads)
        fprintf(stderr, " %s", workload.name);
    fputc('\n', stderr);
    return 2;
}
