// A linear octree over points sorted by Morton key. Only occupied nodes exist, in depth-first
// order: a node's first child follows it and `after` leads past its subtree, so a walk needs no
// stack. Each point writes the nodes that begin with it, so the whole tree is built in parallel.
#pragma once
#include "boxes.h"
#include "morton.h"

namespace octoseg {

struct Node {
    int32 begin, end;  // its points
    int32 after;       // the next node outside its subtree
    int32 parent;      // -1 for the root
    int32 level;
};

// The level of the largest cell that begins with point i.
OCTO_HD int first_level(const int64* keys, int64 i) {
    return i == 0 ? 0 : common_levels(keys[i - 1] ^ keys[i]) + 1;
}

// A cell is split while it holds more than `leaf_size` points and lies above `depth`.
OCTO_HD void count_nodes(int64 i, const int64* keys, int64 count, int64 leaf_size, int64 depth,
                         int32* node_counts) {
    const int64 first = larger(i - leaf_size, int64(0)), last = smaller(i, count - 1 - leaf_size);
    int64 tightest = 0x7fffffffffffffffll;
    for (int64 at = first; at <= last; ++at)
        tightest = smaller(tightest, keys[at] ^ keys[at + leaf_size]);
    const int leaf_level = first > last ? 0 : smaller(common_levels(tightest) + 1, int(depth));
    node_counts[i] = larger(leaf_level - first_level(keys, i) + 1, 0);
}

// `first_nodes` holds the running sum of count_nodes, from 0, with count + 1 entries.
OCTO_HD void write_nodes(int64 i, const int64* keys, int64 count, const int32* first_nodes,
                         int32* node_table) {
    int32 node = first_nodes[i];
    if (node == first_nodes[i + 1]) return;
    int level = first_level(keys, i);
    int32 parent = -1;
    if (level > 0) {
        const int shift = 3 * (kKeyLevels - level + 1);
        const int64 begin = first_at_least(keys, 0, i, uint64(keys[i]) >> shift << shift);
        parent = first_nodes[begin] + level - 1 - first_level(keys, begin);
    }
    for (int64 end = count; node < first_nodes[i + 1]; parent = node++, ++level) {
        const int shift = 3 * (kKeyLevels - level);
        end = first_at_least(keys, i, end, ((uint64(keys[i]) >> shift) + 1) << shift);
        reinterpret_cast<Node*>(node_table)[node] = {int32(i), int32(end), first_nodes[end],
                                                     parent, level};
    }
}

// Run once for each level, deepest first.
OCTO_HD void fit_nodes(int64 i, const int32* node_table, const float* points, int64 level,
                       float* boxes) {
    const Node* nodes = reinterpret_cast<const Node*>(node_table);
    if (nodes[i].level != level) return;
    float* box = boxes + 6 * i;
    if (nodes[i].after == i + 1) return fit_box(box, points, nodes[i].begin, nodes[i].end);
    empty_box(box);
    for (int64 child = i + 1; child < nodes[i].after; child = nodes[child].after)
        grow_box(box, boxes + 6 * child, boxes + 6 * child + 3);
}

}  // namespace octoseg
