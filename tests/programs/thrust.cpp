// Thrust's algorithms on the CPU. Every NVTX call is Thrust's own.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

int main() {
    long sum = 0;
    for (int round = 0; round < 25; round++) {
        thrust::device_vector<int> values(1000), sums(1000);
        thrust::sequence(values.begin(), values.end());
        thrust::reverse(values.begin(), values.end());
        thrust::transform(values.begin(), values.end(), values.begin(), [](int value) { return value % 100; });
        thrust::sort(values.begin(), values.end());
        thrust::inclusive_scan(values.begin(), values.end(), sums.begin());
        auto end = thrust::unique(values.begin(), values.end());
        sum += thrust::reduce(values.begin(), end) + thrust::count(values.begin(), end, 7);
    }
    return sum != 25 * 4951;
}
