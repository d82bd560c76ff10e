// The gradient of a sparse convolution's weights: per tap, the sum of in[row]^T * gradient[row].
#pragma once
#include "tap_pairs.h"
#include "threads.h"

namespace octoseg {

template <int Rows, int Vectors>
void accumulate_outer_products(const TapPairs& pairs, const float* in, auto in_width,
                               const float* gradient, auto out_width, float* sums) {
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

void accumulate_tap_gradient(const TapPairs& pairs, const float* in, auto in_width, const float* gradient,
                             auto out_width, float* sums) {
    for_each_column_tile(out_width, [&]<int Vectors>(int64 column) {
        int64 channel = 0;
        const auto take = [&]<int Rows>(int64 end) {
            for (; channel + Rows <= end; channel += Rows)
                accumulate_outer_products<Rows, Vectors>(pairs, in + channel, in_width, gradient + column,
                                                         out_width, sums + channel * out_width + column);
        };
        if constexpr (kLanes == 16 && Vectors == 1) take.template operator()<16>(in_width);
        if constexpr (kLanes == 16 && Vectors < 4) take.template operator()<8>(in_width);
        // Twelve sums hide the latency that eight do not. Two such tiles leave a multiple of four.
        if constexpr (kLanes < 16) take.template operator()<6>(in_width / 12 * 12);
        take.template operator()<4>(in_width);
        take.template operator()<1>(in_width);
    });
}

// Adds to `sums` (taps, in_width, out_width). Threads share out the taps, so sums have one order.
inline void weight_gradient(int threads, int64 count, const float* in, int64 in_width,
                            const int32* map, int64 taps, const float* gradient, int64 out_width,
                            float* sums) {
    parallel_ranges(threads, taps, (taps + threads - 1) / threads, [&](int64 first_tap, int64 end_tap) {
        for (int64 begin = 0; begin < count; begin += kBlockRows) {
            const int64 end = smaller(begin + kBlockRows, count);
            const LookAhead ahead{end, smaller<int64>(kBlockRows, count - end), end_tap - first_tap};
            for (int64 tap = first_tap; tap < end_tap; ++tap) {
                ahead.map(map, count, tap);
                ahead.features(gradient, out_width, tap - first_tap);
                if (taps == kSubmanifoldTaps) ahead.features(in, in_width, tap - first_tap);
                const TapPairs pairs(map + tap * count + begin, int(end - begin));
                if (pairs.count == 0) continue;
                float* tap_sums = sums + tap * in_width * out_width;
                with_widths(in_width, out_width, [&](auto in_width, auto out_width) {
                    accumulate_tap_gradient(pairs, in, in_width, gradient + begin * out_width, out_width, tap_sums);
                });
            }
        }
    });
}

}  // namespace octoseg
