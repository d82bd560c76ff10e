// Morton keys: 21 bits an axis, interleaved as ...xyzxyz. Child j of key i is 8i + j.
#pragma once
#include "portable.h"

namespace octoseg {

constexpr int kKeyLevels = 21;
constexpr uint64 kAxisBits = 0x1249249249249249ull;  // z; y and x are this shifted by 1 and 2
// One short of the last cell, so that a step below cell 0 wraps onto an empty one.
constexpr int32 kLastCell = (1 << kKeyLevels) - 2;

OCTO_HD uint64 spread_bits(uint64 v) {
    v = (v | v << 32) & 0x001f00000000ffffull;
    v = (v | v << 16) & 0x001f0000ff0000ffull;
    v = (v | v << 8) & 0x100f00f00f00f00full;
    v = (v | v << 4) & 0x10c30c30c30c30c3ull;
    return (v | v << 2) & kAxisBits;
}

OCTO_HD int32 gather_bits(uint64 v) {
    v &= kAxisBits;
    v = (v | v >> 2) & 0x10c30c30c30c30c3ull;
    v = (v | v >> 4) & 0x100f00f00f00f00full;
    v = (v | v >> 8) & 0x001f0000ff0000ffull;
    v = (v | v >> 16) & 0x001f00000000ffffull;
    return int32((v | v >> 32) & 0x1fffff);
}

OCTO_HD int64 morton_key(int32 x, int32 y, int32 z) {
    return int64(spread_bits(x) << 2 | spread_bits(y) << 1 | spread_bits(z));
}

// The bits of one axis after a step of -1, 0 or 1 along it, without decoding.
OCTO_HD uint64 step_axis(uint64 key, uint64 axis_bits, int step) {
    if (step > 0) return ((key | ~axis_bits) + 1) & axis_bits;
    return ((key & axis_bits) + step) & axis_bits;
}

// How many octree levels below the root two keys that differ in these bits have in common.
OCTO_HD int common_levels(uint64 differing_bits) { return (leading_zeros(differing_bits) - 1) / 3; }

// The first position in sorted keys[begin, end) whose key is not below `key`.
OCTO_HD int64 first_at_least(const int64* keys, int64 begin, int64 end, uint64 key) {
    for (int64 count = end - begin; count > 0;) {
        const int64 half = count / 2;
        const bool below = uint64(keys[begin + half]) < key;
        begin += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return begin;
}

OCTO_HD void encode_cells(int64 i, const int32* cells, int64* keys) {
    keys[i] = morton_key(cells[3 * i], cells[3 * i + 1], cells[3 * i + 2]);
}

OCTO_HD void decode_keys(int64 i, const int64* keys, int32* cells) {
    for (int axis = 0; axis < 3; ++axis) cells[3 * i + axis] = gather_bits(keys[i] >> (2 - axis));
}

}  // namespace octoseg
