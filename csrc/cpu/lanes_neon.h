// lanes.h for 64-bit ARM, which always has NEON.
#pragma once
#include <arm_neon.h>

namespace octoseg {

constexpr int kLanes = 4;
using Floats = float32x4_t;
using Ints = int32x4_t;
using Mask = uint32x4_t;

inline Floats load(const float* from) { return vld1q_f32(from); }
inline Ints load(const int32* from) { return vld1q_s32(from); }
inline Floats splat(float value) { return vdupq_n_f32(value); }
inline Ints splat(int32 value) { return vdupq_n_s32(value); }
inline void store(float* to, Floats a) { vst1q_f32(to, a); }
inline void store(int32* to, Ints a) { vst1q_s32(to, a); }
inline Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
inline Floats subtract(Floats a, Floats b) { return vsubq_f32(a, b); }
inline Floats multiply(Floats a, Floats b) { return vmulq_f32(a, b); }
inline Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
inline Floats maximum(Floats a, Floats b) { return vmaxq_f32(a, b); }
inline Mask less(Floats a, Floats b) { return vcltq_f32(a, b); }
inline Mask less(Ints a, Ints b) { return vcltq_s32(a, b); }
inline Mask equal(Floats a, Floats b) { return vceqq_f32(a, b); }
inline Mask both(Mask a, Mask b) { return vandq_u32(a, b); }
inline Mask either(Mask a, Mask b) { return vorrq_u32(a, b); }
inline bool any(Mask m) { return vmaxvq_u32(m) != 0; }
inline Floats select(Mask m, Floats a, Floats b) { return vbslq_f32(m, a, b); }
inline Ints select(Mask m, Ints a, Ints b) { return vbslq_s32(m, a, b); }

}  // namespace octoseg
