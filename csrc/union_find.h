// Lock-free disjoint sets.
//
// A parent is always smaller than its child, so no interleaving can make a cycle, and each set
// ends up rooted at its smallest member however the threads ran. Only roots are linked, by
// compare-and-swap; only non-roots are shortened, to an ancestor. A stale read yields an older
// ancestor, which is still in the same set.
#pragma once
#include "portable.h"

namespace octoseg {

OCTO_HD int32 find_root(int32* parents, int32 item) {
    for (int32 parent; (parent = shared_load(parents + item)) != item;) {
        const int32 grandparent = shared_load(parents + parent);
        if (grandparent == parent) return parent;
        shared_store(parents + item, grandparent);
        item = grandparent;
    }
    return item;
}

// Returns the root of the joined set.
OCTO_HD int32 join(int32* parents, int32 a, int32 b) {
    for (;;) {
        a = find_root(parents, a), b = find_root(parents, b);
        const int32 low = smaller(a, b), high = larger(a, b);
        if (low == high || swap_if(parents + high, high, low)) return low;
    }
}

// Joins item `first` + i to row i of `neighbours`, which ends at the first -1.
OCTO_HD void join_neighbours(int64 i, const int32* neighbours, int64 k, int64 first,
                             int32* parents) {
    int32 root = int32(first + i);
    for (int64 at = i * k; at < (i + 1) * k && neighbours[at] >= 0; ++at)
        root = join(parents, root, neighbours[at]);
}

OCTO_HD void find_roots(int64 i, int32* parents, int32* roots) {
    roots[i] = find_root(parents, int32(i));
}

}  // namespace octoseg
