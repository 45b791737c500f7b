# shellcheck shell=bash disable=SC2154
# Generated campaigns on the system's C and C++ runtimes. Their known findings are not shrunk.

for adapter in libuv libevent glib sd-event asio; do
    "$root/scripts/lib/c-adapter" "$adapter" '' "$scratch/$adapter.so"
    runs=$(check_rate runs "$scratch/$adapter.so" --jobs 1 --seed 1 --runs 20000 \
        --ignore starvation --ignore crash)
    figure "$adapter, runs a second" "${runs%.*}"
done
