// A camera pipeline on the GPU: upload, two kernels and a download for each frame, inside NVTX ranges.
// The GPU's power and temperature go into the same log, as NVTX counters.
//
// Nothing here knows of Rangekeeper. The counters need the NVTX headers of `cargo xtask headers`.
//
//     LINK="-Ltarget/dist/lib -Xcompiler @target/dist/lib/rangekeeper_cuda.wrap -Xlinker -lrangekeeper_cuda,-lrangekeeper"
//     nvcc -I<NVTX headers> gpu_pipeline.cu -lnvidia-ml $LINK -o gpu_pipeline
//     RANGEKEEPER_OUT=drive.rkf ./gpu_pipeline
//     rangekeeper report drive.rkf

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // Older drivers lack the new temperature call.
#include <nvml.h>
#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvtx3.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int frames = 100;
constexpr int pixels = 1280 * 800;
constexpr int block = 256;

__global__ void to_float(const uint8_t *raw, float *image) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    image[i] = raw[i] / 255.0f;
}

// Gives one value for each `step` pixels.
template <int step> __global__ void shrink(const float *image, float *small) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < step; j++) sum += image[i * step + j];
    small[i] = sum / step;
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    std::exit(1);
}

// An NVML call can take milliseconds, so a real-time program reads these on a thread without deadlines.
class Sensors {
public:
    Sensors() : is_ready(nvmlInit() == NVML_SUCCESS && nvmlDeviceGetHandleByIndex(0, &device) == NVML_SUCCESS) {}
    ~Sensors() { nvmlShutdown(); }

    // A reading that the device lacks is left out.
    void sample() const {
        if (!is_ready) return;
        unsigned milliwatts, celsius;
        if (nvmlDeviceGetPowerUsage(device, &milliwatts) == NVML_SUCCESS)
            nvtxCounterSampleFloat64(nullptr, power, milliwatts / 1000.0);
        if (nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &celsius) == NVML_SUCCESS)
            nvtxCounterSampleInt64(nullptr, temperature, celsius);
    }

private:
    static uint64_t counter(const char *name) {
        nvtxCounterAttr_t attributes = {};
        attributes.structSize = sizeof attributes;
        attributes.name = name;
        return nvtxCounterRegister(nullptr, &attributes);
    }

    nvmlDevice_t device;
    bool is_ready;
    uint64_t power = counter("GPU power (W)"), temperature = counter("GPU temperature (°C)");
};

int main() {
    constexpr int small_pixels = pixels / 4;
    uint8_t *camera, *raw;
    float *image, *small, *result;
    cudaStream_t stream;
    check(cudaMallocHost(&camera, pixels));
    check(cudaMallocHost(&result, small_pixels * sizeof(float)));
    check(cudaMalloc(&raw, pixels));
    check(cudaMalloc(&image, pixels * sizeof(float)));
    check(cudaMalloc(&small, small_pixels * sizeof(float)));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    Sensors sensors;

    for (int frame = 0; frame < frames; frame++) {
        if (frame % 10 == 0) sensors.sample();
        std::memset(camera, frame, pixels);

        nvtx3::scoped_range whole{"frame"};
        check(cudaMemcpyAsync(raw, camera, pixels, cudaMemcpyHostToDevice, stream));
        {
            // Its CPU time is that of two launches. Its GPU time is that of the kernels.
            nvtx3::scoped_range range{"preprocess"};
            to_float<<<pixels / block, block, 0, stream>>>(raw, image);
            shrink<4><<<small_pixels / block, block, 0, stream>>>(image, small);
            check(cudaGetLastError());
        }
        check(cudaMemcpyAsync(result, small, small_pixels * sizeof(float), cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
    }
}
