// Sparse convolution with gather, multiply and accumulate fused:
// out[row] = sum over taps of in[map[tap][row]] * weights[tap].
//
// Each row is summed by one thread in tap order, so the thread count never shows in the result.
#pragma once
#include <algorithm>
#include <memory>
#include <vector>

#include "tap_pairs.h"
#include "threads.h"

namespace octoseg {

template <int Vectors>
void accumulate_tap(TapPairs& pairs, const float* in, auto in_width, const float* weights, float* sums,
                    auto out_width) {
    constexpr int kRows = kLanes == 16 && Vectors < 4 ? 8 : 6;
    // The last tile is filled up with pairs that land in a spare row.
    std::fill_n(pairs.inputs + pairs.count, kRows, 0);
    std::fill_n(pairs.outputs + pairs.count, kRows, kBlockRows);
    for (int first = 0; first < pairs.count; first += kRows) {
        const float* rows[kRows];
        Floats tile[kRows][Vectors];
        OCTO_UNROLL
        for (int r = 0; r < kRows; ++r) {
            rows[r] = in + pairs.inputs[first + r] * in_width;
            OCTO_UNROLL
            for (int v = 0; v < Vectors; ++v)
                tile[r][v] = load(sums + pairs.outputs[first + r] * out_width + v * kLanes);
        }
        const int64 channels = in_width;  // GCC unrolls only up to a plain number
        OCTO_UNROLL_SOME
        for (int64 channel = 0; channel < channels; ++channel) {
            Floats weight[Vectors];
            OCTO_UNROLL
            for (int v = 0; v < Vectors; ++v) weight[v] = load(weights + channel * out_width + v * kLanes);
            OCTO_UNROLL
            for (int r = 0; r < kRows; ++r) {
                const Floats value = splat(rows[r][channel]);
                OCTO_UNROLL
                for (int v = 0; v < Vectors; ++v) tile[r][v] = multiply_add(value, weight[v], tile[r][v]);
            }
        }
        OCTO_UNROLL
        for (int r = 0; r < kRows; ++r) {
            float* sum = sums + pairs.outputs[first + r] * out_width;
            OCTO_UNROLL
            for (int v = 0; v < Vectors; ++v) store(sum + v * kLanes, tile[r][v]);
        }
    }
}

// `norm` is a row of scales and a row of shifts.
inline Floats norm_relu(Floats value, const float* norm, int64 width, int64 column) {
    return maximum(splat(0.f), multiply_add(value, load(norm + column), load(norm + width + column)));
}

// `residual` is added to the sums, and then `norm` and a ReLU are applied; either may be null.
inline void convolve(int threads, int64 count, const float* in, int64 in_width, const int32* map,
                     int64 taps, const float* weights, int64 out_width, const float* residual,
                     const float* norm, float* out) {
    const int64 block_rows = std::clamp<int64>((count + threads - 1) / threads, 32, kBlockRows);
    parallel_ranges(threads, count, block_rows, [&](int64 begin, int64 end) {
        struct alignas(64) Line {
            float values[kChannelStep];
        };
        thread_local std::vector<Line> buffer;
        buffer.resize(larger(buffer.size(), size_t((kBlockRows + 1) * out_width / kChannelStep)));
        float* sums = buffer.data()->values;
        const int64 size = (end - begin) * out_width;
        if (residual) std::copy_n(residual + begin * out_width, size, sums);
        else std::fill_n(sums, size, 0.f);
        std::fill_n(sums + kBlockRows * out_width, out_width, 0.f);

        const LookAhead ahead{end, smaller(block_rows, count - end), taps};
        for (int64 tap = 0; tap < taps; ++tap) {
            ahead.map(map, count, tap);
            ahead.features(out, out_width, tap);
            if (residual) ahead.features(residual, out_width, tap);
            if (taps == kSubmanifoldTaps) ahead.features(in, in_width, tap);
            TapPairs pairs(map + tap * count + begin, int(end - begin));
            const float* tap_weights = weights + tap * in_width * out_width;
            with_widths(in_width, out_width, [&](auto in_width, auto out_width) {
                for_each_column_tile(out_width, [&]<int Vectors>(int64 column) {
                    accumulate_tap<Vectors>(pairs, in, in_width, tap_weights + column, sums + column, out_width);
                });
            });
        }
        float* target = out + begin * out_width;
        if (!norm) return void(std::copy_n(sums, size, target));
        for (int64 row = 0; row < size; row += out_width)
            for (int64 column = 0; column < out_width; column += kLanes)
                store(target + row + column, norm_relu(load(sums + row + column), norm, out_width, column));
    });
}

}  // namespace octoseg
