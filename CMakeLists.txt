cmake_minimum_required(VERSION 3.18...3.31)
project(octoseg LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
# Elsewhere it would not be torch's OpenMP, and on macOS a second copy ends the process.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(OpenMP)
endif()

# Zig's linker refuses the options that CMake and nanobind have for Apple's.
if(APPLE AND OCTO_COMPILER MATCHES "^Zig")
  set(CMAKE_CXX_CREATE_SHARED_MODULE "<CMAKE_CXX_COMPILER> <LANGUAGE_COMPILE_FLAGS> -shared \
-undefined dynamic_lookup -o <TARGET> <OBJECTS> <LINK_LIBRARIES>")
endif()

# For `octoseg doctor`.
if(NOT OCTO_COMPILER)
  set(OCTO_COMPILER "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endif()
if(OpenMP_CXX_FOUND)
  set(OCTO_BUILD "${OCTO_COMPILER}, with OpenMP")
else()
  set(OCTO_BUILD "${OCTO_COMPILER}, with C++ threads")
endif()

# One module per instruction set, so that no wide instruction can leak into a narrower build.
function(add_kernels name)
  nanobind_add_module(${name} NOMINSIZE csrc/cpu/bindings.cpp)
  target_compile_definitions(${name} PRIVATE OCTO_MODULE=${name} OCTO_BUILD="${OCTO_BUILD}")
  target_compile_options(${name} PRIVATE ${ARGN})
  if(NOT MSVC)
    # No contraction: distances must round alike on every device.
    target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno)
  endif()
  if(OpenMP_CXX_FOUND)
    target_link_libraries(${name} PRIVATE OpenMP::OpenMP_CXX)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION octoseg/ops)
endfunction()

add_kernels(_kernels_portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  if(MSVC)
    add_kernels(_kernels_avx2 /arch:AVX2)
    add_kernels(_kernels_avx512 /arch:AVX512)
  else()
    add_kernels(_kernels_avx2 -mavx2 -mfma)
    add_kernels(_kernels_avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
  endif()
endif()

# NVRTC compiles the CUDA kernels from these sources on the user's machine. Help shows the docs.
install(DIRECTORY resources docs csrc DESTINATION octoseg PATTERN cpu EXCLUDE)
