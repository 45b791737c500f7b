// Two unrelated races, each within one lambda. An argument picks the second.
#include <thread>

int first, second;

template <typename Work> static void twice(Work work) {
    std::thread other(work);
    work();
    other.join();
}

int main(int count, char ** /*arguments*/) {
    if (count < 2)
        twice([] { first++; });
    else
        twice([] { second++; });
}
