// The CPU extension, built once per instruction set. Every function takes a thread count, an item
// count and then the kernel's own arguments. Types are checked here; sizes in octoseg.ops.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "../kernels.h"
#include "batch_norm.h"
#include "ray_casting.h"
#include "weight_gradient.h"

namespace nb = nanobind;
using namespace octoseg;

namespace {

// How Python passes an argument of type T.
template <class T>
struct Passed {
    using Type = T;
    static T unwrap(T value) { return value; }
    static auto annotation() { return nb::arg(); }
};

template <class T>
struct Passed<T*> {
    using Type = nb::ndarray<T, nb::c_contig, nb::device::cpu>;
    static T* unwrap(const Type& array) { return array.data(); }
    // A converted copy would silently swallow what the kernel writes.
    static auto annotation() { return nb::arg().noconvert().none(); }
};

template <class... Arguments, class Function>
void bind(nb::module_& module, const char* name, Function function) {
    module.def(
        name,
        [function](int threads, int64 count, typename Passed<Arguments>::Type... arguments) {
            nb::gil_scoped_release released;
            function(threads, count, Passed<Arguments>::unwrap(arguments)...);
        },
        nb::arg(), nb::arg(), Passed<Arguments>::annotation()...);
}

template <class... Arguments>
void bind_threaded(nb::module_& module, const char* name, void (*function)(int, int64, Arguments...)) {
    bind<Arguments...>(module, name, function);
}

// The kernel is a template argument so that it is inlined; the pointer only gives its signature.
template <auto Kernel, class... Arguments>
void bind_kernel(nb::module_& module, const char* name, int64 grain, void (*)(int64, Arguments...)) {
    bind<Arguments...>(module, name, [grain](int threads, int64 count, Arguments... arguments) {
        parallel_ranges(threads, count, grain, [=](int64 begin, int64 end) {
            for (int64 i = begin; i < end; ++i) Kernel(i, arguments...);
        });
    });
}

void cast_rays(int threads, int64 count, const float* origins, const float* directions,
               const float* corners, int64 triangle_count, const bool* porous, int64 returns,
               float* distances, int32* triangles) {
    RayCaster(corners, triangle_count)
        .cast(threads, count, origins, directions, porous, returns, distances, triangles);
}

}  // namespace

NB_MODULE(OCTO_MODULE, module) {
    module.doc() = OCTO_BUILD;
    module.attr("LANES") = kLanes;
    module.attr("NORM_ROWS") = kNormRows;
#define OCTO_BIND(name, grain) bind_kernel<name>(module, #name, grain, name);
    OCTO_KERNELS(OCTO_BIND)
    bind_threaded(module, "convolve", convolve);
    bind_threaded(module, "weight_gradient", weight_gradient);
    bind_threaded(module, "activate", activate);
    bind_threaded(module, "moments", moments);
    bind_threaded(module, "gradient_moments", gradient_moments);
    bind_threaded(module, "norm_gradient", norm_gradient);
    bind_threaded(module, "cast_rays", cast_rays);
}
