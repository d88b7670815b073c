# shellcheck shell=bash
# Builds the wheel with a toolchain of its own, for the oldest glibc that conda-forge's LLVM supports.

build_wheel() {
  local glibc=2.17 machine tools=${deps:?}/wheel folder=${build:?}-wheel
  machine=$(uname -m)
  local platform=manylinux_${glibc/./_}_$machine
  conda_install "$tools" {clangxx,clangdev,llvmdev}=22 gxx=14 \
    "sysroot_linux-${machine/x86_/}=$glibc" fmt dlpack xxhash zlib zstd-static libxml2-devel ||
    die "the wheel's toolchain takes micromamba, mamba or conda on PATH; without one," \
      "'pip wheel .' makes a wheel for systems like this one"
  venv_install "$deps/python-wheel" 'scikit-build-core>=1.0' auditwheel patchelf cmake ninja ||
    die "cannot install scikit-build-core and auditwheel"

  # The compiler's own configuration would leave this machine's paths in the programs.
  local target="--no-default-config --sysroot=$tools/$machine-conda-linux-gnu/sysroot"
  local defines=(
    "CMAKE_PREFIX_PATH=$tools" "Clang_DIR=$tools/lib/cmake/clang" ZLIB_USE_STATIC_LIBS=ON
    "DEBUG_PRINT_ZSTD=$tools/lib/libzstd.a" "CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache)")
  (
    export PATH=$deps/python-wheel/bin:$PATH CMAKE_BUILD_PARALLEL_LEVEL=${jobs:?}
    export CC=$tools/bin/clang CFLAGS=$target CXX=$tools/bin/clang++
    export CXXFLAGS="$target -include '${root:?}/cmake/old_glibc.h'"
    export LDFLAGS="-static-libstdc++ -Wl,--exclude-libs,ALL,--as-needed"
    rm -rf "$folder/unchecked" "$build"/*.whl
    python -m pip wheel -v --disable-pip-version-check --no-deps --no-build-isolation \
      --wheel-dir "$folder/unchecked" "--config-settings=build-dir=$folder" \
      "${defines[@]/#/--config-settings=cmake.define.}" "$root"
    auditwheel repair --only-plat --plat "$platform" --wheel-dir "$build" "$folder"/unchecked/*.whl
  )
}
