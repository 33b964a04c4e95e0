// CUB's times. A result that clbind returns as a value is read back here too. Argument: the count of items.
#include "serve.hpp"
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct alignas(16) Bounds { float left, top, right, bottom; };

struct AroundBoth {
    __device__ Bounds operator()(Bounds a, Bounds b) const {
        return {fminf(a.left, b.left), fminf(a.top, b.top), fmaxf(a.right, b.right), fmaxf(a.bottom, b.bottom)};
    }
};
struct Around { __device__ Bounds operator()(float x) const { return {x, x, x, x}; } };
struct Square { __device__ float operator()(float x) const { return x * x; } };
struct Plus { __device__ uint32_t operator()(uint32_t a, uint32_t b) const { return a + b; } };
struct IsOdd { __device__ bool operator()(uint32_t x) const { return x & 1; } };

// CUB is called once to learn how much temporary memory it needs.
static Job timed(void *result, size_t result_bytes, std::function<cudaError_t(void *, size_t &)> call) {
    size_t bytes = 0;
    void *room;
    check(call(nullptr, bytes));
    check(cudaMalloc(&room, bytes));
    return [=]() mutable {
        static char value[1024];
        check(cudaDeviceSynchronize());
        return seconds_of([&] {
            check(call(room, bytes));
            check(result_bytes ? cudaMemcpy(value, result, result_bytes, cudaMemcpyDeviceToHost) : cudaDeviceSynchronize());
        });
    };
}

int main(int, char **arguments) {
    int n = std::stoi(arguments[1]);
    auto host = random_words(n);
    thrust::device_vector<uint32_t> words_memory = host, keys_memory = runs_of(host, 16), twos_memory = runs_of(host, 2);
    thrust::device_vector<uint32_t> long_runs_memory = runs_of(host, 1 << 20);
    thrust::device_vector<uint32_t> out_memory(n), values_memory(n), moved_memory(n), result_memory(256);
    thrust::device_vector<float> floats_memory = fractions_of(host);
    thrust::device_vector<Bounds> bounds_memory(n);
    thrust::transform(floats_memory.begin(), floats_memory.end(), bounds_memory.begin(), Around());
    uint32_t *words = words_memory.data().get(), *out = out_memory.data().get(), *keys = keys_memory.data().get();
    uint32_t *values = values_memory.data().get(), *moved = moved_memory.data().get();
    uint32_t *result = result_memory.data().get(), *twos = twos_memory.data().get();
    uint32_t *long_runs = long_runs_memory.data().get();
    float *floats = floats_memory.data().get();
    Bounds *bounds = bounds_memory.data().get(), no_bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    using namespace cub;
    using Add = cuda::std::plus<>;
#define JOB(result_bytes, function, ...) \
    timed(result, result_bytes, [=](void *room, size_t &bytes) { return function(room, bytes, __VA_ARGS__); })
    serve({
        {"sum", JOB(4, DeviceReduce::Sum, floats, (float *)result, n)},
        {"argmin", JOB(8, DeviceReduce::ArgMin, floats, (KeyValuePair<int, float> *)result, n)},
        {"inclusive_scan", JOB(0, DeviceScan::InclusiveSum, words, out, n)},
        {"exclusive_scan", JOB(0, DeviceScan::ExclusiveSum, words, out, n)},
        {"scan_of_floats", JOB(0, DeviceScan::InclusiveSum, floats, (float *)out, n)},
        {"map_reduce", JOB(4, DeviceReduce::TransformReduce, floats, (float *)result, n, Add(), Square(), 0.0f)},
        {"reduce_struct", JOB(16, DeviceReduce::Reduce, bounds, (Bounds *)result, n, AroundBoth(), no_bounds)},
        {"scan_with_operator", JOB(0, DeviceScan::InclusiveScan, words, out, Plus(), n)},
        {"filter", JOB(4, DeviceSelect::If, words, out, result, n, IsOdd())},
        {"reduce_by_key", JOB(4, DeviceReduce::ReduceByKey, keys, out, floats, (float *)moved, result, Add(), n)},
        {"reduce_by_key_in_twos", JOB(4, DeviceReduce::ReduceByKey, twos, out, floats, (float *)moved, result, Add(), n)},
        {"reduce_by_key_in_long_runs",
         JOB(4, DeviceReduce::ReduceByKey, long_runs, out, floats, (float *)moved, result, Add(), n)},
        {"sort", JOB(0, DeviceRadixSort::SortKeys, words, out, n)},
        {"sort_pairs", JOB(0, DeviceRadixSort::SortPairs, words, out, values, moved, n)},
        {"histogram", JOB(1024, DeviceHistogram::HistogramEven, (uint8_t *)words, result, 257, 0, 256, n)},
    });
}
