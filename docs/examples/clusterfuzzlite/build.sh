#!/usr/bin/env bash
# Copy this to .clusterfuzzlite/build.sh, and name your own sources. It runs in your project's
# folder, with wakesim checked out in `wakesim`. The image needs the Debian packages cmake,
# pkg-config, libjansson-dev, libdw-dev and libxxhash-dev, and also patchelf and zip.
set -euo pipefail
name=executor_fuzzer
sources=(adapter.c)
build=$WORK/wakesim

# The simulator is not under test, so its own edges must not count as coverage.
CFLAGS="$CFLAGS -fno-sanitize=fuzzer-no-link" cmake -S wakesim -B "$build" \
    -DWAKESIM_TESTS=OFF -DWAKESIM_LTO=OFF -DWAKESIM_LIBFUZZER:STRING="$LIB_FUZZING_ENGINE"
cmake --build "$build" --parallel "$(nproc)" --target wakesim-libfuzzer
cp "$build/wakesim-libfuzzer" "$OUT/$name"

# With no --executor, the harness loads the plug-in of its own name. The simulator checks that
# plug-in's memory itself, through the hooks of -fsanitize=thread, and links no sanitizer into it.
objects=()
for source in "${sources[@]}"; do
    objects+=("$build/${#objects[@]}.o")
    $CC -c -g -O1 -fPIC -fno-omit-frame-pointer -fsanitize=thread,fuzzer-no-link \
        -I wakesim/sim/include "$source" -o "${objects[-1]}"
done
$CC -shared -Wl,--build-id,-Bsymbolic "${objects[@]}" -o "$OUT/$name.so"

# The image that runs fuzzers lacks the simulator's libraries.
mkdir -p "$OUT/lib"
ldd "$OUT/$name" | awk '/lib(jansson|dw|elf|xxhash|z|zstd|lzma|bz2)[.-]/ {print $3}' | xargs cp -t "$OUT/lib"
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/lib' "$OUT/$name"

zip -qj "$OUT/${name}_seed_corpus.zip" wakesim/corpus/seeds/*
