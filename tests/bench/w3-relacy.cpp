/* W3 under Relacy's random scheduler: `w3-relacy RUNS [FILE]`. See w3.c. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include <relacy/relacy.hpp>

namespace {

constexpr unsigned threads = 3, rounds = 10;
std::FILE *schedules;

std::uint64_t mix(std::uint64_t seen, std::uint64_t value) {
    return (seen ^ seen >> 29 ^ value) * 0x9e3779b97f4a7c15;
}

struct W3 : rl::test_suite<W3, threads> {
    rl::mutex mutex;
    rl::var<std::uint64_t> guarded;
    rl::atomic<std::uint64_t> counter;
    std::uint64_t results[threads] = {};

    void before() {
        guarded($) = 0;
        counter($).store(0);
    }

    void thread(unsigned index) {
        std::uint64_t seen = 1;
        for (unsigned i = 0; i < rounds; i++) {
            mutex.lock($);
            seen = mix(seen, guarded($)++);
            mutex.unlock($);
            seen = mix(seen, counter($).fetch_add(1));
        }
        results[index] = seen;
    }

    void after() {
        RL_ASSERT(guarded($) == threads * rounds && counter($).load() == threads * rounds);
        std::uint64_t seen = 1;
        for (std::uint64_t result : results) seen = mix(seen, result);
        if (schedules) std::fprintf(schedules, "%lx\n", seen);
    }
};

} // namespace

int main(int count, char **arguments) {
    if (count < 2) return 2;
    if (count > 2) schedules = std::fopen(arguments[2], "a");
    rl::ostringstream chatter;
    rl::test_params parameters;
    parameters.search_type = rl::random_scheduler_type;
    parameters.iteration_count = std::strtoull(arguments[1], nullptr, 10);
    parameters.output_stream = parameters.progress_stream = &chatter;
    bool passed = rl::simulate<W3>(parameters);
    std::printf("{\"runs\": %llu}\n", static_cast<unsigned long long>(parameters.stop_iteration));
    return passed ? 0 : 1;
}
