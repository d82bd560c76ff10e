// Hits of rays on triangles, for the simulated sensors: a bounding-volume hierarchy split by
// the surface-area heuristic.
#pragma once
#include <algorithm>
#include <array>
#include <vector>

#include "../boxes.h"
#include "threads.h"

namespace octoseg {

class RayCaster {
  public:
    // `corners` is (count, 3, 3).
    RayCaster(const float* corners, int64 count) : faces_(count) {
        std::vector<Piece> pieces(count);
        for (int64 i = 0; i < count; ++i) {
            fit_box(pieces[i].box, corners, 3 * i, 3 * i + 3);
            pieces[i].triangle = int32(i);
        }
        volumes_.emplace_back();
        split(0, pieces, 0, int32(count), 0);
        for (int64 i = 0; i < count; ++i) {
            const float* at = corners + 9ll * pieces[i].triangle;
            const Vector corner = vector(at);
            faces_[i] = {corner, minus(vector(at + 3), corner), minus(vector(at + 6), corner),
                         pieces[i].triangle};
        }
    }

    // Writes up to `returns` hits a ray, going on only past triangles that are `porous`. Distances
    // count lengths of the direction; the outputs arrive filled with infinity and -1.
    void cast(int threads, int64 count, const float* origins, const float* directions,
              const bool* porous, int64 returns, float* distances, int32* triangles) const {
        parallel_ranges(threads, count, 1024, [&](int64 begin, int64 end) {
            for (int64 i = begin; i < end; ++i) {
                float beyond = 0;
                for (int64 at = i * returns; at < (i + 1) * returns; beyond = distances[at++]) {
                    first_hit(vector(origins + 3 * i), vector(directions + 3 * i), beyond,
                              distances[at], triangles[at]);
                    if (triangles[at] < 0 || !porous[triangles[at]]) break;
                }
            }
        });
    }

  private:
    using Vector = std::array<float, 3>;
    struct Piece {
        float box[6];
        int32 triangle;
    };
    struct Face {
        Vector corner, edge1, edge2;
        int32 triangle;
    };
    struct Volume {
        float box[6];
        int32 first, count;  // its faces; or, with count -1, the first of its two children
    };
    static constexpr int kBins = 8, kLeafFaces = 4, kMaxDepth = 60;

    std::vector<Face> faces_;
    std::vector<Volume> volumes_;

    static Vector vector(const float* at) { return {at[0], at[1], at[2]}; }
    static Vector minus(Vector a, Vector b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
    static float dot(Vector a, Vector b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
    static Vector cross(Vector a, Vector b) {
        return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    }
    static float half_area(const float* box) {
        const Vector side = minus(vector(box + 3), vector(box));
        return side[0] * side[1] + side[1] * side[2] + side[2] * side[0];
    }

    void split(int32 volume, std::vector<Piece>& pieces, int32 begin, int32 end, int depth) {
        Volume leaf{{}, begin, end - begin};
        float centres[6];  // doubled, like every centre here
        empty_box(leaf.box), empty_box(centres);
        for (int32 i = begin; i < end; ++i) {
            const float* box = pieces[i].box;
            const float centre[3] = {box[0] + box[3], box[1] + box[4], box[2] + box[5]};
            grow_box(leaf.box, box, box + 3), grow_box(centres, centre, centre);
        }
        volumes_[volume] = leaf;
        const Vector spread = minus(vector(centres + 3), vector(centres));
        const int axis = int(std::max_element(spread.begin(), spread.end()) - spread.begin());
        if (leaf.count <= kLeafFaces || depth == kMaxDepth || !(spread[axis] > 1e-6f)) return;

        const float bins_per_unit = kBins / spread[axis];
        const auto bin_of = [&](const Piece& piece) {
            const float along = piece.box[axis] + piece.box[axis + 3] - centres[axis];
            return smaller(int(along * bins_per_unit), kBins - 1);
        };
        Volume bins[kBins] = {};
        for (Volume& bin : bins) empty_box(bin.box);
        for (int32 i = begin; i < end; ++i) {
            Volume& bin = bins[bin_of(pieces[i])];
            grow_box(bin.box, pieces[i].box, pieces[i].box + 3), ++bin.count;
        }
        float costs[kBins - 1] = {};  // of cutting after each bin
        for (const bool upward : {true, false}) {
            Volume side = bins[upward ? 0 : kBins - 1];
            for (int step = 1; step < kBins; ++step) {
                costs[upward ? step - 1 : kBins - 1 - step] += half_area(side.box) * side.count;
                const Volume& next = bins[upward ? step : kBins - 1 - step];
                grow_box(side.box, next.box, next.box + 3), side.count += next.count;
            }
        }
        const int cut = int(std::min_element(costs, costs + kBins - 1) - costs);
        const auto upper = std::partition(pieces.begin() + begin, pieces.begin() + end,
                                          [&](const Piece& piece) { return bin_of(piece) <= cut; });
        const int32 middle = int32(upper - pieces.begin()), child = int32(volumes_.size());
        volumes_.resize(child + 2);
        volumes_[volume].first = child, volumes_[volume].count = -1;
        split(child, pieces, begin, middle, depth + 1);
        split(child + 1, pieces, middle, end, depth + 1);
    }

    void first_hit(Vector origin, Vector direction, float beyond, float& distance,
                   int32& triangle) const {
        Vector inverse;
        for (int axis = 0; axis < 3; ++axis) inverse[axis] = 1 / (direction[axis] == 0 ? 1e-20f : direction[axis]);
        float nearest = infinity();
        const auto entry = [&](int32 volume) {
            const float* box = volumes_[volume].box;
            float in = beyond, out = nearest;
            for (int axis = 0; axis < 3; ++axis) {
                const float a = (box[axis] - origin[axis]) * inverse[axis];
                const float b = (box[axis + 3] - origin[axis]) * inverse[axis];
                in = larger(in, smaller(a, b)), out = smaller(out, larger(a, b));
            }
            return in <= out * 1.00001f ? in : infinity();  // slack for boxes of no thickness
        };
        struct Visit {
            int32 volume;
            float entry;
        } waiting[kMaxDepth + 2] = {{0, 0}};
        triangle = -1;
        for (int count = 1; count > 0;) {
            const Visit visit = waiting[--count];
            if (visit.entry >= nearest) continue;
            const Volume& volume = volumes_[visit.volume];
            if (volume.count < 0) {
                const Visit a{volume.first, entry(volume.first)}, b{volume.first + 1, entry(volume.first + 1)};
                const bool a_first = a.entry < b.entry;
                waiting[count] = a_first ? b : a, count += waiting[count].entry < nearest;
                waiting[count++] = a_first ? a : b;
            }
            for (int32 i = volume.first; i < volume.first + volume.count; ++i) {
                const Face& face = faces_[i];  // Moller and Trumbore's test
                const Vector from = minus(origin, face.corner);
                const Vector p = cross(direction, face.edge2), q = cross(from, face.edge1);
                const float scale = 1 / dot(face.edge1, p);
                const float u = dot(from, p) * scale, v = dot(direction, q) * scale;
                const float along = dot(face.edge2, q) * scale;
                if ((u >= 0) & (v >= 0) & (u + v <= 1) & (along > beyond) & (along < nearest))
                    nearest = along, triangle = face.triangle;
            }
        }
        distance = nearest;
    }
};

}  // namespace octoseg
