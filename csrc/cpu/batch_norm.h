// Batch norm and ReLU as one step over (count, width) rows, forward and backward.
// `norm` is a row of scales and a row of shifts; widths are multiples of kChannelStep.
#pragma once
#include "convolution.h"

namespace octoseg {

constexpr int64 kNormRows = 256;  // rows a partial sum covers; Python adds the partial sums up

inline void activate(int threads, int64 count, const float* in, int64 width, const float* norm,
                     float* out) {
    parallel_ranges(threads, count, 4 * kNormRows, [=](int64 begin, int64 end) {
        for (int64 row = begin * width; row < end * width; row += width)
            for (int64 column = 0; column < width; column += kLanes)
                store(out + row + column, norm_relu(load(in + row + column), norm, width, column));
    });
}

// Writes (pieces, 2, width): the sums of a and of a * b, where term(at, column, a, b) gives both.
template <class Term>
void partial_sums(int threads, int64 count, int64 width, float* partials, Term term) {
    parallel_ranges(threads, count, kNormRows, [=](int64 begin, int64 end) {
        float* sums = partials + begin / kNormRows * 2 * width;
        for (int64 column = 0; column < width; column += kLanes) {
            Floats sum = splat(0.f), product_sum = sum, a, b;
            for (int64 row = begin; row < end; ++row) {
                term(row * width + column, column, a, b);
                sum = add(sum, a), product_sum = multiply_add(a, b, product_sum);
            }
            store(sums + column, sum), store(sums + width + column, product_sum);
        }
    });
}

// Moments about the first row, which keeps the variance accurate when the mean is large.
inline void moments(int threads, int64 count, const float* in, int64 width, float* partials) {
    partial_sums(threads, count, width, partials, [=](int64 at, int64 column, Floats& a, Floats& b) {
        a = b = subtract(load(in + at), load(in + column));
    });
}

inline Floats through_relu(Floats gradient, Floats value, const float* norm, int64 width, int64 column) {
    const Floats zero = splat(0.f);
    return select(less(zero, norm_relu(value, norm, width, column)), gradient, zero);
}

inline void gradient_moments(int threads, int64 count, const float* in, int64 width,
                             const float* norm, const float* mean, const float* gradient,
                             float* partials) {
    partial_sums(threads, count, width, partials, [=](int64 at, int64 column, Floats& a, Floats& b) {
        a = through_relu(load(gradient + at), load(in + at), norm, width, column);
        b = subtract(load(in + at), load(mean + column));
    });
}

// `line` holds the slopes and intercepts, in the input, of the part that flows through the statistics.
inline void norm_gradient(int threads, int64 count, const float* in, int64 width, const float* norm,
                          const float* line, const float* gradient, float* out) {
    parallel_ranges(threads, count, 4 * kNormRows, [=](int64 begin, int64 end) {
        for (int64 row = begin * width; row < end * width; row += width) {
            for (int64 column = 0; column < width; column += kLanes) {
                const Floats value = load(in + row + column);
                const Floats direct = through_relu(load(gradient + row + column), value, norm, width, column);
                const Floats indirect = multiply_add(value, load(line + column), load(line + width + column));
                store(out + row + column, multiply_add(direct, load(norm + column), indirect));
            }
        }
    });
}

}  // namespace octoseg
