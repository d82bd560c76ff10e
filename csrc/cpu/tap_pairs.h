// The input and output rows that one tap of a neighbour map connects, within a block of outputs.
#pragma once
#include <array>

#include "../lanes.h"

namespace octoseg {

constexpr int kBlockRows = 256;  // a block's sums and inputs stay in cache across the taps
constexpr int kSubmanifoldTaps = 27;  // there, inputs and outputs are the same cells
constexpr int kChannelStep = 16;  // output widths are multiples of this

template <class T>
void prefetch(const T* values, int64 count) {
#ifdef __GNUC__
    for (int64 at = 0; at < count; at += 64 / sizeof(T)) __builtin_prefetch(values + at, 0, 2);
#endif
}

// Fetches one tap's share of the block of rows that begins at `next`, while this block is worked on.
// Rows are read in an order, and a map from so many places, that the hardware does not look ahead.
struct LookAhead {
    int64 next, rows, taps;

    void map(const int32* map, int64 count, int64 tap) const { prefetch(map + tap * count + next, rows); }

    void features(const float* features, int64 width, int64 tap) const {
        const int64 share = rows / taps * width + width;
        prefetch(features + next * width + tap * share, smaller(share, rows * width - tap * share));
    }
};

// For each set of eight bits, the places of those that are set, in order.
inline constexpr auto kSetBits = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (int bits = 0; bits < 256; ++bits)
        for (int bit = 0, found = 0; bit < 8; ++bit)
            if (bits >> bit & 1) table[bits][found++] = std::uint8_t(bit);
    return table;
}();

struct TapPairs {
    int32 inputs[kBlockRows + 16];
    int32 outputs[kBlockRows + 16];  // counted from the block's first row
    int count = 0;

    TapPairs(const int32* map, int rows) {
        int row = 0, found = 0;
#ifdef __AVX512F__
        Ints own = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        for (; row + kLanes <= rows; row += kLanes, own = _mm512_add_epi32(own, splat(kLanes))) {
            const Ints input = load(map + row);
            const Mask present = less(splat(-1), input);
            store(inputs + found, _mm512_maskz_compress_epi32(present, input));
            store(outputs + found, _mm512_maskz_compress_epi32(present, own));
            found += std::popcount(unsigned(present));
        }
#elif defined(__AVX2__)
        for (; row + kLanes <= rows; row += kLanes) {
            const Ints input = load(map + row);
            const unsigned present = _mm256_movemask_ps(_mm256_castsi256_ps(input)) ^ 0xFF;
            const auto* places = reinterpret_cast<const __m128i*>(kSetBits[present].data());
            const Ints order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(places));
            store(inputs + found, _mm256_permutevar8x32_epi32(input, order));
            store(outputs + found, _mm256_add_epi32(order, splat(row)));
            found += std::popcount(present);
        }
#endif
        for (; row < rows; ++row) {
            inputs[found] = map[row], outputs[found] = row;
            found += map[row] >= 0;
        }
        count = found;
    }
};

// Calls body(in_width, out_width), with constants for the narrow layers. Those take the most time,
// and most of it went on addresses and loops.
template <class Body>
void with_widths(int64 in_width, int64 out_width, Body body) {
    const auto matches = [&]<int64 In, int64 Out>() {
        if (in_width != In || out_width != Out) return false;
        body(std::integral_constant<int64, In>(), std::integral_constant<int64, Out>());
        return true;
    };
    if (matches.template operator()<8, 16>() || matches.template operator()<16, 16>() ||
        matches.template operator()<32, 16>() || matches.template operator()<16, 32>() ||
        matches.template operator()<32, 32>() || matches.template operator()<64, 32>())
        return;
    body(in_width, out_width);
}

// Calls tile.operator()<vectors>(column) on tiles that cover `width` columns and fill the registers.
template <class Tile>
void for_each_column_tile(int64 width, Tile tile) {
#ifdef __aarch64__  // it has 32 registers
    for (int64 column = 0; column < width; column += kChannelStep)
        tile.template operator()<kChannelStep / kLanes>(column);
#else
    for (int64 column = 0; column < width;) {
        int vectors = 2;
        if constexpr (kLanes == 16) {
            const int64 left = (width - column) / kLanes;
            vectors = left == 5 || left == 6 ? 3 : int(smaller(left, int64(4)));
            if (vectors == 1) tile.template operator()<1>(column);
            if (vectors == 3) tile.template operator()<3>(column);
            if (vectors == 4) tile.template operator()<4>(column);
        }
        if (vectors == 2) tile.template operator()<2>(column);
        column += vectors * kLanes;
    }
#endif
}

}  // namespace octoseg
