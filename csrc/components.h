// Connected components within a radius, with no neighbour list.
//
// Points are sorted into octree leaves whose diagonal is under the radius, so each leaf is one
// set. A block, the leaves' parent, is wider than the radius, so only adjoining blocks can touch.
#pragma once
#include "boxes.h"
#include "union_find.h"

namespace octoseg {

OCTO_HD bool leaves_touch(const float* points, const int32* starts, const float* boxes, int64 a,
                          int64 b, float squared_radius) {
    const float* box = boxes + 6 * b;
    if (squared_gap(box, boxes + 6 * a, boxes + 6 * a + 3) >= squared_radius) return false;
    for (int64 i = starts[a]; i < starts[a + 1]; ++i) {
        const float* point = points + 3 * i;
        if (squared_gap(box, point, point) >= squared_radius) continue;
        for (int64 j = starts[b]; j < starts[b + 1]; ++j)
            if (squared_distance(point, points + 3 * j) < squared_radius) return true;
    }
    return false;
}

// Joins a block's leaves to each other and to those of the adjoining blocks that come before it.
OCTO_HD void join_leaves(int64 block, const float* points, const int32* leaf_starts,
                         const float* boxes, const int32* block_starts, const int32* block_map,
                         int64 block_count, float squared_radius, int32* parents) {
    const int32 first = block_starts[block], count = block_starts[block + 1] - first;
    int32 roots[8];  // may go stale, which costs a needless test and never skips a needed one
    bool one_set = false;
    for (int32 a = 0; a < count; ++a) roots[a] = find_root(parents, first + a);

    // Nearest first: once the faces have joined, most edges and corners need no test.
    const unsigned char taps[27] = {13, 4,  10, 12, 14, 16, 22, 1, 3, 5,  7,  9,  11, 15,
                                    17, 19, 21, 23, 25, 0,  2,  6, 8, 18, 20, 24, 26};
    int32 others[27];
    int other_count = 0;
    for (int at = 0; at < 27; ++at) {
        const int32 other = others[other_count] = block_map[taps[at] * block_count + block];
        other_count += other >= 0 && other <= block;
    }
    for (int at = 0; at < other_count; ++at) {
        for (int32 b = block_starts[others[at]]; b < block_starts[others[at] + 1]; ++b) {
            if (one_set && shared_load(parents + b) == roots[0]) continue;
            int32 root = find_root(parents, b);
            for (int32 a = 0; a < count && first + a != b; ++a) {
                if (roots[a] == root) continue;
                if (!leaves_touch(points, leaf_starts, boxes, first + a, b, squared_radius)) continue;
                const int32 was = roots[a], joined = join(parents, was, root);
                for (int32 c = 0; c < count; ++c)
                    roots[c] = roots[c] == was || roots[c] == root ? joined : roots[c];
                root = joined;
            }
        }
        one_set = true;
        for (int32 a = 1; a < count; ++a) one_set &= roots[a] == roots[0];
    }
}

// The baseline: joins point `first` + i to every earlier point in reach.
OCTO_HD void join_all_pairs(int64 i, const float* points, int64 first, float squared_radius,
                            int32* parents) {
    const int64 own = first + i;
    int32 root = int32(own);
    for (int64 other = 0; other < own; ++other)
        if (squared_distance(points + 3 * own, points + 3 * other) < squared_radius)
            root = join(parents, root, int32(other));
}

}  // namespace octoseg
