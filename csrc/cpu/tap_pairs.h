// The input and output rows that one tap of a neighbour map connects, within a block of outputs.
#pragma once
#include "../lanes.h"

namespace octoseg {

constexpr int kBlockRows = 256;  // a block's sums and inputs stay in cache across the taps
constexpr int kChannelStep = 16;  // output widths are multiples of this

// Each tap's part of a map lies far from the last, where the hardware would not look ahead.
inline void prefetch_map(const int32* map, int64 rows) {
#ifdef __GNUC__
    for (int64 row = 0; row < rows; row += 16) __builtin_prefetch(map + row);
#endif
}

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
#endif
        for (; row < rows; ++row) {
            inputs[found] = map[row], outputs[found] = row;
            found += map[row] >= 0;
        }
        count = found;
    }
};

// Calls tile.operator()<vectors>(column) on tiles that cover `width` columns and fill the registers.
template <class Tile>
void for_each_column_tile(int64 width, Tile tile) {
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
}

}  // namespace octoseg
