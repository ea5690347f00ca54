/* Stands in for libnvidia-ml.so.1, with the layouts of nvml.h written out afresh.
 *
 * GPU 0 is recent and draws 300 W. GPU 1 is a K80 at 100 W, with no energy counter and no GPM.
 * FAKE_NVML=lost loses GPU 1 after a second; FAKE_NVML=hang makes it block then. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SUCCESS, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, GPU_IS_LOST = 15 };

static int gpus[2];
static double started_s;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((constructor)) static void note_start(void)
{
    started_s = now_s();
}

static int answer(const int *gpu, unsigned *out, unsigned recent, unsigned old)
{
    const char *fault = getenv("FAKE_NVML");
    if (gpu != gpus && fault && now_s() > started_s + 1) {
        if (strcmp(fault, "hang") == 0)
            sleep(600);
        return GPU_IS_LOST;
    }
    *out = gpu == gpus ? recent : old;
    return SUCCESS;
}

int nvmlInit_v2(void)
{
    return SUCCESS;
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

const char *nvmlErrorString(int status)
{
    return status == GPU_IS_LOST ? "GPU is lost" : "Invalid Argument";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 2;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, int **gpu)
{
    *gpu = &gpus[index];
    return SUCCESS;
}

int nvmlDeviceGetPowerUsage(const int *gpu, unsigned *power_mw)
{
    return answer(gpu, power_mw, 300000, 100000);
}

int nvmlDeviceGetTemperature(const int *gpu, int sensor, unsigned *degrees)
{
    return sensor == 0 ? answer(gpu, degrees, 70, 50) : INVALID_ARGUMENT;
}

int nvmlDeviceGetClockInfo(const int *gpu, int domain, unsigned *clock_mhz)
{
    static const unsigned graphics_sm_memory_video[] = {1900, 1980, 2619, 1500};
    return answer(gpu, clock_mhz, graphics_sm_memory_video[domain], 800);
}

int nvmlDeviceGetUtilizationRates(const int *gpu, unsigned *percent)
{
    percent[1] = 20;
    return answer(gpu, percent, 90, 10);
}

int nvmlDeviceGetPerformanceState(const int *gpu, unsigned *state)
{
    return answer(gpu, state, 0, 8);
}

int nvmlDeviceGetTotalEnergyConsumption(const int *gpu, unsigned long long *energy_mj)
{
    *energy_mj = 5000000000000ULL + (unsigned long long)((now_s() - started_s) * 300000);
    return gpu == gpus ? SUCCESS : NOT_SUPPORTED;
}

typedef struct {
    unsigned fieldId, scopeId;
    long long timestamp, latencyUsec;
    int valueType, nvmlReturn;
    unsigned long long value;
} field;

int nvmlDeviceGetFieldValues(const int *gpu, int count, field *fields)
{
    for (int i = 0; i < count; i++) {
        fields[i].nvmlReturn = gpu == gpus && fields[i].fieldId == 186 ? SUCCESS : NOT_SUPPORTED;
        fields[i].valueType = 1;
        fields[i].value = 310000;
    }
    return SUCCESS;
}

int nvmlGpmQueryDeviceSupport(const int *gpu, unsigned *version_then_supported)
{
    version_then_supported[1] = gpu == gpus;
    return version_then_supported[0] == 1 ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlGpmSampleAlloc(double **sample)
{
    *sample = calloc(1, sizeof **sample);
    return SUCCESS;
}

int nvmlGpmSampleFree(double *sample)
{
    free(sample);
    return SUCCESS;
}

int nvmlGpmSampleGet(const int *gpu, double *sample)
{
    *sample = now_s();
    return gpu == gpus ? SUCCESS : NOT_SUPPORTED;
}

typedef struct {
    unsigned version, numMetrics;
    const double *sample1, *sample2;
    struct {
        unsigned metricId;
        int nvmlReturn;
        double value;
        char *info[3];
    } metrics[];
} metrics_request;

/* Each metric's value is its number. */
int nvmlGpmMetricsGet(metrics_request *request)
{
    if (request->version != 1 || *request->sample2 - *request->sample1 <= 0.1)
        return INVALID_ARGUMENT;
    for (unsigned i = 0; i < request->numMetrics; i++) {
        request->metrics[i].nvmlReturn = SUCCESS;
        request->metrics[i].value = request->metrics[i].metricId;
    }
    return SUCCESS;
}
