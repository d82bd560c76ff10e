// Enough of CUDA to compile csrc/kernels.cu with a C++ compiler and run its threads on the CPU.
#include <atomic>
#include <bit>
#include <cmath>

#define __CUDACC__
#define __device__
#define __global__

struct Index {
    unsigned x;
};
static thread_local Index blockIdx, blockDim, threadIdx;

inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }
inline float __fsqrt_rn(float x) { return std::sqrt(x); }
inline int __clzll(unsigned long long x) { return std::countl_zero(x); }
inline int atomicCAS(int* at, int expected, int value) {
    std::atomic_ref(*at).compare_exchange_strong(expected, value);
    return expected;
}

using Word = long long;
using Entry = void (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// Backwards and interleaved, so that nothing can lean on the order of the threads.
extern "C" void launch(Entry entry, Word blocks, Word threads, Word count, const Word* w) {
#pragma omp parallel for schedule(static, 1) num_threads(4)
    for (Word index = blocks * threads - 1; index >= 0; --index) {
        blockIdx.x = index / threads, threadIdx.x = index % threads, blockDim.x = threads;
        entry(count, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
    }
}
