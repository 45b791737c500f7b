/* A lock in assembly, which instrumentation cannot see: `hidden-lock SHAPE`. */
#include "program.h"

static int lock, total;
static bool careless;

static bool try_lock(void) {
    int was = 0;
    __asm__ volatile("lock cmpxchg %2,(%1)" : "+a"(was) : "r"(&lock), "r"(1) : "memory");
    return !was;
}

THREAD(add) {
    while (!careless && !try_lock()) sched_yield();
    total++;
    __asm__ volatile("movl $0,(%0)" : : "r"(&lock) : "memory");
}

SHAPE(locked) {
    start(add);
    start(add);
}

SHAPE(unlocked) {
    careless = true;
    locked();
}

int main(int count, char **arguments) {
    assert(count == 2);
    run_shape(arguments[1]);
    join_all();
    return total != 2;
}
