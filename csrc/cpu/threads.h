// OpenMP on Linux, because torch uses it: one pool of threads then serves both. On other systems,
// and with Zig's compiler, each call starts threads of its own.
#pragma once
#include "../portable.h"

#ifndef _OPENMP
#include <future>
#include <vector>
#endif

namespace octoseg {

// Calls body(begin, end) on consecutive pieces of [0, count), each `grain` items or fewer.
template <class Body>
void parallel_ranges(int threads, int64 count, int64 grain, Body body) {
    const int64 pieces = (count + grain - 1) / grain;
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (pieces > 1 && threads > 1)
    for (int64 piece = 0; piece < pieces; ++piece)
        body(piece * grain, smaller((piece + 1) * grain, count));
#else
    std::atomic<int64> next = 0;
    const auto take_pieces = [&] {
        for (int64 piece = next++; piece < pieces; piece = next++)
            body(piece * grain, smaller((piece + 1) * grain, count));
    };
    std::vector<std::future<void>> helpers;
    for (int64 started = 1; started < smaller<int64>(threads, pieces); ++started)
        helpers.push_back(std::async(std::launch::async, take_pieces));
    take_pieces();
    for (auto& helper : helpers) helper.get();
#endif
}

}  // namespace octoseg
