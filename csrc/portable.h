// The few words that differ between a C++ compiler and NVRTC.
//
// Headers in this folder hold kernels: functions whose first argument is an item's index. The
// CPU extension calls them from a threaded loop, CUDA from one thread per item. NVRTC has no
// standard library, so nothing else may be included on the device.
#pragma once

#ifdef __CUDACC__
#define OCTO_HD __device__ inline
#else
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#define OCTO_HD inline
#endif

#if defined(__CUDACC__) || defined(__clang__)
#define OCTO_UNROLL _Pragma("unroll")
#define OCTO_UNROLL_SOME _Pragma("unroll 4")
#elif defined(__GNUC__)
#define OCTO_UNROLL _Pragma("GCC unroll 64")
#define OCTO_UNROLL_SOME _Pragma("GCC unroll 4")
#else
#define OCTO_UNROLL
#define OCTO_UNROLL_SOME
#endif

namespace octoseg {

#ifdef __CUDACC__
using int32 = int;
using int64 = long long;
using uint64 = unsigned long long;

OCTO_HD float infinity() { return __int_as_float(0x7f800000); }
OCTO_HD float square_root(float x) { return __fsqrt_rn(x); }
OCTO_HD int leading_zeros(uint64 x) { return __clzll(x); }
OCTO_HD int32 shared_load(int32* at) { return *static_cast<volatile int32*>(at); }
OCTO_HD void shared_store(int32* at, int32 value) { *static_cast<volatile int32*>(at) = value; }
OCTO_HD bool swap_if(int32* at, int32 expected, int32 value) {
    return atomicCAS(at, expected, value) == expected;
}
#else
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint64 = std::uint64_t;

inline float infinity() { return INFINITY; }
inline float square_root(float x) { return std::sqrt(x); }
inline int leading_zeros(uint64 x) { return std::countl_zero(x); }
// std::atomic_ref is missing from Apple's library.
inline std::atomic<int32>& atomic(int32* at) { return *reinterpret_cast<std::atomic<int32>*>(at); }
inline int32 shared_load(int32* at) { return atomic(at).load(std::memory_order_relaxed); }
inline void shared_store(int32* at, int32 value) {
    atomic(at).store(value, std::memory_order_relaxed);
}
inline bool swap_if(int32* at, int32 expected, int32 value) {
    return atomic(at).compare_exchange_strong(expected, value, std::memory_order_relaxed);
}
#endif

template <class T>
OCTO_HD T smaller(T a, T b) {
    return a < b ? a : b;
}

template <class T>
OCTO_HD T larger(T a, T b) {
    return a > b ? a : b;
}

}  // namespace octoseg
