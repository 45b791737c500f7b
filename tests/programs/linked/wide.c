/* Two threads count in an atomic of WORDS words, which needs libatomic. With an argument, they load
 * and store where they should compare and swap. */
#include "../program.h"

#ifndef WORDS
#define WORDS 4
#endif

typedef struct {
    int words[WORDS];
} wide;

static _Alignas(16) struct {
    int neighbour;
    _Atomic wide counter;
} shared;
static bool stores;

THREAD(count) {
    wide seen = shared.counter;
    wide next;
    do {
        next = seen;
        next.words[WORDS - 1]++;
        if (stores) shared.counter = next;
    } while (!stores && !atomic_compare_exchange_weak(&shared.counter, &seen, next));
}

int main(int argument_count, char **arguments) {
    (void)arguments;
    stores = argument_count > 1;
    start(count);
    shared.neighbour = 1;
    count(NULL);
    join_all();
    assert(atomic_exchange(&shared.counter, (wide){{0}}).words[WORDS - 1] == 2);
    return 0;
}
