# shellcheck shell=bash
# ./dev lint: checks the given files, or all that git tracks or would track.

: "${root:?}" "${build:?}" "${jobs:?}"

# Tests and examples are built by lit, so the compilation database has no flags for them.
tidy_one() {
  local file=$1 folder
  if grep -qF "\"file\": \"$root/$file\"" "$build/compile_commands.json"; then
    clang-tidy --quiet -p "$build" "$file"
    return
  fi
  local flags=(-std=c++20 -w -Iinclude -Iruntime -Itest/support "-I$(dirname "$file")/Inputs")
  for folder in "$cutlass_dir" "${toolchain_prefix:-/usr}/include/eigen3"; do
    [[ -z $folder ]] || flags+=(-isystem "$folder")
  done
  [[ -z $toolchain_prefix ]] || flags+=(-idirafter "$toolchain_prefix/include")
  local cuda=(-x cuda -nocudalib --offload-arch=sm_90a "--cuda-path=${CUDA_HOME:-}")
  for folder in "${CUDA_HOME:-}"/{.,targets/*}/include{/cccl,}; do
    [[ ! -d $folder ]] || cuda+=(-idirafter "$folder")
  done
  case $file in
  runtime/*.cu) flags+=(-x cuda --cuda-device-only --offload-arch=sm_70 -nocudainc -nocudalib) ;;
  # Everywhere else the injected headers count as the system's, and are not checked.
  include/debug_print/debug_print.h)
    flags+=(-DDEBUG_PRINT_SELF_CHECK "${cuda[@]}")
    clang-tidy --quiet "$file" -- "${flags[@]}" --cuda-device-only || return
    flags+=(--cuda-host-only)
    ;;
  *.cu) flags+=("${cuda[@]}" --cuda-host-only) ;;
  *) if grep -q '%cuda\b\|#include <cu' "$file"; then flags+=("${cuda[@]}" --cuda-host-only); fi ;;
  esac
  if grep -qE '#include [<"](torch|ATen|c10)/' "$file"; then
    local torch=("$deps"/torch/lib/python*/site-packages/torch/include)
    if [[ ! -d ${torch[0]} ]]; then
      echo "$file: not checked by clang-tidy until ./dev test-all has installed PyTorch"
      return
    fi
    flags+=(-isystem "${torch[0]}" -isystem "${torch[0]}/torch/csrc/api/include" -isystem
      "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')")
  fi
  if grep -qE 'REQUIRES:.*(ggml|kittens|kokkos|matx)' "$file" && [[ -z ${CPLUS_INCLUDE_PATH:-} ]]; then
    echo "$file: not checked by clang-tidy unless CPLUS_INCLUDE_PATH has its library"
    return
  fi
  # Without the plugin, annotations use nothing and are empty statements.
  local blind=-misc-unused-parameters,-bugprone-suspicious-semicolon
  blind+=,-bugprone-unused-local-non-trivial-variable
  grep -q '\[\[.*debug_print' "$file" || blind=
  # A kernel must take these libraries' views by value.
  grep -qE 'REQUIRES:.*(kittens|kokkos|matx)' "$file" && blind+=,-performance-unnecessary-value-param
  grep -q 'REQUIRES:.*kittens' "$file" && flags+=(-DKITTENS_HOPPER)
  # CUTLASS enables its Hopper kernels by nvcc's version.
  grep -q 'REQUIRES:.* nvcc\|collective_builder' "$file" && flags+=(-D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0)
  clang-tidy --quiet "--checks=$blind" "$file" -- "${flags[@]}"
}

tidy_all() {
  export root build deps cutlass_dir toolchain_prefix
  export -f tidy_one
  # Each file's findings are printed in one piece.
  # shellcheck disable=SC2016
  printf '%s\0' "$@" | xargs -0 -n 1 -P "$jobs" bash -c '
    findings=$(tidy_one "$1" 2>&1) && status=0 || status=1
    grep -vE "^$|^[0-9]+ warnings? generated" <<<"$findings"
    exit "$status"' tidy
}

# check NAME COUNT COMMAND...: runs the command unless it has no file to check.
check() {
  (($2)) || return 0
  local start=$SECONDS
  "${@:3}" || failed+=("$1")
  say "$1: $2 files, $((SECONDS - start)) s"
}

lint() {
  local file files=() formatted=() tidied=() python=() typed=() shell=() failed=()
  (($# == 0)) || mapfile -d '' files < <(realpath -ze --relative-to="$root" -- "$@")
  ((${#files[@]} == $#)) || die "cannot find every file"
  cd "$root" || return
  (($#)) || mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
  ((${#files[@]})) || die "found no file to check; run this in a git checkout"
  for file in "${files[@]}"; do
    [[ -f $file && ! -L $file ]] || continue
    case $file in
    *.h | *.cuh | *.cpp | *.cu | *.c) formatted+=("$file") ;;&
    test/diagnostics/*) ;; # ill-formed on purpose
    *.cpp | *.cu | include/debug_print/debug_print.h) tidied+=("$file") ;;
    test/*.py) python+=("$file") ;;
    *.py) python+=("$file") typed+=("$file") ;;
    dev | .ci/run | *.sh) shell+=("$file") ;;
    esac
  done

  local tools=$deps/python-linters/bin
  check clang-format ${#formatted[@]} clang-format --dry-run --Werror "${formatted[@]}"
  check shellcheck ${#shell[@]} shellcheck -x "${shell[@]}"
  check "ruff check" ${#python[@]} "$tools/ruff" check -q --no-cache "${python[@]}"
  check "ruff format" ${#python[@]} "$tools/ruff" format -q --no-cache --diff "${python[@]}"
  check mypy ${#typed[@]} "$tools/mypy" --cache-dir "$build/mypy" "${typed[@]}"
  check layers ${#formatted[@]} python3 scripts/check_layers.py
  check clang-tidy ${#tidied[@]} tidy_all "${tidied[@]}"
  ((${#failed[@]} == 0)) || { say "failed: ${failed[*]}" && return 1; }
}
