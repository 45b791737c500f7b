/* The C++ library's threads, which reach libc partly from inside libstdc++. */
#include <chrono>
#include <condition_variable>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

struct Farewell {
    const char *text;
    ~Farewell() {
        std::cout << text << '\n';
    }
};

int shared_number() {
    static const auto number = std::make_unique<int>(42);
    return *number;
}

void probe_futures() {
    auto value = std::async(std::launch::async, shared_number);
    auto failure = std::async(std::launch::async,
                              [] { throw std::runtime_error(std::to_string(shared_number())); });
    std::cout << value.get() << '\n';
    try {
        failure.get();
    } catch (const std::exception &error) {
        std::cout << error.what() << '\n';
    }
    std::promise<void> never;
    auto status = never.get_future().wait_for(std::chrono::milliseconds(1));
    std::cout << (status == std::future_status::timeout) << '\n';
}

void probe_locks() {
    std::shared_mutex table;
    std::mutex mutex;
    std::condition_variable changed;
    int finished = 0;
    auto total = std::make_shared<int>(0);
    std::vector<std::thread> threads(3);
    for (auto &thread : threads) {
        thread = std::thread([&, total] {
            {
                std::unique_lock<std::shared_mutex> writing(table);
                ++*total;
            }
            std::lock_guard<std::mutex> lock(mutex);
            finished++;
            changed.notify_one();
        });
    }
    {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [&] { return finished == 3; });
    }
    std::cout << *total << '\n';
    for (auto &thread : threads) thread.join();
}

void probe_unwinding() {
    std::thread([] {
        thread_local Farewell last{"thread-local destroyed"};
        Farewell first{"frame unwound"};
        pthread_exit(nullptr);
    }).join();

    std::once_flag once;
    try {
        std::call_once(once, [] { throw std::runtime_error("first try"); });
    } catch (const std::exception &error) {
        std::cout << error.what() << '\n';
    }
    std::call_once(once, [] { std::cout << "second try\n"; });
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape)
    probe_futures();
    probe_locks();
    probe_unwinding();
    std::cout.flush();
    return 0;
}
