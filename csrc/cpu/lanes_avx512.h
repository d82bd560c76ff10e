// lanes.h for AVX-512.
#pragma once
#include <immintrin.h>

namespace octoseg {

constexpr int kLanes = 16;
using Floats = __m512;
using Ints = __m512i;
using Mask = __mmask16;

inline Floats load(const float* from) { return _mm512_loadu_ps(from); }
inline Ints load(const int32* from) { return _mm512_loadu_si512(from); }
inline Floats splat(float value) { return _mm512_set1_ps(value); }
inline Ints splat(int32 value) { return _mm512_set1_epi32(value); }
inline void store(float* to, Floats a) { _mm512_storeu_ps(to, a); }
inline void store(int32* to, Ints a) { _mm512_storeu_si512(to, a); }
inline Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
inline Floats subtract(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
inline Floats multiply(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
inline Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats maximum(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Mask less(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
inline Mask less(Ints a, Ints b) { return _mm512_cmplt_epi32_mask(a, b); }
inline Mask equal(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
inline Mask both(Mask a, Mask b) { return _kand_mask16(a, b); }
inline Mask either(Mask a, Mask b) { return _kor_mask16(a, b); }
inline bool any(Mask m) { return m != 0; }
inline Floats select(Mask m, Floats a, Floats b) { return _mm512_mask_blend_ps(m, b, a); }
inline Ints select(Mask m, Ints a, Ints b) { return _mm512_mask_blend_epi32(m, b, a); }

}  // namespace octoseg
