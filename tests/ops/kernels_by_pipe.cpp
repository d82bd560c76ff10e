// Runs the CPU kernels for another process, so that a cross-compiled build can be tested under qemu.
// A call is a line with the kernel's name, then 64-bit words: the count, and for each argument its
// value, or an array's size and bytes. The answer is those arrays' bytes.
#include <deque>
#include <iostream>
#include <string>
#include <tuple>

#include "cpu/batch_norm.h"
#include "cpu/weight_gradient.h"
#include "kernels.h"

using namespace octoseg;

std::deque<std::vector<char>> arrays;

template <class T>
T receive() {
    std::conditional_t<std::is_floating_point_v<T>, double, int64> word;
    std::cin.read(reinterpret_cast<char*>(&word), 8);
    if constexpr (std::is_pointer_v<T>) {
        char* bytes = arrays.emplace_back(word).data();
        std::cin.read(bytes, word);
        return reinterpret_cast<T>(bytes);
    } else {
        return T(word);
    }
}

template <class... Arguments>
void call(void (*kernel)(int64, Arguments...)) {
    const int64 count = receive<int64>();
    const std::tuple<Arguments...> arguments{receive<Arguments>()...};
    for (int64 i = 0; i < count; ++i) std::apply(kernel, std::tuple_cat(std::tuple(i), arguments));
}

template <class... Arguments>
void call(void (*function)(int, int64, Arguments...)) {
    std::apply(function, std::tuple<int, int64, Arguments...>{1, receive<int64>(), receive<Arguments>()...});
}

int main() {
    for (std::string name; std::getline(std::cin, name); arrays.clear()) {
#define OCTO_CALL(kernel, ...) \
    if (name == #kernel) call(kernel);
        OCTO_KERNELS(OCTO_CALL)
        OCTO_CALL(convolve) OCTO_CALL(weight_gradient) OCTO_CALL(activate)
        OCTO_CALL(moments) OCTO_CALL(gradient_moments) OCTO_CALL(norm_gradient)
        for (const auto& bytes : arrays) std::cout.write(bytes.data(), bytes.size());
        std::cout.flush();
    }
}
