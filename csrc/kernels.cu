// The CUDA entry points: one thread an item. NVRTC compiles this file on first use.
//
// Every entry point takes the same twelve 64-bit words, which it reads as its kernel's own
// arguments, so that Python launches them all alike and no signature is written twice.
#include "kernels.h"

namespace octoseg {

template <class T>
struct Word {
    OCTO_HD static T read(int64 word) { return reinterpret_cast<T>(word); }
};
template <>
struct Word<int64> {
    OCTO_HD static int64 read(int64 word) { return word; }
};
template <>
struct Word<double> {
    OCTO_HD static double read(int64 word) { return __longlong_as_double(word); }
};
template <>
struct Word<float> {
    OCTO_HD static float read(int64 word) { return float(__longlong_as_double(word)); }
};

// Reads one more word at each level, until the kernel has all its arguments.
template <auto Kernel, class... Wanted>
struct Call {
    template <class... Read>
    OCTO_HD static void with(int64 item, const int64*, Read... read) {
        Kernel(item, read...);
    }
};
template <auto Kernel, class Next, class... Rest>
struct Call<Kernel, Next, Rest...> {
    template <class... Read>
    OCTO_HD static void with(int64 item, const int64* words, Read... read) {
        Call<Kernel, Rest...>::with(item, words + 1, read..., Word<Next>::read(*words));
    }
};

template <auto Kernel, class... Arguments>
OCTO_HD void run(void (*)(int64, Arguments...), int64 count, const int64 (&words)[12]) {
    static_assert(sizeof...(Arguments) <= 12, "more arguments than words");
    const int64 item = int64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (item < count) Call<Kernel, Arguments...>::with(item, words);
}

#define OCTO_ENTRY(name, grain)                                                                  \
    extern "C" __global__ void octoseg_##name(int64 count, int64 a, int64 b, int64 c, int64 d,   \
                                              int64 e, int64 f, int64 g, int64 h, int64 i,       \
                                              int64 j, int64 k, int64 l) {                       \
        const int64 words[12] = {a, b, c, d, e, f, g, h, i, j, k, l};                            \
        run<name>(name, count, words);                                                           \
    }
OCTO_KERNELS(OCTO_ENTRY)

}  // namespace octoseg
