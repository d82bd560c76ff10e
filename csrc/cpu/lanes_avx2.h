// lanes.h for AVX2 with FMA.
#pragma once
#include <immintrin.h>

namespace octoseg {

constexpr int kLanes = 8;
using Floats = __m256;
using Ints = __m256i;
using Mask = __m256;

inline Floats load(const float* from) { return _mm256_loadu_ps(from); }
inline Ints load(const int32* from) { return _mm256_loadu_si256(reinterpret_cast<const Ints*>(from)); }
inline Floats splat(float value) { return _mm256_set1_ps(value); }
inline Ints splat(int32 value) { return _mm256_set1_epi32(value); }
inline void store(float* to, Floats a) { _mm256_storeu_ps(to, a); }
inline void store(int32* to, Ints a) { _mm256_storeu_si256(reinterpret_cast<Ints*>(to), a); }
inline Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
inline Floats subtract(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
inline Floats multiply(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
inline Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
inline Floats maximum(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Mask less(Floats a, Floats b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
inline Mask less(Ints a, Ints b) { return _mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a)); }
inline Mask equal(Floats a, Floats b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
inline Mask both(Mask a, Mask b) { return _mm256_and_ps(a, b); }
inline Mask either(Mask a, Mask b) { return _mm256_or_ps(a, b); }
inline bool any(Mask m) { return _mm256_movemask_ps(m) != 0; }
inline Floats select(Mask m, Floats a, Floats b) { return _mm256_blendv_ps(b, a, m); }
inline Ints select(Mask m, Ints a, Ints b) {
    return _mm256_blendv_epi8(b, a, _mm256_castps_si256(m));
}

}  // namespace octoseg
