# shellcheck shell=bash disable=SC2016,SC2154
# What the engines cost, on an executor with no finding.

build_fuzzers

fuzz_rate() {
    rate polls "$build/wakesim" fuzz fifo --json --out "$scratch/out" --jobs 1 --time 3 "$@"
}

for engine in libfuzzer afl; do
    ratio "Polls a second: $engine, check" "fuzz_rate --engine $engine" \
        'check_rate polls fifo --jobs 1 --time 3'
done

for executor in fifo work-stealing; do
    figure "AFL++'s stability on $executor, %" \
        "$("$build/wakesim" fuzz "$executor" --engine afl --jobs 1 --time 5 --json | jq -e .stability)"
done
