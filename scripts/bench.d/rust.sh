# shellcheck shell=bash disable=SC2016,SC2154
# Rust code as it is, with every oracle and the hash on, beside Shuttle's random scheduler. Then how
# fast generated campaigns run on each instrumented adapter.

build_peer shuttle
"$root/scripts/lib/rust-adapter" tokio-current locked "$scratch/tokio.so" --plain
quietly "$build/wakesim" build "$inputs/std" --out "$scratch/w3.so" -- --locked

ratio 'W1, runs a second: tokio-current (plain), Shuttle' \
    'check_rate runs "$scratch/tokio.so" "$inputs/w1.wks" --jobs 1 --runs 200000' \
    'rate runs peer shuttle w1 100000'
ratio 'W3, runs a second: std (instrumented), Shuttle' \
    'rate runs "$build/wakesim" explore "$scratch/w3.so" --json --jobs 1 --runs 300000' \
    'rate runs peer shuttle w3 150000'

# Some of these have real findings, which are left out so that no time goes into shrinking them.
for adapter in tokio-current tokio-local tokio-multi futures-local futures-pool async-executor; do
    quietly "$root/scripts/lib/rust-adapter" "$adapter" locked "$scratch/adapter.so"
    runs=$(check_rate runs "$scratch/adapter.so" --jobs 1 --seed 1 --runs 20000 \
        --ignore starvation --ignore missing-drop)
    figure "Generated scenarios, runs a second: $adapter" "${runs%.*}"
done
