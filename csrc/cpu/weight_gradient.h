// The gradient of a sparse convolution's weights: per tap, the sum of in[row]^T * gradient[row].
#pragma once
#include "tap_pairs.h"
#include "threads.h"

namespace octoseg {

template <int Rows, int Vectors>
void accumulate_outer_products(const TapPairs& pairs, const float* in, int64 in_width,
                               const float* gradient, int64 out_width, float* sums) {
    Floats tile[Rows][Vectors];
    OCTO_UNROLL
    for (int r = 0; r < Rows; ++r) {
        OCTO_UNROLL
        for (int v = 0; v < Vectors; ++v) tile[r][v] = load(sums + r * out_width + v * kLanes);
    }
    int pair = 0;
    do {
        const float* row = in + pairs.inputs[pair] * in_width;
        Floats slope[Vectors];
        OCTO_UNROLL
        for (int v = 0; v < Vectors; ++v)
            slope[v] = load(gradient + pairs.outputs[pair] * out_width + v * kLanes);
        OCTO_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const Floats value = splat(row[r]);
            OCTO_UNROLL
            for (int v = 0; v < Vectors; ++v) tile[r][v] = multiply_add(value, slope[v], tile[r][v]);
        }
    } while (++pair < pairs.count);
    OCTO_UNROLL
    for (int r = 0; r < Rows; ++r) {
        OCTO_UNROLL
        for (int v = 0; v < Vectors; ++v) store(sums + r * out_width + v * kLanes, tile[r][v]);
    }
}

// Adds to `sums` (taps, in_width, out_width). Threads share out the taps, so sums have one order.
inline void weight_gradient(int threads, int64 count, const float* in, int64 in_width,
                            const int32* map, int64 taps, const float* gradient, int64 out_width,
                            float* sums) {
    parallel_ranges(threads, taps, (taps + threads - 1) / threads, [&](int64 first_tap, int64 end_tap) {
        for (int64 begin = 0; begin < count; begin += kBlockRows) {
            for (int64 tap = first_tap; tap < end_tap; ++tap) {
                const TapPairs pairs(map + tap * count + begin, int(smaller<int64>(count - begin, kBlockRows)));
                if (pairs.count == 0) continue;
                for_each_column_tile(out_width, [&]<int Vectors>(int64 column) {
                    int64 channel = 0;
                    const auto take = [&]<int Rows>() {
                        for (; channel + Rows <= in_width; channel += Rows)
                            accumulate_outer_products<Rows, Vectors>(
                                pairs, in + channel, in_width, gradient + begin * out_width + column,
                                out_width, sums + (tap * in_width + channel) * out_width + column);
                    };
                    if constexpr (kLanes == 16 && Vectors == 1) take.template operator()<16>();
                    if constexpr (kLanes == 16 && Vectors < 4) take.template operator()<8>();
                    take.template operator()<4>();
                    take.template operator()<1>();
                });
            }
        }
    });
}

}  // namespace octoseg
