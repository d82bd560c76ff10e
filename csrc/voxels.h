// Points into the cells of a regular grid.
#pragma once
#include "boxes.h"
#include "morton.h"

namespace octoseg {

// Cell 0 begins at (x, y, z). Points beyond the grid take its edge.
OCTO_HD void cell_keys(int64 i, const float* points, double x, double y, double z,
                       double cells_per_metre, int64* keys) {
    const double corner[3] = {x, y, z};
    int32 cell[3];
    for (int axis = 0; axis < 3; ++axis) {
        const double along = (points[3 * i + axis] - corner[axis]) * cells_per_metre;
        cell[axis] = int32(smaller(larger(along, 0.0), double(kLastCell)));
    }
    keys[i] = morton_key(cell[0], cell[1], cell[2]);
}

// An item is one column of one cell. Sums are doubles, so the members' order does not show.
OCTO_HD void cell_means(int64 i, const float* values, int64 width, const int32* order,
                        const int32* starts, float* means) {
    const int32 begin = starts[i / width], end = starts[i / width + 1];
    double sum = 0;
    for (int32 at = begin; at < end; ++at) sum += values[order[at] * width + i % width];
    means[i] = float(sum / (end - begin));
}

OCTO_HD void fit_runs(int64 run, const float* points, const int32* starts, float* boxes) {
    fit_box(boxes + 6 * run, points, starts[run], starts[run + 1]);
}

// Marks where each run of equal sorted keys begins.
OCTO_HD void mark_runs(int64 i, const int64* keys, int64 shift, int32* is_first) {
    is_first[i] = i == 0 || keys[i] >> shift != keys[i - 1] >> shift;
}

// `runs_so_far` is the running sum of mark_runs, and `starts` has one entry more than there are runs.
OCTO_HD void list_runs(int64 i, const int64* keys, int64 count, int64 shift,
                       const int32* runs_so_far, int64* run_keys, int32* starts) {
    const int32 run = runs_so_far[i] - 1;
    if (i == 0 || runs_so_far[i - 1] == run) {
        run_keys[run] = keys[i] >> shift;
        starts[run] = int32(i);
    }
    if (i == count - 1) starts[run + 1] = int32(count);
}

// Gives each run's value to its members, in their order before sorting.
OCTO_HD void spread_runs(int64 run, const int32* values, const int32* order, const int32* starts,
                         int32* per_member) {
    for (int32 at = starts[run]; at < starts[run + 1]; ++at) per_member[order[at]] = values[run];
}

OCTO_HD void gather_points(int64 i, const float* points, const int32* order, float* gathered) {
    for (int axis = 0; axis < 3; ++axis) gathered[3 * i + axis] = points[3ll * order[i] + axis];
}

}  // namespace octoseg
