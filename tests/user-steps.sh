#!/usr/bin/env bash
# What a user does once they have wakesim, for scripts/check-install: user-steps.sh STEP [ARGUMENTS]
set -euo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
set -o errtrace

# finds COMMAND...: it reports the lost wakeup.
finds() {
    local status=0
    "$@" >report.txt || status=$?
    tail -n 4 report.txt
    ((status == 1))
    grep -q lost-wakeup report.txt
}

step_commands() {
    mkdir empty
    cd empty
    wakesim new plus --lang c++
    wakesim build plus/executor.cpp --out plus.so
    wakesim check ./plus.so --runs 1000

    wakesim new mine
    sed -i '/state == POLLING/d' mine/executor.c
    wakesim build mine/executor.c --out mine.so
    finds wakesim check ./mine.so --runs 1000
    finds wakesim fuzz ./mine.so --engine libfuzzer --fail-fast --time 1m --out libfuzzer
    finds wakesim fuzz ./mine.so --engine afl --fail-fast --time 1m --out afl
    finds wakesim replay wakesim-out/*.wkt libfuzzer/*.wkt afl/*.wkt
    wakesim view wakesim-out/lost-wakeup-*.wkt --html bug.html --chrome bug.json
    grep -q lost-wakeup bug.html
}

step_shells() {
    [[ $(man wakesim) == *--fail-fast* ]]
    [[ $(fish -c "complete -C 'wakesim check --only=los'") == --only=lost-wakeup ]]
    # shellcheck disable=SC2016
    [[ $(zsh -c 'autoload -U compinit; compinit -D; print $_comps[wakesim]') == _wakesim ]]
}

# With WAKESIM_URL among the flags there is no wakesim until the project is configured.
step_project() {
    cd consumer
    touch executor.c
    cmake -S . -B build -DWITH_FUZZERS=ON "$@" >/dev/null
    PATH=$PATH:$PWD/build/_deps/wakesim-build
    command -v wakesim || cmake --build build --parallel "$(nproc)" --target wakesim >/dev/null
    rm executor.c
    wakesim new .
    finds wakesim run shared-flag gate.wks --save lost.wkt
    cmake --build build --parallel "$(nproc)" >/dev/null
    (cd build && ctest --output-on-failure | tee ctest.txt)
    grep -q '0 tests failed out of 8' build/ctest.txt

    # Nothing of wakesim's joins what the project installs.
    cmake --install build --prefix "$PWD/installed"
    [[ ! -e installed && ! -e build/compile_commands.json && ! -e build/CPackConfig.cmake ]]
}

step_crate() {
    wakesim new crate --lang rust
    cd crate
    rm -r wakesim
    sed -i "s|path = \"wakesim\"|git = \"$1\"|" Cargo.toml
    cargo test | tee report.txt
    grep -q ' 1 passed' report.txt
    grep -q 'source = "git+file:' Cargo.lock
}

"step_$1" "${@:2}"
