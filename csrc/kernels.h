// Every kernel that runs on both the CPU and CUDA.
#pragma once
#include "box_search.h"
#include "components.h"
#include "knn.h"
#include "neighbours.h"
#include "voxels.h"

// With each: how many items a CPU thread takes at a time.
#define OCTO_KERNELS(KERNEL)        \
    KERNEL(encode_cells, 16384)     \
    KERNEL(decode_keys, 16384)      \
    KERNEL(cell_keys, 16384)        \
    KERNEL(cell_means, 2048)        \
    KERNEL(mark_runs, 65536)        \
    KERNEL(list_runs, 16384)        \
    KERNEL(spread_runs, 8192)       \
    KERNEL(gather_points, 16384)    \
    KERNEL(search_neighbours, 256)  \
    KERNEL(link_children, 4096)     \
    KERNEL(inherit_neighbours, 512) \
    KERNEL(count_nodes, 8192)       \
    KERNEL(write_nodes, 4096)       \
    KERNEL(fit_nodes, 16384)        \
    KERNEL(nearest_neighbours, 16)  \
    KERNEL(search_boxes, 16)        \
    KERNEL(join_neighbours, 1024)   \
    KERNEL(find_roots, 16384)       \
    KERNEL(join_all_pairs, 64)      \
    KERNEL(fit_runs, 4096)          \
    KERNEL(join_leaves, 512)
