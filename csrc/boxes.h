// Bounding boxes, stored as the lowest x, y, z and then the highest.
//
// Every distance in search and grouping is dx*dx + dy*dy + dz*dz in that order, compiled without
// fused multiply-add. Rounding is monotonic, so a box is never further than a point inside it,
// and pruning by boxes changes no result on any device.
#pragma once
#include "portable.h"

namespace octoseg {

OCTO_HD void empty_box(float* box) {
    for (int axis = 0; axis < 3; ++axis) box[axis] = infinity(), box[axis + 3] = -infinity();
}

OCTO_HD void grow_box(float* box, const float* low, const float* high) {
    for (int axis = 0; axis < 3; ++axis) {
        box[axis] = smaller(box[axis], low[axis]);
        box[axis + 3] = larger(box[axis + 3], high[axis]);
    }
}

OCTO_HD void fit_box(float* box, const float* points, int64 begin, int64 end) {
    float fitted[6];
    empty_box(fitted);
    for (int64 at = begin; at < end; ++at) grow_box(fitted, points + 3 * at, points + 3 * at);
    for (int side = 0; side < 6; ++side) box[side] = fitted[side];
}

OCTO_HD bool overlaps(const float* box, const float* low, const float* high) {
    bool meets = true;
    for (int axis = 0; axis < 3; ++axis) meets &= box[axis] <= high[axis] && low[axis] <= box[axis + 3];
    return meets;
}

OCTO_HD float squared_gap(const float* box, const float* low, const float* high) {
    float gap[3];
    for (int axis = 0; axis < 3; ++axis)
        gap[axis] = larger(larger(box[axis] - high[axis], low[axis] - box[axis + 3]), 0.f);
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
}

OCTO_HD float squared_distance(const float* a, const float* b) {
    const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

}  // namespace octoseg
