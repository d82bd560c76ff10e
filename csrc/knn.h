// The k nearest points within a radius, by walking the octree.
//
// Queries are the tree's own points, so consecutive ones lie together and walk it as a packet, one
// to a SIMD lane. Neighbours are ranked by distance, then by their place in the sorted points.
#pragma once
#include "lanes.h"
#include "octree.h"

#ifndef __CUDACC__
#include <vector>
#endif

namespace octoseg {

struct Packet {
    Floats x, y, z;
    float* distances;  // (k, kLanes), squared, nearest first
    int32* places;     // (k, kLanes)
    int k;
    int filled;  // slots from here on are empty in every lane

    OCTO_HD Mask beats(Floats distance, Ints place, int slot) const {
        const Floats held = load(distances + slot * kLanes);
        return either(less(distance, held),
                      both(equal(distance, held), less(place, load(places + slot * kLanes))));
    }

    OCTO_HD static Floats squared_length(Floats dx, Floats dy, Floats dz) {
        return add(add(multiply(dx, dx), multiply(dy, dy)), multiply(dz, dz));
    }

    OCTO_HD static Floats gap(Floats along, float low, float high) {
        return maximum(maximum(subtract(splat(low), along), subtract(along, splat(high))), splat(0.f));
    }

    // Could a point of this box, at `first_place` or later, improve any lane?
    OCTO_HD bool reaches(const float* box, int32 first_place) const {
        const Floats distance = squared_length(gap(x, box[0], box[3]), gap(y, box[1], box[4]),
                                               gap(z, box[2], box[5]));
        return any(beats(distance, splat(first_place), k - 1));
    }

    OCTO_HD void offer(const float* point, int32 point_place) {
        const Floats distance = squared_length(
            subtract(x, splat(point[0])), subtract(y, splat(point[1])), subtract(z, splat(point[2])));
        const Ints place = splat(point_place);
        const int last = smaller(filled, k - 1);
        Mask here = beats(distance, place, last);
        if (!any(here)) return;
        // An insertion sort in all lanes at once. It checks for an early end only now and then,
        // because a mispredicted branch costs as much as several slots.
        int slot = last;
        for (; slot > 0 && (slot % 16 != 0 || any(here)); --slot) {
            const Mask above = beats(distance, place, slot - 1);
            float* held = distances + slot * kLanes;
            int32* holder = places + slot * kLanes;
            store(held, select(above, load(held - kLanes), select(here, distance, load(held))));
            store(holder, select(above, load(holder - kLanes), select(here, place, load(holder))));
            here = above;
        }
        store(distances, select(here, distance, load(distances)));
        store(places, select(here, place, load(places)));
        filled += filled < k && any(less(splat(int32(-1)), load(places + last * kLanes)));
    }

    // Visits the subtrees that make up nodes [node, end).
    OCTO_HD void walk(const Node* nodes, const float* boxes, const float* points, int32 node,
                      int32 end) {
        while (node < end) {
            const Node& at = nodes[node];
            const float* box = boxes + 6ll * node;
            if (at.after > node + 1) {
                node = reaches(box, at.begin) ? node + 1 : at.after;
                continue;
            }
            // Asking again every few points keeps a leaf full of duplicates from being quadratic.
            for (int32 place = at.begin; place < at.end && reaches(box, place);) {
                const int32 stop = place + smaller(at.end - place, 64);
                for (; place < stop; ++place) offer(points + 3ll * place, place);
            }
            ++node;
        }
    }
};

// Item i is a packet of queries from `first_query` + i * kLanes. Query q's neighbours go to row
// rows[q - first_query] of the outputs, under their `names`.
OCTO_HD void nearest_neighbours(int64 i, const float* points, const int32* node_table,
                                const float* boxes, const int32* first_nodes, int64 first_query,
                                int64 query_count, int64 k, float squared_radius, const int32* rows,
                                const int32* names, int32* neighbours, float* distances) {
    const int64 begin = i * kLanes;
    const int used = int(smaller(query_count - begin, int64(kLanes)));
    float along[3][kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
        for (int axis = 0; axis < 3; ++axis)
            along[axis][lane] = points[3 * (first_query + begin + smaller(lane, used - 1)) + axis];
#ifdef __CUDACC__
    float* slot_distances = distances + rows[begin] * k;  // one lane: sort in the output itself
    int32* slot_places = neighbours + rows[begin] * k;
#else
    thread_local std::vector<float> distance_buffer;
    thread_local std::vector<int32> place_buffer;
    distance_buffer.resize(k * kLanes), place_buffer.resize(k * kLanes);
    float* slot_distances = distance_buffer.data();
    int32* slot_places = place_buffer.data();
#endif
    for (int64 at = 0; at < k * kLanes; ++at) slot_distances[at] = squared_radius, slot_places[at] = -1;
    Packet packet{load(along[0]), load(along[1]), load(along[2]), slot_distances, slot_places, int(k), 0};

    // From the packet's own leaf outwards, so that the bound is tight early.
    const Node* nodes = reinterpret_cast<const Node*>(node_table);
    int32 done = first_nodes[first_query + begin + used / 2 + 1] - 1;
    packet.walk(nodes, boxes, points, done, done + 1);
    for (int32 parent; (parent = nodes[done].parent) >= 0; done = parent) {
        packet.walk(nodes, boxes, points, parent + 1, done);
        packet.walk(nodes, boxes, points, nodes[done].after, nodes[parent].after);
    }

    for (int lane = 0; lane < used; ++lane) {
        // A point comes first in its own list, even among its duplicates.
        const int32 own = int32(first_query + begin + lane), displaced = slot_places[lane];
        for (int64 slot = 1; slot < k && displaced != own; ++slot)
            if (slot_places[slot * kLanes + lane] == own) slot_places[slot * kLanes + lane] = displaced;
        slot_places[lane] = own;
        const int64 row = rows[begin + lane] * k;
        for (int64 slot = 0; slot < k; ++slot) {
            const int32 place = slot_places[slot * kLanes + lane];
            const float squared = slot_distances[slot * kLanes + lane];
            neighbours[row + slot] = place < 0 ? -1 : names[place];
            distances[row + slot] = place < 0 ? infinity() : square_root(squared);
        }
    }
}

}  // namespace octoseg
