// The octree's points inside each of some boxes.
#pragma once
#include "octree.h"

namespace octoseg {

// With `found` null, counts each box's points into ends[i]. Given the running sum of those
// counts, a second pass lists their places.
OCTO_HD void search_boxes(int64 i, const float* queries, const float* points,
                          const int32* node_table, const float* boxes, int64* ends, int32* found) {
    const Node* nodes = reinterpret_cast<const Node*>(node_table);
    const float* query = queries + 6 * i;
    int64 at = found && i > 0 ? ends[i - 1] : 0;
    for (int64 node = 0; node < nodes[0].after;) {
        if (!overlaps(query, boxes + 6 * node, boxes + 6 * node + 3)) {
            node = nodes[node].after;
            continue;
        }
        if (nodes[node].after == node + 1) {
            for (int32 place = nodes[node].begin; place < nodes[node].end; ++place) {
                if (!overlaps(query, points + 3ll * place, points + 3ll * place)) continue;
                if (found) found[at] = place;
                ++at;
            }
        }
        ++node;
    }
    if (!found) ends[i] = at;
}

}  // namespace octoseg
