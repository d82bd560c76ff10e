// OpenMP, because torch uses it: one pool of threads then serves both.
#pragma once
#include "../portable.h"

namespace octoseg {

// Calls body(begin, end) on consecutive pieces of [0, count), each `grain` items or fewer.
template <class Body>
void parallel_ranges(int threads, int64 count, int64 grain, Body body) {
    const int64 pieces = (count + grain - 1) / grain;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (pieces > 1 && threads > 1)
    for (int64 piece = 0; piece < pieces; ++piece)
        body(piece * grain, smaller((piece + 1) * grain, count));
}

}  // namespace octoseg
