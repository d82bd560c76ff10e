# Zig as the C++ compiler, linker and archiver. build_backend.py says where it is.
set(CMAKE_CXX_COMPILER "$ENV{OCTOSEG_ZIG}" c++)
set(CMAKE_CXX_FLAGS_INIT "-mcpu=baseline")  # by default, Zig builds for this very processor
set(CMAKE_AR "$ENV{OCTOSEG_ZIG}" CACHE FILEPATH "")
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "<CMAKE_AR> ar rcs <TARGET> <OBJECTS>")
# CMake's trials do not link: Zig would build a second C++ library just for them.
set(CMAKE_CXX_COMPILER_ID_TEST_FLAGS_FIRST "-c" CACHE STRING "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_DISABLE_FIND_PACKAGE_OpenMP ON)
set(OCTO_COMPILER "Zig, which the install fetched")
