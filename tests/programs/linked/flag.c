/* A correct spin lock, on libatomic's functions in place of the macros. */
#include "../program.h"

static atomic_flag lock = ATOMIC_FLAG_INIT;
static int total;

THREAD(add) {
    while ((atomic_flag_test_and_set)(&lock)) sched_yield();
    total++;
    (atomic_flag_clear)(&lock);
}

int main(void) {
    start(add);
    start(add);
    join_all();
    return total != 2;
}
