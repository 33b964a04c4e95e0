// CUB's times, on the device's clock and with results left there. Argument: the count of items.
#include "serve.hpp"
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// CUB is called once to learn how much temporary memory it needs.
static Job timed(std::function<cudaError_t(void *, size_t &)> call) {
    size_t bytes = 0;
    void *room;
    cudaEvent_t start, end;
    check(call(nullptr, bytes));
    check(cudaMalloc(&room, bytes));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    return [=]() mutable {
        float milliseconds;
        check(cudaEventRecord(start));
        check(call(room, bytes));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&milliseconds, start, end));
        return milliseconds / 1e3;
    };
}

int main(int, char **arguments) {
    int n = std::stoi(arguments[1]);
    auto host = random_words(n);
    thrust::device_vector<uint32_t> words_memory = host, out_memory(n), values_memory(n), moved_memory(n);
    thrust::device_vector<float> floats_memory = fractions_of(host);
    uint32_t *words = words_memory.data().get(), *out = out_memory.data().get();
    uint32_t *values = values_memory.data().get(), *moved = moved_memory.data().get();
    float *floats = floats_memory.data().get();
    using namespace cub;
#define JOB(function, ...) timed([=](void *room, size_t &bytes) { return function(room, bytes, __VA_ARGS__); })
    serve({
        {"sum", JOB(DeviceReduce::Sum, floats, (float *)out, n)},
        {"argmin", JOB(DeviceReduce::ArgMin, floats, (KeyValuePair<int, float> *)out, n)},
        {"inclusive_scan", JOB(DeviceScan::InclusiveSum, words, out, n)},
        {"exclusive_scan", JOB(DeviceScan::ExclusiveSum, words, out, n)},
        {"sort", JOB(DeviceRadixSort::SortKeys, words, out, n)},
        {"sort_pairs", JOB(DeviceRadixSort::SortPairs, words, out, values, moved, n)},
        {"histogram", JOB(DeviceHistogram::HistogramEven, (uint8_t *)words, out, 257, 0, 256, n)},
    });
}
