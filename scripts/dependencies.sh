# shellcheck shell=bash
# Finds or installs what ./dev needs. Each need_ function extends PATH and cmake_options.

# Resolved, so that checkouts that share it by a link agree on the paths in its stamps.
deps=$(realpath -m "${root:?}/.deps")
cmake_options=()
# The folder of the conda environment that holds the toolchain; empty for the system's.
toolchain_prefix=
clang=
cutlass_dir=

debian_packages=(
  clang-22 clang-tools-22 libclang-22-dev libclang-cpp22-dev libclang-rt-22-dev llvm-22-dev
  llvm-22-tools g++ cmake ninja-build make ccache pkg-config git file dpkg-dev python3 python3-venv
  libfmt-dev libdlpack-dev libgtest-dev libgmock-dev libxxhash-dev zlib1g-dev libeigen3-dev)
debian_linters=(clang-format-22 clang-tidy-22 shellcheck)
conda_libraries=(
  gxx=13 cmake ninja make ccache pkg-config python lit
  fmt dlpack gtest gmock xxhash zlib zstd libxml2-devel eigen)
# Clang's CUDA wrapper includes a header of cuRAND's.
conda_cuda=(cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl cuda-nvrtc-dev libcurand-dev)

say() { echo "dev: $*" >&2; }

die() {
  say "$@"
  exit 2
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else have sudo && sudo "$@"; fi
}

debian_offers() {
  local package
  for package; do
    [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]] || return 1
  done
}

debian_has_at_least() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ ([^[:space:]]+) ]] &&
    dpkg --compare-versions "${BASH_REMATCH[1]}" ge "$2"
}

# Fails, having installed nothing, unless the system can supply every package.
debian_install() {
  [[ ${DEBUG_PRINT_DEV_SOURCE:-} != conda ]] && have apt-get || return 1
  local package missing=()
  for package; do
    # pkg-config may be a virtual package.
    [[ $package == pkg-config ]] && have pkg-config && continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "looking for ${missing[*]}"
  as_root apt-get update -qq || return 1
  debian_offers "${missing[@]}" && debian_has_at_least cmake 3.24 &&
    debian_has_at_least libfmt-dev 9 &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_once FOLDER COMMAND...: the stamp comes last, so an interrupted install starts over.
install_once() {
  local folder=$1
  shift
  [[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]] && return
  say "installing $folder"
  rm -rf "$folder"
  mkdir -p "$deps"
  "$@" >&2 && echo "$*" >"$folder/.installed"
}

conda_create() {
  local client
  for client in micromamba mamba conda; do
    if have "$client"; then
      "$client" create -y -q --override-channels -c conda-forge -p "$@"
      return
    fi
  done
  return 1
}

conda_install() { install_once "$1" conda_create "$@"; }

venv_create() {
  python3 -m venv "$1" && "$1/bin/python" -m pip install -q --disable-pip-version-check "${@:2}"
}

venv_install() { install_once "$1" venv_create "$@"; }

use_conda_toolchain() {
  local major=$1
  toolchain_prefix=$deps/clang$major
  conda_install "$toolchain_prefix" {clangxx,clangdev,llvmdev,llvm-tools,compiler-rt}="$major" \
    "${conda_libraries[@]}" "${@:2}" ||
    die "cannot install Clang $major: that takes micromamba, mamba or conda on PATH, or root on a" \
      "system that packages it"
  PATH=$toolchain_prefix/bin:$PATH
  clang=$toolchain_prefix/bin/clang++
  cmake_options=("-DCMAKE_PREFIX_PATH=$toolchain_prefix" -DDEBUG_PRINT_STATIC_LIBSTDCXX=ON
    "-DClang_DIR=$toolchain_prefix/lib/cmake/clang")
}

choose_compiler() {
  cmake_options+=("-DCMAKE_C_COMPILER=${clang/clang++/clang}" "-DCMAKE_CXX_COMPILER=$clang"
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DDEBUG_PRINT_TESTS=OFF)
}

need_toolchain() {
  [[ -z $clang ]] || return 0
  [[ $(uname -s) == Linux ]] || die "debug_print runs on Linux only"
  if [[ ! -f $deps/clang22/.installed ]] && debian_install "${debian_packages[@]}"; then
    clang=/usr/bin/clang++-22
    cmake_options=(-DClang_DIR=/usr/lib/llvm-22/lib/cmake/clang)
  else
    use_conda_toolchain 22
  fi
  choose_compiler
}

use_cuda() {
  export CUDA_HOME=$1
  PATH=$1/bin:$PATH
  cmake_options+=("-DCUDAToolkit_ROOT=$1")
}

use_older_toolchain() {
  use_conda_toolchain 21 cuda-version=12.8 "${conda_cuda[@]}"
  choose_compiler
  CUDA_HOME=$toolchain_prefix
}

need_cuda() {
  local candidate on_path
  # nvcc on PATH may be a script, so it is asked where it lives.
  on_path=$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's|^#\$ _HERE_=\(.*\)/bin$|\1|p') || true
  for candidate in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "$on_path" /usr/local/cuda; do
    if [[ -n $candidate && -x $candidate/bin/nvcc ]]; then
      use_cuda "$candidate"
      return
    fi
  done
  conda_install "$deps/cuda" cuda-version=13.0 "${conda_cuda[@]}" && use_cuda "$deps/cuda"
}

need_cutlass() {
  local wheel=$deps/cutlass-wheel
  if [[ -n ${DEBUG_PRINT_DEV_CUTLASS:-} ]]; then
    cutlass_dir=$DEBUG_PRINT_DEV_CUTLASS
  elif [[ ! -f $wheel/.installed ]] && conda_install "$deps/cutlass" cutlass=4.3.5 --no-deps; then
    cutlass_dir=$deps/cutlass/include
  else
    venv_install "$wheel" --no-deps 'nvidia-cutlass>=4.2,<4.4' || return 1
    cutlass_dir=$(dirname "$(find "$wheel" -type d -path '*/include/cute' -print -quit)")
  fi
  cmake_options+=("-DDEBUG_PRINT_CUTLASS_DIR=$cutlass_dir")
}

# Only a recent CMake can identify Clang 22 as a CUDA compiler, which a test needs.
need_python() {
  venv_install "$deps/python" numpy safetensors 'cmake>=4.2' ||
    die "cannot make a Python environment in $deps/python"
  cmake_options+=("-DDEBUG_PRINT_NUMPY_PYTHON=$deps/python/bin/python"
    "-DDEBUG_PRINT_TEST_CMAKE=$deps/python/bin/cmake")
}

need_torch() {
  venv_install "$deps/torch" torch==2.11.0 numpy ninja setuptools ml_dtypes jax transformers \
    cupy-cuda13x cuda-core || die "cannot install PyTorch"
}

need_chromium() { have chromium || debian_install chromium; }

# Pinned, since a new release of a linter finds new faults in unchanged code.
need_linters() {
  if [[ -z $toolchain_prefix ]] && debian_install "${debian_linters[@]}"; then
    PATH=/usr/lib/llvm-22/bin:$PATH
  else
    conda_install "$deps/linters" clang-tools=22 clang-format=22 clang=22 shellcheck ||
      die "cannot install clang-format 22, clang-tidy 22 and shellcheck"
    PATH=$deps/linters/bin:$PATH
  fi
  venv_install "$deps/python-linters" ruff==0.17.8 mypy==2.5.0 numpy ||
    die "cannot install ruff and mypy"
}
