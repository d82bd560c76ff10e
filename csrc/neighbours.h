// Neighbour maps of sorted Morton keys. A map is (taps, cells), with -1 where a cell is empty.
// Tap 9(dx+1) + 3(dy+1) + (dz+1) of a 3x3x3 map is the cell at that step.
#pragma once
#include "morton.h"

namespace octoseg {

OCTO_HD void search_neighbours(int64 i, const int64* keys, int64 count, int32* map) {
    const uint64 own = keys[i];
    for (int tap = 0; tap < 27; ++tap) {
        const uint64 key = step_axis(own, kAxisBits << 2, tap / 9 - 1) |
                           step_axis(own, kAxisBits << 1, tap / 3 % 3 - 1) |
                           step_axis(own, kAxisBits, tap % 3 - 1);
        // Keys are distinct, so the neighbour is no more places away than its key is.
        const int64 reach = int64(smaller(key < own ? own - key : key - own, uint64(count)));
        const int64 begin = key < own ? larger(i - reach, int64(0)) : i;
        const int64 end = key < own ? i : smaller(i + reach + 1, count);
        const int64 at = first_at_least(keys, begin, end, key);
        map[tap * count + i] = at < end && uint64(keys[at]) == key ? int32(at) : -1;
    }
}

// The 2x2x2 maps between a level and the one above it. Both arrive filled with -1.
OCTO_HD void link_children(int64 parent, const int64* keys, int64 count, const int32* starts,
                           int64 parent_count, int32* children, int32* parents) {
    for (int32 child = starts[parent]; child < starts[parent + 1]; ++child) {
        const int64 octant = keys[child] & 7;
        children[octant * parent_count + parent] = child;
        parents[octant * count + child] = int32(parent);
    }
}

// A cell's neighbours are children of its parent's neighbours, so no search is needed.
OCTO_HD void inherit_neighbours(int64 parent, const int32* parent_map, const int32* children,
                                int64 parent_count, int64 count, int32* map) {
    int32 around[64];  // the parent's own 2x2x2 cells with a rim of one cell
    OCTO_UNROLL
    for (int at = 0; at < 64; ++at) {
        const int x = at / 16 + 1, y = at / 4 % 4 + 1, z = at % 4 + 1;
        const int32 owner = parent_map[(x / 2 * 9 + y / 2 * 3 + z / 2) * parent_count + parent];
        const int octant = x % 2 * 4 + y % 2 * 2 + z % 2;
        // No branch: whether a neighbour exists is too random to predict.
        around[at] = children[octant * parent_count + larger(owner, 0)] | owner >> 31;
    }
    for (int octant = 0; octant < 8; ++octant) {
        const int32* corner = around + octant / 4 * 16 + octant / 2 % 2 * 4 + octant % 2;
        const int32 child = corner[16 + 4 + 1];
        if (child < 0) continue;
        OCTO_UNROLL
        for (int tap = 0; tap < 27; ++tap)
            map[tap * count + child] = corner[tap / 9 * 16 + tap / 3 % 3 * 4 + tap % 3];
    }
}

}  // namespace octoseg
