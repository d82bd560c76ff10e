// A row of SIMD lanes, as wide as the target allows: Floats, Ints and a Mask over them.
#pragma once
#include "portable.h"

#if defined(__AVX512F__)
#include "cpu/lanes_avx512.h"
#elif defined(__AVX2__)
#include "cpu/lanes_avx2.h"
#elif defined(__aarch64__) && !defined(__CUDACC__)
#include "cpu/lanes_neon.h"
#else

namespace octoseg {

#ifdef __CUDACC__
constexpr int kLanes = 1;  // the warp is the vector
#else
constexpr int kLanes = 4;  // loops that compilers turn into SSE
#endif

template <class T>
struct Lanes {
    T lane[kLanes];
};
using Floats = Lanes<float>;
using Ints = Lanes<int32>;
using Mask = Lanes<int32>;

#define OCTO_EACH_LANE(Type, value)                           \
    Type result;                                              \
    for (int l = 0; l < kLanes; ++l) result.lane[l] = (value); \
    return result

template <class T>
OCTO_HD Lanes<T> load(const T* from) { OCTO_EACH_LANE(Lanes<T>, from[l]); }
template <class T>
OCTO_HD Lanes<T> splat(T value) { OCTO_EACH_LANE(Lanes<T>, value); }
template <class T>
OCTO_HD Mask less(Lanes<T> a, Lanes<T> b) { OCTO_EACH_LANE(Mask, -(a.lane[l] < b.lane[l])); }
template <class T>
OCTO_HD Lanes<T> select(Mask m, Lanes<T> a, Lanes<T> b) {
    OCTO_EACH_LANE(Lanes<T>, m.lane[l] ? a.lane[l] : b.lane[l]);
}
template <class T>
OCTO_HD void store(T* to, Lanes<T> a) {
    for (int l = 0; l < kLanes; ++l) to[l] = a.lane[l];
}
OCTO_HD Floats add(Floats a, Floats b) { OCTO_EACH_LANE(Floats, a.lane[l] + b.lane[l]); }
OCTO_HD Floats subtract(Floats a, Floats b) { OCTO_EACH_LANE(Floats, a.lane[l] - b.lane[l]); }
OCTO_HD Floats multiply(Floats a, Floats b) { OCTO_EACH_LANE(Floats, a.lane[l] * b.lane[l]); }
OCTO_HD Floats multiply_add(Floats a, Floats b, Floats c) { return add(multiply(a, b), c); }
OCTO_HD Floats maximum(Floats a, Floats b) { OCTO_EACH_LANE(Floats, larger(a.lane[l], b.lane[l])); }
OCTO_HD Mask equal(Floats a, Floats b) { OCTO_EACH_LANE(Mask, -(a.lane[l] == b.lane[l])); }
OCTO_HD Mask both(Mask a, Mask b) { OCTO_EACH_LANE(Mask, a.lane[l] & b.lane[l]); }
OCTO_HD Mask either(Mask a, Mask b) { OCTO_EACH_LANE(Mask, a.lane[l] | b.lane[l]); }
OCTO_HD bool any(Mask m) {
    int32 bits = 0;
    for (int l = 0; l < kLanes; ++l) bits |= m.lane[l];
    return bits != 0;
}

#undef OCTO_EACH_LANE

}  // namespace octoseg
#endif
