# shellcheck shell=bash disable=SC2034
# What the scripts share: the packages that each job needs, installing them, and building.
# Everything here speaks on standard error, and leaves standard input alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
build=${WAKESIM_BUILD:-$root/build}

build_packages=(gcc libc6-dev cmake ninja-build pkg-config libjansson-dev libdw-dev libxxhash-dev)
test_packages=("${build_packages[@]}" g++ gdb libcmocka-dev libxml2-utils)
runtime_packages=(libuv1-dev libevent-dev libglib2.0-dev libsystemd-dev libasio-dev)
lint_packages=("${test_packages[@]}" "${runtime_packages[@]}" relacy-dev git clang clang-format clang-tidy
    shellcheck)
fuzz_packages=("${build_packages[@]}" g++ clang afl++)
bench_packages=("${build_packages[@]}" jq time)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

refuse() {
    say "$@"
    exit 2
}

# Status 4 is "our own failure", so that a caller never takes it for a finding.
die() {
    say "$@"
    exit 4
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    return 1
}

# Installs whichever of these Debian packages are missing. If that cannot be done we go on, since
# the tools may have come from elsewhere, and the step that lacks one will name it.
need_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    say "installing ${missing[*]}$( ((EUID == 0)) || echo ' (with sudo)')"
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
        say "could not install them; run this as root: apt-get install ${missing[*]}"
}

have_rust() {
    command -v cargo >/dev/null || PATH=$PATH:${CARGO_HOME:-~/.cargo}/bin
    command -v cargo >/dev/null
}

# Rust is only for adapters and peers. All of them share one folder, so a dependency is built once.
need_rust() {
    # Debian 12's plain packages are too old, and it has a recent Rust under these names.
    have_rust || need_packages cargo-web rustc-web rustfmt-web rust-web-clippy
    have_rust || need_packages cargo rustc rustfmt rust-clippy
    have_rust || die "this needs Rust, with cargo"
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/build/rust}
}

# is_configured FOLDER: for this checkout, and not for where it stood before a move or copy.
is_configured() {
    [[ -f $1/build.ninja || -f $1/Makefile ]] &&
        grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$1/CMakeCache.txt"
}

# in_turn FOLDER COMMAND...: several scripts may start at once, and one folder takes one build.
in_turn() {
    mkdir -p "$1" && quietly flock --close "$1" "${@:2}"
}

# configure FOLDER [CMAKE FLAGS...]
configure() {
    local generator=()
    if ! is_configured "$1"; then
        rm -f "$1/CMakeCache.txt"
        generator=(-G Ninja)
    fi
    in_turn "$1" cmake -S "$root" -B "$1" "${generator[@]}" "${@:2}" || die "could not configure $1"
}

# compile FOLDER TARGET...
compile() {
    in_turn "$1" cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" ||
        die "could not build ${*:2}"
}

# Brings $build/wakesim and its built-ins up to date.
build_program() {
    if ! is_configured "$build"; then
        need_packages "${build_packages[@]}"
        say "building in $build"
        configure "$build" -DWAKESIM_TESTS=OFF
    fi
    compile "$build" wakesim
}

need_fuzzers() {
    need_packages "${fuzz_packages[@]}"
    # Some releases ship libFuzzer apart from clang.
    compgen -G "$(clang -print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*" >/dev/null ||
        need_packages libclang-rt-dev
}

# The same as build_program, with the harness for each engine.
build_fuzzers() {
    build_program
    if [[ ! -x $build/wakesim-libfuzzer || ! -x $build/wakesim-afl ]]; then
        need_fuzzers
        configure "$build"
    fi
    compile "$build" wakesim-fuzzers
}
